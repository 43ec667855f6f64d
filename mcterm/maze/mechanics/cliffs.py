"""Cliffs: a fall puts the robot back on the nearest start, and the episode goes on."""

from dataclasses import replace

import numpy as np

from mcterm.maze.mechanics.moves import Moves, Nodes
from mcterm.maze.model import Maze, Tile


def applies(maze: Maze) -> bool:
    return Tile.CLIFF.value in maze.tiles and Tile.START.value in maze.tiles


def describe(maze: Maze) -> str:
    return "A fall off a cliff sends the robot back to the start."


def rewrite(moves: Moves) -> Moves:
    after, falls = moves.after.copy(), moves.has_tile(Tile.CLIFF)[moves.after]
    fallen = after[falls]
    after[falls] = moves.moved(fallen, _nearest_start(moves)[moves.cell(fallen)])
    return replace(moves, after=after)


def _nearest_start(moves: Moves) -> Nodes:
    if len(moves.starts) == 1:
        return moves.cell(moves.starts).repeat(moves.maze.tiles.size)
    from scipy.ndimage import distance_transform_cdt

    away = np.ones(moves.maze.tiles.shape, bool)
    away.flat[moves.cell(moves.starts)] = False
    rows, cols = distance_transform_cdt(
        away, metric="taxicab", return_distances=False, return_indices=True
    )
    return np.ravel(rows * moves.maze.cols + cols)
