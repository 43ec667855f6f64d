"""Jumps, as in Sutton and Barto's Example 3.5: every move out of one leads to its landing cell."""

from dataclasses import replace

import numpy as np

from mcterm.errors import McTermError
from mcterm.maze.labels import number_text
from mcterm.maze.mechanics.moves import Moves
from mcterm.maze.model import Cell, Maze, Tile

JUMPS_LISTED = 3


def applies(maze: Maze) -> bool:
    return bool(maze.jumps)


def describe(maze: Maze) -> str:
    listed = [
        f"{row},{col} {describe_jump(maze, (row, col))}"
        for row, col in list(maze.jumps)[:JUMPS_LISTED]
    ]
    more = [f"and {len(maze.jumps) - JUMPS_LISTED} more"] if len(maze.jumps) > JUMPS_LISTED else []
    return f"Jumps: {'; '.join(listed + more)}."


def describe_jump(maze: Maze, cell: Cell) -> str:
    (row, col), reward = maze.jumps[cell]
    return f"to {row},{col}" + ("" if reward is None else f", pays {number_text(reward)}")


def rewrite(moves: Moves) -> Moves:
    maze = moves.maze
    landing, reward = np.full(maze.tiles.shape, -1), np.full(maze.tiles.shape, np.nan)
    for (row, col), jump in maze.jumps.items():
        if (tile := Tile(maze.tiles[jump.to])) in (Tile.KEY, Tile.DOOR):
            cause = f"the jump at {row},{col} cannot land on a {tile.noun}"
            raise McTermError(maze.where((row, col)) + cause)
        landing[row, col] = jump.to[0] * maze.cols + jump.to[1]
        reward[row, col] = np.nan if jump.reward is None else jump.reward
    here = np.flatnonzero(moves.has_tile(Tile.JUMP))
    there, reward = moves.moved(here, moves.by_node(landing)[here]), moves.by_node(reward)[here]

    # A jump's own reward stands in for a step's, and adds to what any other tile pays.
    tiles, own = moves.entry_rewards()
    tile_there, own_there = tiles[there], own[there]
    is_step = np.array([tile.reward == "step_reward" for tile in Tile])[tile_there]
    after, pays_as, extra = moves.after.copy(), moves.pays_as.copy(), moves.all_extra()
    after[here] = there[:, None]
    pays_as[here] = np.where(is_step & ~np.isnan(reward), Tile.BONUS, tile_there)[:, None]
    extra[here] = (own_there + np.nan_to_num(reward))[:, None]
    return replace(moves, after=after, pays_as=pays_as, pays_extra=extra)
