"""Where the guards walk."""

import math

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import Maze, Tile

MAX_STATES = 2048 * 2048
_WALKABLE = (Tile.FLOOR, Tile.MUD, Tile.GUARD)
_UP, _RIGHT, _DOWN, _LEFT = range(4)


def patrols(maze: Maze, neighbours: NDArray[np.int32]) -> NDArray[np.int32]:
    """The cell of each guard at each phase, shape (phases, guards).

    A guard walks back and forth along the longer straight run through its cell, right or down
    first. The phase counts moves until all guards are back as they began, so it holds each one's
    position and heading.
    """
    tiles = maze.tiles.ravel()
    beats: list[list[int]] = []
    phases = 1

    def run(cell: int, move: int) -> list[int]:
        cells = []
        while (ahead := int(neighbours[cell, move])) != cell and tiles[ahead] in _WALKABLE:
            cells.append(cell := ahead)
        return cells

    for home in np.flatnonzero(tiles == Tile.GUARD).tolist():
        across = run(home, _LEFT), run(home, _RIGHT)
        along = run(home, _UP), run(home, _DOWN)
        behind, ahead = max(across, along, key=lambda runs: len(runs[0]) + len(runs[1]))
        line = [*reversed(behind), home, *ahead]
        beat = line + line[-2:0:-1]
        beats.append(beat[len(behind) :] + beat[: len(behind)])
        phases = math.lcm(phases, len(beat))
        if phases * tiles.size > MAX_STATES:
            raise McTermError(
                f"the guards' patrols take {phases:,} moves or more to repeat, which makes over "
                f"{MAX_STATES:,} states; use fewer guards, or corridors of equal length"
            )
    cells = np.array([np.resize(beat, phases) for beat in beats], np.int32)
    return cells.reshape(len(beats), phases).T
