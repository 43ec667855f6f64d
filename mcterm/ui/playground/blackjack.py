"""Blackjack's value and policy, with and without a usable ace."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment
from textual.strip import Strip

from mcterm.maze.model import Tile
from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.ui.look import Ink, PaletteWidget, palette_of
from mcterm.ui.maze_view.numbers import short_number

_CHOICE_INKS = (Tile.START, Ink.PREVIEW)


class _Square(NamedTuple):
    heat: int
    number: str
    choice: int
    letter: str


class BlackjackView(PaletteWidget):
    """With little height the policy's letters go on top of the values' colours."""

    _shown: tuple[Snapshot, str, tuple[float, float]] | None = None
    _lines: list[list[Segment]] | None = None

    def show(self, snapshot: Snapshot, layer: str, scale: tuple[float, float]) -> None:
        if (snapshot, layer, scale) != self._shown:
            self._shown, self._lines = (snapshot, layer, scale), None
            self.refresh()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        self._lines = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._lines is None:
            self._lines = self._draw(*self._shown) if self._shown else []
        plain, (width, height) = self.plain_style(), self.size
        y -= max(0, height - len(self._lines)) // 2
        line = self._lines[y] if 0 <= y < len(self._lines) else []
        margin = Segment(" " * max(0, (width - Segment.get_line_length(line)) // 2), plain)
        return Strip([margin, *line]).adjust_cell_length(width, plain)

    def _draw(
        self, snapshot: Snapshot, layer: str, scale: tuple[float, float]
    ) -> list[list[Segment]]:
        from mcterm.present.blackjack import DEALER, KEY, LETTERS, SUMS, hand_grids  # loads SciPy

        palette, plain = palette_of(self.app), self.plain_style()
        cell = int(np.clip((self.size.width - 10) // 20, 1, 6))
        policy, states = snapshot.by_state("policy"), len(snapshot.q)
        values = snapshot.by_state(layer)
        best = snapshot.exact.exact_q().argmax(axis=1) if snapshot.exact else policy
        heat = palette.heat_inks(np.nan_to_num(values), scale)

        def square(state: int) -> _Square:
            if np.isnan(policy[state] + values[state]):
                return _Square(Tile.FLOOR, "", Tile.FLOOR, "")
            action = int(policy[state])
            letter = LETTERS[action]
            if action != best[state]:
                letter = f"{letter}!" if cell > 1 else "!"
            number = short_number(float(values[state]), cell - 1) if cell > 4 else ""
            return _Square(int(heat[state]), number, _CHOICE_INKS[action], letter)

        squares = [square(state) for state in range(states)]
        hands = hand_grids(snapshot.task.world.arrange(np.arange(states), -1))

        def row(total: int, states: NDArray[Any], ink: str, text: str) -> list[Segment]:
            if states[0] < 0:
                return [Segment(" " * (4 + len(states) * cell), plain)]
            parts = [(getattr(squares[s], ink), getattr(squares[s], text)) for s in states]
            return [
                Segment(f"{total:>3} ", plain),
                *(Segment(f"{t:^{cell}}", palette.style(palette.text_on[i], i)) for i, t in parts),
            ]

        def grids(title: str, ink: str, text: str) -> list[list[Segment]]:
            room, margin = len(DEALER) * cell + 4, " " * (4 if cell > 1 else 1)
            titles = "".join(f"{margin}{hand}{title}"[:room].ljust(room) for hand in hands)
            rows = [
                [part for hand in both for part in row(total, hand, ink, text)]
                for total, *both in zip(SUMS, *hands.values(), strict=True)
            ]
            axis = "    " + "".join(f"{card:^{cell}}" for card in DEALER)
            return [[Segment(titles, plain)], *rows, [Segment(axis * len(hands), plain)]]

        key = ["", "Your sum down, dealer's card across", f"{KEY}, ! is not optimal"]
        lines = [
            *grids(f": {LAYERS[layer]}", "heat", "number"),
            [],
            *grids(": policy", "choice", "letter"),
        ]
        if len(lines) + len(key) > self.size.height:
            lines = grids("", "heat", "letter")
        return [*lines, *([Segment(text, plain)] for text in key)]
