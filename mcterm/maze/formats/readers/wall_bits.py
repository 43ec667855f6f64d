"""A matrix of numbers whose four low bits are a cell's sides.

Authors give the bits to the sides in any order, and a bit may mean a wall or an opening. The right
reading is the one on which all neighbours agree, and which has a wall round the outside.
"""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.source import Found, Mask
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.model import Tile, wall_bits

Bits = NDArray[np.uint8]

_SIDES = ("north", "east", "south", "west")
_BITS = (1, 2, 4, 8)


def read_wall_bits(grid: SymbolGrid) -> Found | None:
    values = set(grid.numbers.values())
    if len(grid.numbers) < len(grid.counts) or not all(v in range(256) for v in values):
        return None
    sides = {int(value) & 15 for value in values}
    bits = sum(any(side & bit for side in sides) for bit in _BITS)
    if len(sides - {0, 15}) < 2 or bits < 3:
        return None
    numbers = grid.values(grid.numbers).astype(np.uint8)
    found = (_agreed(numbers & np.uint8(15), grid) if bits == 4 else None) or _gym_maze(numbers)
    if found and max(values) > 15:
        cells = ", ".join(f"{row},{col}" for row, col in np.argwhere(numbers > 15)[:4])
        found.notes.append(f"bits above 8 may mark the ends, but are passed over: see {cells}")
    return found


def disagreement(walls: Bits) -> tuple[int, int, str] | None:
    """The first cell whose neighbour differs about the wall between them, and that in words."""
    for side, clash in zip(("east", "south"), _clashes(walls), strict=True):
        if clash.any():
            cause = f"this cell and the one to its {side} disagree about the wall between them"
            return *source.first_true(clash), cause
    return None


def _clashes(walls: Bits) -> tuple[Mask, Mask]:
    return (
        (walls[:, :-1] & 2 > 0) != (walls[:, 1:] & 8 > 0),
        (walls[:-1] & 4 > 0) != (walls[1:] & 1 > 0),
    )


def _agreed(numbers: Bits, grid: SymbolGrid) -> Found | None:
    rows, cols = numbers.shape
    edges = (numbers[0], numbers[:, -1], numbers[-1], numbers[:, 0])
    readings = []
    for order in permutations(_BITS):
        for meaning, flip in (("walls", 0), ("openings", 15)):
            table = np.array([_as_ours(number ^ flip, order) for number in range(16)], np.uint8)
            gaps = sum(
                np.count_nonzero(table[edge] & bit == 0)
                for edge, bit in zip(edges, _BITS, strict=True)
            )
            if gaps <= max(2, (rows + cols) // 8):
                clashes = sum(map(np.count_nonzero, _clashes(table[numbers])))
                readings.append((clashes, gaps, meaning, order, table))
    readings.sort(key=lambda reading: reading[:2])
    # A few clashes are a slip of the pen. More mean that these numbers are something else.
    if not readings or readings[0][0] > numbers.size // 20:
        return None
    clashes, gaps, meaning, order, table = readings[0]
    walls = table[numbers]
    if clash := disagreement(walls):
        raise McTermError(f"{grid.place(*clash[:2])}: {clash[2]}")
    if any(r[:2] == (0, gaps) and not np.array_equal(r[4][numbers], walls) for r in readings):
        raise McTermError("the numbers look like wall bits, but fit more than one order of sides")
    named = ", ".join(f"{side} {bit}" for side, bit in zip(_SIDES, order, strict=True))
    return Found("wall-bits", np.zeros_like(walls), walls, [f"bits are {meaning}: {named}"])


def _as_ours(number: int, order: tuple[int, ...]) -> int:
    return sum(ours for ours, theirs in zip(_BITS, order, strict=True) if number & theirs)


def _gym_maze(numbers: Bits) -> Found | None:
    """gym-maze indexes by x then y, and marks each opening in only one of its two cells."""
    north, east, south, west = (numbers.T & bit > 0 for bit in _BITS)
    if numbers.max() > 15 or np.count_nonzero(numbers == 0) > 1 or min(numbers.shape) < 3:
        return None
    if north[0].any() or east[:, -1].any() or south[-1].any() or west[:, 0].any():
        return None
    across = np.pad(~(north[1:] | south[:-1]), ((1, 1), (0, 0)), constant_values=True)
    upright = np.pad(~(west[:, 1:] | east[:, :-1]), ((0, 0), (1, 1)), constant_values=True)
    walls = wall_bits(across, upright)
    tiles = np.zeros_like(walls)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
    note = "bits are openings, and the robot goes from top left to bottom right, as in gym-maze"
    return Found("gym-maze", tiles, walls, [note])
