"""A maze as a world, with default rewards that put reaching the goal first."""

import math
from dataclasses import replace

import numpy as np

from mcterm.maze.model import Maze
from mcterm.maze.tiles import Ending
from mcterm.referee.marking import WIN_TOLERANCE
from mcterm.referee.optimum import returns_have_no_limit
from mcterm.referee.penalty import sufficient_penalty
from mcterm.referee.routes import fewest_moves
from mcterm.world.maze_world import MazeWorld, maze_world
from mcterm.world.rewards import Physics

# Searching a larger world for its penalty would hold up the start.
MOST_STATES_SEARCHED = 12_000
DETOUR = 5
MAX_PENALTY = 1e9
# With a discount, more than this many doublings only make the robot hide.
DISCOUNTED_DOUBLINGS = 8
_DEATHS = (Ending.PIT, Ending.CAUGHT, Ending.TRAPPED)


def open_maze(maze: Maze, physics: Physics, gamma: float | None) -> MazeWorld:
    """Where moves slip, even the safest route has its risks, and an early death spares its moves.
    So the default pit, which is enough where moves are certain, may have to cost more.

    With a discount, hiding for ever has a limited cost, so the pit may have to cost less.
    """
    world = maze_world(maze, physics, gamma)
    table, defaults = world.table, world.rules
    is_death = np.append(np.zeros(table.states, bool), np.isin(world.endings, _DEATHS))
    is_ours_to_choose = physics.pit_reward is None and gamma != 0
    if not (is_ours_to_choose and defaults["step_reward"] < 0 and table.wins and is_death.any()):
        return world
    gamma_used = 1.0 if gamma is None else gamma
    if table.deterministic or (gamma_used == 1 and returns_have_no_limit(table)):
        return world
    penalty = -defaults["pit_reward"]
    if table.states <= MOST_STATES_SEARCHED:
        trials = _penalties_to_try(penalty, -defaults["step_reward"], gamma_used)
        needed = sufficient_penalty(table, is_death[table.next_state], trials, gamma_used)
    elif gamma_used < 1:
        needed = penalty
    else:
        # One point of wins must be worth more than a careful journey costs. Such a journey makes
        # long detours, and gets past pits by facing away from them until it slips sideways.
        slip = defaults["slip"]
        moves = DETOUR * (fewest_moves(table) or 0) / max(min(slip / 2, 1 - slip), 0.001)
        careful = math.ceil(-defaults["step_reward"] * moves / WIN_TOLERANCE)
        needed = max(penalty, min(careful, MAX_PENALTY))
    if needed == penalty:
        return world
    return maze_world(maze, replace(physics, pit_reward=-needed), gamma)


def _penalties_to_try(usual: float, step_cost: float, gamma: float) -> list[float]:
    if gamma == 1:
        return [usual, *(usual * 2**n for n in range(1, 30) if usual * 2**n <= MAX_PENALTY)]
    # At this cost a death is as bad as never arriving, so neither tempts while a win can be had.
    hiding = round(step_cost / (1 - gamma), 6)
    return [usual, *(min(hiding * 2**n, MAX_PENALTY) for n in range(DISCOUNTED_DOUBLINGS + 1))]
