"""Traps: places from which no ending can be reached, such as a dead end behind a one-way cell.

Where a slip can lead into one and there is no discount, every policy might be worth −∞. So there,
entering a trap ends the episode as a pit does.
"""

from dataclasses import replace

import numpy as np

from mcterm.maze.mechanics.moves import Moves
from mcterm.maze.model import Maze
from mcterm.maze.tiles import Ending, Tile
from mcterm.routing import can_reach


def applies(maze: Maze) -> bool:
    has_no_way_back = Tile.ONE_WAY.value in maze.tiles or maze.is_windy or maze.jumps
    every_move_costs = maze.settings.get("step_reward", -1) < 0
    return bool(
        has_no_way_back and maze.settings.get("slip") and maze.needs_goal and every_move_costs
    )


def describe(maze: Maze) -> str:
    return "A place with no way out counts as a pit."


def rewrite(moves: Moves) -> Moves:
    is_trap = ~can_reach(moves.after, moves.is_live, ~moves.is_live)
    enters, extra = is_trap[moves.after], moves.all_extra()
    # A trap with a bonus in it may be worth staying in.
    if is_trap[moves.starts].any() or (extra[is_trap[: len(extra)]] > 0).any():
        return moves
    return replace(
        moves,
        ending=np.where(is_trap, np.uint8(Ending.TRAPPED), moves.ending),
        pays_as=np.where(enters, np.uint8(Tile.PIT), moves.pays_as),
        pays_extra=extra * ~enters,
    )
