"""Where the line of a trail or a route falls, in pixels or in characters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.ui.maze_view.layout import Ints
from mcterm.ui.maze_view.window import Window


def path_sides(window: Window, cells: Ints, *, in_characters: bool, shift: int = 0) -> NDArray[Any]:
    """For each place: 16 if the path is there, plus the sides it leaves by (1 up to 8 left).

    It runs `shift` columns right of the cells' middles.
    """
    y, x = window.middles(cells)
    x += shift
    shape = (2 * window.height, window.width)
    if in_characters:
        y, shape = y // 2, (window.height, window.width)
    sides = np.zeros(shape, np.uint8)
    if not window.layout.overview:
        # A fall from a cliff is a jump, not a line.
        joined = abs(np.diff(cells[:, 0])) + abs(np.diff(cells[:, 1])) == 1
        across, down = _links(y, x, joined, shape), _links(x, y, joined, shape[::-1]).T
        sides = down[:-1] | across[:, 1:] << 1 | down[1:] << 2 | across[:, :-1] << 3
    seen = (y >= 0) & (y < shape[0]) & (x >= 0) & (x < shape[1])
    sides[y[seen], x[seen]] |= 16
    return sides


def _links(y: Ints, x: Ints, joined: NDArray[np.bool_], shape: tuple[int, int]) -> NDArray[Any]:
    """Whether each point of a grid is linked to its right-hand neighbour by a path through y, x."""
    height, width = shape
    steps = np.flatnonzero(joined & (y[1:] == y[:-1]) & (y[1:] >= 0) & (y[1:] < height))
    line, here, there = y[steps] * (width + 2), x[steps], x[steps + 1]
    # Column 0 stands for all that is left of the grid.
    begin, end = (
        line + np.clip(f(here, there) + 1, 0, width + 1) for f in (np.minimum, np.maximum)
    )
    size = height * (width + 2)
    opened = np.bincount(begin, minlength=size) - np.bincount(end, minlength=size)
    return (opened.cumsum() > 0).reshape(height, -1)[:, :-1].view(np.uint8)
