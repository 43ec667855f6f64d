"""Value iteration and policy iteration (Sutton & Barto, chapter 4).

They are not Monte Carlo. They read the world's table and never move the robot, so their work is
counted in backups, one for each state and action, and each sweep stands in for an episode.
"""

import math
import time
from abc import abstractmethod
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.learner import Learner
from mcterm.learn.memory import Arrays
from mcterm.learn.method import NEVER
from mcterm.learn.settings import Settings
from mcterm.world.table import Floats, Table

# Evaluation ends when no value moves by more than this share of the largest, or after this many
# sweeps, since a policy that loops has no finite value to settle on.
SETTLED, MOST_EVALUATION_SWEEPS = 1e-4, 100


class Planner(Learner):
    work_unit, episode_unit = "backup", "sweep"

    def __init__(
        self, table: Table, settings: Settings, first_q: Floats, place: NDArray[np.int32]
    ) -> None:
        super().__init__(settings)
        self._table, self._q = table, first_q
        self._sweeps = np.zeros(1, np.int64)  # in this world, which an edit begins again

    @abstractmethod
    def _sweep(self) -> None: ...

    @property
    def _values(self) -> Floats:
        return self._best_values

    @property
    def _best_values(self) -> Floats:
        # Column by column is many times quicker than `axis=1`.
        return np.asarray(reduce(np.maximum, self._q.T))

    def _backup(self, values: Floats) -> None:
        assert self.settings.gamma is not None
        self._q[:] = self._table.backup(values, self.settings.gamma)

    def train(
        self, until_steps: int = NEVER, until_episodes: int = NEVER, seconds: float = math.inf
    ) -> None:
        deadline = time.perf_counter() + seconds
        while self.work < until_steps and self.episodes < until_episodes:
            self._sweep()
            self._sweeps += 1
            self.running_totals.episodes += 1
            self.running_totals.backups += self._q.size
            self.running_totals.sweep_backups += self._q.size
            if time.perf_counter() > deadline:
                return

    @property
    def q(self) -> Floats:
        return self._q

    @property
    def counts(self) -> Floats:
        return np.full(self._q.shape, self.sweeps)

    @property
    def sweeps(self) -> float:
        return float(self._sweeps[0])

    def has_no_idea(self, states: NDArray[np.uint32]) -> bool:
        return not self.sweeps

    def arrays(self) -> Arrays:
        return super().arrays() | {"q": self._q, "sweeps": self._sweeps}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().restore(arrays)
        if (
            not all(np.isfinite(array).all() for array in (self._q, self._values))
            or self.sweeps < 0
        ):
            raise McTermError("its tables are out of range")


class ValueIteration(Planner):
    """Q(s, a) ← E[R + γ max Q(S′, ·)], for all pairs at once."""

    def _sweep(self) -> None:
        self._backup(self._values)


class PolicyIteration(Planner):
    """Sweeps of Q(s, a) ← E[R + γV(S′)], where V averages Q over the policy. When V has settled,
    the policy becomes greedy. It begins as the random policy, and shares ties evenly."""

    def __init__(
        self, table: Table, settings: Settings, first_q: Floats, place: NDArray[np.int32]
    ) -> None:
        super().__init__(table, settings, first_q, place)
        self._chances = np.empty_like(first_q)
        self._evaluated = np.zeros(1, np.int64)  # sweeps that this policy has had
        self._improve()

    @property
    def _values(self) -> Floats:
        return np.asarray(np.einsum("sa,sa->s", self._chances, self._q))

    @property
    def state_values(self) -> Floats:
        return self._values

    def _sweep(self) -> None:
        if self._evaluated[0] >= MOST_EVALUATION_SWEEPS:
            self._improve()
        before = self._values
        self._backup(before)
        self._evaluated += 1
        if abs(self._values - before).max() <= SETTLED * abs(before).max():
            self._evaluated[0] = MOST_EVALUATION_SWEEPS

    def _improve(self) -> None:
        is_best = self._q == self._best_values[:, None]
        self._chances[:] = is_best / is_best.sum(axis=1, keepdims=True)
        self._evaluated[0] = 0

    def arrays(self) -> Arrays:
        return super().arrays() | {"chances": self._chances, "evaluated": self._evaluated}
