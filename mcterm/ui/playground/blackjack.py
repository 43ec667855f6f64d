"""Blackjack's value and policy, with and without a usable ace."""

from typing import Any

import numpy as np
from rich.segment import Segment
from textual.strip import Strip

from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.ui.look import Ink, PaletteWidget, palette_of
from mcterm.ui.maze_view.paint import short_number

_HANDS = ("No usable ace", "Usable ace")
_DEALER = ["A", *map(str, range(2, 10)), "T"]
_SUMS = range(21, 10, -1)
# Two sets of grids, each with a title and an axis, and a line between them.
_ROOM_FOR_FOUR = 2 * (len(_SUMS) + 2) + 1


class BlackjackView(PaletteWidget):
    """With little height the policy's letters go on top of the values' colours."""

    DEFAULT_CSS = "BlackjackView { width: 1fr; height: 1fr; }"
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
        palette, plain = palette_of(self.app), self.plain_style()
        cell = int(np.clip((self.size.width - 10) // 20, 1, 6))
        values, policy = snapshot.layer(layer), snapshot.layer("policy")
        world: Any = snapshot.task.world
        best = world.arrange(snapshot.task.exact_q().argmax(axis=1), -1)
        low, high = scale

        def heat(at: tuple[int, int, int]) -> int:
            level = (values[at] - low) / (high - low or 1) * palette.levels
            return Ink.HEAT + int(np.clip(level, 0, palette.levels - 1))

        def letter(at: tuple[int, int, int]) -> str:
            move, is_wrong = "SH"[int(policy[at])], policy[at] != best[at]
            return move if not is_wrong else f"{move}!" if cell > 1 else "!"

        def grids(title: str, ink_of: Any, text_of: Any) -> list[list[Segment]]:
            room, margin = 10 * cell + 4, " " * (4 if cell > 1 else 1)
            titles = (f"{margin}{hand}{title}"[:room].ljust(room) for hand in _HANDS)
            lines = [[Segment("".join(titles), plain)]]
            for total in _SUMS:
                lines.append([])
                for ace in range(len(_HANDS)):
                    exists = best[total, 1, ace] >= 0
                    lines[-1].append(Segment(f"{total if exists else '':>3} ", plain))
                    for at in ((total, shown, ace) for shown in range(1, 11)):
                        known = not np.isnan(policy[at] + values[at])
                        ink = ink_of(at) if known else Ink.FLOOR
                        style = palette.style(palette.text_on[ink], ink) if exists else plain
                        lines[-1].append(Segment(f"{text_of(at) if known else '':^{cell}}", style))
            axis = "    " + "".join(f"{card:^{cell}}" for card in _DEALER)
            return [*lines, [Segment(axis * 2, plain)]]

        key = [[Segment("S sticks, H hits, ! is not optimal", plain)]]
        axes = [[], [Segment("Your sum down, dealer's card across", plain)]]
        if self.size.height < _ROOM_FOR_FOUR + 3:
            return grids("", heat, letter) + axes + key
        choice = (Ink.START, Ink.PREVIEW)
        return [
            *grids(
                f": {LAYERS[layer]}",
                heat,
                lambda at: short_number(values[at], cell - 1) * (cell > 4),
            ),
            [],
            *grids(": policy", lambda at: choice[int(policy[at])], letter),
            *axes,
            *key,
        ]
