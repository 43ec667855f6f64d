"""One-way cells: no step goes into or out of one against its arrow."""

import numpy as np

from mcterm.maze.mechanics.moves import Moves
from mcterm.maze.model import MOVES, Maze, Tile


def applies(maze: Maze) -> bool:
    return Tile.ONE_WAY.value in maze.tiles


def describe(maze: Maze) -> str:
    return "No move goes against the arrow of a one-way cell."


def rewrite(moves: Moves) -> Moves:
    assert moves.maze.numbers is not None
    backwards = (moves.by_node(moves.maze.numbers) + 2) % len(MOVES)
    forbidden = np.where(moves.has_tile(Tile.ONE_WAY), backwards, -1)
    ways = np.arange(len(MOVES))
    blocked = (forbidden[:, None] == ways) | (forbidden[moves.after] == ways)
    return moves.leading_to(np.where(blocked, moves.nodes[:, None], moves.after))
