"""Most digit matrices use 1 for a wall. Spotting the ones that may not."""

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.formats.ends import border_gaps
from mcterm.maze.model import Maze, Tile
from mcterm.maze.route import survey


def zero_may_be_wall(tiles: NDArray[np.uint8]) -> bool:
    """Whether `tiles`, read with 1 as the wall, makes as much sense the other way round."""
    if min(tiles.shape) < 3 or not (tiles == Tile.WALL).any():
        return False
    border = np.concatenate([tiles[0], tiles[-1], tiles[1:-1, 0], tiles[1:-1, -1]])
    zeros = np.count_nonzero((border == Tile.FLOOR) | (border == Tile.PIT))
    ones = np.count_nonzero(border == Tile.WALL)
    if ones > 2 * zeros:
        return False
    ringed = zeros >= 2 * ones
    inverse = np.where(tiles <= Tile.WALL, tiles ^ 1, tiles).astype(np.uint8)

    if (tiles == Tile.START).any() and (tiles == Tile.GOAL).any():
        return bool(ringed) and (_solvable(inverse) or (not ones and not _solvable(tiles)))
    if zeros == border.size:
        return True
    inverse[inverse != Tile.WALL] = Tile.FLOOR
    gaps = border_gaps(inverse, None)
    if ringed and len(gaps) == 2:
        inverse[gaps[0][0]], inverse[gaps[1][0]] = Tile.START, Tile.GOAL
    elif tiles[0, 0] == tiles[-1, -1] == Tile.WALL:
        # The "rat in a maze" exercise walks on the ones, from corner to corner.
        inverse[0, 0], inverse[-1, -1] = Tile.START, Tile.GOAL
    return _solvable(inverse)


def _solvable(tiles: NDArray[np.uint8]) -> bool:
    return survey(Maze(tiles)).route is not None
