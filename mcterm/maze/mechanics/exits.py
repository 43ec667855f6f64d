"""The textbook way of paying an exit: entering it is a step, and any move out earns its payoff."""

from dataclasses import replace

import numpy as np

from mcterm.maze.mechanics.moves import Moves
from mcterm.maze.model import Maze
from mcterm.maze.tiles import Ending, Tile


def applies(maze: Maze) -> bool:
    return bool(maze.settings.get("textbook_exits"))


def describe(maze: Maze) -> str:
    return "An exit pays one move after the robot enters it."


def rewrite(moves: Moves) -> Moves:
    nodes = len(moves.after)
    is_exit = np.zeros(len(moves.ending), bool)
    is_exit[:nodes] = ~moves.is_live[:nodes]
    exits, enters = np.flatnonzero(is_exit), is_exit[moves.after]
    tile, payoff = moves.entry_rewards()

    after, pays_as, extra = moves.after.copy(), moves.pays_as.copy(), moves.all_extra()
    pays_as[enters] = Tile.FLOOR
    extra[enters] -= payoff[after[enters]]
    after[exits] = len(moves.ending) + exits[:, None]
    pays_as[exits], extra[exits] = tile[exits, None], payoff[exits, None]
    copies = np.where(is_exit, moves.ending, np.uint8(Ending.OTHER))[:nodes]
    ending = np.append(np.where(is_exit, np.uint8(Ending.NONE), moves.ending), copies)
    return replace(moves, after=after, ending=ending, pays_as=pays_as, pays_extra=extra)
