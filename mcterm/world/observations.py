"""Turning an environment's observations into the keys of states."""

import math
from bisect import bisect
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from mcterm.errors import McTermError
from mcterm.world.table import Floats

Key = Any  # a tuple of whole numbers

MAX_OBSERVED, MAX_BUCKETED = 1024, 64
# A float that takes no more values than this in the probe is not continuous.
FEW_VALUES = 128
# Values that agree to this many digits differ only by rounding.
_DIGITS = 5
_MISFITS = (TypeError, ValueError, LookupError, OverflowError)


class Keys:
    """Whole numbers are kept. A float with few values is counted in units of its `resolution`.

    Any other float has a resolution of 0, and is cut into ranges at its `edges`.
    """

    def __init__(self, space: spaces.Space[Any], buckets: int, name: str) -> None:
        self._space, self._name = space, name
        self.numbers, self.is_float = _reader(space)
        self.length = len(self.is_float)
        if self.length > MAX_OBSERVED:
            raise McTermError(
                f"an observation here is {self.length:,} numbers; "
                f"a Q table can take at most {MAX_OBSERVED:,}"
            )
        self.edges = np.zeros((self.length, buckets - 1))
        self.resolution = np.ones(self.length)

    def checked_numbers(self, observation: Any) -> Floats:
        try:
            return np.array(self.numbers(observation), float).reshape(self.length)
        except _MISFITS:
            raise self._misfit(observation) from None

    def fit(self, observed: Floats) -> None:
        """`observed` has a row for each observation of a probe."""
        for index in np.flatnonzero(self.is_float):
            values = observed[:, index][np.isfinite(observed[:, index])]
            size = abs(values).max(initial=0) or 1.0
            resolution = 10 ** (np.floor(np.log10(size)) - _DIGITS)
            if len(np.unique(np.rint(values / resolution))) <= FEW_VALUES:
                self.resolution[index] = resolution
            else:
                self.resolution[index], self.edges[index] = 0, self._edges_for(values)
        if (bucketed := np.count_nonzero(self.resolution == 0)) > MAX_BUCKETED:
            raise McTermError(
                f"an observation here has {bucketed:,} continuous numbers; "
                f"a Q table can take at most {MAX_BUCKETED}"
            )

    @property
    def most_keys(self) -> float:
        """How many there can be, if a float that has shown few values keeps to few."""
        ranges = self.edges.shape[1] + 1
        floats = [FEW_VALUES if unit else ranges for unit in self.resolution[self.is_float]]
        return _whole_values(self._space) * math.prod(map(float, floats))

    def function(self) -> Callable[[Any], Key]:
        """From an observation to its key."""
        unchecked = self._unchecked_function()

        def key(observation: Any) -> Key:
            try:
                return unchecked(observation)
            except _MISFITS:
                raise self._misfit(observation) from None

        return key

    def _misfit(self, observation: Any) -> McTermError:
        return McTermError(
            f"{self._name} showed {observation!r:.60}, which does not fit its "
            f"observation_space {self._space!r:.80}"
        )

    def _unchecked_function(self) -> Callable[[Any], Key]:
        """It runs on every step, so each usual kind of observation has a short way."""
        numbers, edges, resolution = self.numbers, self.edges.tolist(), self.resolution
        if isinstance(self._space, spaces.Discrete):
            return lambda observation: (int(observation),)
        if not any(self.is_float):
            return lambda observation: tuple(map(int, numbers(observation)))
        if not resolution.any():
            return lambda observation: tuple(map(bisect, edges, numbers(observation)))
        units = resolution.tolist()
        return lambda observation: tuple(
            round(number / unit) if unit else bisect(cuts, number)
            for number, unit, cuts in zip(numbers(observation), units, edges, strict=True)
        )

    def _edges_for(self, values: Floats) -> Floats:
        """The inner ranges are equal and span the quartiles widened by half their distance on
        each side, so that the bulk is covered finely and an outlier stretches nothing."""
        low, high = np.quantile(values, (0.25, 0.75))
        if low == high:  # one value fills the middle half, and would swallow all the others
            low, high = np.quantile(np.unique(values), (0.25, 0.75))
        count = self.edges.shape[1]
        spread = np.linspace(-1, 1, count) if count > 1 else np.zeros(1)
        return np.asarray((low + high) / 2 + (high - low) * spread)


def _whole_values(space: Any) -> float:
    """How many ways the whole numbers of an observation can fall."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = space.values() if isinstance(space, spaces.Dict) else space
        return math.prod(map(_whole_values, parts))
    if isinstance(space, spaces.MultiBinary):
        sizes: Any = np.full(space.shape, 2)
    elif isinstance(space, spaces.Box):
        is_float = np.issubdtype(space.dtype, np.floating)
        sizes = 1 if is_float else space.high.astype(float) - space.low + 1
    else:
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return math.prod(map(float, np.ravel(sizes)))


def _reader(space: spaces.Space[Any]) -> tuple[Callable[[Any], list[float]], list[bool]]:
    """A function from an observation to a flat list of numbers, and which are floats."""
    if isinstance(space, spaces.Discrete):
        return lambda observation: [observation], [False]
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        is_float = [bool(np.issubdtype(space.dtype, np.floating))] * int(np.prod(space.shape))
        return lambda observation: np.asarray(observation).ravel().tolist(), is_float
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
