"""Monte Carlo policy iteration as a learner."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.kernels import Kernel, kernel
from mcterm.learn.format_1 import upgraded
from mcterm.learn.learner import Learner
from mcterm.learn.memory import Played
from mcterm.learn.policy import PAIR, UNKNOWN
from mcterm.learn.rounds.improving import FIRST_CROWD
from mcterm.learn.rounds.loop import train_in_rounds
from mcterm.learn.rounds.memory import Rounds
from mcterm.learn.starts.base import Range
from mcterm.learn.table_learner import TableLearner
from mcterm.world.table import Floats


class RoundsLearner(TableLearner):
    starts: Rounds

    def _new_starts(self, states: int) -> Rounds:
        return Rounds.new(states, self.actions)

    def _kernel(self) -> Kernel:
        return kernel(train_in_rounds, self.method, *self._arguments(), 0, 0)

    @property
    def q(self) -> Floats:
        """The mean return of the policy's action, plus each action's sampled advantage over it."""
        q, greedy = super().q, self.memory.greedy
        relative = self.memory.q[greedy & PAIR][:, None] + self.starts.advantage.reshape(q.shape)
        return np.where((self.counts > 0) & (greedy < UNKNOWN)[:, None], relative, q)

    def traced_episode(self) -> Played:
        is_trial = self.starts.search[0]["ranked"] < self.states
        played, contest = super().traced_episode(), self.starts.contest[0]
        if is_trial:
            note = "The action whose trials finish most often becomes the state's first policy."
        else:
            note = (
                "Returns only measure the policy. Races between episodes change it: "
                f"{contest['switches']:,} so far."
            )
        return replace(played, note=note)

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if "tally" not in arrays:
            super().restore(arrays)
            return
        # Format 1 improved its policy in another way. Its values, policy and totals carry on.
        own = self.arrays()
        fresh = ("robots", "turn", "pairs", "rewards", "by_visits", *self.starts.arrays())
        kept = {name: own.pop(name) for name in fresh}
        Learner.restore(self, {**upgraded(arrays, own), **kept})
        self._rank_by_value()
        super().restore(self.arrays())  # which checks them

    def _rank_by_value(self) -> None:
        rounds, greedy = self.starts, self.memory.greedy
        known = np.flatnonzero(greedy < UNKNOWN)
        greedy[known] &= PAIR
        values = self.memory.q.take(greedy & PAIR, mode="clip")
        rounds.order[: len(known)] = order = known[np.argsort(-values[known], kind="stable")]
        rounds.rank[order] = np.arange(len(known))
        rounds.search["ranked"] = len(known)
        rounds.advantage[:] = self.memory.q - values.repeat(self.actions)
        # Crowds as large as the samples behind that policy, so that smaller ones do not undo it.
        samples = self.counts.max(axis=1).mean()
        rounds.contest["round"] = sum(FIRST_CROWD << n < samples for n in range(20))

    def _ranges(self) -> Iterable[Range]:
        search, greedy = self.starts.search[0], self.memory.greedy
        known = np.count_nonzero(greedy < UNKNOWN)
        yield search["ranked"], known, known
        if known == self.states:
            yield search["trial"], 0, 0
        elif search["trial"]:
            yield greedy.take(search["state"], mode="clip"), UNKNOWN, 2**32
        yield from super()._ranges()
