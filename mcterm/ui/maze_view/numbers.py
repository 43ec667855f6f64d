"""Values as the few characters that a cell has room for."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.words import brief


def cell_numbers(values: NDArray[Any], scale: tuple[float, float], width: int) -> list[str]:
    """Whole numbers if they all are, and otherwise the decimals that the scale calls for."""
    known = values[np.isfinite(values)]
    size = max(abs(scale[0]), abs(scale[1]))
    decimals = 3 if size <= 2 else 2 if size <= 15 else 1 if size <= 150 else 0
    if (known == known.round()).all() or (size > 15 and width < 5):
        decimals = 0
    return [short_number(value, width, decimals) for value in values.round(6).tolist()]


@lru_cache(1 << 14)
def short_number(value: float, width: int, decimals: int = 2) -> str:
    """To as many of those decimals as fit. It is empty for NaN, or if it cannot fit at all."""
    if not np.isfinite(value):
        return ""
    for places in range(decimals, -1, -1):
        text = f"{round(value, places) + 0.0:.{places}f}"
        if len(text) > width and abs(value) < 1:
            text = text.replace("0.", ".")
        if len(text) <= width:
            return text
    rounded = (brief(float(f"{value:.{digits}g}")) for digits in (3, 2, 1))
    return next((text for text in rounded if len(text) <= width), "")
