"""Most digit matrices use 1 for a wall. Spotting the ones that may not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.formats import source
from mcterm.maze.formats.readers.regions import joins_ends, regions
from mcterm.maze.formats.source import Mask
from mcterm.maze.model import Cell, Tile


def zero_may_be_wall(
    tiles: NDArray[np.uint8], zeros: Mask, ones: Mask, ends: Sequence[Cell]
) -> bool:
    """Whether `tiles`, read with 1 as the wall, makes as much sense the other way round."""
    rows, cols = tiles.shape
    if min(rows, cols) < 3 or not (ones.any() and zeros.any()):
        return False
    given = [(row, col) for row, col in ends if 0 <= row < rows and 0 <= col < cols]
    if any(zeros[cell] or ones[cell] for cell in given):
        return any(ones[cell] for cell in given)
    ring = source.ring(tiles.shape)
    edge_zeros, edge_ones = np.count_nonzero(zeros[ring]), np.count_nonzero(ones[ring])
    is_mostly_ones = np.count_nonzero(ones) > 2 * np.count_nonzero(zeros)
    if edge_ones >= 9 * edge_zeros and not (edge_zeros > 2 and is_mostly_ones):
        return False
    as_read, inverse = regions(~ones), regions(~zeros)

    starts, goals = tiles == Tile.START, tiles == Tile.GOAL
    if starts.any() and goals.any():
        solvable, solvable_inverse = joins_ends(as_read, tiles), joins_ends(inverse, tiles)
        if not solvable:
            # In a tiny grid, the walls often join the ends by chance.
            telling = min(rows, cols) > 4 or edge_zeros >= edge_ones
            return bool((solvable_inverse and telling) or not edge_ones)
        return bool(solvable_inverse and edge_zeros >= 2 * edge_ones)
    if not edge_ones:
        return True
    # The "rat in a maze" exercise walks on the ones, from corner to corner.
    if edge_ones <= 2 * edge_zeros and inverse[0, 0] == inverse[-1, -1] > 0:
        return True
    floor, path = _largest(as_read), _largest(inverse)
    if edge_ones > 2 * edge_zeros and floor.sum() >= 0.7 * np.count_nonzero(~ones):
        return False
    # Obstacles lie apart, where the cells of a path join up and lead to the edge.
    joined = path.sum() >= max(0.7 * np.count_nonzero(~zeros), rows, cols)
    return bool(joined and path[ring].any())


def _largest(areas: NDArray[np.int32]) -> Mask:
    return np.asarray(areas == 1 + np.bincount(areas.ravel())[1:].argmax())
