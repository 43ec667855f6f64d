"""State values drawn as text."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.present.blackjack import SUMS, hand_grids
from mcterm.present.plain import can_draw, maze_picture
from mcterm.present.presenters import presenter_of
from mcterm.words import figure
from mcterm.world.model import TableWorld
from mcterm.world.table import Floats

WIDEST_GRID, TALLEST_GRID = 16, 40
# Violet through teal to yellow on a 256-colour terminal. The first half needs light text.
_HEAT = (53, 54, 60, 24, 30, 36, 71, 113, 149, 226)


def value_grids(
    world: TableWorld,
    estimates: Mapping[str, Floats],
    exact: Floats,
    *,
    in_colour: bool,
    ascii_only: bool,
) -> list[str]:
    """A small world shows its numbers, and a larger maze a digit from 0 to 9 in each cell."""
    known = exact[np.isfinite(exact)]
    low, high = (known.min(), known.max()) if known.size else (0.0, 0.0)

    def level(value: float) -> int:
        return int(np.clip((value - low) / (high - low or 1) * len(_HEAT), 0, len(_HEAT) - 1))

    def heated(text: str, value: float) -> str:
        if not in_colour or np.isnan(value):
            return text
        ink = 231 if level(value) < len(_HEAT) // 2 else 16
        return f"\x1b[38;5;{ink};48;5;{_HEAT[level(value)]}m{text}\x1b[0m"

    def numbers(heading: str, grid: NDArray[Any], spell: Callable[[float], str]) -> str:
        rows = grid.tolist()
        width = max(len(spell(value)) for row in rows for value in row)
        lines = ("".join(heated(f" {spell(v):>{width}}", v) for v in row) for row in rows)
        return "\n ".join([heading, *lines])

    drawn, map = [], world.map
    for label, values in {**estimates, "exact": exact}.items():
        if presenter_of(world).view == "cards":
            for hand, grid in hand_grids(values).items():
                heading = f"{label}, {hand.lower()}: sums 21 down to 12, dealer's A to 10"
                drawn.append(numbers(heading, grid[np.array(SUMS) >= 12], "{:.3f}".format))
        elif map and can_draw(map.maze):
            grid = map.by_cell(world.gather(values))
            if map.variant is not None:
                label = f"{label}, the best state of each cell"
            if len(grid) <= TALLEST_GRID and grid.shape[1] <= WIDEST_GRID:
                drawn.append(numbers(label, grid, lambda value: figure(value, 3)))
            else:
                cells = np.argwhere(~np.isnan(grid)).tolist()
                marks = {(row, col): str(level(grid[row, col])) for row, col in cells}
                picture = maze_picture(map.maze, [], marks, ascii_only=ascii_only)
                middles = low + (np.arange(len(_HEAT)) + 0.5) * (high - low) / len(_HEAT)
                inks = {str(n): heated(str(n), value) for n, value in enumerate(middles)}
                heading = f"{label}: 0 is {figure(low, 3)} and 9 is {figure(high, 3)}"
                drawn.append(f"{heading}\n{picture.translate(str.maketrans(inks))}")
    return drawn
