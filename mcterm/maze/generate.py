"""Random mazes that can always be solved.

Each kind opens walls in a lattice of cells. A block maze is that lattice with its walls drawn as
tiles. Only `Random.random` is used, since Python promises that stream will never change.
"""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import MAX_SIDE, Maze, Tile, wall_bits
from mcterm.maze.route import survey

# A lattice of h by w cells as 2h + 1 by 2w + 1 squares, true where solid. Cells have odd indices.
Plan = NDArray[np.bool_]
Chance = Callable[[], float]

SMALLEST_ROOM = 2
BORDER_FROM = 5


def generate(
    kind: str,
    rows: int,
    cols: int,
    *,
    loops: float = 0.0,
    pits: float = 0.0,
    seed: int = 0,
    thin: bool = False,
) -> Maze:
    """`loops` is the share of inner walls removed, `pits` the share of floor off the route dug."""
    if kind not in _CARVERS:
        raise McTermError(f"there is no kind of maze called {kind!r}; choose {', '.join(KINDS)}")
    if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE and rows * cols > 1):
        raise McTermError(f"a new maze is from 1x2 to {MAX_SIDE}x{MAX_SIDE}, not {rows}x{cols}")
    for name, share in (("loops", loops), ("pits", pits)):
        if not 0 <= share <= 1:
            raise McTermError(f"{name} is a share from 0 to 1, not {share}")
    if seed < 0:
        raise McTermError(f"the seed must be 0 or more, not {seed}")

    chance = Random(seed).random
    border = int(not thin and min(rows, cols) >= BORDER_FROM)
    inner = (rows - 2 * border, cols - 2 * border)
    height, width = inner if thin else ((inner[0] + 1) // 2, (inner[1] + 1) // 2)
    plan = _CARVERS[kind](height, width, chance)
    if loops:
        for inner_walls in (plan[2:-1:2, 1::2], plan[1::2, 2:-1:2]):
            inner_walls[_some(inner_walls, loops, chance)] = False

    if thin:
        tiles, walls = np.zeros(inner, np.uint8), wall_bits(plan[::2, 1::2], plan[1::2, ::2])
    else:
        solid = _stretch(_stretch(plan[1:-1, 1:-1], inner[0]).T, inner[1]).T
        tiles, walls = np.pad(solid, border, constant_values=True).astype(np.uint8, "C"), None
    tiles[border, border], tiles[-1 - border, -1 - border] = Tile.START, Tile.GOAL
    if pits:
        spare = tiles == Tile.FLOOR
        spare[tuple(np.transpose(survey(Maze(tiles, walls)).route or []))] = False
        tiles[_some(spare, pits, chance)] = Tile.PIT

    flags = ((f" --loops {loops}", loops), (f" --pits {pits}", pits), (" --thin", thin))
    options = "".join(flag for flag, is_given in flags if is_given)
    recipe = f"mcterm new --kind {kind} --size {rows}x{cols}{options} --seed {seed}"
    return Maze(tiles, walls, f"{kind.capitalize()} {rows}x{cols}", (f"Made by: {recipe}",))


def _some(where: Plan, share: float, chance: Chance) -> Plan:
    chosen = np.zeros(where.shape, np.bool_)
    chosen[where] = [chance() < share for _ in range(np.count_nonzero(where))]
    return chosen


def _stretch(solid: Plan, rows: int) -> Plan:
    """Reach an even size by doubling a line of walls, which adds no loop and cuts no route."""
    if len(solid) == rows:
        return solid
    line = min(len(solid) // 2 | 1, len(solid) - 1)
    return np.insert(solid, line, solid[line], axis=0)


def _uncarved(height: int, width: int) -> tuple[Plan, bytearray, tuple[int, ...]]:
    """A solid plan, which of its squares are cells still to join, and the four steps in it."""
    plan = np.ones((2 * height + 1, 2 * width + 1), np.bool_)
    # The spare line answers for steps off the top and the bottom.
    waiting = np.zeros((len(plan) + 1, plan.shape[1]), np.uint8)
    waiting[1:-1:2, 1::2] = 1
    plan[1::2, 1::2] = False
    return plan, bytearray(waiting.data), (-plan.shape[1], 1, plan.shape[1], -1)


def _depth_first(height: int, width: int, chance: Chance) -> Plan:
    """Walk at random, backing up at dead ends: long winding corridors."""
    plan, waiting, steps = _uncarved(height, width)
    solid, trail = plan.ravel().data, [plan.shape[1] + 1]
    waiting[trail[0]] = False
    while trail:
        cell = trail[-1]
        if choices := [step for step in steps if waiting[cell + 2 * step]]:
            step = choices[int(chance() * len(choices))]
            solid[cell + step] = waiting[cell + 2 * step] = False
            trail.append(cell + 2 * step)
        else:
            trail.pop()
    return plan


def _prim(height: int, width: int, chance: Chance) -> Plan:
    """Grow from a random point of the frontier: many short dead ends."""
    plan, waiting, steps = _uncarved(height, width)
    solid, frontier = plan.ravel().data, [(plan.shape[1] + 1, 0)]
    while frontier:
        pick = int(chance() * len(frontier))
        frontier[pick], frontier[-1] = frontier[-1], frontier[pick]
        cell, came = frontier.pop()
        if waiting[cell]:
            solid[cell - came] = waiting[cell] = False
            frontier += [(cell + 2 * step, step) for step in steps if waiting[cell + 2 * step]]
    return plan


def _rooms(height: int, width: int, chance: Chance) -> Plan:
    """Divide the space again and again by a wall with one door."""
    plan = np.pad(np.zeros((2 * height - 1, 2 * width - 1), np.bool_), 1, constant_values=True)
    spaces = [plan]
    while spaces:
        space = spaces.pop()
        if len(space) < space.shape[1]:
            space = space.T
        length, breadth = len(space) // 2, space.shape[1] // 2
        # Some rooms that could be divided are left large.
        if length < 2 * SMALLEST_ROOM or (length <= 5 < max(height, width) and chance() < 0.5):
            continue
        wall = 2 * (SMALLEST_ROOM + int(chance() * (length - 2 * SMALLEST_ROOM + 1)))
        space[wall] = True
        space[wall, 2 * int(chance() * breadth) + 1] = False
        spaces += [space[: wall + 1], space[wall:]]
    return plan


_CARVERS = {"depth-first": _depth_first, "prim": _prim, "rooms": _rooms}
KINDS = tuple(_CARVERS)
