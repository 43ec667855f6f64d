"""The world's side of an episode. Only this module looks at where moves lead."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling import at, inlined
from mcterm.learn.dice import Luck, draw, make_lots
from mcterm.world.table import Floats, Table


class Simulator(NamedTuple):
    """A `Table`, flattened for speed."""

    next_state: NDArray[np.uint32]
    reward: Floats
    place: NDArray[np.int32]  # states that share a place are one spot to a stalled robot
    move_lots: NDArray[np.uint32]
    start_lots: NDArray[np.uint32]
    states: int
    wins: int
    moves: int
    shares_lots: bool  # whether one set of lots serves all states


def simulate(table: Table, place: NDArray[np.int32]) -> Simulator:
    return Simulator(
        next_state=table.next_state.ravel(),
        reward=table.reward.ravel(),
        place=place,
        move_lots=make_lots(table.chance, table.move),
        start_lots=make_lots(table.start_chance, table.starts),
        states=table.states,
        wins=table.wins,
        moves=table.next_state.shape[1],
        shares_lots=len(table.chance) == 1,
    )


@inlined
def first_state(world: Simulator, luck: Luck) -> int:
    return draw(world.start_lots, 0, len(world.start_lots) // 3, luck)


@inlined
def step(world: Simulator, pair: int, actions: int, outcomes: int, luck: Luck) -> tuple[int, float]:
    """Take the action of `pair` in its state. Returns the next state and the reward."""
    move = pair
    if outcomes > 1:
        state = int(np.int64(at(pair) // at(actions)))
        lots = (int(np.int64(at(pair) % at(actions))) if world.shares_lots else pair) * outcomes
        move = state * world.moves + draw(world.move_lots, lots, outcomes, luck)
    return int(np.int64(world.next_state[at(move)])), world.reward[at(move)]
