"""The facts about a run that the checks share, and when it is fair to call it failing."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from mcterm.analysis.probe import Probe, probe
from mcterm.learn.resolving import TEMPORAL_DIFFERENCE
from mcterm.referee.optimum import optimal_policy
from mcterm.run.run import Run, Stop
from mcterm.run.task import ExactTask

# A run from the start is late after so many episodes, and so many steps for each state.
WINLESS = (300, 400)
STUCK = (3000, 1000)
# A policy that arrives, only not by the best route, is given far longer: it usually gets there.
SETTLED = (3000, 50_000)
STUCK_SWEEPS = 5
MOST_PATIENCE = 20_000_000  # steps, however many states there are
MOST_STATES_SOLVED_AGAIN = 20_000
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
        """Whether no amount of the same training would lead to the optimal policy."""
        epsilon, settings = self.learner.epsilon, self.settings
        if settings.update == "best":
            return not self.table.deterministic or not epsilon
        if not epsilon and settings.starts == "start":
            return True
        is_off_policy = settings.update in ("q-learning", "dyna-q") or settings.importance != "off"
        will_fall = settings.epsilon_schedule != "constant" and epsilon > settings.epsilon_floor
        return not (is_off_policy or will_fall) and _misleads(self.task, epsilon)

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
        if not len(self.rows) or not self.totals.steps:  # a planner takes none
            return False
        if self.is_at_its_limit:
            return True
        if self.is_thorough:
            is_late = self.learner.is_finished or self.learner.sweeps >= self._enough_sweeps
        elif self._keeps_lapsing:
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
    def _enough_sweeps(self) -> float:
        """Under slip, a long spell with no gain is normal."""
        return STUCK_SWEEPS if self.table.deterministic else np.inf

    @property
    def has_collapsed(self) -> bool:
        """Of a failing run. One optimal mark may have been chance."""
        return bool(self.rows["optimal"].sum() >= 2)

    @property
    def step_size_stays(self) -> bool:
        return self.settings.update in STEP_SIZED and self.settings.step_size_end is None

    @property
    def _keeps_lapsing(self) -> bool:
        """With a step size that stays, losing the optimum again and again will never end."""
        return self.step_size_stays and bool((np.diff(self.rows["optimal"]) < 0).sum() >= 3)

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


@lru_cache(1)
def _misleads(task: ExactTask, epsilon: float) -> bool:
    """Whether the best policy for a robot that explores is not the best for one that does not."""
    table = task.world.table
    if table.states > MOST_STATES_SOLVED_AGAIN:
        return False
    actions = table.actions
    mix = (1 - epsilon) * np.eye(actions) + epsilon / actions  # [chosen, taken]
    chance = mix[None, :, :, None] * table.chance[:, None]
    exploring = replace(
        table,
        move=np.tile(table.move.ravel(), (actions, 1)),
        chance=chance.reshape(len(chance), actions, -1),
    )
    policy = optimal_policy(exploring, task.discount)
    return not task.is_optimal(task.referee.showing(policy.item, lambda: policy))
