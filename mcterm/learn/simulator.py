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
    lots: NDArray[np.uint32]  # each pair's for a move, or one shared set for an outcome
    move_of: NDArray[np.uint32]  # [outcome, action]
    start_lots: NDArray[np.uint32]
    states: int
    wins: int
    moves: int
    shares_lots: bool  # whether all pairs have the same chances


def simulate(table: Table, place: NDArray[np.int32]) -> Simulator:
    chance, prize = table.chance, table.move
    if shares_lots := len(chance) == 1 and bool((chance == chance[0, 0]).all()):
        chance, prize = chance[0, 0], np.arange(prize.shape[1])
    else:
        chance = np.broadcast_to(chance, (table.states, *prize.shape))
    return Simulator(
        next_state=table.next_state.ravel(),
        reward=table.reward.ravel(),
        place=place,
        lots=make_lots(chance, prize),
        move_of=table.move.T.astype(np.uint32).ravel(),
        start_lots=make_lots(table.start_chance, table.starts),
        states=table.states,
        wins=table.wins,
        moves=table.next_state.shape[1],
        shares_lots=shares_lots,
    )


@inlined
def first_state(world: Simulator, luck: Luck) -> int:
    return draw(world.start_lots, 0, len(world.start_lots) // 3, luck)


@inlined
def step(world: Simulator, pair: int, actions: int, outcomes: int, luck: Luck) -> tuple[int, float]:
    """Take the action of `pair` in its state. Returns the next state and the reward."""
    move = pair
    if outcomes > 1:
        state, action = at(pair) // at(actions), at(pair) % at(actions)
        if world.shares_lots:
            # This draw need not wait for the move before.
            move = world.move_of[at(draw(world.lots, 0, outcomes, luck) * actions) + action]
        else:
            move = draw(world.lots, pair * outcomes, outcomes, luck)
        move += int(np.int64(state)) * world.moves
    return int(np.int64(world.next_state[at(move)])), world.reward[at(move)]
