"""A learner made of an update rule and a way to explore, in any kind of world."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.compiling.kernels import Kernel
from mcterm.learn.dyna import Dyna
from mcterm.learn.format_1 import upgraded
from mcterm.learn.learner import STALE_WEIGHT, Learner
from mcterm.learn.memory import ACTIVITIES, ROLLBACK, Arrays, Memory, Played
from mcterm.learn.method import EVERY, FIRST, LAST, NEVER, Method, epsilon_at
from mcterm.learn.policy import PAIR, TIED, UNKNOWN
from mcterm.learn.resolving import hyperparameters_for, method_for
from mcterm.learn.rollout import Rollouts, new_rollouts
from mcterm.learn.rules import UPDATES
from mcterm.learn.settings import Settings
from mcterm.learn.starts import way_to_explore
from mcterm.learn.starts.base import Range, Starts
from mcterm.world.table import Floats

# Past this many states, the chart of first against every visits would double the memory used.
MOST_STATES_COMPARED = 16_384
SAMPLED_PAIRS = 1024
# Between these, training that runs as plain Python looks at the clock and for compiled code.
PLAIN_STEPS = 500
# A world with so many states is always worth compiling for. In a huge one, a single episode in
# plain Python would outlast the compiler.
LARGE, HUGE = 20_000, 300_000


class TabularLearner(Learner):
    def __init__(
        self, settings: Settings, first_q: Floats, outcomes: int, fixed_policy: bool = False
    ) -> None:
        super().__init__(settings)
        self._actions, self._outcomes, self._fixed_policy = first_q.shape[1], outcomes, fixed_policy
        self._adopt(settings)
        self.memory = self._new_memory(first_q)
        self.starts = self._new_starts(len(first_q))
        self.rollouts = new_rollouts(self._method, self.starts.SLOTS, self.hyper.step_limit)

    @abstractmethod
    def _kernel(self) -> Kernel:
        """The part of the present method that is worth compiling."""

    @abstractmethod
    def _train(self, kernel: Kernel, until_steps: int, until_episodes: int) -> None: ...

    def train(
        self, until_steps: int = NEVER, until_episodes: int = NEVER, seconds: float = math.inf
    ) -> None:
        deadline, switch = time.perf_counter() + seconds, self.settings.switch_after or 0
        until_steps -= self.work - self.steps
        plain_steps = 1 + PLAIN_STEPS // (1 + self.hyper.planning_steps)
        while self.steps < until_steps and self.episodes < until_episodes:
            kernel = self._kernel()
            if self.states > LARGE:
                kernel.compile(seconds if self.states > HUGE else 0.0)
                if self.states > HUGE and kernel.is_compiling:
                    return
            steps = NEVER if kernel.is_compiled else self.steps + plain_steps
            episodes = switch if self.episodes < switch else NEVER
            wanted = self.wanted_changes
            self._train(kernel, min(steps, until_steps), min(episodes, until_episodes))
            if time.perf_counter() > deadline or self.wanted_changes != wanted:
                return

    def prepare(self) -> None:
        self._kernel().compile()

    @property
    def method(self) -> Method:
        switch = self.settings.switch_after
        if switch is not None and self.episodes >= switch:
            return self._method._replace(visits=EVERY)
        return self._method

    @property
    def epsilon(self) -> float:
        return epsilon_at(self.hyper, self.episodes, bool(self.memory.rollback[0]["dropped"]))

    @property
    def sweeps(self) -> float:
        return self.starts.sweeps

    @property
    def is_finished(self) -> bool:
        return self.starts.is_finished

    @property
    def states(self) -> int:
        return len(self.memory.greedy)

    @property
    def actions(self) -> int:
        return int(self._actions)

    @property
    def q(self) -> Floats:
        return self.memory.q.reshape(-1, self.actions)[: self.states]

    @property
    def counts(self) -> Floats:
        return self.memory.count.reshape(-1, self.actions)[: self.states]

    @property
    def policy(self) -> NDArray[np.uint32]:
        first_pairs = np.arange(self.states, dtype=np.uint32) * np.uint32(self.actions)
        return (self.memory.greedy[: self.states] & np.uint32(PAIR)) - first_pairs

    def greedy_action(self, state: int) -> int:
        return int((self.memory.greedy.data[state] & PAIR) % self._actions)

    def has_no_idea(self, states: NDArray[np.uint32]) -> bool:
        return bool((self.memory.greedy[states] >= UNKNOWN).all())

    @property
    def visited(self) -> NDArray[np.bool_]:
        return super().visited | self.memory.walked[: self.states]

    @property
    def visit_gap(self) -> float:
        both = self.memory.by_visits
        both = both[:: len(both) // SAMPLED_PAIRS // 2 * 2 + 1]
        both = both[both[:, 0, 1] > 0]
        first, every = (both[:, :, 0] / both[:, :, 1]).T
        return float(abs(first - every).mean()) if len(both) else math.nan

    def last_episode(self) -> Played | None:
        slot = int(self.rollouts.turn[0]["learned"]) - 1
        return self._played(self.rollouts, slot) if slot >= 0 else None

    def traced_episode(self) -> Played:
        untraced = self.rollouts
        self.rollouts = untraced._replace(trace=np.zeros((self.hyper.step_limit, 4)))
        self.train(until_episodes=self.episodes + 1)
        played, self.rollouts = self.last_episode(), self.rollouts._replace(trace=untraced.trace)
        assert played is not None and played.trace is not None
        played.trace[~played.trace.any(axis=1)] = np.nan
        return played

    def retune(self, settings: Settings) -> None:
        old, before = self.memory, self.settings
        self._adopt(settings)
        self.memory = self._new_memory(old.q.reshape(-1, self.actions))._replace(walked=old.walked)
        # An average is not a best return, and a weight is not a count.
        if (before.update, before.importance) == (settings.update, settings.importance):
            self.memory = self.memory._replace(count=old.count, greedy=old.greedy)
        elif self.trusts_first_values:
            np.minimum(old.count, 1, out=self.memory.count)
        if len(old.by_visits):
            self.memory = self.memory._replace(by_visits=old.by_visits)
        if settings.rollback:
            self.memory = self.memory._replace(rollback=old.rollback)
        if (before.update, before.starts) != (settings.update, settings.starts):
            self.starts = self._new_starts(len(old.greedy))
        self.rollouts = new_rollouts(self._method, self.starts.SLOTS, self.hyper.step_limit)

    def carry_on(self, old: Learner, counts: Floats) -> None:
        """Best return would trust a stale value for ever, so to it that is only a guess."""
        super().carry_on(old, counts)
        if self.trusts_first_values:
            np.minimum(counts, STALE_WEIGHT, out=self.counts)

    def arrays(self) -> Arrays:
        memory = self.memory._asdict()
        del memory["counted_at"]
        return super().arrays() | memory | self.starts.arrays()

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().restore(upgraded(arrays, self.arrays()))
        for values, low, high in self._ranges():
            if not np.all(np.less_equal(low, values) & np.less_equal(values, high)):
                raise McTermError("its tables are out of range")

    def _ranges(self) -> Iterable[Range]:
        """Compiled code checks no index, so nothing out of range may reach it."""
        memory, own = self.memory, np.arange(len(self.memory.greedy))
        robots, turn = self.rollouts.robots, self.rollouts.turn[0]
        in_hand = robots[max(0, turn["learned"]) : max(0, turn["played"])]
        yield (memory.greedy & PAIR) // self.actions, own, own
        yield memory.q, -np.inf, np.inf
        yield memory.count, 0, np.finfo(float).max
        yield memory.rollback["judged"], 0, NEVER
        yield memory.rollback["variance"], 0, np.inf
        yield from self.starts.ranges(len(own), self.actions, len(in_hand))

    def _adopt(self, settings: Settings) -> None:
        self.settings, self.hyper = settings, hyperparameters_for(settings)
        self._method = method_for(settings, self.actions, self._outcomes, self._fixed_policy)
        self.trusts_first_values = self._method.trusts_first_values

    def _new_starts(self, states: int) -> Starts:
        if UPDATES[self.settings.update].keeps_model:
            return Dyna.new(states, self.actions)
        starts: type[Starts] = way_to_explore(self.settings.starts)
        return starts.new(states, self.actions)

    def _new_memory(self, q: Floats) -> Memory:
        method, (states, actions) = self._method, q.shape
        best = q == q.max(axis=1, keepdims=True)
        greedy = np.arange(states, dtype=np.uint32) * np.uint32(actions)
        greedy += best.argmax(axis=1).astype(np.uint32)
        greedy[best.sum(axis=1) > 1] |= TIED
        if not method.trusts_first_values:
            greedy |= np.uint32(UNKNOWN)
        compared = q.size if states <= MOST_STATES_COMPARED else 0
        return Memory(
            q=q.ravel(),
            count=np.zeros(q.size),
            greedy=greedy,
            walked=np.zeros(states, np.bool_),
            rollback=np.zeros(1, ROLLBACK),
            counted_at=np.zeros(q.size if method.visits in (FIRST, LAST) else compared, np.uint32),
            pending=np.zeros((q.size if method.batches else 0, 2)),
            by_visits=np.zeros((compared, 2, 2)),
        )

    def _played(self, rollouts: Rollouts, slot: int) -> Played:
        robot = rollouts.robots[slot]
        length = int(robot["length"])
        states, actions = np.divmod(rollouts.pairs[slot, :length].astype(np.int64), self.actions)
        return Played(
            np.append(states, robot["state"]),
            actions,
            rollouts.rewards[slot, :length].copy(),
            int(robot["ending"]),
            bool(robot["from_start"]),
            rollouts.trace[:length].copy() if len(rollouts.trace) else None,
            ACTIVITIES[robot["activity"]],
            int(robot["explores_from"]),
        )
