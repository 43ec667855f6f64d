"""What the editor says about the maze as it stands."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import Maze, Tile
from mcterm.maze.route import survey
from mcterm.ui.maze_view.scene import as_array
from mcterm.world.guards import patrols

_ADVICE = {"no start": "No start: press 3, then space", "no goal": "No goal: press 4, then space"}


@dataclass(frozen=True, eq=False)
class Feedback:
    maze: Maze
    route: NDArray[np.intp]
    unreachable: NDArray[np.bool_]
    problems: list[str]
    summary: list[str]
    trainable: bool

    @classmethod
    def on(cls, maze: Maze) -> "Feedback":
        found = survey(maze)
        # With no start, every cell would be out of reach, which says nothing.
        unreachable = ~found.reachable & (maze.tiles != Tile.WALL.value) & found.reachable.any()
        problems = [_ADVICE.get(problem, problem.capitalize()) for problem in found.problems]
        summary = [] if found.shortest is None else [f"Shortest: {_count(found.shortest, 'move')}"]
        summary += ["Guards are not counted"] * bool(summary and Tile.GUARD.value in maze.tiles)
        if stranded := np.count_nonzero(unreachable):
            summary.append(f"{_count(int(stranded), 'cell')} out of reach")
        crowded = _too_many_guards(maze)
        problems += ["Too many guards: their patrols take too long to repeat"] * crowded
        trainable = found.route is not None and not crowded
        return cls(maze, as_array(found.route or ()), unreachable, problems, summary, trainable)


def _too_many_guards(maze: Maze) -> bool:
    try:
        if Tile.GUARD.value in maze.tiles:
            patrols(maze, maze.neighbours())
    except McTermError:
        return True
    return False


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
