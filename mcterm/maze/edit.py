"""Edits to a maze, and their history. An edit that changes nothing returns the same maze."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import (
    DOWN,
    LEFT,
    MAX_SIDE,
    MAX_WIND,
    MOVES,
    RIGHT,
    UP,
    Cell,
    Jump,
    Maze,
    Tile,
    wall_bits,
    wall_lines,
)
from mcterm.maze.tiles import NUMBERED_TILES

# Cells as an array of shape (n, 2).
Path = NDArray[np.intp]
Block = tuple[slice, slice]


def blank(rows: int, cols: int, *, thin: bool = False) -> Maze:
    """An empty room with a start and a goal in opposite corners."""
    _check_size(rows, cols)
    tiles = np.zeros((rows, cols), np.uint8)
    border = int(not thin and min(rows, cols) >= 5)
    if border:
        tiles[[0, -1]] = tiles[:, [0, -1]] = Tile.WALL
    tiles[border, border], tiles[-1 - border, -1 - border] = Tile.START, Tile.GOAL
    return Maze(tiles, _fenced(np.zeros_like(tiles)) if thin else None)


def line(first: Cell, last: Cell) -> Path:
    """The straightest path between two cells that the robot could walk: no diagonal steps."""
    down, right = last[0] - first[0], last[1] - first[1]
    moves = np.arange(abs(down) + abs(right) + 1)
    vertical = (2 * moves * abs(down) + moves[-1]) // max(2 * moves[-1], 1)
    offsets = np.column_stack((vertical, moves - vertical)) * np.sign((down, right))
    return np.asarray(offsets + first, np.intp)


def outline(first: Cell, last: Cell) -> Path:
    """A walk round the rectangle with these opposite corners."""
    corners = first, (first[0], last[1]), last, (last[0], first[1])
    return np.vstack([line(corners[side - 1], corners[side]) for side in range(4)])


def block(first: Cell, last: Cell) -> Block:
    """The cells of the rectangle with these opposite corners."""
    (top, bottom), (left, right) = map(sorted, zip(first, last, strict=True))
    return slice(top, bottom + 1), slice(left, right + 1)


def paint(
    maze: Maze,
    cells: Path | Block,
    tile: Tile,
    over: Container[Tile] = tuple(Tile),
    number: float = 0.0,
) -> Maze:
    """Put `tile` on those of the cells that hold one of the tiles in `over`.

    `number` is for one of NUMBERED_TILES. A jump needs `set_jump`.
    """
    where = cells if isinstance(cells, tuple) else (cells[:, 0], cells[:, 1])
    is_painted = np.array([old in over for old in Tile])[maze.tiles[where]]
    tiles, numbers = maze.tiles.copy(), maze.numbers
    tiles[where] = np.where(is_painted, np.uint8(tile), tiles[where])
    if tile in NUMBERED_TILES:
        numbers = np.zeros(tiles.shape) if numbers is None else numbers.copy()
        numbers[where] = np.where(is_painted, number, numbers[where])
    return _changed(maze, replace(maze, tiles=tiles, numbers=numbers))


def set_jump(maze: Maze, cell: Cell, to: Cell, reward: float | None = None) -> Maze:
    """Make `cell` a jump. Painting over it, or a wall on `to`, takes the jump away."""
    if maze.tiles[to] == Tile.WALL:
        raise McTermError("a jump cannot land on a wall")
    tiles = maze.tiles.copy()
    tiles[cell] = Tile.JUMP
    return _changed(maze, replace(maze, tiles=tiles, jumps={**maze.jumps, cell: Jump(to, reward)}))


def add_wind(maze: Maze, cell: Cell, direction: int) -> Maze:
    """Blow one cell harder that way, all along the cell's column (up, down) or row."""
    down, right = MOVES[direction]
    wind_up = list(maze.wind_up or [0] * maze.cols)
    wind_right = list(maze.wind_right or [0] * maze.rows)
    wind_up[cell[1]] -= down
    wind_right[cell[0]] += right
    if max(map(abs, wind_up + wind_right)) > MAX_WIND:
        return maze
    return replace(maze, wind_up=tuple(wind_up), wind_right=tuple(wind_right))


def _changed(maze: Maze, edited: Maze) -> Maze:
    return maze if edited == maze else edited


def move_marker(maze: Maze, cell: Cell, tile: Tile) -> Maze:
    """Put `tile` at `cell`. If the maze has just one such tile, that one moves."""
    others = np.flatnonzero(maze.tiles == tile.value)
    if len(others) == 1 and maze.tiles[cell] != tile:
        maze = paint(maze, np.column_stack(np.divmod(others, maze.cols)), Tile.FLOOR)
    return paint(maze, np.array([cell]), tile)


def has_wall(maze: Maze, cell: Cell, side: int) -> bool:
    return maze.walls is not None and bool(maze.walls[cell] & 1 << side)


def set_walls(maze: Maze, cells: Path, side: int, present: bool) -> Maze:
    """Build or remove the thin wall on one side of each cell. The outer wall stays as it is."""
    if maze.walls is None:
        return maze
    beyond = cells + MOVES[side]
    inner = ((beyond >= 0) & (beyond < maze.tiles.shape)).all(axis=1)
    near, far = tuple(cells[inner].T), tuple(beyond[inner].T)
    if ((maze.walls[near] & 1 << side > 0) == present).all():
        return maze
    walls = maze.walls.copy()
    for where, bit in ((near, 1 << side), (far, 1 << (side + 2) % 4)):
        walls[where] = walls[where] | bit if present else walls[where] & 15 - bit
    return replace(maze, walls=walls)


