"""A maze as a plain-text picture."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.labels import symbols
from mcterm.maze.model import ARROWS, MOVES, Cell, Maze, Tile, wall_lines

Canvas = NDArray[np.uint32]

# The post where walls meet, indexed by its arms: north 1, east 2, south 4, west 8.
BOX_POSTS = "·╵╶└╷│┌├╴┘─┴┐┤┬┼"


def draw(
    maze: Maze,
    route: Sequence[Cell] = (),
    *,
    ascii_only: bool = False,
    marks: Mapping[Cell, str] | None = None,
) -> str:
    """The maze with arrows along `route`, and one character of `marks` over any cell."""
    solid, floor, arrows = ("#", ".", ARROWS) if ascii_only else ("█", "·", "↑→↓←")
    cells = symbols(maze)
    cells[cells == ord(Tile.FLOOR.symbol)] = ord(floor if maze.walls is None else " ")
    cells[maze.tiles == Tile.WALL] = ord(solid)
    for here, there in pairwise(route):
        move = (there[0] - here[0], there[1] - here[1])
        if here != there and maze.tiles[here] in (Tile.FLOOR, Tile.MUD):
            # Wind and speed can carry the robot further than the next cell.
            cells[here] = ord(arrows[MOVES.index(move)] if move in MOVES else "*")
    for cell, mark in (marks or {}).items():
        cells[cell] = ord(mark[0])

    if maze.walls is not None:
        strokes = ("+" * 16, "-", "|") if ascii_only else (BOX_POSTS, "─", "│")
        insides = np.pad(cells[..., None], ((0, 0), (0, 0), (1, 1)), constant_values=ord(" "))
        return canvas_text(thin_canvas(insides, maze.walls, *strokes))
    # Two characters a cell look about square.
    canvas = cells.repeat(2, axis=1)
    canvas[:, 1::2][maze.tiles != Tile.WALL] = ord(" ")
    return canvas_text(canvas)


def thin_canvas(cells: Canvas, walls: NDArray[np.uint8], posts: str, dash: str, bar: str) -> Canvas:
    """The characters of `cells`, shape (rows, cols, width), with their walls between them."""
    rows, cols, width = cells.shape
    pitch = width + 1
    across, upright = wall_lines(walls)
    arms = np.zeros((len(across), upright.shape[1]), np.uint8)
    arms[1:][upright] |= 1
    arms[:, :-1][across] |= 2
    arms[:-1][upright] |= 4
    arms[:, 1:][across] |= 8
    canvas = np.full((2 * rows + 1, pitch * cols + 1), ord(" "), np.uint32)
    canvas[::2, ::pitch] = code_points(posts)[arms]
    canvas[1::2, ::pitch][upright] = ord(bar)
    for offset in range(width):
        canvas[::2, offset + 1 :: pitch][across] = ord(dash)
        canvas[1::2, offset + 1 :: pitch] = cells[..., offset]
    return canvas


def code_points(text: str) -> Canvas:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def canvas_text(canvas: Canvas) -> str:
    return "\n".join(row.astype("<u4").tobytes().decode("utf-32-le").rstrip() for row in canvas)
