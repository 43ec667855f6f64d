"""Wind, as in Sutton and Barto's Example 6.5: that of the cell being left is added to a move."""

import numpy as np

from mcterm.maze.mechanics.moves import Moves, Nodes
from mcterm.maze.model import DOWN, LEFT, MOVES, RIGHT, UP, Maze


def applies(maze: Maze) -> bool:
    # A car's moves are not steps, so the racetrack adds the wind to them itself.
    return maze.is_windy and not maze.racetrack


def describe(maze: Maze) -> str:
    strongest = max(map(abs, maze.wind_up + maze.wind_right))
    return f"Wind of strength up to {strongest} pushes the robot as it moves."


def rewrite(moves: Moves) -> Moves:
    wind, after = moves.by_node(moves.maze.wind()), np.empty_like(moves.after)
    for move, step in enumerate(MOVES):
        down, right = (wind + step).T
        legs = [(down, UP, DOWN), (right, LEFT, RIGHT)]
        nodes = moves.nodes
        # The robot's own way comes first. A wall cuts a leg short, and other tiles are flown over.
        for length, back, forward in legs if move in (UP, DOWN) else legs[::-1]:
            nodes = _go(moves.after, nodes, np.where(length < 0, back, forward), abs(length))
        after[:, move] = nodes
    return moves.leading_to(after)


def _go(steps: Nodes, nodes: Nodes, way: Nodes, length: Nodes) -> Nodes:
    for gone in range(length.max()):
        nodes = np.where(gone < length, steps[nodes, way], nodes)
    return nodes
