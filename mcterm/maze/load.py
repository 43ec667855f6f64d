"""Finding a maze by name and reading it."""

import hashlib
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import webencodings

from mcterm.errors import McTermError
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.formats.comments import Comments
from mcterm.maze.model import SYMBOLS, Cell, Maze, Tile, wall_bits


@dataclass(frozen=True)
class Reading:
    maze: Maze
    format: str
    native: bool
    notes: tuple[str, ...]
    fingerprint: str
    path: Path | None = None
    bundled: bool = False


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_maze(data: bytes, *, legend: str | None = None) -> Reading:
    text, _ = webencodings.decode(data, "utf-8")
    head, rows = Comments(), []
    for line in text.splitlines():
        if line.startswith(";"):
            head.add(line[1:])
        elif line.strip():
            rows.append(line.rstrip())
    if not rows:
        raise McTermError("the file is empty")
    grid, walls = np.array([list(row.ljust(max(map(len, rows)))) for row in rows]), None
    if rows[0][0] == "o":
        grid, walls = grid[1::2, 2::4], wall_bits(grid[::2, 2::4] == "-", grid[1::2, ::4] == "|")
    if not set(grid.ravel()) <= set(SYMBOLS + " "):
        raise McTermError("unknown character")
    tiles = np.array([[max(SYMBOLS.find(char), 0) for char in row] for row in grid], np.uint8)
    maze = Maze(tiles, walls, head.title, tuple(head.remarks), head.settings)
    return Reading(maze, "mcterm", True, (), fingerprint(data))


def load_maze(
    name: str, *, legend: str | None = None, start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    bundled = None if Path(name).exists() else bundled_mazes().get(name.removesuffix(".txt"))
    path = None if name == "-" else bundled or Path(name)
    try:
        reading = read_maze(path.read_bytes() if path else sys.stdin.buffer.read(), legend=legend)
    except OSError as error:
        raise McTermError(f"{name}: {error.strerror}") from None
    tiles = reading.maze.tiles
    for tile, cell in ((Tile.START, start), (Tile.GOAL, goal)):
        if cell:
            tiles[tiles == tile] = Tile.FLOOR
            tiles[cell] = tile
    return replace(reading, path=path, bundled=bool(bundled))
