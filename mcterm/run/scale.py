"""Bounds for a heatmap that hold still while its values move."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SAMPLE = 4096


def steady_scale(
    values: NDArray[np.floating[Any]], previous: tuple[float, float] | None = None
) -> tuple[float, float]:
    """Round bounds around the finite values, leaving out any that lie far from the rest.

    Pass the last answer as `previous`: it is kept while it still fits, because each new scale
    repaints every cell.
    """
    known = values[np.isfinite(values)]
    if not known.size:
        return previous or (0.0, 1.0)
    known = np.sort(known[:: known.size // _SAMPLE + 1])
    inner_low, inner_high = known[known.size // 10], known[-1 - known.size // 10]
    if reach := 1.5 * (inner_high - inner_low):
        known = known[(known >= inner_low - reach) & (known <= inner_high + reach)]
    low, high = float(known[0]), float(known[-1])
    if high - low <= 1e-6 * abs(high):
        if previous and previous[0] <= low <= previous[1]:
            return previous
        low, high = min(low, 0.0), max(high, 0.0) if low else 1.0

    if previous:
        span = previous[1] - previous[0]
        covered = previous[0] - span / 16 <= low and high <= previous[1] + span / 16
        if covered and high - low >= span / 2:
            return previous

    power = math.floor(math.log10((high - low) / 4))
    step = max(n * 10.0**power for n in (1, 2, 5) if n == 1 or n * 10.0**power <= (high - low) / 4)
    # The margin keeps float32 noise from costing a whole step.
    steps = math.floor(low / step + 1e-4), math.ceil(high / step - 1e-4)
    return round(steps[0] * step, -power), round(steps[1] * step, -power)
