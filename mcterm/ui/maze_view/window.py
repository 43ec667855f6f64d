"""The part of a maze that a viewport shows: all that stays the same from frame to frame."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import MOVES, Cell, Tile
from mcterm.present.tile_styles import MazeLook
from mcterm.ui.look import Ink
from mcterm.ui.maze_view.layout import Ints, Layout

_EAST, _SOUTH = 2, 4


class Spot(NamedTuple):
    """A place on the maze."""

    cell: Cell
    # The nearest side of the cell, as an index into MOVES.
    edge: int
    # Whether it is on the line where a thin wall goes, rather than inside the cell.
    on_edge: bool


class Window:
    """`width` × `height` characters of a layout, from character (`left`, `top`) of it."""

    def __init__(
        self, look: MazeLook, layout: Layout, left: int, top: int, width: int, height: int
    ) -> None:
        maze = look.maze
        self.look, self.maze, self.layout = look, maze, layout
        self.width, self.height = width, height
        self.left, self.top = left, 2 * top - layout.phase
        self.xs = xs = layout.x.sample(self.left + np.arange(width))
        self.ys = ys = layout.y.sample(self.top + np.arange(2 * height))
        self.inside = ys.inside[:, None] & xs.inside
        self.in_cell = ~ys.gap[:, None] & ~xs.gap

        # For each pixel, the flat index of each cell that it draws on.
        self.sources = [ys.cell[:, None] * maze.cols + xs.cell]
        if layout.overview or maze.walls is not None:
            pairs = ((ys.cell, xs.other), (ys.other, xs.cell), (ys.other, xs.other))
            self.sources += [rows[:, None] * maze.cols + cols for rows, cols in pairs]
        self.tiles = self._overview_tiles() if layout.overview else self._tiles()
        self.tiles[~self.inside] = Ink.NONE

        # The cells whose middle is in view, and the character at that middle.
        # Not np.unique, which would hold up the first frame to import masked arrays.
        self.rows, self.cols = (np.flatnonzero(np.bincount(axis.cell)) for axis in (ys, xs))
        lines = (layout.y.middle(self.rows) - self.top) // 2
        columns = layout.x.middle(self.cols) - self.left
        seen_y, seen_x = (lines >= 0) & (lines < height), (columns >= 0) & (columns < width)
        self.rows, self.lines = self.rows[seen_y], lines[seen_y]
        self.cols, self.columns = self.cols[seen_x], columns[seen_x]

    def _tiles(self) -> NDArray[np.uint8]:
        around = [self.look.tiles.take(source) for source in self.sources]
        if self.maze.walls is None:
            return around[0]
        tiles = np.where(np.all(around == around[0], axis=0), around[0], np.uint8(Tile.FLOOR))
        here, right, below = (self.maze.walls.take(source) for source in self.sources[:3])
        xs, ys = self.xs, self.ys
        east = ((here | below) & _EAST > 0) | (xs.cell == xs.other)
        south = ((here | right) & _SOUTH > 0) | (ys.cell == ys.other)[:, None]
        blocked = np.any(np.equal(around, Tile.WALL), axis=0)
        tiles[blocked | (east & xs.gap) | (south & ys.gap[:, None])] = Tile.WALL
        return tiles

    def _overview_tiles(self) -> NDArray[np.uint8]:
        around = np.array([self.look.tiles.take(source) for source in self.sources])
        tiles = np.where(np.all(around == around[0], axis=0), around[0], np.uint8(Tile.FLOOR))
        tiles[(around == Tile.WALL).sum(axis=0) >= 3] = Tile.WALL
        # Sampling would miss these.
        for tile in (Tile.START, Tile.GOAL):
            rows, cols = np.divmod(np.flatnonzero(self.look.tiles == tile.value), self.maze.cols)
            tiles[self.pixels(np.column_stack((rows, cols)))] = tile
        return tiles

    @cached_property
    def goals(self) -> list[Cell]:
        """Enough of them to show where they are."""
        return self.maze.goals[:64]

    def highest(self, grid: NDArray[Any]) -> NDArray[Any]:
        """For each pixel, the highest value in `grid` among the cells that it draws on."""
        values = grid.take(self.sources[0])
        for source in self.sources[1:]:
            np.fmax(values, grid.take(source), out=values)
        return values

    def middles(self, cells: Ints) -> tuple[Ints, Ints]:
        """The pixel (y, x) at the middle of each cell, in view or not."""
        x, y = self.layout.x, self.layout.y
        return y.middle(cells[:, 0]) - self.top, x.middle(cells[:, 1]) - self.left

    def pixels(self, cells: Ints) -> tuple[Ints, Ints]:
        """The pixel (y, x) at the middle of each cell that is in view."""
        y, x = self.middles(cells)
        seen = (y >= 0) & (y < 2 * self.height) & (x >= 0) & (x < self.width)
        return y[seen], x[seen]

    def area(self, cell: Cell) -> tuple[slice, slice]:
        """The pixels of a cell."""
        x, y, (row, col) = self.layout.x, self.layout.y, cell
        top, left = y.starts[row] - self.top, x.starts[col] - self.left
        bottom, right = top + y.sizes[row], left + x.sizes[col]
        return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))

    def side(self, cell: Cell, side: int) -> tuple[slice, slice]:
        """The pixels of the thin wall on one side of a cell."""
        x, y, (row, col) = self.layout.x, self.layout.y, cell
        spans = []
        for step, first, size in zip(
            MOVES[side],
            (y.starts[row] - self.top, x.starts[col] - self.left),
            (y.sizes[row], x.sizes[col]),
            strict=True,
        ):
            begin = {-1: first - 1, 0: first, 1: first + size}[step]
            spans.append(slice(max(begin, 0), max(begin + (1 if step else size), 0)))
        return spans[0], spans[1]

    def covers(self, x: int, y: int) -> bool:
        """Whether there is maze under a character."""
        within = 0 <= x < self.width and 0 <= y < self.height
        return within and bool(self.inside[2 * y : 2 * y + 2, x].any())

    def spot(self, x: int, y: int) -> Spot:
        """The place nearest to a character."""
        x, y = min(max(x, 0), self.width - 1), min(max(y, 0), self.height - 1)
        upper, lower = 2 * y, 2 * y + 1
        gaps = self.ys.gap
        # Of a character's two pixels, take the thin wall if the cell has another character.
        prefer_gap = self.maze.walls is not None and self.layout.roomy
        pixel = lower if gaps[lower] == prefer_gap and gaps[upper] != prefer_gap else upper
        down, right = self.ys.across[pixel], self.xs.across[x]
        if self.layout.cell_height == 1 and not self.xs.gap[x]:
            down = 1.0 if self.ys.inside[upper] and gaps[lower] else down
        edge = int(np.argmax([-down, right, down, -right]))
        cell = int(self.ys.cell[pixel]), int(self.xs.cell[x])
        return Spot(cell, edge, self.maze.walls is not None and not self.in_cell[pixel, x])
