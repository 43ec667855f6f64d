"""A maze as a world, with default rewards that put reaching the goal first."""

import math
from dataclasses import replace

import numpy as np

from mcterm.maze.model import Maze
from mcterm.maze.tiles import Ending
from mcterm.referee.marking import WIN_TOLERANCE
from mcterm.referee.optimum import returns_have_no_limit
from mcterm.referee.penalty import MAX_PENALTY, sufficient_penalty
from mcterm.referee.routes import fewest_moves
from mcterm.world.maze_world import MazeWorld, maze_world
from mcterm.world.rewards import Physics

# Searching a larger world for its penalty would hold up the start.
MOST_STATES_SEARCHED = 12_000
DETOUR = 5
_DEATHS = (Ending.PIT, Ending.CAUGHT, Ending.TRAPPED)


def open_maze(maze: Maze, physics: Physics, gamma: float | None) -> MazeWorld:
    """Where moves slip, even the safest route has its risks, and an early death spares its moves.
    So the default pit, which is enough where moves are certain, may have to cost more."""
    world = maze_world(maze, physics, gamma)
    table, defaults = world.table, world.rules
    is_death = np.append(np.zeros(table.states, bool), np.isin(world.endings, _DEATHS))
    is_ours_to_choose = physics.pit_reward is None and gamma in (None, 1)
    if not (is_ours_to_choose and defaults["step_reward"] < 0 and table.wins and is_death.any()):
        return world
    if table.deterministic or returns_have_no_limit(table):
        return world
    penalty = -defaults["pit_reward"]
    if table.states <= MOST_STATES_SEARCHED:
        needed = sufficient_penalty(table, is_death[table.next_state], penalty)
    else:
        # One point of wins must be worth more than a careful journey costs. Such a journey makes
        # long detours, and gets past pits by facing away from them until it slips sideways.
        slip = defaults["slip"]
        moves = DETOUR * (fewest_moves(table) or 0) / max(min(slip / 2, 1 - slip), 0.001)
        needed = min(math.ceil(-defaults["step_reward"] * moves / WIN_TOLERANCE), MAX_PENALTY)
    if needed <= penalty:
        return world
    return maze_world(maze, replace(physics, pit_reward=-needed), gamma)
