"""A Gymnasium environment with no table, which can only be stepped."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.world import random_states
from mcterm.world.environment import Environment, Guarded, action_names, time_limit
from mcterm.world.model import World
from mcterm.world.observations import Key, Keys

# Random steps taken at the outset: many to see how floats spread, and otherwise a few.
LONG_PROBE, SHORT_PROBE = 4000, 100
REPEATED_ACTIONS, REPEATED_MOVES = 40, 400


class Trial(NamedTuple):
    """One episode that nothing learns from."""

    states: list[int]  # those that had been met before, and where it ended if that can be drawn
    moves: int
    reward: float  # undiscounted
    won: bool
    terminated: bool


class SteppedWorld(World):
    environment: Environment
    has_goal: bool = False

    def __init__(self, environment: Environment, buckets: int, notes: tuple[str, ...] = ()) -> None:
        self.environment, self.notes = environment, notes
        self.env = self.open()
        self.actions, self.step = self.env.actions, self.env.step
        self.action_names, self.time_limit = action_names(self.env), time_limit(self.env)
        # The state of each key, in the order that they were met.
        self.numbers: dict[Key, int] = {}
        self._keys = Keys(self.env.observation_space, buckets, environment.name)
        self.key_length, self._resets = self._keys.length, 0
        with random_states.seeded(environment.seed):
            before = random_states.global_states()
            self._keys.fit(self._probe(LONG_PROBE if any(self._keys.is_float) else SHORT_PROBE))
            self._uses_global_generators = random_states.global_states() != before
            self.env.reset(seed=environment.seed)
        self.key = self._keys.function()
        self._spare_in_use = threading.Lock()

    def reset(self) -> Key:
        if self._uses_global_generators:
            # Anything else may draw from them between episodes, and one seed must fix the run.
            self._resets += 1
            random_states.seed_globals(self.environment.seed * 1_000_003 + self._resets)
        return self.key(self.env.reset()[0])

    @property
    def most_states(self) -> float:
        return self._keys.most_keys

    def is_win(self, observation: Any, reward: float) -> bool:
        """Whether an episode that terminates so has succeeded."""
        return False

    def place_of(self, key: Key) -> int | None:
        """The cell of a key, in a world that has a map."""
        return None

    def state_of(self, observation: Any) -> int | None:
        return self.numbers.get(self.key(observation))

    @property
    def axes(self) -> tuple[str, ...]:
        return tuple(f"observed_{number}" for number in range(self.key_length))

    def labels(self, states: int) -> NDArray[np.integer[Any]]:
        return np.array(list(self.numbers)[:states], np.int64).reshape(states, self.key_length)

    def try_out(
        self, act: Callable[[int | None], int | None], limit: int, seed: int | None = None
    ) -> Trial:
        """Play on a spare copy. `act` gets each state, or None for one that was never met, and
        gives an action, or None to stop there."""
        states: list[int] = []
        moves, total, reward, terminated, truncated = 0, 0.0, 0.0, False, False
        with self._spare_in_use:
            if self._uses_global_generators and seed is not None:
                random_states.seed_globals(seed)
            observation = self._spare.reset(seed=seed)[0]
            while not (terminated or truncated) and moves < limit:
                state = self.state_of(observation)
                if (action := act(state)) is None:
                    break
                states += [] if state is None else [state]
                observation, reward, terminated, truncated, _ = self._spare.step(action)
                moves, total = moves + 1, total + reward
        won = terminated and self.is_win(observation, reward)
        return Trial(states + self._last_state(observation), moves, total, won, terminated)

    @cached_property
    def repeated_moves(self) -> list[tuple[Key, int, int, Key | None, float]]:
        """A few short episodes of the same actions, on a spare copy, to show what chance does.

        Each move is its key, action, number, next key (None at an end) and reward.
        """
        seed, moves = self.environment.seed, list[tuple[Key, int, int, Key | None, float]]()
        actions = np.random.default_rng(seed).integers(self.actions, size=REPEATED_ACTIONS).tolist()
        with self._spare_in_use, random_states.seeded(seed):
            while len(moves) < REPEATED_MOVES:
                key = self.key(self._spare.reset(seed=None if moves else seed)[0])
                for number, action in enumerate(actions):
                    observation, reward, terminated, truncated, _ = self._spare.step(action)
                    left, key = key, self.key(observation)
                    moves.append((left, action, number, None if terminated else key, reward))
                    if terminated or truncated:
                        break
        return moves

    def _last_state(self, observation: Any) -> list[int]:
        return []

    @cached_property
    def _spare(self) -> Guarded:
        return self.open()

    def _probe(self, steps: int) -> NDArray[np.float64]:
        seed, numbers = self.environment.seed, self._keys.checked_numbers
        seen = [numbers(self.env.reset(seed=seed)[0])]
        for action in np.random.default_rng(seed).integers(self.actions, size=steps).tolist():
            observation, _, terminated, truncated, _ = self.step(action)
            seen.append(numbers(observation))
            if terminated or truncated:
                self.env.reset()
        return np.array(seen)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "edges": self._keys.edges,
            "resolution": self._keys.resolution,
            "resets": np.array([self._resets], np.int64),
            "random_states": np.frombuffer(random_states.own_states(self.env).encode(), np.uint8),
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        keys = self._keys
        try:
            keys.edges[:] = arrays["edges"].reshape(keys.edges.shape)
            if "dice" in arrays:
                self._restore_format_1(arrays["dice"])
            else:
                keys.resolution[:], self._resets = arrays["resolution"], arrays["resets"].item()
                states = arrays["random_states"].tobytes().decode()
                random_states.restore_own_states(self.env, states)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise McTermError("its buckets or random states do not fit its environment") from None
        self.key = keys.function()

    def _restore_format_1(self, words: NDArray[np.uint64]) -> None:
        """It cut every float into ranges, and kept one PCG64 state as 64-bit words."""
        self._keys.resolution[:] = np.logical_not(self._keys.is_float)
        high, low, step_high, step_low, has_spare, spare = words.tolist()
        self.env.np_random.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": high << 64 | low, "inc": step_high << 64 | step_low},
            "has_uint32": has_spare & 1,
            "uinteger": spare % 2**32,
        }
