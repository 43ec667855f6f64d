"""One cell up close."""

from typing import Any

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from mcterm.maze.model import MOVES, Cell, Tile
from mcterm.present.charts import Curve
from mcterm.run.snapshot import Snapshot
from mcterm.ui.plots import Chart
from mcterm.ui.text import Lines, Part
from mcterm.words import brief, figure

_MOST_POINTS = 400


class Inspector(Vertical):
    DEFAULT_CSS = "Inspector { height: 1fr; margin-top: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.cursor: Cell | None = None
        self.pinned: Cell | None = None
        self._points: list[tuple[float, float]] = []
        self._table, self._chart = Lines(), Chart()

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._chart

    def move(self, direction: int, shape: tuple[int, ...]) -> None:
        assert self.cursor is not None
        row, col = np.clip(np.add(self.cursor, MOVES[direction]), 0, np.subtract(shape[:2], 1))
        self.cursor = int(row), int(col)

    def pin(self) -> None:
        self.pinned, self._points = None if self.pinned == self.cursor else self.cursor, []

    def follow(self, snapshot: Snapshot) -> None:
        """Note the pinned cell's value, whether or not the inspector is open."""
        world: Any = snapshot.task.world
        if self.cursor and not _is_inside(self.cursor, world):
            self.cursor = 0, 0
        if self.pinned and not _is_inside(self.pinned, world):
            self.pinned = None
        steps = float(snapshot.tally["steps"])
        if self._points and steps < self._points[-1][0]:
            self._points = []
        if self.pinned and (not self._points or steps > self._points[-1][0]):
            self._points.append((steps, float(snapshot.grid("value")[self.pinned])))
            if len(self._points) > _MOST_POINTS:
                del self._points[1::2]

    def show(self, snapshot: Snapshot, phase: int) -> None:
        assert self.cursor is not None
        world: Any = snapshot.task.world
        state, tile = world.state_at(self.cursor, phase), Tile(world.maze.tiles[self.cursor])
        when = f", phase {phase}" * (world.phases > 1)
        parts: list[Part] = [
            ("{},{} ".format(*self.cursor), "bold"),
            f"{tile.name.lower()}{when}\n",
        ]
        if state is None:
            parts.append(("The robot never acts here." + "\n" * 4, "$text-muted"))
        else:
            parts += _moves(snapshot, state)
        self._table.set(*parts)

        self._chart.visible = self.pinned is not None
        if self.pinned:
            task, state = snapshot.task, world.state_at(self.pinned, phase)
            best = None if state is None else float(task.exact_q(np.array([state])).max())
            steps, values = np.reshape(self._points, (-1, 2)).T
            title = "Value of {},{}".format(*self.pinned)
            self._chart.show(Curve(title, steps, values, best if np.isfinite(best or 0) else None))


def _is_inside(cell: Cell, world: Any) -> bool:
    return bool(cell[0] < world.shape[0] and cell[1] < world.shape[1])


def _moves(snapshot: Snapshot, state: int) -> list[Part]:
    world: Any = snapshot.task.world
    exact, counts = snapshot.task.exact_q(np.array([state]))[0], snapshot.counts[state]
    parts: list[Part] = [(f"{'Q':>9}{'exact':>9}{'visits':>8}", "$text-muted")]
    for action in np.argsort(world.directions):
        is_known = counts[action] or snapshot.q[state, action] != snapshot.settings.initial_q
        q = figure(snapshot.q[state, action] if is_known else None)
        is_greedy = is_known and action == snapshot.policy[state]
        parts += [
            (f"\n{'↑→↓←'[world.directions[action]]}{q:>8}", "bold $text-primary" * bool(is_greedy)),
            (f"{figure(exact[action]):>9}", "$text-success" * bool(exact[action] == exact.max())),
            f"{brief(counts[action]):>8}",
        ]
    return parts
