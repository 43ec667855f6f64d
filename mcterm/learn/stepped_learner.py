"""The learner on an environment that can only be stepped, one Python call a move.

It chooses and updates with the same compiled code as on a table. A state gets a row of Q when it
is first met.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.baselines import bootstraps, mover
from mcterm.learn.compiling import compiled
from mcterm.learn.dice import roll
from mcterm.learn.learner import Arrays, Learner
from mcterm.learn.lesson import teacher
from mcterm.learn.memory import CUT_OFF, STALLED, TALLY, TERMINATED, Episode, Memory, Played
from mcterm.learn.method import Q_LEARNING, SARSA, Method
from mcterm.learn.policy import choose
from mcterm.learn.rollout import ROBOT, has_stalled
from mcterm.learn.settings import Settings
from mcterm.world.stepped import Key, SteppedWorld
from mcterm.world.table import Floats

MAX_PAIRS = 2**26


@cache
def chooser(method: Method) -> Callable[..., int]:
    """`choose`, with arguments that are quick to pass from Python."""

    def act(
        q: Floats,
        count: Floats,
        greedy: NDArray[np.uint32],
        state: int,
        epsilon: float,
        seed: int,
        step: int,
    ) -> int:
        memory = Memory(q, count, greedy, greedy, q, q)  # choosing reads only the first three
        return choose(method, memory, state, epsilon, roll(roll(np.uint64(seed), 0), step))

    return compiled(act)


class SteppedLearner(Learner):
    def __init__(self, world: SteppedWorld, settings: Settings) -> None:
        super().__init__(settings, np.full((16, world.actions), settings.initial_q), outcomes=1)
        self.world = world
        self.numbers: dict[Key, int] = {}
        self._last: tuple[Episode, NDArray[np.void]] | None = None

    @property
    def states(self) -> int:
        return len(self.numbers)

    def last_episode(self) -> Played | None:
        return self._played(self._last[0], self._last[1][0]) if self._last else None

    def retune(self, settings: Settings) -> None:
        # Rows that are not in use yet must come through too.
        numbers, self.numbers = self.numbers, dict.fromkeys(range(len(self.memory.greedy)), 0)
        super().retune(settings)
        self.numbers = numbers

    def _train(self, until_steps: int, until_episodes: int) -> None:
        method = self.method
        if not until_steps:
            self._compile(method)
        while self.steps < until_steps and self.episodes < until_episodes:
            self._play(method)

    def _compile(self, method: Method) -> None:
        """Run each compiled part once, on a scrap of memory."""
        scrap, episode = self._new_memory(np.zeros((1, self.actions))), self._episode([0], [0.0])
        robots, tallies, recent = np.zeros(1, ROBOT), np.zeros(1, TALLY), self._recent.copy()
        chooser(method)(*scrap[:3], 0, 0.0, 0, 0)
        teacher(method)(self.rules, scrap, episode, robots, tallies, recent, False, 1.0)
        if bootstraps(method):
            mover(method)(self.rules, scrap, episode, 0, 0, 0, 0)

    def _play(self, method: Method) -> None:
        rules, epsilon, first_step = self.rules, self.epsilon, self.steps
        act, step, key_of = chooser(method), self.world.step, self.world.key
        known, seed, actions = self.numbers.get, rules.seed, self.actions
        learns_before_choosing = method.update == Q_LEARNING
        learns_after_choosing, watches_stalls = method.update == SARSA, method.watches_stalls
        robots = np.zeros(1, ROBOT)
        pairs: list[int] = []
        rewards: list[float] = []
        state, ending = self._number(self.world.reset()), CUT_OFF
        q, count, greedy = self.memory[:3]
        for move in range(first_step, first_step + rules.step_limit):
            if learns_before_choosing and pairs:
                self._learn_from_move(method, pairs[-1], rewards[-1], state, 0)
            pair = act(q, count, greedy, state, epsilon, seed, move)
            if learns_after_choosing and pairs:
                self._learn_from_move(method, pairs[-1], rewards[-1], state, pair)
            observation, reward, terminated, truncated, _ = step(pair % actions)
            pairs.append(pair)
            rewards.append(reward)
            if terminated:
                ending = TERMINATED
                break
            key = key_of(observation)
            left, state = state, known(key, -1)
            if state < 0:
                state = self._number(key)
                q, count, greedy = self.memory[:3]
            if watches_stalls and has_stalled(rules, robots[0], state == left):
                ending = STALLED
                break
            if truncated:
                break
        robot = robots[0]
        robot["ending"], robot["state"], robot["from_start"] = ending, state, True
        robot["luck"] = first_step
        self._last = self._episode(pairs, rewards), robots
        self._teach(method, *self._last, False, epsilon)

    def _learn_from_move(
        self, method: Method, pair: int, reward: float, state: int, next_pair: int
    ) -> None:
        latest = self._episode([pair], [reward])
        mover(method)(self.rules, self.memory, latest, 0, state, next_pair, self.episodes)

    def _episode(self, pairs: list[int], rewards: list[float]) -> Episode:
        ratios, no_trace = np.empty(len(pairs)), np.empty((0, 4))
        moves = np.array(pairs, np.uint32), np.array(rewards, float)
        return Episode(len(pairs), *moves, ratios, no_trace)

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
        larger = self._new_memory(np.full((rows, self.actions), self.settings.initial_q))
        for name, new in larger._asdict().items():
            old = getattr(self.memory, name)
            new[: len(old)] = old[: len(new)]
        self.memory = larger

    def arrays(self) -> Arrays:
        keys = np.array(list(self.numbers), np.int64).reshape(self.states, self.world.key_length)
        return super().arrays() | self.world.arrays() | {"keys": keys}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        keys = arrays.get("keys", np.empty(0))
        if keys.shape[1:] != (self.world.key_length,) or keys.dtype != np.int64:
            raise McTermError("its states do not fit its environment")
        self.numbers = {tuple(key): number for number, key in enumerate(keys.tolist())}
        self._make_room(self.states)
        super().restore(arrays)
        self.world.restore(arrays)
