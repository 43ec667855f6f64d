"""The shortest route through a maze by its own rules, or why there is none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.mechanics import moves_of, starts
from mcterm.maze.model import Cell, Maze
from mcterm.maze.tiles import Ending, Tile
from mcterm.routing import can_reach, shortest_route


@dataclass(frozen=True, eq=False)
class Survey:
    # Fewest moves from any start to a goal, with the best of luck where moves slip.
    route: list[Cell] | None
    # Where the robot can get to. A pit, cliff or goal can be entered but not crossed.
    reachable: NDArray[np.bool_]
    problems: list[str]
    trainable: bool = False

    @property
    def shortest(self) -> int | None:
        return None if self.route is None else len(self.route) - 1


def survey(maze: Maze) -> Survey:
    reachable = np.zeros(maze.tiles.shape, bool)
    has_goal = bool(Ending.GOAL.value in maze.endings())
    problems = ["no goal"] if maze.needs_goal and not has_goal else []
    if Tile.START.value not in maze.tiles:
        return Survey(None, reachable, ["no start", *problems])
    try:
        moves = moves_of(maze)
    except McTermError as error:
        return Survey(None, reachable, [str(error), *problems])

    nodes, reached = shortest_route(moves.after, moves.is_live, moves.starts, moves.is_goal)
    reachable.flat[moves.cell(reached)] = True
    _add_edges(maze, reachable)
    if nodes is None:
        if has_goal:
            guards = " that avoids the guards" if Ending.CAUGHT in moves.ending[reached] else ""
            problems.append(f"no route from a start to a goal{guards}")
        return Survey(None, reachable, problems, trainable=not problems)
    if left_out := starts.left_out(moves, starts.with_a_route(moves)):
        problems.append(starts.why_left_out(left_out))
        reachable[tuple(np.transpose(left_out))] = True
    route = [divmod(cell, maze.cols) for cell in moves.cell(np.array(nodes)).tolist()]
    return Survey(route, reachable, problems, trainable=True)


def _add_edges(maze: Maze, reachable: NDArray[np.bool_]) -> None:
    """No move ends on a cliff, or at the back of a block of goals, yet neither is out of reach."""
    tiles, reached = maze.tiles.ravel(), reachable.reshape(-1)
    is_edge = (tiles == Tile.CLIFF.value) | (tiles == Tile.GOAL.value)
    if (is_edge & ~reached).any():
        reached |= can_reach(maze.neighbours(), is_edge, reached)
