"""What is drawn in colour on a maze: a start, a goal, or the way between them."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mcterm.maze.formats.ends import border_gaps
from mcterm.maze.formats.pictures.colours import NAMES
from mcterm.maze.formats.pictures.lattice import Lattice
from mcterm.maze.formats.source import Mask
from mcterm.maze.model import Cell, Maze

# A colour in more cells than this is a trail or an area.
_LARGEST_MARK = 4


class Spot(NamedTuple):
    """A place that may be the start or the goal. A gap in the outer wall has no colour."""

    cells: list[Cell]
    colour: str = ""


class Marks:
    def __init__(self, lattice: Lattice, tints: NDArray[np.uint8]) -> None:
        """`tints` is 1 more than each pixel's position in NAMES, or 0 for wall and floor."""
        self._maze = Maze(lattice.solid.astype(np.uint8), lattice.walls)
        self._gaps = border_gaps(self._maze.tiles, lattice.walls)
        self.spots: list[Spot] = []
        self.areas: dict[str, Mask] = {}
        cover = self._cover(lattice, tints)
        total = sum(cover.values())
        for colour, share in cover.items():
            strong = (share >= share.max() / 2) & (share > 0)
            if (
                np.count_nonzero(share > share.max() / 8) > 2 * _LARGEST_MARK
                or strong.sum() > _LARGEST_MARK
            ):
                self.areas[colour] = share > min(0.01, share.max() / 2)
            # Where two colours meet, a few pixels are a third.
            elif (strong := strong & (share > 0.02) & (share > 0.3 * total)).any():
                self.spots += _spots(strong, colour)

    def _cover(self, lattice: Lattice, tints: NDArray[np.uint8]) -> dict[str, NDArray[np.float64]]:
        """How much of each cell each colour fills. An arrow outside a gap counts for the gap."""
        ys, xs = np.nonzero(tints)
        (rows, dy), (cols, dx) = _nearest(lattice.ys, ys), _nearest(lattice.xs, xs)
        at_gap = np.zeros(lattice.solid.shape, bool)
        for gap in self._gaps:
            at_gap[tuple(np.transpose(gap))] = True
        away = np.maximum(dy, dx) / lattice.corridor
        kept = ~lattice.solid[rows, cols] & (away <= np.where(at_gap[rows, cols], 2, 0.5))
        cells, colours = (rows * len(lattice.xs) + cols)[kept], tints[ys, xs][kept]
        return {
            NAMES[colour - 1]: np.bincount(cells[colours == colour], minlength=at_gap.size).reshape(
                at_gap.shape
            )
            / lattice.corridor**2
            for colour in np.unique(colours)
        }

    def ends(self) -> list[Spot]:
        """The start and the goal, or nothing if the picture does not show just two."""
        spots = list(self.spots)
        for others in (self._gaps, self._trail_ends()):
            if len(spots) < 2:
                spots += [Spot(cells) for cells in others if not _touches(cells, spots)]
        rank = {"green": 0, "red": 2}
        # A lone mark inside a maze is where its one gap leads.
        spots.sort(
            key=lambda spot: (
                rank.get(spot.colour, 1),
                len(self.spots) == 1 and bool(spot.colour),
                spot.cells,
            )
        )
        return spots if len(spots) == 2 else []

    def is_solution(self, ends: list[Spot]) -> bool:
        """Whether the coloured areas run from one end to the other."""
        pieces = ndimage.label(ndimage.binary_dilation(self._trail(), iterations=2))[0]
        reached = [{pieces[cell] for cell in end.cells} - {0} for end in ends]
        return bool(ends and reached[0] & reached[1])

    def _trail(self) -> Mask:
        return reduce(np.logical_or, self.areas.values(), np.zeros(self._maze.tiles.shape, bool))

    def _trail_ends(self) -> list[list[Cell]]:
        trail = self._trail()
        cells = np.flatnonzero(trail)
        if min(np.count_nonzero(trail.any(axis=axis)) for axis in (0, 1)) < 2:
            return []
        near = self._maze.neighbours()[cells]
        joins = (trail.ravel()[near] & (near != cells[:, None])).sum(axis=1)
        tips = cells[joins == 1].tolist()
        return [[divmod(cell, self._maze.cols)] for cell in tips] if len(tips) == 2 else []


def _spots(cells: Mask, colour: str) -> list[Spot]:
    """Two separate marks of one colour get a name each, since they are the two ends."""
    pieces, count = ndimage.label(cells)
    groups = {colour: pieces == 1, f"{colour}2": pieces == 2} if count == 2 else {colour: cells}
    return [
        Spot([(r, c) for r, c in np.argwhere(mask).tolist()], name) for name, mask in groups.items()
    ]


def _nearest(
    centres: NDArray[np.float64], pixels: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    index = np.searchsorted((centres[1:] + centres[:-1]) / 2, pixels + 0.5)
    return index, abs(centres[index] - pixels - 0.5)


def _touches(cells: list[Cell], spots: list[Spot]) -> bool:
    taken = [cell for spot in spots for cell in spot.cells]
    return any(abs(a - c) + abs(b - d) <= 1 for a, b in cells for c, d in taken)
