"""The facts about a run that the checks share, and when it is fair to call it failing."""

from functools import cached_property

import numpy as np

from mcterm.analysis.probe import Probe, probe
from mcterm.learn.resolving import TEMPORAL_DIFFERENCE
from mcterm.run.run import Run

# A run from the start is late after so many episodes, and so many steps for each state.
WINLESS = (300, 400)
STUCK = (3000, 1000)
# A policy that arrives, only not by the best route, is given far longer: it usually gets there.
SETTLED = (3000, 50_000)
MOST_PATIENCE = 20_000_000  # steps, however many states there are
STUCK_SWEEPS = {"best": 5, "rounds": 20}
STEP_SIZED = ("constant", *TEMPORAL_DIFFERENCE)


class Patient:
    """A run on a world with a table."""

    def __init__(self, run: Run) -> None:
        task, showing = run.task.exact, run.showing()
        assert task and showing
        self.task = task
        self.run, self.learner, self.totals = run, run.learner, run.learner.totals
        self.world, self.table, self.settings = task.world, task.world.table, task.settings
        self.greedy, self.best = showing, task.referee.best
        self.shortest, self.gamma = task.shortest, task.discount.gamma
        self.is_maze = task.source.maze is not None
        # A change by hand earns the run a fresh hearing.
        rows = run.log.rows
        self.rows = rows[rows["steps"] > (run.changes[-1].steps if run.changes else 0)]

    @property
    def probe(self) -> Probe:
        return probe(self.task)

    @cached_property
    def coverage(self) -> float:
        return float(np.mean(self.learner.counts > 0))

    @property
    def goal_weight(self) -> float:
        """The share of the goal's reward that the discount leaves at the start."""
        gamma = max(self.gamma, self.settings.final_gamma or 0)
        return float(gamma ** ((self.shortest or 1) - 1)) if self.world.can_repeat else 1.0

    @property
    def steps_pay_nothing(self) -> bool:
        return not self.table.reward.any(where=self.table.next_state < self.table.states)

    @cached_property
    def is_lost(self) -> bool:
        """Whether the greedy policy misses the goal, rather than taking a longer way to it."""
        return self.greedy.success < self.best.success / 2

    @cached_property
    def is_failing(self) -> bool:
        if not len(self.rows):
            return False
        if self._keeps_lapsing:
            is_late = self._has_had(*STUCK)
        elif self.rows["optimal"][-3:].any():
            is_late = False
        elif self.settings.starts == "frontier":
            is_late = self.learner.sweeps >= STUCK_SWEEPS[self.settings.update]
        elif not self.totals.wins and self.table.wins:
            is_late = self._has_had(*WINLESS)
        else:
            has_had_time = self._has_had(*STUCK) and (self._has_had(*SETTLED) or self.is_lost)
            is_late = has_had_time and not self._is_improving
        return is_late and not self.run.is_optimal

    @property
    def has_collapsed(self) -> bool:
        """Of a failing run. One or two optimal marks may have been luck."""
        return bool(self.rows["optimal"].sum() >= 3)

    @property
    def _keeps_lapsing(self) -> bool:
        """With a step size that stays, losing the optimum again and again will never end."""
        stays = self.settings.update in STEP_SIZED and self.settings.step_size_end is None
        return stays and bool((np.diff(self.rows["optimal"]) < 0).sum() >= 3)

    def _has_had(self, episodes: int, steps_a_state: int) -> bool:
        first = self.rows[0]
        steps = min(steps_a_state * self.table.states, MOST_PATIENCE)
        spent = self.run.episodes - first["episodes"], self.run.work - first["steps"]
        return bool(spent[0] >= episodes and spent[1] >= steps)

    @property
    def _is_improving(self) -> bool:
        """Whether the second half of the run closed a fifth of the gap that the first half left."""
        rows = self.rows
        is_late = rows["steps"] > (rows["steps"][0] + self.run.work) / 2
        gaps = np.nan_to_num(self.best.mean_return - rows["greedy_return"], nan=np.inf)
        before, since = (gaps[half].min(initial=np.inf) for half in (~is_late, is_late))
        return bool(since < 0.8 * before)
