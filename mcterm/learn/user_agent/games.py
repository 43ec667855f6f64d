"""Worlds as a user's agent meets them, one Python call a move.

The agent has its own numbers for states. In a table they are positions, such as
row * cols + col, which an edit of the maze does not change.

Each game has its own loop, since one more call for each move would slow a quick agent by a third.
"""

import pickle
import random
from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.world.table import Floats, Table

if TYPE_CHECKING:
    from mcterm.world.stepped import SteppedWorld

# How an episode ends.
TRUNCATED, ENDED, WON = range(3)

Move = tuple[int, int, float]
Act = Callable[[int], Any]
Observe = Callable[[int, int, float, int, bool], object] | None
Numbers = NDArray[np.int64]


class NotAnActionError(Exception):
    def __init__(self, state: int, action: object) -> None:
        self.state, self.action = state, action


class Trail(NamedTuple):
    """The moves made since the last trail, with the run's numbers for states."""

    pairs: NDArray[np.uint32]
    rewards: Floats
    last_state: int
    new_keys: list[Any]


class Game(Protocol):
    states: int
    actions: int

    def play(
        self, act: Act, observe: Observe, limit: int, penalty: float
    ) -> tuple[list[Move], int]:
        """One episode, and how it ends. If it is cut off, `penalty` is added to its last reward."""

    def trail(self) -> Trail: ...

    def rows(self) -> Numbers:
        """The agent's number for each of the run's states."""


class TableGame:
    """`numbers` has the agent's number for each state, live or not."""

    def __init__(self, table: Table, numbers: Numbers, states: int, seed: str) -> None:
        self.states, self.actions = states, table.actions
        self._table, self._numbers, self._outcomes = table, numbers, table.move.shape[1]
        self._trail: list[int] = []
        self._uniform, self._starts = random.Random(seed).random, table.starts.tolist()
        self._start_bounds = _bounds(table.start_chance.tolist())
        # What each action does in a state, or nothing until the state is first met.
        self._choices: defaultdict[int, list[Any]] = defaultdict(list)

    def play(
        self, act: Act, observe: Observe, limit: int, penalty: float
    ) -> tuple[list[Move], int]:
        uniform, trail, is_random = self._uniform, self._trail, self._outcomes > 1
        own, live = self._starts[bisect(self._start_bounds, uniform())], self._table.states
        episode: list[Move] = []
        state, choices = int(self._numbers[own]), self._choices[own] or self._meet(own)
        for _ in repeat(None, limit):
            action = act(state)
            try:
                if is_random:
                    bounds, outcomes = choices[action]
                    move, number, state, own, choices = outcomes[bisect(bounds, uniform())]
                else:
                    move, number, state, own, choices = choices[action]
            except (TypeError, IndexError):
                raise NotAnActionError(state, action) from None
            trail.append(number)
            episode.append(move)
            if observe:
                if penalty and len(episode) == limit and own < live:
                    move = _penalised(move, penalty)
                observe(move[0], move[1], move[2], state, own >= live)
            if not choices:
                if own >= live:
                    return episode, WON if own < live + self._table.wins else ENDED
                self._meet(own)
        episode[-1] = _penalised(episode[-1], penalty)
        return episode, TRUNCATED

    def _meet(self, own: int) -> list[Any]:
        """An outcome is the move, its number, and the next state: the agent's number for it, the
        run's own, and its choices."""
        table, state, choices = self._table, int(self._numbers[own]), self._choices[own]
        after, rewards = table.next_state[own].tolist(), table.reward[own].tolist()
        ahead = [(int(self._numbers[each]), each, self._choices[each]) for each in after]
        chances = table.chance[own % len(table.chance)].tolist()
        for action, moves in enumerate(table.move.tolist()):
            first = (own * self.actions + action) * self._outcomes
            outcomes = [
                ((state, action, rewards[m]), n, *ahead[m]) for n, m in enumerate(moves, first)
            ]
            choices.append((_bounds(chances[action]), outcomes) if len(moves) > 1 else outcomes[0])
        choices += [None] * self.actions  # so that a negative action does not count from the end
        return choices

    def trail(self) -> Trail:
        # NumPy takes longer to read a list.
        table, pairs = self._table, np.asarray(array("L", self._trail), np.int64)
        self._trail.clear()
        moves = pairs  # as an index into the flattened table
        if not table.deterministic:
            pairs, outcomes = np.divmod(pairs, self._outcomes)
            states, actions = np.divmod(pairs, self.actions)
            moves = states * table.reward.shape[1] + table.move[actions, outcomes]
        last = int(table.next_state.flat[moves[-1]]) if len(pairs) else 0
        return Trail(pairs.astype(np.uint32), table.reward.take(moves), last, [])

    def rows(self) -> Numbers:
        return self._numbers[: self._table.states]


