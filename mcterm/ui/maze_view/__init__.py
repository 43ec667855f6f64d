"""The picture of a maze, and its legend."""

from mcterm.ui.maze_view.legend import Legend
from mcterm.ui.maze_view.scene import Scene
from mcterm.ui.maze_view.view import MazeView

__all__ = ["Legend", "MazeView", "Scene"]
