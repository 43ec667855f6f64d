"""The facts about a run that the checks share, and when it is fair to call it failing."""

from functools import cached_property

import numpy as np

from mcterm.analysis.probe import Probe, probe
from mcterm.learn.resolving import TEMPORAL_DIFFERENCE
from mcterm.referee.values import policy_values
from mcterm.run.run import Run, Stop

# A run from the start is late after so many episodes, and so many steps for each state.
WINLESS = (300, 400)
STUCK = (3000, 1000)
# A policy that arrives, only not by the best route, is given far longer: it usually gets there.
SETTLED = (3000, 50_000)
MOST_PATIENCE = 20_000_000  # steps, however many states there are
STEP_SIZED = ("constant", *TEMPORAL_DIFFERENCE)


class Patient:
    """A run whose exact answer is known."""

    def __init__(self, run: Run) -> None:
        task = run.task.exact
        assert task is not None
        self.run, self.task, self.learner, self.totals = run, task, run.learner, run.learner.totals
        self.world, self.table, self.settings = task.world, task.world.table, task.settings
        self.greedy, self.best = task.showing(run.learner), task.referee.best
        self.shortest, self.gamma = task.shortest, task.discount.gamma
        self.step_limit = task.settings.step_limit or 0
        self.is_maze = task.source.maze is not None
        # A change by hand earns the run a fresh hearing.
        rows = run.log.rows
        self.rows = rows[rows["steps"] > run.changed_at]

    @property
    def is_thorough(self) -> bool:
        """Whether the method tries every pair in time, and so is slow at worst."""
        suits = self.settings.update == ("best" if self.table.deterministic else "rounds")
        return suits and self.settings.starts != "start"

    @property
    def is_at_its_limit(self) -> bool:
        is_spent = self.run.work - self.run.changed_at >= self.run.step_allowance
        return (is_spent or self.run.stop == Stop.LIMIT) and not self.task.is_optimal(self.greedy)

    @cached_property
    def is_settled(self) -> bool:
        """Whether more of the same training would leave the greedy route as it is.

        It would if the route is greedy for the exact values of the policy that trains.
        """
        epsilon, update, policy = self.learner.epsilon, self.settings.update, self.learner.policy
        if update == "best":
            return not self.table.deterministic or not epsilon
        if not epsilon and self.settings.starts == "start":
            return True
        if update == "q-learning" or self.settings.importance != "off":
            return False
        soft = np.full(self.learner.q.shape, epsilon / self.table.actions)
        soft[np.arange(len(soft)), policy] += 1 - epsilon
        on_route = np.array(self.greedy.route.states[:-1])
        values = policy_values(self.table, soft, self.task.discount)
        q = self.table.backup(values, self.gamma, on_route)
        return bool((q.argmax(axis=1) == policy[on_route]).all())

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
        if not len(self.rows) or self.is_thorough or not self.totals.steps:  # a planner takes none
            return False
        if self.is_at_its_limit:
            return True
        if self._keeps_lapsing:
            is_late = self._has_had(*STUCK)
        elif self.rows["optimal"][-3:].any():
            is_late = False
        elif self.settings.update == "best" and not self.table.deterministic:
            is_late = self._has_had(*STUCK)
        elif not self.totals.wins and self.table.wins:
            is_late = self._has_had(*WINLESS)
        else:
            has_had_time = self._has_had(*STUCK) and (self._has_had(*SETTLED) or self.is_lost)
            is_late = has_had_time and not self._is_improving
        return is_late and not self.task.is_optimal(self.greedy)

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