class SteppedGame:
    """States are numbered as they are met. The last number stands for the end of an episode."""

    def __init__(self, world: "SteppedWorld", states: int) -> None:
        self.states, self.actions, self._world = states, world.actions, world
        self._pairs: list[int] = []
        self._rewards: list[float] = []
        self._reported, self._last_state = len(world.numbers), 0
        self._valid: list[Any] = [*range(self.actions), *[None] * self.actions]

    def play(
        self, act: Act, observe: Observe, limit: int, penalty: float
    ) -> tuple[list[Move], int]:
        world, valid, actions = self._world, self._valid, self.actions
        step, key_of, known = world.step, world.key, world.numbers.get
        episode: list[Move] = []
        state = self._number(world.reset())
        while True:
            chosen = act(state)
            try:
                self._pairs.append(state * actions + (action := valid[chosen]))
            except (TypeError, IndexError):
                raise NotAnActionError(state, chosen) from None
            observation, reward, terminated, truncated, _ = step(action)
            self._rewards.append(reward)
            if terminated:
                following = self.states - 1
            else:
                if (following := known(key := key_of(observation), -1)) < 0:
                    following = self._number(key)
                if truncated := truncated or len(episode) + 1 == limit:
                    reward += penalty
            episode.append((state, action, reward))
            if observe:
                observe(state, action, reward, following, terminated)
            if terminated:
                self._last_state = state
                return episode, WON if world.is_win(observation, reward) else ENDED
            self._last_state = state = following
            if truncated:
                return episode, TRUNCATED

    def _number(self, key: Any) -> int:
        numbers = self._world.numbers
        if key not in numbers and len(numbers) >= self.states - 1:
            raise McTermError(
                f"{self._world.environment.name} has shown more than the {len(numbers):,} states "
                "that the agent was made for; check its observation_space, or use fewer --buckets"
            )
        return numbers.setdefault(key, len(numbers))

    def trail(self) -> Trail:
        numbers = self._world.numbers
        new_keys = list(islice(reversed(numbers), len(numbers) - self._reported))[::-1]
        moves = np.array(self._pairs, np.uint32), np.array(self._rewards, float)
        self._pairs.clear()
        self._rewards.clear()
        self._reported = len(numbers)
        return Trail(*moves, self._last_state, new_keys)

    def rows(self) -> Numbers:
        return np.arange(len(self._world.numbers))


def stepped_game(recipe: bytes, buckets: int, states: int) -> Game:
    """Make the world again, in the agent's process."""
    import gymnasium as gym

    kind, environment, spec = pickle.loads(recipe)
    if spec:
        gym.registry[environment.name] = spec
    return SteppedGame(kind(environment, buckets), states)


def _penalised(move: Move, penalty: float) -> Move:
    return move[0], move[1], move[2] + penalty


def _bounds(chances: list[float]) -> list[float]:
    total = sum(chances)
    return [so_far / total for so_far in accumulate(chances)][:-1]
