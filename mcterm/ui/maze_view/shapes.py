"""Arrows and markers made of pixels, for cells in which one glyph would be lost."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import MOVES
from mcterm.ui.maze_view.layout import Ints

# Cells this many lines tall have room for a shape above their number.
LINES_FOR_SHAPES = 5
ARROW_SHAPES = ("up", "right", "down", "left")


def radius_for(cell_lines: int) -> int:
    """In pixels. It is odd, so that a shape covers whole lines."""
    return max(3, (cell_lines * 3 // 5 - 1) // 2 * 2 + 1)


@cache
def _offsets(shape: str, radius: int) -> tuple[Ints, Ints]:
    """The shape's pixels, from the upper pixel of the character at its middle."""
    down, right = np.mgrid[1 - radius : radius + 1, -radius : radius + 1]
    y, x = down - 0.5, right
    if shape in ARROW_SHAPES:
        to_y, to_x = MOVES[ARROW_SHAPES.index(shape)]
        along, aside = down * to_y + right * to_x, abs(down * to_x + right * to_y)
        tip = radius // 2
        inside = (along >= -tip) & (aside <= tip - along)
    else:
        inside = {
            "disc": np.hypot(x, y) <= radius + 0.3,
            "diamond": abs(x) + abs(y) <= radius + 0.5,
            "cross": (abs(abs(x) - abs(y)) <= radius / 6) & (abs(x) < radius + 0.1),
        }[shape]
    return down[inside], right[inside]


def shape_pixels(
    shape: str, radius: int, lines: Ints, columns: Ints, size: tuple[int, ...]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The pixels of the shape about each of those characters, as far as they are within `size`."""
    down, right = _offsets(shape, radius)
    y, x = 2 * lines[:, None] + down, columns[:, None] + right
    seen = (y >= 0) & (y < size[0]) & (x >= 0) & (x < size[1])
    return y[seen], x[seen]
