"""What the editor says about the maze as it stands."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Maze, Tile
from mcterm.maze.route import survey
from mcterm.ui.maze_view.scene import as_array
from mcterm.words import count

_ADVICE = {"No start": "No start: press 3, then space", "No goal": "No goal: press 4, then space"}


@dataclass(frozen=True, eq=False)
class Feedback:
    maze: Maze
    route: NDArray[np.intp]
    unreachable: NDArray[np.bool_]
    causes: list[str]
    summary: list[str]
    trainable: bool

    @classmethod
    def on(cls, maze: Maze) -> "Feedback":
        found = survey(maze)
        # With no start, every cell would be out of reach, which says nothing.
        unreachable = ~found.reachable & (maze.tiles != Tile.WALL.value) & found.reachable.any()
        causes = [text[0].upper() + text[1:] for text in found.problems]
        summary = [] if found.shortest is None else [f"Shortest: {count(found.shortest, 'move')}"]
        if stranded := np.count_nonzero(unreachable):
            summary.append(f"{count(int(stranded), 'cell')} out of reach")
        route = as_array(found.route or ())
        return cls(maze, route, unreachable, causes, summary, found.trainable)

    @property
    def problems(self) -> list[str]:
        """With what to do about them in the editor."""
        return [_ADVICE.get(cause, cause) for cause in self.causes]
