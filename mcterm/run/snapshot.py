"""A run at one moment, copied so that another thread can draw it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.settings import Settings
from mcterm.run.scale import steady_scale

if TYPE_CHECKING:  # The first frame is drawn before SciPy and the learner have loaded.
    from mcterm.referee.routes import Route
    from mcterm.run.run import Change, Run
    from mcterm.run.task import ExactTask, Optimum, Task
    from mcterm.world.table import Floats

LAYERS = {
    "value": "max Q",
    "actions": "Q of each move",
    "policy": "greedy move",
    "visits": "visits, log10",
    "spread": "best Q − worst",
    "error": "error against Q*",
}
# Where moves are random, marking a larger world afresh for each frame would slow training.
_MARKED_LIVE = 300


@dataclass(frozen=True, eq=False)
class Snapshot:
    task: "Task"
    # The task again once the referee has solved it. Only then can its answers be had at once.
    exact: "ExactTask | None"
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
    _layers: dict[object, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: "Run") -> "Snapshot":
        from mcterm.run.evaluation import greedy_route

        learner, exact, rows = run.learner, run.exact, run.log.rows
        showing = run.showing() if exact else None
        earned, is_optimal, success, path = np.nan, False, np.nan, []
        route = showing.route if showing else None
        if exact and showing:
            world, table = exact.world, exact.world.table
            if table.deterministic or table.states <= _MARKED_LIVE:
                earned, is_optimal = showing.mean_return, exact.is_optimal(showing)
                success = showing.success
            elif len(rows):
                earned, is_optimal = rows["greedy_return"][-1], bool(rows["optimal"][-1])
            # Where moves slip, the route of a policy that is still lost says nothing.
            if world.map and (is_optimal or showing.route.won or table.deterministic):
                path = showing.path
        elif run.task.world.map and run.task.world.table is None and learner.episodes:
            route = greedy_route(run.task, learner.policy)
            path = route.states
        return cls(
            task=run.task,
            exact=exact,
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
            route=route,
            path=path,
            greedy_return=earned,
            success=success,
            is_optimal=is_optimal,
            coverage=np.count_nonzero(learner.counts) / max(1, learner.counts.size),
            error=run.log.accuracy(learner, exact).error,
            seconds=run.seconds,
        )

    @property
    def optimum(self) -> "Optimum | None":
        return self.exact.optimum if self.exact else None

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
        return self.task.world.arrange(self.by_state(name))

    def by_state(self, name: str) -> NDArray[Any]:
        if name not in self._layers:
            self._layers[name] = self._by_state(name).astype(np.float32)
        return self._layers[name]

    def grid(self, name: str, variant: int | None = None) -> NDArray[Any]:
        """A layer on the world's map, with moves in the maze's own order.

        Given the robot's variant, it is that variant's policy, or the best values of its sheet.
        """
        map = self.task.world.map
        assert map is not None
        is_policy = name == "policy"
        if map.variant is None:
            variant = None
        key = name, variant if is_policy or variant is None else map.sheet_of(variant)
        if key not in self._layers:
            values = self.by_state(name)
            if is_policy:
                aims = np.array([*map.directions, np.nan], np.float32)
                values = aims.take(np.nan_to_num(values, nan=len(aims)).astype(int), mode="clip")
            elif name == "actions" and map.directions:
                values = values[:, np.argsort(map.directions)]
            self._layers[key] = map.by_cell(values, variant, exact=is_policy)
        return self._layers[key]

    def arrows(self, variant: int) -> NDArray[np.int8]:
        """The greedy move in each cell of the map, or -1."""
        if (key := ("arrows", variant)) not in self._layers:
            self._layers[key] = np.fmax(self.grid("policy", variant), -1).astype(np.int8)
        return self._layers[key]

    def scale(self, name: str, previous: tuple[float, float] | None = None) -> tuple[float, float]:
        """Bounds for a layer's colours.

        Frontier starts home in on the exact values, so their range makes a scale that never moves.
        """
        if name == "policy":
            return 0.0, self.q.shape[1] - 1.0
        if name == "value" and self.optimum and self.task.settings.starts == "frontier":
            return self.optimum.value_range
        values = self.by_state(name).ravel()
        return steady_scale(values[:: len(values) // 8192 // 2 * 2 + 1], previous)

    @cached_property
    def route_cells(self) -> NDArray[np.int32]:
        """The greedy route on the map."""
        assert self.task.world.map is not None
        return self.task.world.map.cells([] if self.has_no_idea else self.path)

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
            exact = self.exact.exact_q() if self.exact else np.full_like(q, np.nan)
            is_judged = np.isfinite(exact) & (self.counts > 0)
            return _across(np.fmax, np.where(is_judged, abs(q - exact), np.nan))
        return q


def _across(combine: np.ufunc, by_action: NDArray[Any]) -> NDArray[Any]:
    """A reduction over the actions. Column by column is many times quicker than `axis=1`."""
    total = by_action[:, 0].copy()
    for column in by_action.T[1:]:
        combine(total, column, out=total)
    return total
