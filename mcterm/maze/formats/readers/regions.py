"""Which cells of a grid join up, as evidence for one reading of it over another."""

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Tile


def regions(free: NDArray[np.bool_]) -> NDArray[np.int32]:
    """A number from 1 for each connected area of `free`, and 0 elsewhere."""
    # SciPy is slow to import, and a walled maze never needs this.
    from scipy.ndimage import label

    return np.asarray(label(free)[0], np.int32)


def joins_ends(areas: NDArray[np.int32], tiles: NDArray[np.uint8]) -> bool:
    return bool(np.isin(areas[tiles == Tile.START], areas[tiles == Tile.GOAL]).any())
