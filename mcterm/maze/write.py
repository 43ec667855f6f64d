"""A maze as text in our own format."""

import numpy as np

from mcterm.maze.draw import canvas_text, thin_canvas
from mcterm.maze.formats.comments import comment_lines
from mcterm.maze.labels import labels
from mcterm.maze.model import Maze, Tile


def maze_text(maze: Maze) -> str:
    """Text that reads back as exactly this maze, in the oldest format that can hold it."""
    cells = labels(maze)
    if maze.walls is not None:
        cells[cells == Tile.FLOOR.symbol] = " "
        grid = canvas_text(thin_canvas(cells, maze.walls, "o" * 16, "-", "|"))
    elif cells.dtype == "U1":
        grid = canvas_text(cells.view(np.uint32))
    else:
        widths = np.strings.str_len(cells).max(axis=0).tolist()
        grid = "\n".join(" ".join(map(str.rjust, row.tolist(), widths)) for row in cells)
    return "\n".join([*comment_lines(maze), grid, ""])
