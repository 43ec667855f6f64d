"""Dyna-Q (Sutton & Barto, section 8.2). It keeps a model and bootstraps, so it is not Monte Carlo.

It is Q-learning that remembers what each pair last led to. After each real move it plans: it
repeats the same update for some remembered pairs, chosen at random.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import TERMINATED, Arrays, Episode, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import epsilon_greedy, value_of
from mcterm.learn.randomness import pick, random_bits
from mcterm.learn.starts.base import Range, Starts
from mcterm.learn.updates import update
from mcterm.world.table import Floats

UNTRIED, ENDED = 0, -1


class Model(NamedTuple):
    led_to: NDArray[np.int32]  # [pair] the next state + 1, UNTRIED or ENDED
    paid: Floats  # [pair]
    tried: NDArray[np.int32]  # the pairs that the model knows
    tried_count: NDArray[np.int64]  # one number


class Dyna(Model, Starts):
    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        pairs = states * actions
        return cls(
            np.zeros(pairs, np.int32),
            np.zeros(pairs),
            np.zeros(pairs, np.int32),
            np.zeros(1, np.int64),
        )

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
        if move:
            remember(self, episode.pairs[at(move - 1)], episode.rewards[at(move - 1)], state + 1)
            plan(method, hyper, memory, self, episode, move - 1)
        return epsilon_greedy(method, memory, state, episode.epsilon, bits)

    @inlined
    def review(
        self, method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode
    ) -> None:
        robot, last = episode.robot, episode.robot.length - 1
        pair, reward = episode.pairs[last], episode.rewards[last]
        if robot.ending == TERMINATED:
            remember(self, pair, reward, ENDED)
        else:
            # The penalty for being cut off is not the move's doing.
            remember(self, pair, reward - hyper.limit_penalty, robot.state + 1)
        plan(method, hyper, memory, self, episode, last)

    def arrays(self) -> Arrays:
        return self._asdict()

    def ranges(self, states: int, actions: int, in_hand: int) -> Iterable[Range]:
        known = np.count_nonzero(self.led_to)
        yield self.led_to, ENDED, states
        yield self.paid, -np.finfo(float).max, np.finfo(float).max
        yield self.tried, 0, states * actions - 1
        yield self.tried_count, known, known


@inlined
def remember(model: Model, pair: int, reward: float, led_to: int) -> None:
    if model.led_to[pair] == UNTRIED:
        model.tried[model.tried_count[0]] = pair
        model.tried_count[0] += 1
    model.led_to[pair], model.paid[pair] = led_to, reward


@inlined
def plan(
    method: Method,
    hyper: Hyperparameters,
    memory: Memory,
    model: Model,
    episode: Episode,
    move: int,
) -> None:
    random_state = random_bits(episode.robot.random_state, move)
    for number in range(1, hyper.planning_steps + 1):
        pair = signed(model.tried[pick(random_bits(random_state, number), model.tried_count[0])])
        led_to = signed(model.led_to[at(pair)])
        future = value_of(memory, led_to - 1) if led_to > 0 else 0.0
        target = model.paid[at(pair)] + hyper.gamma * future
        update(method, hyper, memory, pair, target, 1.0, episode.step_size)
