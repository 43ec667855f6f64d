"""Frontier starts: begin episodes where there is most to learn.

The learner *tests* one state at a time, with episodes that open with each of its actions. When that
raises the state's value, the poorer states that those openings landed in are tested next, so good
news spreads outwards like a wave. With no news, a sweep goes on testing every state in turn, which
makes these true exploring starts.

Only the learner's own values and its last few episodes are used.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined
from mcterm.learn.memory import LOST, Arrays, Episode, Memory, Record, record_type
from mcterm.learn.method import NEVER, Hyperparameters, Method
from mcterm.learn.policy import epsilon_greedy, is_unknown, value_of
from mcterm.learn.randomness import TRAINING, random_state_of
from mcterm.learn.rollout import NO_PAIR, Rollouts, add_robot
from mcterm.learn.simulator import Simulator
from mcterm.learn.starts.base import Range, Starts
from mcterm.learn.tuned import SLOTS, play_in_turns
from mcterm.world.table import Floats

# Enough episodes from the start to draw a learning curve while one wave crosses the world.
START_EPISODES_PER_SWEEP = 32
MAX_LANDINGS = 16

# After `patience` moves among unknown states a robot is lost, and gives up.
TEST = record_type("state trial trials patience since_start swept head waiting")


class FrontierMemory(NamedTuple):
    test: NDArray[np.void]  # one TEST record
    queue: NDArray[np.uint32]  # a ring of the states waiting to be tested
    is_queued: NDArray[np.bool_]  # [state]
    last_value: Floats  # [state] as its last test left it
    landings: NDArray[np.uint32]  # where the test's latest openings landed
    stride: int


def scattering_stride(states: int) -> int:
    """A golden-ratio stride scatters a sweep evenly, and meets every state as it is coprime."""
    stride = int(states * 0.618) + 1
    while math.gcd(stride, states) > 1:
        stride += 1
    return stride


class Frontier(FrontierMemory, Starts):
    TITLE = "frontier starts"
    SLOTS = SLOTS

    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        return cls(
            test=np.zeros(1, TEST),
            queue=np.zeros(states, np.uint32),
            is_queued=np.zeros(states, np.bool_),
            last_value=np.full(states, -np.inf),
            landings=np.zeros(MAX_LANDINGS, np.uint32),
            stride=scattering_stride(states),
        )

    @inlined
    def place_robots(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        rollouts: Rollouts,
        totals: Record,
    ) -> None:
        if self.start_is_due(totals):
            return
        test = self.test[0]
        if test.trial == test.trials:
            self.begin_test(method, memory)
            test.since_start += 1
        for slot in range(min(SLOTS, test.trials - test.trial)):
            action = (test.trial + slot) % method.actions
            # The openings to be compared share their random numbers.
            random_state = random_state_of(hyper.seed, TRAINING, totals.episodes + slot - action)
            episode = add_robot(rollouts, random_state, False)
            episode.pairs[0] = test.state * method.actions + action
            episode.robot.patience = test.patience

    @inlined
    def choose(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        episode: Episode,
        move: int,
        state: int,
        bits: int,
    ) -> int:
        if move == 0:
            # No route is longer than there are states, so a robot lost for longer only wanders.
            episode.robot.patience = max(100, len(self.queue))
        elif is_unknown(memory, state):
            episode.robot.patience -= 1
            if episode.robot.patience < 0:
                episode.robot.ending = LOST
                return NO_PAIR
        return epsilon_greedy(method, memory, state, episode.epsilon, bits)

    @inlined
    def play(
        self,
        method: Method,
        hyper: Hyperparameters,
        world: Simulator,
        memory: Memory,
        rollouts: Rollouts,
    ) -> None:
        play_in_turns(method, hyper, world, memory, self, rollouts)

    @inlined
    def review(
        self, method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode
    ) -> None:
        robot = episode.robot
        if not robot.from_start:
            landing = episode.pairs[1] // method.actions if robot.length > 1 else robot.state
            self.note_trial(method, memory, landing)

    @inlined
    def note_trial(self, method: Method, memory: Memory, landing: int) -> None:
        test = self.test[0]
        self.landings[at(test.trial) % MAX_LANDINGS] = landing
        test.trial += 1
        if test.trial == test.trials:
            self.spread_news(memory)

    @inlined
    def start_is_due(self, totals: Record) -> bool:
        """Now and then an episode begins at the real start, for at most half of all the steps."""
        test = self.test[0]
        is_time = test.since_start * START_EPISODES_PER_SWEEP >= max(len(self.queue), 128)
        due = test.trial == test.trials and is_time and 2 * totals.start_steps <= totals.steps
        if due:
            test.since_start = 0
        return bool(due or totals.episodes == 0)

    @inlined
    def begin_test(self, method: Method, memory: Memory) -> None:
        test, states = self.test[0], len(self.queue)
        test.trial, test.trials, test.patience = 0, method.actions, 0
        if test.waiting:
            test.state = self.queue[test.head]
            self.is_queued[test.state] = False
            test.head = test.head + 1 if test.head + 1 < states else 0
            test.waiting -= 1
            return
        test.state = at(test.swept * self.stride) % at(states)
        # Where moves cannot be undone the wave stalls, so each sweep searches a little further.
        if is_unknown(memory, test.state):
            test.patience = min(test.swept // states, 100)
        test.swept += 1

    @inlined
    def spread_news(self, memory: Memory) -> None:
        """If the tested state's value rose, queue the poorer landings."""
        test = self.test[0]
        value, last_value = value_of(memory, test.state), self.last_value[test.state]
        self.last_value[test.state] = value
        if value <= last_value:
            return
        for index in range(min(test.trials, MAX_LANDINGS)):
            state = self.landings[index]
            is_live = state < len(self.queue)
            if is_live and value_of(memory, state) < value and not self.is_queued[state]:
                self.queue[(test.head + test.waiting) % len(self.queue)] = state
                self.is_queued[state] = True
                test.waiting += 1

    @property
    def sweeps(self) -> float:
        return float(self.test[0]["swept"] / len(self.queue))

    def arrays(self) -> Arrays:
        return dict(zip(self._fields[:5], self[:5], strict=True))

    def ranges(self, states: int, actions: int, in_hand: int) -> Iterable[Range]:
        test = self.test[0]
        return (
            (self.queue, 0, states - 1),
            ([test["state"], test["head"]], 0, states - 1),
            (test["waiting"], 0, states),
            (test["trial"], 0, test["trials"] - in_hand),
            (test["swept"], 0, NEVER // self.stride),
        )
