"""A run at one moment, copied so that another thread can draw it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.settings import Settings
from mcterm.present.scale import steady_scale

if TYPE_CHECKING:
    from mcterm.referee.routes import Route
    from mcterm.run.run import Change, Run
    from mcterm.run.task import Task
    from mcterm.world.table import Floats

LAYERS = {
    "value": "max Q",
    "actions": "Q of each move",
    "policy": "greedy move",
    "visits": "visits, log10",
    "spread": "best Q − worst",
    "error": "error against Q*",
}


@dataclass(frozen=True, eq=False)
class Snapshot:
    task: "Task"
    settings: Settings  # as chosen; the task has them resolved
    method: str
    tally: np.void
    epsilon: float
    q: "Floats"
    counts: "Floats"
    policy: NDArray[np.uint32]
    recent_lengths: NDArray[np.int64]
    history: NDArray[np.void]
    changes: "list[Change]"
    route: "Route | None"
    path: list[int]  # the states of the route to draw
    greedy_return: float
    success: float  # NaN unless it is cheap and of interest
    is_optimal: bool
    coverage: float
    error: float
    seconds: float
    _layers: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: "Run") -> "Snapshot":
        learner, world, showing, rows = run.learner, run.task.world, run.showing(), run.log.rows
        earned, is_optimal, error, path = np.nan, False, np.nan, []
        if world and showing:
            error = run.log.accuracy(learner)[1]
            if world.table.deterministic or world.table.states <= 300:
                earned, is_optimal = showing.mean_return, run.task.is_optimal(showing)
            elif len(rows):  # solving afresh for each frame would slow training
                earned, is_optimal = rows["greedy_return"][-1], bool(rows["optimal"][-1])
            # Where moves slip, the route of a policy that is still lost says nothing.
            if is_optimal or showing.route.won or world.table.deterministic:
                path = showing.path if hasattr(world, "maze") else []
        return cls(
            task=run.task,
            settings=run.settings,
            method=run.method,
            tally=learner.tallies.copy()[0],
            epsilon=learner.epsilon,
            q=learner.q.copy(),
            counts=learner.counts.astype(np.float32),
            policy=learner.policy,
            recent_lengths=learner.recent_lengths,
            history=rows,
            changes=run.changes,
            route=showing.route if showing else None,
            path=path,
            greedy_return=earned,
            success=showing.success if showing and world and not world.can_repeat else np.nan,
            is_optimal=is_optimal,
            coverage=np.count_nonzero(learner.counts) / max(1, learner.counts.size),
            error=error,
            seconds=run.seconds,
        )

    @cached_property
    def solved_at(self) -> float | None:
        """The step count since which every mark has found the policy optimal."""
        rows = self.history
        rows = rows[rows["steps"] > (self.changes[-1].steps if self.changes else 0)]
        failures = np.flatnonzero(rows["optimal"] == 0)
        first = failures[-1] + 1 if len(failures) else 0
        return float(rows["steps"][first]) if first < len(rows) else None

    @property
    def has_no_idea(self) -> bool:
        """Whether the greedy route begins with a move that was never tried."""
        route = self.route
        return route is None or not (route.won or self.counts[route.states[0]].any())

    def layer(self, name: str) -> NDArray[Any]:
        """One of LAYERS in the world's shape, NaN where nothing is known."""
        if name not in self._layers:
            assert self.task.world is not None
            self._layers[name] = self.task.world.arrange(self._by_state(name).astype(np.float32))
        return self._layers[name]

    def grid(self, name: str, phase: int | None = None) -> NDArray[Any]:
        """A maze's layer by cell, with moves in the maze's own order.

        With guards it is the layer at `phase`, or with none given its highest over all phases.
        """
        world: Any = self.task.world
        layer = self.layer(name)
        if len(world.shape) > 2:
            layer = np.fmax.reduce(layer, axis=2) if phase is None else layer[:, :, phase]
        if world.directions == tuple(range(4)) or name not in ("actions", "policy"):
            return layer
        if name == "actions":
            return layer[..., np.argsort(world.directions)]
        actions = np.nan_to_num(layer, nan=4).astype(int)
        return np.asarray(np.take([*world.directions, np.nan], actions))

    def arrows(self, phase: int) -> NDArray[np.int8]:
        """The greedy move in each cell of a maze, or -1."""
        name = f"arrows {phase}"
        if name not in self._layers:
            self._layers[name] = np.fmax(self.grid("policy", phase), -1).astype(np.int8)
        return self._layers[name]

    def scale(self, name: str, previous: tuple[float, float] | None = None) -> tuple[float, float]:
        """Bounds for a layer's colours.

        Frontier starts home in on the exact values, so their range makes a scale that never moves.
        """
        if name == "policy":
            return 0.0, self.q.shape[1] - 1.0
        if name == "value" and self.task.settings.starts == "frontier":
            return self.task.value_range
        layer = self.layer(name).ravel()
        return steady_scale(layer[:: len(layer) // 8192 // 2 * 2 + 1], previous)

    @cached_property
    def route_cells(self) -> NDArray[np.int32]:
        """The greedy route in a maze."""
        world: Any = self.task.world
        states = np.array([] if self.has_no_idea else self.path, np.intp)
        return np.asarray(world.cells(states))

    def _by_state(self, name: str) -> NDArray[Any]:
        # A prior, or a value kept from before an edit, is worth seeing though it has no visits.
        known = (self.counts > 0) | (self.q != self.settings.initial_q)
        seen = _across(np.logical_or, known)
        if name == "value":
            # An averaging learner may prefer an untried action, whose value is not a finding.
            chosen = self.policy + np.arange(len(self.q)) * self.q.shape[1]
            value = np.where(known.ravel()[chosen], self.q.ravel()[chosen], np.nan)
            unsure = np.flatnonzero(seen & np.isnan(value))
            value[unsure] = _across(np.fmax, np.where(known[unsure], self.q[unsure], np.nan))
            return value
        if name == "policy":
            return np.where(seen, self.policy, np.nan)
        if name == "visits":
            visits = _across(np.add, self.counts)
            return np.log10(np.where(visits > 0, visits, np.nan))
        q = np.where(known, self.q, np.nan)
        if name == "spread":
            return np.asarray(_across(np.fmax, q) - _across(np.fmin, q))
        if name == "error":
            exact = self.task.exact_q()
            is_judged = np.isfinite(exact) & (self.counts > 0)
            return _across(np.fmax, np.where(is_judged, abs(q - exact), np.nan))
        return q


def _across(combine: np.ufunc, by_action: NDArray[Any]) -> NDArray[Any]:
    """A reduction over the actions. Column by column is many times quicker than `axis=1`."""
    total = by_action[:, 0].copy()
    for column in by_action.T[1:]:
        combine(total, column, out=total)
    return total
