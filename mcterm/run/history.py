"""The course of a run, as a row of figures at each *mark*.

Marks fall at step counts that grow geometrically, so any run has a few hundred, and they do not
depend on how it was paced. The referee looks only at marks, so neither does the stop.
"""

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.memory import record_type
from mcterm.referee.marking import Showing
from mcterm.run.task import Task

COLUMNS = {
    "steps": "environment steps so far",
    "episodes": "episodes so far",
    "length": "mean length of the episodes from the start since the last row",
    "return": "their mean return",
    "success": "the share of them that reached a goal",
    "greedy_return": "exact expected return of the greedy policy",
    "optimal": "1 if the greedy policy is optimal",
    "coverage": "share of state-action pairs with a return",
    "error": "root mean square of Q − Q* over those pairs",
    "gap": "mean distance between first-visit and every-visit estimates",
    "epsilon": "ε",
}
# The totals make the next row's means.
_TOTALS = ("start_episodes", "start_steps", "start_return", "start_wins")
ROW = record_type("", " ".join([*COLUMNS, *_TOTALS]))

SAMPLED_STATES = 1024


class History:
    def __init__(self, task: Task) -> None:
        self._rows: list[tuple[float, ...]] = []
        self.follow(task)

    def follow(self, task: Task) -> None:
        """Measure against `task` from now on."""
        self._task = task
        if task.world is not None:
            table = task.world.table
            spread = np.linspace(0, table.states - 1, min(table.states, SAMPLED_STATES))
            self._sample = spread.astype(np.intp)
            self._exact = task.exact_q(self._sample)
            self._is_finite = np.isfinite(self._exact)
            self._exact[~self._is_finite] = 0
            # Shaping moves every whole return by the same amount, which charts are better without.
            self._shift = 0.0
            if task.potential is not None:
                self._shift = float(task.potential[table.starts] @ table.start_chance)

    @property
    def rows(self) -> NDArray[np.void]:
        return np.array(self._rows, ROW)

    def restore(self, rows: NDArray[np.void]) -> None:
        self._rows = rows.tolist()

    @property
    def next_mark(self) -> int:
        """Where moves are random the referee solves a linear system, so it looks less often."""
        steps, world = int(self._rows[-1][0]) if self._rows else 0, self._task.world
        if world is None:
            return steps + max(200, steps // 12)
        states = world.table.states
        if world.table.deterministic:
            return steps + max(16, states, steps // 12)
        return steps + max(states * min(4 + states // 4, 4000), steps // 6)

    def add(self, learner: Learner, showing: Showing | None, optimal: bool) -> None:
        tally, nan = learner.tally, np.nan
        totals = [float(tally[name]) for name in _TOTALS]
        before = self._rows[-1][len(COLUMNS) :] if self._rows else [0.0] * len(totals)
        begun, *sums = (now - then for now, then in zip(totals, before, strict=True))
        length, earned, success = (total / begun if begun else nan for total in sums)
        if self._task.world is None:
            coverage, error, success = float(np.mean(learner.counts > 0)), nan, nan
        else:
            coverage, error = self.accuracy(learner)
            earned += self._shift
        greedy_return = showing.mean_return if showing else nan
        self._rows.append((
            learner.steps, learner.episodes, length, earned, success, greedy_return, optimal,
            coverage, error, _visit_gap(learner), learner.epsilon, *totals,
        ))  # fmt: skip

    def accuracy(self, learner: Learner) -> tuple[float, float]:
        """Coverage and error, over an even sample of the states."""
        tried = learner.counts.take(self._sample, axis=0) > 0
        judged = tried & self._is_finite
        misses = ((learner.q.take(self._sample, axis=0) - self._exact) * judged).ravel()
        count = int(np.count_nonzero(judged))
        error = float(np.sqrt(misses @ misses / count)) if count else np.nan
        return int(np.count_nonzero(tried)) / tried.size, error


def _visit_gap(learner: Learner) -> float:
    both = learner.memory.by_visits
    both = both[:: len(both) // SAMPLED_STATES // 2 * 2 + 1]
    both = both[both[:, 0, 1] > 0]
    if not len(both):
        return np.nan
    return float(
        abs(both[:, 0, 0] / both[:, 0, 1] - both[:, 1, 0] / both[:, 1, 1]).sum() / len(both)
    )
