"""A figure against episodes, averaged over seeds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from mcterm.world.table import Floats


class Band(NamedTuple):
    """The mean over seeds after each of `episodes`, with Student's 95% interval. NaN for none."""

    episodes: NDArray[np.int64]
    value: Floats
    low: Floats
    high: Floats

    def __repr__(self) -> str:
        return f"<Band of {len(self.episodes):,} points>"


class Averager:
    """Takes one seed's curve at a time, so that memory does not grow with the seeds."""

    def __init__(self, episodes: NDArray[np.int64]) -> None:
        self._episodes = episodes
        self._count, self._mean, self._squares = np.zeros((3, len(episodes)))

    def add(self, curve: Floats) -> None:
        """Welford's update, at each point that has a value."""
        known = np.isfinite(curve)
        gap = np.where(known, curve - self._mean, 0)
        self._count += known
        self._mean += gap / self._count.clip(1)
        self._squares += gap**2 * (1 - 1 / self._count.clip(1))

    def band(self) -> Band:
        count = self._count
        mean = np.where(count > 0, self._mean, np.nan)
        sizes, index = np.unique(count, return_inverse=True)
        freedom = np.where(sizes > 1, sizes - 1, np.nan)
        margin = stdtrit(freedom, 0.975)[index] * np.sqrt(self._squares / (freedom[index] * count))
        return Band(self._episodes, mean, mean - margin, mean + margin)


def trailing_means(totals: Floats, counts: Floats, window: int) -> Floats:
    """The mean of each point and those before it, up to `window` in all."""

    def summed(values: Floats) -> Floats:
        if window == 1:
            return values
        running = values.cumsum()
        return np.concatenate([running[:window], running[window:] - running[:-window]])

    counted = summed(counts)
    return np.asarray(summed(totals) / np.where(counted > 0, counted, np.nan))
