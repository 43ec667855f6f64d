"""A run at one moment, copied so that another thread can draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.settings import Settings
from mcterm.run.layers import LAYERS as LAYERS
from mcterm.run.layers import Tables, layer_of
from mcterm.run.scale import steady_scale

if TYPE_CHECKING:  # The first frame is drawn before SciPy and the learner have loaded.
    from mcterm.learn.totals import Totals
    from mcterm.referee.routes import Route
    from mcterm.run.run import Change, Run
    from mcterm.run.task import ExactTask, Optimum, Task
    from mcterm.world.table import Floats

# Where moves are random, marking a larger world afresh for each frame would slow training.
_MARKED_LIVE = 300
_RECENT = 512


@dataclass(frozen=True, eq=False)
class Snapshot:
    task: "Task"
    # The task again once the referee has solved it. Only then can its answers be had at once.
    exact: "ExactTask | None"
    settings: Settings  # as chosen; the task has them resolved
    method: str
    totals: "Totals"
    work: int  # steps, or a planner's backups
    units: tuple[str, str]  # what `work` and episodes are called
    epsilon: float
    q: "Floats"
    state_values: "Floats | None"
    counts: "Floats"
    policy: NDArray[np.uint32]
    visited: NDArray[np.bool_]  # [state] stood in, even if no return has come of it yet
    recent: NDArray[np.void]  # the latest episodes from the start
    history: NDArray[np.void]
    changes: "list[Change]"
    route: "Route | None"
    path: Sequence[int]  # the states of the route to draw
    # Of the greedy policy, and NaN where not known.
    greedy_return: float
    greedy_steps: float
    success: float
    is_optimal: bool
    coverage: float
    error: float
    seconds: float
    _layers: dict[object, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: "Run") -> "Snapshot":
        learner, exact, rows = run.learner, run.exact, run.log.rows
        is_live = run.waits_for_referee or learner.states <= _MARKED_LIVE
        greedy = run.greedy(solve=is_live)
        if exact and np.isnan(greedy.mean_return):
            greedy = run.log.last_judged._replace(route=greedy.route, path=greedy.path)
        return cls(
            task=run.task,
            exact=exact,
            settings=run.settings,
            method=run.method,
            totals=learner.totals,
            work=learner.work,
            units=(learner.work_unit, learner.episode_unit),
            epsilon=learner.epsilon,
            q=learner.q.copy(),
            state_values=learner.state_values,
            counts=learner.counts.astype(np.float32),
            policy=learner.policy,
            visited=learner.visited,
            recent=learner.recent[-_RECENT:],
            history=rows,
            changes=run.changes,
            route=greedy.route,
            path=greedy.path,
            greedy_return=greedy.mean_return,
            greedy_steps=greedy.steps,
            success=greedy.success,
            is_optimal=greedy.is_optimal,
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

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        """[state] whether it has a value, and the referee disagrees with its greedy action."""
        if self.exact is None:
            return np.zeros(len(self.policy), bool)
        return np.asarray(
            self.exact.referee.disagreements(self.policy) & ~np.isnan(self.by_state("policy"))
        )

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
            # A prior, or a value kept from before an edit, is worth seeing though it has no visits.
            known = (self.counts > 0) | (self.q != self.settings.initial_q)
            exact_q = self.exact.exact_q if self.exact else None
            tables = Tables(self.q, self.counts, self.policy, known, exact_q, self.state_values)
            self._layers[name] = layer_of(name, tables)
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

    def scale(self, name: str, previous: tuple[float, float] | None = None) -> tuple[float, float]:
        """Bounds for a layer's colours.

        The default methods home in on the exact values, whose range is a scale that never moves.
        It is not used while most values lie so far below it that they would all look alike.
        """
        if name == "policy":
            return 0.0, self.q.shape[1] - 1.0
        values = self.by_state(name).ravel()
        values = values[:: len(values) // 8192 // 2 * 2 + 1]
        if name == "value" and self.optimum and self.task.settings.update in ("best", "rounds"):
            low, high = exact = self.optimum.value_range
            # The margin keeps it from changing back and forth.
            floor = low - (high - low) * (0.5 if previous == exact else 0.1)
            if 2 * np.count_nonzero(values < floor) <= np.count_nonzero(np.isfinite(values)):
                return exact
        return steady_scale(values, previous)

    @cached_property
    def route_cells(self) -> NDArray[np.int32]:
        """The greedy route on the map."""
        assert self.task.world.map is not None
        return self.task.world.map.cells([] if self.has_no_idea else self.path)
