"""The racetrack of Sutton and Barto's Exercise 5.12.

Each action changes the car's velocity by -1, 0 or +1 in each direction, and the car then moves by
that velocity. It may stand still only on the start line, where a crash sends it to a random cell.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.mechanics.moves import Axis, Moves, Nodes, Outcomes
from mcterm.maze.model import DOWN, LEFT, MOVE_NAMES, RIGHT, UP, Cell, Maze, Tile

TOP_SPEED = 4
ACCELERATIONS = tuple((down, right) for down in (-1, 0, 1) for right in (-1, 0, 1))
NAMES = ("up-left", "up", "up-right", "left", "coast", "right", "down-left", "down", "down-right")
COAST = ACCELERATIONS.index((0, 0))


@dataclass(frozen=True, eq=False)
class Velocity(Axis):
    values: tuple[Cell, ...] = ()

    def label(self, value: int) -> str:
        down, right = self.values[value]
        speeds = {"up": -down, "down": down, "left": -right, "right": right}
        return ", ".join(f"{n} {way}" for way, n in speeds.items() if n > 0) or "at rest"


def applies(maze: Maze) -> bool:
    return bool(maze.racetrack)


def describe(maze: Maze) -> str:
    ways = ", ".join(MOVE_NAMES[move] for move in maze.racetrack)
    wind = " Wind adds to each move." if maze.is_windy else ""
    return f"A car drives {ways} at up to {TOP_SPEED} cells a move. A crash sends it back.{wind}"


def rewrite(moves: Moves) -> Moves:
    """Each acceleration has a move for each start, and these differ only after a crash."""
    maze, axis = moves.maze, _velocities(moves.maze)
    start_cells = moves.cell(moves.starts)
    cause = f"{maze.where('racetrack')}the car can have {axis.size} velocities in each cell"
    width = len(ACCELERATIONS) * len(start_cells)
    moves.check_room(axis.size, cause, "use a smaller track or fewer start cells", width)

    wind, is_start = moves.by_node(maze.wind()), moves.has_tile(Tile.START)
    stops = ~moves.is_live | moves.has_tile(Tile.CLIFF)
    restarts = moves.moved(moves.nodes[:, None], start_cells) * axis.size + axis.first
    # Where the car ends up from each node once it has each velocity.
    ends = np.empty((len(stops), axis.size, len(start_cells)), np.int32)
    crashes = np.empty(ends.shape, bool)
    for index, velocity in enumerate(axis.values):
        nodes, crashed = _drive(moves, stops, wind + velocity)
        landed = nodes * axis.size + np.where(stops[nodes], axis.first, index)
        ends[:, index] = np.where(crashed[:, None], restarts, landed[:, None])
        crashes[:, index] = crashed[:, None]

    changed = _changed_velocities(axis)
    kept_moving = np.where(changed == axis.first, np.arange(axis.size)[:, None], changed)
    taken = moves.nodes[:, None, None], np.where(is_start[:, None, None], changed, kept_moving)
    driving = replace(
        moves.with_axis(axis),
        outcomes=partial(_outcomes, len(start_cells)),
        action_names=NAMES,
        aims=ACCELERATIONS,
    )
    return driving.leading_to(ends[taken].reshape(-1, width), crashes[taken].reshape(-1, width))


def _velocities(maze: Maze) -> Velocity:
    up, right, down, left = (TOP_SPEED if move in maze.racetrack else 0 for move in range(4))
    values = tuple(product(range(-up, down + 1), range(-left, right + 1)))
    return Velocity("velocity", len(values), values.index((0, 0)), values=values)


def _changed_velocities(axis: Velocity) -> Nodes:
    """[velocity, action] as an index of the axis."""
    slowest, fastest = np.array(axis.values[0]), np.array(axis.values[-1])
    changed = np.clip(np.array(axis.values)[:, None] + ACCELERATIONS, slowest, fastest) - slowest
    return np.asarray(changed[..., 0] * (fastest[1] - slowest[1] + 1) + changed[..., 1])


def _drive(moves: Moves, stops: NDArray[np.bool_], shift: Nodes) -> tuple[Nodes, NDArray[np.bool_]]:
    """Step along the straightest line, until a tile stops the car or a step is blocked."""
    down, right = shift.T
    length = abs(down) + abs(right)
    nodes, crashed, rows_gone = moves.nodes, np.zeros(len(shift), bool), 0
    for step in range(1, length.max() + 1):
        rows_due = (2 * step * abs(down) + length) // np.maximum(2 * length, 1)
        vertical, across = np.where(down < 0, UP, DOWN), np.where(right < 0, LEFT, RIGHT)
        ahead = moves.after[nodes, np.where(rows_due > rows_gone, vertical, across)]
        going = (step <= length) & ~crashed & ~stops[nodes]
        crashed |= going & (ahead == nodes)
        nodes, rows_gone = np.where(going, ahead, nodes), rows_due
    return nodes, crashed


def _outcomes(starts: int, noise: float) -> Outcomes:
    """With chance `noise` the car coasts, whatever the action."""
    own = np.arange(len(ACCELERATIONS) * starts).reshape(-1, starts)
    if not noise:
        return own, [1 / starts] * starts
    coasting = np.broadcast_to(own[COAST], own.shape)
    return np.hstack([own, coasting]), [(1 - noise) / starts] * starts + [noise / starts] * starts
