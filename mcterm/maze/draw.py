"""A maze as a plain-text picture."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.labels import labels
from mcterm.maze.model import ARROWS, DOWN, LEFT, MOVES, RIGHT, UP, Cell, Maze, Tile, wall_lines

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
    cells = labels(maze)
    cells[cells == Tile.FLOOR.symbol] = floor if maze.walls is None else " "
    cells[maze.tiles == Tile.WALL.value] = solid
    for here, there in pairwise(route):
        move = (there[0] - here[0], there[1] - here[1])
        if here != there and maze.tiles[here] in (Tile.FLOOR, Tile.MUD):
            # Wind and speed can carry the robot further than the next cell.
            cells[here] = arrows[MOVES.index(move)] if move in MOVES else "*"
    for cell, mark in (marks or {}).items():
        cells[cell] = mark[0]

    if maze.walls is not None:
        strokes = ("+" * 16, "-", "|") if ascii_only else (BOX_POSTS, "─", "│")
        canvas = thin_canvas(cells, maze.walls, *strokes)
    else:
        # One character and a space look about square.
        canvas = np.pad(centred(cells, 1), ((0, 0), (0, 0), (0, 1)), constant_values=ord(" "))
        canvas[cells == solid] = ord(solid)
    canvas = canvas.reshape(len(canvas), -1)
    return canvas_text(_with_wind(maze, canvas, arrows) if maze.is_windy else canvas)


def _with_wind(maze: Maze, canvas: Canvas, arrows: str) -> Canvas:
    """Each column's wind goes below it, and each row's to its right."""
    (height, width), frame = canvas.shape, int(maze.walls is not None)
    pitch = (width - frame) // maze.cols
    canvas = np.pad(canvas, ((0, 2 if maze.wind_up else 0), (0, 3)), constant_values=ord(" "))
    for col, wind in enumerate(maze.wind_up):
        if wind:
            words = f"{arrows[UP if wind > 0 else DOWN]}{abs(wind)}"
            canvas[height:, col * pitch + frame + (pitch - 2) // 2] = code_points(words)
    for row, wind in enumerate(maze.wind_right):
        if wind:
            words = f"{arrows[RIGHT if wind > 0 else LEFT]}{abs(wind)}"
            canvas[row * (1 + frame) + frame, -2:] = code_points(words)
    return canvas


def centred(cells: NDArray[np.str_], least: int) -> Canvas:
    """The characters of each cell, shape (rows, cols, width), as wide as the longest needs."""
    width = max(least, int(np.strings.str_len(cells).max()))
    padded = np.strings.center(cells, width).astype(f"U{width}")
    return padded.view(np.uint32).reshape(*cells.shape, width)


def thin_canvas(
    cells: NDArray[np.str_], walls: NDArray[np.uint8], posts: str, dash: str, bar: str
) -> Canvas:
    """Cells at least three characters wide, with their walls between them."""
    insides = centred(cells, 3)
    rows, cols, width = insides.shape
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
        canvas[1::2, offset + 1 :: pitch] = insides[..., offset]
    return canvas


def code_points(text: str) -> Canvas:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def canvas_text(canvas: Canvas) -> str:
    return "\n".join(row.astype("<u4").tobytes().decode("utf-32-le").rstrip() for row in canvas)
