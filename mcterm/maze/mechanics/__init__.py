"""The rules of movement. Each mechanic is a module that rewrites the table of moves."""

from typing import Protocol

from mcterm.maze.mechanics import (
    cliffs,
    exits,
    guards,
    jumps,
    keys,
    one_way,
    racetrack,
    starts,
    traps,
    wind,
)
from mcterm.maze.mechanics.moves import Moves
from mcterm.maze.model import Maze


class Mechanic(Protocol):
    def applies(self, maze: Maze) -> bool: ...

    def rewrite(self, moves: Moves) -> Moves:
        """Raises McTermError if the maze's rules contradict each other or make too many states."""

    def describe(self, maze: Maze) -> str: ...


# First what blocks a step, then how steps make up a move, then what follows a move.
MECHANICS: tuple[Mechanic, ...] = (
    one_way, keys, wind, racetrack, jumps, starts, cliffs, guards, exits, traps,
)  # fmt: skip


def moves_of(maze: Maze) -> Moves:
    moves = Moves.walking(maze)
    for mechanic in MECHANICS:
        if mechanic.applies(maze):
            moves = mechanic.rewrite(moves)
    return moves


def describe(maze: Maze) -> list[str]:
    """A sentence for each rule of movement that is more than walking."""
    return [mechanic.describe(maze) for mechanic in MECHANICS if mechanic.applies(maze)]
