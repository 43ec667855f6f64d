"""All that is drawn on top of a maze."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Cell

# (row, col) pairs: a list of cells, or an array of shape (n, 2).
Cells = Sequence[Cell] | NDArray[np.integer[Any]]
# The first four are in the order of MOVES.
ARROWS = "↑→↓←↗↘↙↖·"


@dataclass(frozen=True, eq=False)
class Scene:
    """One frame. The view keeps these arrays, so do not change them afterwards."""

    # rows × cols. NaN is unvisited. Values beyond `scale` take the colour of its nearer end.
    heat: NDArray[np.floating[Any]] | None = None
    scale: tuple[float, float] = (0.0, 1.0)
    # Whether cells with room show their heat as a number, and what it should come to.
    numbers: bool = False
    exact: NDArray[np.floating[Any]] | None = None
    # rows × cols: floor that the robot has been on. Heat is drawn over it.
    walked: NDArray[np.bool_] | None = None
    # rows × cols × 4. Drawn on top of `heat` where cells are large enough.
    action_heat: NDArray[np.floating[Any]] | None = None
    # rows × cols: an index into ARROWS, or -1 for no arrow.
    policy: NDArray[np.integer[Any]] | None = None
    # rows × cols: the arrows that the referee disagrees with.
    wrong: NDArray[np.bool_] | None = None
    # Oldest cell first. A long trail shows its newest few thousand moves.
    trail: Cells = ()
    route: Cells = ()
    robot: Cell | None = None
    # Where the robot was put down, if that was not at a start.
    placed: Cell | None = None
    # Where the guards are now. None leaves them on their tiles.
    guards: Cells | None = None
    cursor: Cell | None = None
    # The side of the cursor's cell where a thin wall would go, as an index into MOVES.
    cursor_side: int | None = None
    # rows × cols: floor to draw as out of reach.
    dimmed: NDArray[np.bool_] | None = None
    preview: Cells = ()


def as_array(cells: Cells) -> NDArray[np.intp]:
    return np.asarray(cells, np.intp).reshape(-1, 2)
