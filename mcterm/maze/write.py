"""A maze as text in our own format."""

from mcterm.maze.draw import canvas_text, code_points, thin_canvas
from mcterm.maze.formats.comments import comment_lines
from mcterm.maze.model import SYMBOLS, Maze


def maze_text(maze: Maze) -> str:
    """Text that reads back as exactly this maze."""
    if maze.walls is None:
        canvas = code_points(SYMBOLS)[maze.tiles]
    else:
        cells = code_points(" " + SYMBOLS[1:])[maze.tiles]
        canvas = thin_canvas(cells, maze.walls, "o" * 16, "-", "|")
    return "\n".join([*comment_lines(maze), canvas_text(canvas), ""])