def carve(maze: Maze, path: Path) -> Maze:
    """Remove the thin walls that a path crosses."""
    steps = np.diff(path, axis=0)
    for side, step in enumerate(MOVES):
        maze = set_walls(maze, path[:-1][(steps == step).all(axis=1)], side, False)
    return maze


def enclose(maze: Maze, first: Cell, last: Cell) -> Maze:
    """Build thin walls round a rectangle."""
    (top, bottom), (left, right) = map(sorted, zip(first, last, strict=True))
    corners = (bottom, left), (top, left), (top, right), (bottom, right)
    for side in (UP, RIGHT, DOWN, LEFT):
        maze = set_walls(maze, line(corners[side - 3], corners[side - 2]), side, True)
    return maze


def set_inner_walls(maze: Maze, cells: Block, present: bool) -> Maze:
    """Build or remove every thin wall between two cells of a rectangle."""
    if maze.walls is None:
        return maze
    walls = maze.walls.copy()
    across, upright = wall_lines(walls[cells])
    across[1:-1] = upright[:, 1:-1] = present
    walls[cells] = wall_bits(across, upright)
    return maze if np.array_equal(walls, maze.walls) else replace(maze, walls=walls)


def resize(maze: Maze, rows: int, cols: int) -> Maze:
    """Cut or extend the bottom and the right. A wall that ran all round the maze still does."""
    _check_size(rows, cols)
    if (rows, cols) == maze.tiles.shape:
        return maze
    rim = np.concatenate((*maze.tiles[[0, -1]], *maze.tiles.T[[0, -1]]))
    border = int(min(rows, cols, *maze.tiles.shape) >= 3 and (rim == Tile.WALL).all())
    kept = np.s_[: min(rows, maze.rows) - border, : min(cols, maze.cols) - border]
    tiles = np.zeros((rows, cols), np.uint8)
    tiles[kept] = maze.tiles[kept]
    if border:
        tiles[[0, -1]] = tiles[:, [0, -1]] = Tile.WALL
    numbers = np.zeros(tiles.shape)
    numbers[kept] = 0 if maze.numbers is None else maze.numbers[kept]
    if maze.walls is None:
        return replace(maze, tiles=tiles, numbers=numbers)
    walls = np.zeros_like(tiles)
    walls[kept] = maze.walls[kept]
    walls[kept][-1] &= 15 - (1 << DOWN)
    walls[kept][:, -1] &= 15 - (1 << RIGHT)
    return replace(maze, tiles=tiles, numbers=numbers, walls=_fenced(walls))


def _fenced(walls: NDArray[np.uint8]) -> NDArray[np.uint8]:
    across, upright = wall_lines(walls)
    across[[0, -1]] = upright[:, [0, -1]] = True
    return wall_bits(across, upright)


def _check_size(rows: int, cols: int) -> None:
    if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE and rows * cols > 1):
        raise McTermError(f"a maze is from 1x2 to {MAX_SIDE}x{MAX_SIDE}, not {rows}x{cols}")


@dataclass(frozen=True)
class _Patch:
    """What turns one maze into another: its fields, with grids cut to the block that differs."""

    fields: dict[str, Any]
    grids: dict[str, tuple[Block, NDArray[Any]]]

    @classmethod
    def between(cls, source: Maze, target: Maze) -> "_Patch":
        patch = cls({entry.name: getattr(target, entry.name) for entry in fields(Maze)}, {})
        for name in ("tiles", "walls", "numbers"):
            old, new = getattr(source, name), patch.fields[name]
            if old is not None and new is not None and old.shape == new.shape:
                rows, cols = (np.flatnonzero((old != new).any(axis=axis)) for axis in (1, 0))
                is_same = not len(rows)
                where = (
                    np.s_[:0, :0] if is_same else block((rows[0], cols[0]), (rows[-1], cols[-1]))
                )
                patch.grids[name] = where, patch.fields.pop(name)[where].copy()
        return patch

    @cached_property
    def bytes(self) -> int:
        held = [*self.fields.values(), *(part for _, part in self.grids.values())]
        return 1000 + sum(each.nbytes for each in held if isinstance(each, np.ndarray))

    def apply(self, maze: Maze) -> Maze:
        grids = {name: getattr(maze, name).copy() for name in self.grids}
        for name, (where, part) in self.grids.items():
            grids[name][where] = part
        return Maze(**self.fields, **grids)


def same_frame(one: Maze, other: Maze) -> bool:
    """Whether two mazes have the same size and the same kind of walls."""
    return one.tiles.shape == other.tiles.shape and (one.walls is None) == (other.walls is None)


class History:
    """A maze with undo and redo. Beyond `budget` bytes, the oldest steps are forgotten."""

    def __init__(self, maze: Maze, budget: int = 64 << 20) -> None:
        self.maze = maze
        self._budget = budget
        self._undo: deque[_Patch] = deque()
        self._redo: deque[_Patch] = deque()

    def change(self, maze: Maze, *, amend: bool = False) -> bool:
        """Move on to `maze`, if it differs. With `amend`, as part of the last step."""
        if maze is self.maze or maze == self.maze:
            return False
        before = self._undo.pop().apply(self.maze) if amend and self._undo else self.maze
        self._undo.append(_Patch.between(maze, before))
        self._redo.clear()
        self.maze = maze
        excess = sum(patch.bytes for patch in self._undo) - self._budget
        while excess > 0 and len(self._undo) > 1:
            excess -= self._undo.popleft().bytes
        return True

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> bool:
        return self._step(self._undo, self._redo)

    def redo(self) -> bool:
        return self._step(self._redo, self._undo)

    def _step(self, source: deque[_Patch], opposite: deque[_Patch]) -> bool:
        if not source:
            return False
        maze = source.pop().apply(self.maze)
        opposite.append(_Patch.between(maze, self.maze))
        self.maze = maze
        return True
