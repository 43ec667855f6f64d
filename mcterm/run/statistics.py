"""Estimates with 95% intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from mcterm.words import figure

_Z = 1.959964


class Estimate(NamedTuple):
    """The interval is NaN where there are too few samples for one."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        margin = (self.high - self.low) / 2
        return figure(self.value) + (f" ± {figure(margin, 2)}" if margin > 0 else "")

    def percent(self, digits: int = 1) -> str:
        return f"{self.value:.{digits}%} ({self.low * 100:.{digits}f}–{self.high:.{digits}%})"


def mean_of(samples: ArrayLike) -> Estimate:
    """Student's t interval."""
    values = np.asarray(samples, float)
    size, mean = len(values), float(values.mean()) if len(values) else math.nan
    if size < 2:
        return Estimate(mean, math.nan, math.nan)
    if (values == values[0]).all():  # their mean and deviation would show rounding errors
        return Estimate(*[float(values[0])] * 3)
    margin = float(stdtrit(size - 1, 0.975) * values.std(ddof=1) / math.sqrt(size))
    return Estimate(mean, mean - margin, mean + margin)


def share_of(outcomes: ArrayLike) -> Estimate:
    """Wilson's interval, which stays sensible at 0% and 100%."""
    values = np.asarray(outcomes, bool)
    size, share = len(values), float(values.mean())
    middle = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    margin = _Z * math.sqrt(share * (1 - share) / size + (_Z / size / 2) ** 2) / (1 + _Z**2 / size)
    return Estimate(share, max(0.0, middle - margin), min(1.0, middle + margin))
