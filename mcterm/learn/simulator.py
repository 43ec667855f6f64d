"""The world's side of an episode. Only this module looks at where moves lead."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.randomness import alias_table, draw, draw_many
from mcterm.world.table import Floats, Table


class Simulator(NamedTuple):
    """A `Table`, flattened for speed."""

    next_state: NDArray[np.uint32]
    reward: Floats
    place: NDArray[np.int32]  # states that share a place are one spot to a stalled robot
    aliases: NDArray[np.uint32]  # each pair's for a move, or one shared set for an outcome
    move_of: NDArray[np.uint32]  # [outcome, action]
    starts: NDArray[np.uint32]
    start_aliases: NDArray[np.uint32]
    states: int
    wins: int
    moves: int
    shares_aliases: bool  # whether all pairs have the same chances


def simulate(table: Table, place: NDArray[np.int32]) -> Simulator:
    chance, prize = table.chance, table.move
    if shares_aliases := len(chance) == 1 and bool((chance == chance[0, 0]).all()):
        chance, prize = chance[0, 0], np.arange(prize.shape[1])
    else:
        chance = np.broadcast_to(chance, (table.states, *prize.shape))
    return Simulator(
        next_state=table.next_state.ravel(),
        reward=table.reward.ravel(),
        place=place,
        aliases=alias_table(chance, prize),
        move_of=table.move.T.astype(np.uint32).ravel(),
        starts=table.starts.astype(np.uint32),
        start_aliases=alias_table(table.start_chance, table.starts),
        states=table.states,
        wins=table.wins,
        moves=table.next_state.shape[1],
        shares_aliases=shares_aliases,
    )


@inlined
def first_state(world: Simulator, bits: int) -> int:
    return draw(world.start_aliases, 0, len(world.start_aliases) // 3, bits)


@inlined
def step(world: Simulator, pair: int, actions: int, outcomes: int, bits: int) -> tuple[int, float]:
    """Take the action of `pair` in its state. Returns the next state and the reward."""
    move = pair
    if outcomes > 1:
        state, action = at(pair) // at(actions), at(pair) % at(actions)
        if world.shares_aliases:
            # This draw need not wait for the move before.
            outcome = draw(world.aliases, 0, outcomes, bits)
            move = signed(world.move_of[at(outcome * actions) + action])
        else:
            move = draw(world.aliases, pair * outcomes, outcomes, bits)
        move += signed(state) * world.moves
    return signed(world.next_state[at(move)]), world.reward[at(move)]


def step_many(
    world: Simulator, states: NDArray[np.int64], outcomes: int, bits: Any
) -> tuple[NDArray[np.int64], Floats]:
    """`step` from each of `states`, in a world with one action."""
    moves = states
    if outcomes > 1:
        first = 0 if world.shares_aliases else states * outcomes
        drawn = draw_many(world.aliases, first, outcomes, bits)
        moves = states * world.moves + (world.move_of[drawn] if world.shares_aliases else drawn)
    return world.next_state[moves].astype(np.int64), world.reward[moves]
