"""A maze in plain text, for the command line."""

from collections.abc import Mapping, Sequence

from mcterm.maze.draw import draw
from mcterm.maze.model import Cell, Maze

# Past this many characters across or down, a picture is only noise.
LARGEST_PICTURE = 200


def can_draw(maze: Maze) -> bool:
    thin = maze.walls is not None
    return max(maze.rows * (2 if thin else 1), maze.cols * (4 if thin else 2)) <= LARGEST_PICTURE


def maze_picture(
    maze: Maze, route: Sequence[Cell], marks: Mapping[Cell, str] | None = None, *, ascii_only: bool
) -> str:
    if not can_draw(maze):
        return "Too large to draw here; open it with mcterm to zoom and pan."
    return draw(maze, route, ascii_only=ascii_only, marks=marks)
