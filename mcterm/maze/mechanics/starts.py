"""Several starts. One with no route is left out, as no episode from it could succeed."""

from dataclasses import replace

import numpy as np

from mcterm.maze.mechanics.moves import Moves, Nodes
from mcterm.maze.model import Cell, Maze, Tile
from mcterm.routing import can_reach


def applies(maze: Maze) -> bool:
    return bool(np.count_nonzero(maze.tiles == Tile.START.value) > 1)


def describe(maze: Maze) -> str:
    return "Each episode begins at a random start."


def rewrite(moves: Moves) -> Moves:
    return replace(moves, starts=with_a_route(moves))


def with_a_route(moves: Moves) -> Nodes:
    """The starts that have a route, or all of them if none has."""
    if len(moves.starts) < 2:
        return moves.starts
    is_live = moves.is_live
    is_live[: len(moves.after)] &= ~moves.has_tile(Tile.CLIFF)
    has_route = can_reach(moves.after, is_live, moves.is_goal)[moves.starts]
    return moves.starts[has_route] if has_route.any() else moves.starts


def left_out(moves: Moves, kept: Nodes) -> list[Cell]:
    every = np.flatnonzero(moves.maze.tiles == Tile.START.value)
    return [
        divmod(cell, moves.maze.cols) for cell in np.setdiff1d(every, moves.cell(kept)).tolist()
    ]


def why_left_out(cells: list[Cell]) -> str:
    others = f" and {len(cells) - 1} more" if len(cells) > 1 else ""
    return f"the start at {cells[0][0]},{cells[0][1]}{others} cannot reach a goal"
