"""The cursor and the mouse on the live heatmap."""

from mcterm.maze.model import MOVES, RIGHT, Cell, Maze
from mcterm.session.live_edits import Stroke, move_goal, side_towards, toggle_wall
from mcterm.session.workspace import Workspace
from mcterm.ui.maze_view import MazeView


class Play:
    """Every edit goes through the workspace, which keeps it safe and can undo it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.cursor: Cell | None = None
        self.side = RIGHT  # of the cursor's cell, for a thin wall
        self._stroke: Stroke | None = None
        self._has_edited = False

    @property
    def can_edit(self) -> bool:
        return self._workspace.document is not None and not self._workspace.opening.watching

    @property
    def maze(self) -> Maze:
        assert self._workspace.document is not None
        return self._workspace.document.maze

    def move(self, direction: int, maze: Maze, *, turns_first: bool) -> None:
        """Where walls are thin, the cursor must be able to face each side of its cell."""
        assert self.cursor is not None
        cell = self.cursor[0] + MOVES[direction][0], self.cursor[1] + MOVES[direction][1]
        if maze.holds(cell) and not (turns_first and direction != self.side):
            self.cursor = cell
        self.side = direction

    def toggle_wall(self) -> bool:
        assert self.cursor is not None
        return self._workspace.edit(toggle_wall(self.maze, self.cursor, self.side))

    def move_goal(self) -> bool:
        assert self.cursor is not None
        return self._workspace.edit(move_goal(self.maze, self.cursor))

    def press(self, at: MazeView.Pointed, route: list[Cell]) -> None:
        """Between thin walls, a click on the route blocks it. Others take the nearest side."""
        if not self.maze.holds(at.cell):
            return
        side: int | None = None
        if not at.on_edge and at.cell in route[:-1]:
            side = side_towards(at.cell, route[route.index(at.cell) + 1])
        self._stroke = Stroke(self.maze, at.cell, at.edge if side is None else side)
        self._has_edited = False
        self.drag(at)

    def drag(self, at: MazeView.Pointed) -> None:
        if self._stroke and self.maze.holds(at.cell):
            maze = self._stroke.reach(at.cell)
            self._has_edited |= self._workspace.edit(maze, amend=self._has_edited)

    def release(self) -> bool:
        """Returns whether the press changed the maze."""
        self._stroke = None
        return self._has_edited
