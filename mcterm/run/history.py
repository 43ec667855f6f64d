"""The course of a run, as a row of figures at each *mark*.

Marks fall at step counts that grow geometrically, so any run has a few hundred, and they do not
depend on how it was paced. The referee looks only at marks, so neither does the stop.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.memory import record_type
from mcterm.run.greedy import Greedy
from mcterm.run.task import ExactTask, Task
from mcterm.world.table import Floats

COLUMNS = {
    "steps": "environment steps so far, or a planner's backups",
    "episodes": "episodes so far, or a planner's sweeps",
    "length": "mean length of the episodes from the start since the last row",
    "return": "their mean return",
    "success": "the share of them that reached a goal",
    "greedy_return": "exact expected return of the greedy policy",
    "optimal": "1 if the greedy policy is optimal",
    "coverage": "share of state-action pairs with a return",
    "error": "root mean square of Q − Q* over all pairs, tried or not",
    "gap": "mean distance between first-visit and every-visit estimates",
    "epsilon": "ε",
    "won_length": "mean length of those episodes from the start that reached a goal",
    "greedy_steps": "moves that the greedy policy takes to a goal, or their mean",
    "greedy_success": "the chance that the greedy policy reaches a goal",
}
# The totals make the next row's means.
_TOTALS = ("start_episodes", "start_steps", "start_return", "start_wins", "start_win_steps")
ROW = record_type("", " ".join([*COLUMNS, *_TOTALS]))
SAMPLED_STATES = 1024
# The descent is over by then, and close marks would only slow training.
EARLY_STEPS_A_STATE = 100
# Each change by hand begins a close series of marks, so old ones are thinned past this many.
MOST_ROWS = 4000


class Accuracy(NamedTuple):
    """Over an even sample of the states. A pair with no return counts at its first value."""

    coverage: float
    error: float  # root mean square of Q − Q*
    # The mean of |Q − Q*| / |Q*|, which compares across rewards. A pair with no return counts as
    # wholly wrong, and none as worse than that.
    relative_error: float


class History:
    def __init__(self, task: Task) -> None:
        self._rows: list[tuple[float, ...]] = []
        self.follow(task, 0)

    def follow(self, task: Task, since: int) -> None:
        """Measure against `task` from step `since` on, closely at first."""
        self._task, self._since = task, since
        self._sample: tuple[NDArray[np.intp], Floats] | None = None

    @property
    def rows(self) -> NDArray[np.void]:
        return np.array(self._rows, ROW)

    def restore(self, rows: NDArray[np.void]) -> None:
        self._rows = rows.tolist()

    @property
    def next_mark(self) -> int:
        steps, table = self._last_steps, self._task.world.table
        age = max(0, steps - self._since)
        if table is None:
            return steps + max(50, age // 20)
        if table.deterministic:
            is_early = age < EARLY_STEPS_A_STATE * table.states
            return steps + max(1, table.states // 8, age // (20 if is_early else 7))
        return steps + max(table.states, age // 10)

    def is_worth_judging(self, steps: int) -> bool:
        """Where moves are random the referee solves a linear system, so it looks less often."""
        table = self._task.world.table
        if table is None or table.deterministic:
            return True
        period = table.states * min(4 + table.states // 4, 4000)
        return steps // period > self._last_steps // period

    @property
    def last_judged(self) -> Greedy:
        """The figures of the last row, unless the task has changed since."""
        if self._last_steps <= self._since:
            return Greedy()
        row = dict(zip(COLUMNS, self._rows[-1], strict=False))
        figures = row["greedy_return"], row["greedy_steps"], row["greedy_success"]
        return Greedy(None, (), *figures, bool(row["optimal"]))

    @property
    def _last_steps(self) -> int:
        return int(self._rows[-1][0]) if self._rows else 0

    def add(self, learner: Learner, task: ExactTask | None, greedy: Greedy) -> None:
        now, nan = learner.totals, np.nan
        totals = [float(getattr(now, name)) for name in _TOTALS]
        before = self._rows[-1][len(COLUMNS) :] if self._rows else [0.0] * len(totals)
        begun, moves, earned, wins, won_moves = np.subtract(totals, before).tolist()
        length, earned, success = (each / begun if begun else nan for each in (moves, earned, wins))
        table = self._task.world.table
        if not (table.wins if table else now.wins):
            success = nan
        if task and task.potential is not None:
            # Shaping moves every whole return by the same amount, which charts are better without.
            earned += float(task.potential[task.world.table.starts] @ task.world.table.start_chance)
        coverage, error, _ = self.accuracy(learner, task)
        self._rows.append((
            learner.work, learner.episodes, length, earned, success,
            greedy.mean_return, greedy.is_optimal, coverage, error, learner.visit_gap,
            learner.epsilon, won_moves / wins if wins else nan, greedy.steps, greedy.success,
            *totals,
        ))  # fmt: skip
        if len(self._rows) > MOST_ROWS:
            del self._rows[1 : MOST_ROWS // 2 : 2]

    def accuracy(self, learner: Learner, task: ExactTask | None) -> Accuracy:
        if task is None:
            return Accuracy(
                np.count_nonzero(learner.counts) / max(1, learner.counts.size), np.nan, np.nan
            )
        if self._sample is None:
            states = task.world.table.states
            spread = np.linspace(0, states - 1, min(states, SAMPLED_STATES)).astype(np.intp)
            self._sample = spread, task.exact_q(spread)
        spread, exact = self._sample
        tried, judged = learner.counts.take(spread, axis=0) > 0, np.isfinite(exact)
        if not judged.any():
            return Accuracy(float(tried.mean()), np.nan, np.nan)
        misses = abs(learner.q.take(spread, axis=0) - exact)[judged]
        shares = np.where(tried[judged], np.minimum(misses / (abs(exact[judged]) + 1e-9), 1), 1)
        error = float(np.sqrt(misses @ misses / len(misses)))
        return Accuracy(float(tried.mean()), error, float(shares.mean()))
