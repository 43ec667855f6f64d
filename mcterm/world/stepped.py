"""A Gymnasium environment with no table, whose observations are turned into keys of states."""

from bisect import bisect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.world.model import World

Key = Any  # a tuple of whole numbers

MAX_OBSERVED = 64
PROBE_STEPS = 4000
_WORD = 2**64


class SteppedWorld(World):
    """Each continuous number is cut into `buckets` ranges, found by a random probe.

    The inner ranges are equal and span the probe's quartiles widened by half their distance on
    each side, so that the bulk is covered finely and an outlier stretches nothing.
    """

    def __init__(self, env: Env[Any, Any], buckets: int, seed: int) -> None:
        assert isinstance(env.action_space, spaces.Discrete)
        self.env, self.actions = env, int(env.action_space.n)
        self.action_names = tuple(map(str, range(self.actions)))
        # The state of each key, in the order that they were met.
        self.numbers: dict[Key, int] = {}
        first = int(env.action_space.start)
        self.step: Callable[[int], Any] = (
            (lambda action: env.step(action + first)) if first else env.step
        )
        self._numbers, continuous = _reader(env.observation_space)
        if len(continuous) > MAX_OBSERVED:
            raise McTermError(
                f"an observation here is {len(continuous):,} numbers; "
                f"a Q table can take at most {MAX_OBSERVED}"
            )
        self.key_length, self._continuous = len(continuous), continuous
        self._edges = np.zeros((len(continuous), buckets - 1))
        if any(continuous):
            low, high = np.quantile(self._probe(seed), (0.25, 0.75), axis=0)
            spread = np.linspace(-1, 1, buckets - 1) if buckets > 2 else np.zeros(1)
            self._edges = (low + high)[:, None] / 2 + np.outer(high - low, spread)
        self.key = self._keyer()
        env.reset(seed=seed)

    @property
    def axes(self) -> tuple[str, ...]:
        return tuple(f"observed_{number}" for number in range(self.key_length))

    def labels(self, states: int) -> NDArray[np.integer[Any]]:
        return np.array(list(self.numbers)[:states], np.int64).reshape(states, self.key_length)

    def reset(self) -> Key:
        return self.key(self.env.reset()[0])

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The buckets, and the environment's random state as 64-bit words."""
        state = self.env.np_random.bit_generator.state
        words = [*divmod(state["state"]["state"], _WORD), *divmod(state["state"]["inc"], _WORD)]
        dice = np.array([*words, state["has_uint32"], state["uinteger"]], np.uint64)
        return {"edges": self._edges, "dice": dice}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        high, low, step_high, step_low, has_spare, spare = arrays["dice"].tolist()
        self.env.np_random.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": high * _WORD + low, "inc": step_high * _WORD + step_low},
            "has_uint32": has_spare & 1,
            "uinteger": spare % 2**32,
        }
        self._edges = arrays["edges"]
        self.key = self._keyer()

    def _keyer(self) -> Callable[[Any], Key]:
        numbers, edges, continuous = self._numbers, self._edges.tolist(), self._continuous
        if all(continuous) and self.env.observation_space.shape == (len(edges),):
            # The usual kind, with the fewest calls, since this runs on every step.
            return lambda observation: tuple(map(bisect, edges, np.asarray(observation).tolist()))
        return lambda observation: tuple(
            bisect(cuts, number) if is_cut else int(number)
            for cuts, number, is_cut in zip(edges, numbers(observation), continuous, strict=True)
        )

    def _probe(self, seed: int) -> list[list[float]]:
        seen = [self._numbers(self.env.reset(seed=seed)[0])]
        for action in np.random.default_rng(seed).integers(self.actions, size=PROBE_STEPS).tolist():
            observation, _, terminated, truncated, _ = self.step(action)
            seen.append(self._numbers(observation))
            if terminated or truncated:
                self.env.reset()
        return seen


def _reader(space: spaces.Space[Any]) -> tuple[Callable[[Any], list[float]], list[bool]]:
    """A function from an observation to a flat list of numbers, and which are continuous."""
    if isinstance(space, spaces.Discrete):
        return lambda observation: [observation], [False]
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        continuous = [bool(np.issubdtype(space.dtype, np.floating))] * int(np.prod(space.shape))
        return lambda observation: np.asarray(observation).ravel().tolist(), continuous
    if isinstance(space, spaces.Tuple | spaces.Dict):
        names = space.spaces if isinstance(space, spaces.Dict) else range(len(space))
        parts = [(name, *_reader(space[name])) for name in names]  # type: ignore[index]
        return (
            lambda observation: [n for name, read, _ in parts for n in read(observation[name])],
            [flag for _, _, flags in parts for flag in flags],
        )
    raise McTermError(
        f"{type(space).__name__} observations cannot index a Q table; "
        "Discrete, Box, MultiDiscrete, MultiBinary, and Tuples or Dicts of them can"
    )
