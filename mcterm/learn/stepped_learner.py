"""The learner in an environment that can only be stepped, one Python call a move.

It chooses and updates with the same code as in a table. A state gets a row of Q when first met.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.compiling.kernels import Kernel, kernel
from mcterm.learn.compiling.plain import as_plain, inlined
from mcterm.learn.loop import begin_turn
from mcterm.learn.memory import CUT_OFF, RUNNING, TERMINATED, Arrays, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.randomness import OPENING_DRAW, TRAINING, random_bits, random_state_of
from mcterm.learn.rollout import NO_PAIR, Rollouts, add_robot, episode_in, how_it_stands, respond
from mcterm.learn.settings import Settings
from mcterm.learn.starts.base import Starts
from mcterm.learn.tabular import TabularLearner
from mcterm.learn.totals import Log
from mcterm.learn.updates import learn
from mcterm.world.stepped import Key, SteppedWorld

MAX_PAIRS = 2**26


@inlined
def learn_and_review(
    method: Method,
    hyper: Hyperparameters,
    memory: Memory,
    starts: Starts,
    rollouts: Rollouts,
    log: Log,
    won: bool,
) -> None:
    episode = episode_in(rollouts, 0)
    rollouts.turn[0].learned = 1
    learn(method, hyper, memory, episode, log, won)
    starts.review(method, hyper, memory, episode)


class SteppedLearner(TabularLearner):
    def __init__(self, world: SteppedWorld, settings: Settings) -> None:
        super().__init__(settings, np.full((16, world.actions), settings.initial_q), outcomes=1)
        self.world, self.numbers = world, world.numbers

    @property
    def keys(self) -> Mapping[Key, int]:
        return self.numbers

    @property
    def states(self) -> int:
        return len(self.numbers)

    def _kernel(self) -> Kernel:
        return kernel(learn_and_review, self.method, *self._arguments(), False)

    def _arguments(self) -> tuple[Any, ...]:
        return self.hyper, self.memory, self.starts, self.rollouts, self.log

    def _train(self, kernel: Kernel, until_steps: int, until_episodes: int) -> None:
        method, hyper, actions, totals = self.method, self.hyper, self.actions, self.running_totals
        step, key_of, known = self.world.step, self.world.key, self.numbers.get
        rows, rollouts = len(self.memory.greedy), as_plain(self.rollouts)
        memory, starts = as_plain(self.memory), as_plain(self.starts)
        while totals.steps < until_steps and totals.episodes < until_episodes:
            begin_turn(hyper, memory, rollouts, totals.episodes)
            random_state = random_state_of(hyper.seed, TRAINING, totals.episodes)
            episode = add_robot(rollouts, random_state, True)
            state, move = self._number(self.world.reset()), 0
            if state >= rows:
                rows, memory, starts = self._views()
            bits = random_bits(random_state, OPENING_DRAW)
            pair = episode.pairs[0] = starts.choose(method, hyper, memory, episode, 0, state, bits)
            while pair != NO_PAIR:
                observation, reward, terminated, truncated, _ = step(pair % actions)
                episode.rewards[move], ending = float(reward), TERMINATED
                if not terminated:
                    key = key_of(observation)
                    left, state = state, known(key, -1)
                    if state < 0 and (state := self._number(key)) >= rows:
                        rows, memory, starts = self._views()
                    ending = how_it_stands(method, hyper, episode.robot, move, state == left)
                    if truncated and ending == RUNNING:
                        ending = CUT_OFF
                bits = random_bits(random_state, move)
                pair = respond(method, hyper, memory, starts, episode, move, state, ending, bits)
                move += 1
            kernel(*self._arguments(), bool(terminated and self.world.is_win(observation, reward)))

    def _views(self) -> tuple[int, Memory, Starts]:
        return len(self.memory.greedy), as_plain(self.memory), as_plain(self.starts)

    def _number(self, key: Key) -> int:
        if key not in self.numbers:
            self._make_room(self.states + 1)
        return self.numbers.setdefault(key, self.states)

    def _make_room(self, states: int) -> None:
        if states <= len(self.memory.greedy):
            return
        if states * self.actions > MAX_PAIRS:
            raise McTermError(f"over {MAX_PAIRS:,} state-action pairs; use fewer --buckets")
        rows = 1 << (states - 1).bit_length()
        memory = self._new_memory(np.full((rows, self.actions), self.settings.initial_q))
        starts = self._new_starts(rows)
        olds = (*self.memory, *self.starts.arrays().values())
        for old, new in zip(olds, (*memory, *starts.arrays().values()), strict=True):
            new[: len(old)] = old[: len(new)]
        self.memory, self.starts = memory, starts

    def arrays(self) -> Arrays:
        keys = np.array(list(self.numbers), np.int64).reshape(self.states, self.world.key_length)
        return super().arrays() | {"keys": keys}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        keys = arrays.get("keys", np.empty(0))
        if keys.shape[1:] != (self.world.key_length,) or keys.dtype != np.int64:
            raise McTermError("its states do not fit its environment")
        self.numbers.clear()
        self.numbers.update({tuple(key): number for number, key in enumerate(keys.tolist())})
        self._make_room(self.states)
        super().restore(arrays)
