"""The learner in an environment that can only be stepped, one Python call a move.

It chooses and updates with the same code as in a table. A state gets a row of Q when first met.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.certainty import OUTCOME, is_a_surprise
from mcterm.learn.compiling.kernels import Kernel, kernel
from mcterm.learn.compiling.plain import as_plain, inlined
from mcterm.learn.loop import begin_turn
from mcterm.learn.memory import CUT_OFF, RUNNING, TERMINATED, Arrays, Episode, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.randomness import (
    OPENING_DRAW,
    TRAINING,
    bits_for_moves,
    random_bits,
    random_state_of,
)
from mcterm.learn.rollout import NO_PAIR, Rollouts, add_robot, episode_in, how_it_stands, respond
from mcterm.learn.settings import Settings
from mcterm.learn.starts.base import Starts
from mcterm.learn.tabular import TabularLearner
from mcterm.learn.totals import Log
from mcterm.learn.updates import learn
from mcterm.world.observations import Key
from mcterm.world.stepped import SteppedWorld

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
        self._outcomes_seen = self._new_outcomes()
        self._has_met_chance = np.zeros(1, np.bool_)
        self._states_in = Counter[int]()

    @property
    def wanted_changes(self) -> dict[str, Any]:
        """Going on foot needs moves that are certain, and returns, which a time limit can deny."""
        if self.settings.starts != "on-foot":
            return {}
        is_hopeless = self.is_finished and not self.memory.count.any()
        return {"starts": "start"} if self._has_met_chance[0] or is_hopeless else {}

    def retune(self, settings: Settings) -> None:
        before = self.settings.starts
        super().retune(settings)
        if settings.starts != before:
            self._outcomes_seen, self._has_met_chance[0] = self._new_outcomes(), False

    def _new_outcomes(self) -> NDArray[np.void]:
        return np.zeros(len(self.memory.q) if self.settings.starts == "on-foot" else 0, OUTCOME)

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
        totals, wanted, rollouts = self.running_totals, self.wanted_changes, as_plain(self.rollouts)
        self._view()
        while totals.steps < until_steps and totals.episodes < until_episodes:
            begin_turn(self.hyper, self._views[0], rollouts, totals.episodes)
            random_state = random_state_of(self.hyper.seed, TRAINING, totals.episodes)
            won = self._play(add_robot(rollouts, random_state, True), random_state)
            kernel(*self._arguments(), won)
            if self.wanted_changes != wanted:
                return

    def _play(self, episode: Episode, random_state: int) -> bool:
        """Returns whether the episode was won."""
        method, hyper, actions, robot = self.method, self.hyper, self.actions, episode.robot
        step, key_of, known = self.world.step, self.world.key, self.numbers.get
        rewards, first_to_watch = (
            episode.rewards,
            0 if method.watches_stalls else hyper.step_limit - 1,
        )
        state = self._number(self.world.reset())
        memory, starts, outcomes = self._views
        bits = random_bits(random_state, OPENING_DRAW)
        pair = episode.pairs[0] = starts.choose(method, hyper, memory, episode, 0, state, bits)
        for move, bits in enumerate(bits_for_moves(random_state)):
            observation, reward, terminated, truncated, _ = step(pair % actions)
            rewards[move], ending = reward, TERMINATED if terminated else RUNNING
            if not terminated:
                left, state = state, known(key := key_of(observation), -1)
                if state < 0:
                    state = self._number(key)
                    memory, starts, outcomes = self._views
                if move >= first_to_watch:
                    ending = how_it_stands(method, hyper, robot, move, state == left)
                if truncated and ending == RUNNING:
                    ending = CUT_OFF
            if outcomes and is_a_surprise(
                outcomes[pair], move, -1 if terminated else state, reward
            ):
                self._has_met_chance[0] = True
            pair = respond(method, hyper, memory, starts, episode, move, state, ending, bits)
            if pair == NO_PAIR:
                break
        return bool(terminated and self.world.is_win(observation, reward))

    def _view(self) -> None:
        self._views = tuple(map(as_plain, (self.memory, self.starts, self._outcomes_seen)))

    def _number(self, key: Key) -> int:
        if key not in self.numbers:
            self._make_room(self.states + 1)
            self.starts.meet(self.states, self._count_alike(key))
        return self.numbers.setdefault(key, self.states)

    def _count_alike(self, key: Key) -> int:
        """Count a new state in its cell, if the world has cells. Returns how many came before."""
        if (place := self.world.place_of(key)) is None:
            return 0
        self._states_in[place] += 1
        return self._states_in[place] - 1

    def _make_room(self, states: int) -> None:
        if states <= len(self.memory.greedy):
            return
        if states * self.actions > MAX_PAIRS:
            raise McTermError(f"over {MAX_PAIRS:,} state-action pairs; use fewer --buckets")
        rows = 1 << (states - 1).bit_length()
        memory = self._new_memory(np.full((rows, self.actions), self.settings.initial_q))
        starts = self._new_starts(rows)
        _copy_into(memory, self.memory)
        _copy_into(starts, self.starts)
        self.memory, self.starts, seen = memory, starts, self._outcomes_seen
        self._outcomes_seen = self._new_outcomes()
        self._outcomes_seen[: len(seen)] = seen
        self._view()

    def arrays(self) -> Arrays:
        keys = np.array(list(self.numbers), np.int64).reshape(self.states, self.world.key_length)
        watch: Arrays = {"outcomes": self._outcomes_seen, "has_met_chance": self._has_met_chance}
        return super().arrays() | {"keys": keys} | (watch if len(self._outcomes_seen) else {})

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        keys = arrays.get("keys", np.empty(0))
        if keys.shape[1:] != (self.world.key_length,) or keys.dtype != np.int64:
            raise McTermError("its states do not fit its environment")
        self.numbers.clear()
        self.numbers.update({tuple(key): number for number, key in enumerate(keys.tolist())})
        self._states_in.clear()
        for key in self.numbers:
            self._count_alike(key)
        self._make_room(self.states)
        super().restore(arrays)


def _copy_into(larger: Any, old: Any) -> None:
    if isinstance(old, tuple):
        for parts in zip(larger, old, strict=True):
            _copy_into(*parts)
    elif isinstance(old, np.ndarray):
        larger[: len(old)] = old[: len(larger)]
