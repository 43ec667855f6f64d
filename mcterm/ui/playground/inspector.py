"""One cell up close."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from mcterm.maze.model import Cell, Tile
from mcterm.present.charts import Curve
from mcterm.run.snapshot import Snapshot
from mcterm.ui.playground.scenes import map_of
from mcterm.ui.plots import Chart
from mcterm.ui.text import Lines, Part
from mcterm.words import brief, figure

_MOST_POINTS = 400


class Inspector(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.pinned: Cell | None = None
        self._points: list[tuple[float, float]] = []
        self._table, self._chart = Lines(), Chart()

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._chart

    def pin(self, cell: Cell) -> None:
        self.pinned, self._points = None if self.pinned == cell else cell, []

    def follow(self, snapshot: Snapshot) -> None:
        """Note the pinned cell's value, whether or not the inspector is open."""
        if self.pinned and not map_of(snapshot).maze.holds(self.pinned):
            self.pinned = None
        steps = float(snapshot.history["steps"].max(initial=0))
        if self._points and steps < self._points[-1][0]:
            self._points = []
        if self.pinned and (not self._points or steps > self._points[-1][0]):
            self._points.append((steps, float(snapshot.grid("value")[self.pinned])))
            if len(self._points) > _MOST_POINTS:
                del self._points[1::2]

    def show(self, snapshot: Snapshot, cell: Cell, variant: int) -> None:
        map = map_of(snapshot)
        state = _state_in(snapshot, cell, variant)
        name = "" if state is None else map.variant_name(map.variant_of(state))
        about = ", ".join(filter(None, (Tile(map.maze.tiles[cell]).noun, name)))
        parts: list[Part] = [("{},{} ".format(*cell), "bold"), f"{about}\n"]
        if state is None:
            parts.append(("The robot never acts here." + "\n" * 4, "$text-muted"))
        else:
            parts += _actions(snapshot, state)
        self._table.set(*parts)

        self._chart.visible = self.pinned is not None
        if self.pinned:
            best, states = np.nan, _states_in(snapshot, self.pinned)
            if snapshot.exact and len(states):
                best = float(snapshot.exact.exact_q(states).max())
            steps, values = np.reshape(self._points, (-1, 2)).T
            title = "Value of {},{}".format(*self.pinned)
            self._chart.show(Curve(title, steps, values, best if np.isfinite(best) else None))


def _states_in(snapshot: Snapshot, cell: Cell) -> np.ndarray:
    map = map_of(snapshot)
    return np.flatnonzero(map.place[: len(snapshot.q)] == cell[0] * map.maze.cols + cell[1])


def _state_in(snapshot: Snapshot, cell: Cell, variant: int) -> int | None:
    """The robot as it is now, if that is possible there, or else as it has been most often."""
    state = map_of(snapshot).state_at(cell, variant)
    if state is not None and state < len(snapshot.q):
        return state
    states = _states_in(snapshot, cell)
    return int(states[snapshot.counts[states].sum(axis=1).argmax()]) if len(states) else None


def _actions(snapshot: Snapshot, state: int) -> list[Part]:
    map, counts = map_of(snapshot), snapshot.counts[state]
    directions, arrows = map.directions, map.action_arrows
    exact = np.full(len(counts), np.nan)
    if snapshot.exact:
        exact = snapshot.exact.exact_q(np.array([state]))[0]
    names = arrows or snapshot.task.world.action_names
    # The width of each column, and the digits of a value. Names take more room than arrows.
    widths, digits = ((1, 8, 9, 8), 4) if arrows else ((7, 7, 7, 5), 3)

    def row(*texts: str) -> list[str]:
        name, *numbers = zip(texts, widths, strict=True)
        return [f"{name[0]:{name[1]}.{name[1]}}", *(text.rjust(width) for text, width in numbers)]

    parts: list[Part] = [
        ("".join(row("", "Q", "exact", "visits" if arrows else "n")), "$text-muted")
    ]
    for action in np.argsort(directions) if directions else range(len(counts)):
        is_known = counts[action] or snapshot.q[state, action] != snapshot.settings.initial_q
        q = figure(snapshot.q[state, action] if is_known else None, digits)
        name, q, right, visits = row(
            names[action], q, figure(exact[action], digits), brief(counts[action])
        )
        is_greedy = is_known and action == snapshot.policy[state]
        parts += [
            (f"\n{name}{q}", "bold $text-primary" if is_greedy else ""),
            (right, "$text-success" if exact[action] == exact.max() else ""),
            visits,
        ]
    return parts
