"""Worlds as a user's agent meets them, one Python call a move.

The agent has its own numbers for states. In a table they are positions, such as
row * cols + col, which an edit of the maze does not change.
"""

import pickle
import random
from bisect import bisect
from collections.abc import Callable
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.world.table import Floats, Table

if TYPE_CHECKING:
    from mcterm.world.stepped import SteppedWorld

# How an episode stands after a move.
GOES_ON, TRUNCATED, ENDED, WON = range(4)

Move = tuple[int, int, float]
Step = tuple[Move, int, int]  # the move, the next state, and how the episode stands
Numbers = NDArray[np.int64]


class NotAnActionError(Exception):
    def __init__(self, state: int, action: object) -> None:
        self.state, self.action = state, action


class Trail(NamedTuple):
    """The moves made since the last trail, with the run's numbers for states."""

    pairs: Numbers
    rewards: Floats
    last_state: int
    new_keys: list[Any]


class Game(Protocol):
    states: int
    actions: int

    @property
    def reset(self) -> Callable[[], int]: ...

    @property
    def step(self) -> Callable[[int, Any], Step]: ...

    def trail(self) -> Trail: ...

    def rows(self) -> Numbers:
        """The agent's number for each of the run's states."""


class TableGame:
    """`numbers` has the agent's number for each state, live or not."""

    def __init__(self, table: Table, numbers: Numbers, states: int, seed: str) -> None:
        self.states, self.actions = states, table.actions
        self._table, self._numbers, self._outcomes = table, numbers, table.move.shape[1]
        self._state_of = np.zeros(states, np.int64)
        self._state_of[numbers[: table.states]] = np.arange(table.states)
        self._trail: list[int] = []
        choices: list[Any] = [None] * states
        note, uniform, is_random = (
            self._trail.append,
            random.Random(seed).random,
            self._outcomes > 1,
        )
        starts, start_bounds = numbers[table.starts].tolist(), _bounds(table.start_chance.tolist())

        def reset() -> int:
            return int(starts[bisect(start_bounds, uniform())])

        def step(state: int, action: Any) -> Step:
            if (row := choices[state]) is None:
                row = choices[state] = self._choices(state)
            try:
                bounds, outcomes = row[action]
            except (TypeError, IndexError):
                raise NotAnActionError(state, action) from None
            number, result = outcomes[bisect(bounds, uniform()) if is_random else 0]
            note(number)
            return result  # type: ignore[no-any-return]

        self.reset, self.step = reset, step

    def _choices(self, number: int) -> list[Any]:
        """For each action, its chances and outcomes. They are made when a state is first met."""
        table, state = self._table, int(self._state_of[number])
        after, rewards = table.next_state[state].tolist(), table.reward[state].tolist()
        numbers = self._numbers[after].tolist()
        stands = [
            GOES_ON if each < table.states else WON if each < table.states + table.wins else ENDED
            for each in after
        ]
        chances, row = table.chance[state % len(table.chance)].tolist(), list[Any]()
        for action, moves in enumerate(table.move.tolist()):
            first = (state * self.actions + action) * self._outcomes
            results = [((number, action, rewards[m]), numbers[m], stands[m]) for m in moves]
            row.append((_bounds(chances[action]), list(enumerate(results, first))))
        return row + [None] * self.actions  # so that a negative action does not count from the end

    def trail(self) -> Trail:
        table, numbers = self._table, np.array(self._trail, np.int64)
        self._trail.clear()
        pairs, outcomes = np.divmod(numbers, self._outcomes)
        states, actions = np.divmod(pairs, self.actions)
        moves = table.move[actions, outcomes]
        last = int(table.next_state[states[-1], moves[-1]]) if len(pairs) else 0
        return Trail(pairs, table.reward[states, moves], last, [])

    def rows(self) -> Numbers:
        return self._numbers[: self._table.states]


class SteppedGame:
    """States are numbered as they are met. The last number stands for the end of an episode."""

    def __init__(self, world: "SteppedWorld", states: int) -> None:
        self.states, self.actions, self._world = states, world.actions, world
        self._pairs: list[int] = []
        self._rewards: list[float] = []
        self._reported, self._last_state = len(world.numbers), 0
        note_pair, note_reward = self._pairs.append, self._rewards.append
        move, key_of, known, actions = world.step, world.key, world.numbers.get, world.actions
        valid: list[Any] = [*range(actions), *[None] * actions]

        def step(state: int, chosen: Any) -> Step:
            try:
                action = valid[chosen] + 0  # None fails here
            except (TypeError, IndexError):
                raise NotAnActionError(state, chosen) from None
            observation, reward, terminated, truncated, _ = move(action)
            note_pair(state * actions + action)
            note_reward(reward)
            made = state, action, reward
            if terminated:
                self._last_state = state
                return made, states - 1, WON if world.is_win(observation, reward) else ENDED
            if (following := known(key := key_of(observation))) is None:
                following = self._number(key)
            self._last_state = following
            return made, following, TRUNCATED if truncated else GOES_ON

        self.reset, self.step = lambda: self._number(world.reset()), step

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
        moves = np.array(self._pairs, np.int64), np.array(self._rewards, float)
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


def _bounds(chances: list[float]) -> list[float]:
    total = sum(chances)
    return [so_far / total for so_far in accumulate(chances)][:-1]
