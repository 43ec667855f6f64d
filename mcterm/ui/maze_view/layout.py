"""Where each cell lies at each zoom level.

Lengths are in pixels. A pixel is one character wide and half a character tall, so about square.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Maze, Tile

Ints = NDArray[np.intp]

# The width and height of a cell at each level. Odd widths give glyphs a middle to sit in.
# From a height of 3, a cell and its thin wall are whole lines tall, so that all cells are alike.
_BLOCK_CELLS = (
    *((1, 1), (2, 2), (3, 2), (5, 4), (7, 6), (9, 8), (11, 10), (13, 12), (17, 16)),
    *((23, 22), (31, 30)),
)
_THIN_CELLS = (
    *((1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (5, 3), (5, 5), (7, 7), (9, 7), (11, 11), (15, 13)),
    (23, 21),
)


class Samples(NamedTuple):
    """What lies under each of a run of pixels."""

    # A pixel in a gap, or in an overview, draws on two cells. Elsewhere these are the same.
    cell: Ints
    other: Ints
    gap: NDArray[np.bool_]
    inside: NDArray[np.bool_]
    # From -1 to 1 across the cell.
    across: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Axis:
    """The first pixel and the size of each row, or of each column."""

    starts: Ints
    sizes: Ints
    length: int

    @classmethod
    def spaced(cls, sizes: Ints, gap: int = 0) -> "Axis":
        ends = np.cumsum(sizes + gap)
        return cls(ends - sizes, sizes, int(ends[-1]) + gap)

    @classmethod
    def squeezed(cls, count: int, length: int) -> "Axis":
        return cls(np.arange(count) * length // count, np.ones(count, np.intp), length)

    def middle(self, cells: Ints) -> Ints:
        return self.starts[cells] + (self.sizes[cells] - 1) // 2

    def sample(self, pixels: Ints) -> Samples:
        before = np.searchsorted(self.starts, pixels, side="right") - 1
        cell = np.maximum(before, 0)
        into = pixels - self.starts[cell]
        gap = (into < 0) | (into >= self.sizes[cell])
        count = len(self.starts)
        other = np.clip(cell - 1 if self.length < count else before + gap, 0, count - 1)
        inside = (pixels >= 0) & (pixels < self.length)
        return Samples(cell, other, gap, inside, (2 * into + 1) / self.sizes[cell] - 1)


@dataclass(frozen=True, eq=False)
class Layout:
    x: Axis
    y: Axis
    # The smallest cell.
    cell_width: int
    cell_height: int
    # Whether every cell holds a whole character, and so has room for a glyph.
    roomy: bool = False
    overview: bool = False

    @property
    def phase(self) -> int:
        """1 if the maze begins half-way down a character, so as to end on a whole one."""
        return 0 if self.roomy else self.y.length % 2

    @property
    def cell_lines(self) -> int:
        """The whole lines of text in a cell."""
        return self.cell_height // 2 if self.roomy else 0

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in characters."""
        return self.x.length, (self.y.length + self.phase + 1) // 2

    def fits(self, width: int, height: int) -> bool:
        return self.size[0] <= width and self.size[1] <= height


def is_lattice(maze: Maze) -> bool:
    """Whether a block maze is rooms at odd positions, with only walls and doors between them."""
    odd = maze.walls is None and maze.rows % 2 == 1 and maze.cols % 2 == 1
    return odd and bool((maze.tiles[::2, ::2] == Tile.WALL).all())


def opening_level(maze: Maze, levels: list[Layout]) -> Layout | None:
    """The smallest legible level, if an overview would lose the maze's walls in a speckle."""
    if not levels[0].overview or (maze.walls is None and np.mean(maze.tiles == Tile.WALL) < 0.1):
        return None
    return next(level for level in levels if level.x.sizes.max() > 1 < level.y.sizes.max())


def zoom_levels(maze: Maze, width: int, height: int, *, lattice: bool) -> list[Layout]:
    """Layouts from smallest to largest. The first always fits `width` × `height` characters."""
    gap = int(maze.walls is not None)
    levels = [
        Layout(
            Axis.spaced(np.full(maze.cols, wide), gap),
            Axis.spaced(np.full(maze.rows, tall), gap),
            wide,
            tall,
            roomy=tall >= 2 + gap,
        )
        for wide, tall in (_THIN_CELLS if gap else _BLOCK_CELLS)
    ]
    if lattice:
        # Rooms twice as wide as walls fill the long step between one pixel a cell and two.
        x, y = (Axis.spaced(1 + np.arange(count) % 2) for count in (maze.cols, maze.rows))
        levels[1:1] = Layout(x, levels[0].y, 1, 1), Layout(x, y, 1, 1)
    if not levels[0].fits(width, height):
        scale = min(width / maze.cols, 2 * height / maze.rows, 1)
        x, y = (Axis.squeezed(n, max(1, int(n * scale))) for n in (maze.cols, maze.rows))
        levels.insert(0, Layout(x, y, 1, 1, overview=True))
    return levels
