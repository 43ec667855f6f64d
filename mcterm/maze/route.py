"""The shortest route through a maze, and what stands in the way of there being one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Cell, Maze, Tile

UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Survey:
    # Fewest moves from any start to the nearest goal, never through a pit or cliff.
    route: list[Cell] | None
    # Where the robot can get to. A pit, cliff or goal can be entered but not crossed.
    reachable: NDArray[np.bool_]
    problems: list[str]
    # Starts with no route, as `row * cols + col`, where some other start has one.
    stranded: NDArray[np.intp]

    @property
    def shortest(self) -> int | None:
        return None if self.route is None else len(self.route) - 1


def survey(maze: Maze) -> Survey:
    tiles = maze.tiles.ravel()
    starts, is_goal = np.flatnonzero(tiles == Tile.START), tiles == Tile.GOAL
    problems = ["no start"] * (not starts.size) + ["no goal"] * (not is_goal.any())

    moves = maze.neighbours()
    deadly = np.flatnonzero((tiles == Tile.PIT) | (tiles == Tile.CLIFF))
    moves[deadly] = deadly[:, None]
    # A block of goals counts as one place, so its far cells are not reported as out of reach.
    goals = np.flatnonzero(is_goal)
    from_goals = moves[goals]
    moves[goals] = np.where(is_goal[from_goals], from_goals, goals[:, None])
    order, came_from = _flood(moves, starts)

    route, stranded = None, starts[:0]
    arrivals = order[is_goal[order]]
    if arrivals.size:
        route = [divmod(cell, maze.cols) for cell in _trace(came_from, int(arrivals[0]))]
    elif not problems:
        problems.append("no route from a start to a goal")
    if route and starts.size > 1:
        # Every move can be made backwards, so one flood from the goals tests all the starts.
        moves[goals] = from_goals
        stranded = starts[_flood(moves, goals)[1][starts] == UNSEEN]
        if stranded.size:
            row, col = divmod(int(stranded[0]), maze.cols)
            others = f" and {stranded.size - 1} more" if stranded.size > 1 else ""
            problems.append(f"the start at {row},{col}{others} cannot reach a goal")
    return Survey(route, (came_from != UNSEEN).reshape(maze.tiles.shape), problems, stranded)


def _flood(
    moves: NDArray[np.int32], sources: NDArray[np.intp]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Breadth-first search: the cells found, nearest first, and where each was entered from."""
    order = np.empty(len(moves), np.int32)
    came_from = np.full(len(moves), UNSEEN, np.int32)
    order[: sources.size] = came_from[sources] = sources
    # Memory views index as fast as lists, without a Python object for every cell.
    queue, parent, table = order.data, came_from.data, moves.ravel().data
    done, found = 0, sources.size
    while done < found:
        cell = queue[done]
        done += 1
        for near in table[4 * cell : 4 * cell + 4]:
            if parent[near] == UNSEEN:
                parent[near] = cell
                queue[found] = near
                found += 1
    return order[:found], came_from


def _trace(came_from: NDArray[np.int32], end: int) -> list[int]:
    parent, cells = came_from.data, [end]
    while parent[cells[-1]] != cells[-1]:
        cells.append(parent[cells[-1]])
    return cells[::-1]
