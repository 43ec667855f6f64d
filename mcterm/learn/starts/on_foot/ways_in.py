"""The ways in: for each state, the cheapest way to it that the robot has walked.

A move costs what it loses in reward. Each state keeps only the last move of its way in, so the ways
form a tree, and a short cut to one state shortens the way to all those beyond it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import Episode
from mcterm.learn.method import Method
from mcterm.learn.randomness import pick
from mcterm.learn.rollout import NO_PAIR
from mcterm.world.table import Floats

# What a move costs if it loses nothing, so that fewer moves are still better.
FREE_MOVE = 2.0**-20
# Sums of the same costs in another order differ by rounding, which is no short cut.
CLEARLY_LESS = 1 - 1e-11
UNKNOWN_ACTION = -1


class Ways(NamedTuple):
    way_in: NDArray[np.int32]  # [state] the pair that leads there; NO_PAIR at a start
    cost: Floats  # [state] of its way in, when last walked; infinite if it was never reached
    # [pair] It is worth trying once its state costs less than this, as then it is a short cut.
    worth_below: Floats
    undo: NDArray[np.int32]  # [action] the action last seen to take it back


def new_ways(states: int, actions: int) -> Ways:
    return Ways(
        way_in=np.full(states, NO_PAIR, np.int32),
        cost=np.full(states, np.inf),
        worth_below=np.full(states * actions, np.inf),
        undo=np.full(actions, UNKNOWN_ACTION, np.int32),
    )


@inlined
def forget(ways: Ways) -> None:
    for state in range(len(ways.cost)):
        ways.way_in[state], ways.cost[state] = NO_PAIR, math.inf
    for pair in range(len(ways.worth_below)):
        ways.worth_below[pair] = math.inf


@inlined
def arrive(method: Method, ways: Ways, pair: int, reward: float, state: int, cuts: bool) -> None:
    """Note that `pair` led to `state`. With `cuts`, a short cut replaces its way in."""
    left, price = pair // method.actions, max(-reward, FREE_MOVE)
    may_change = cuts or ways.cost[state] == math.inf
    if may_change and ways.cost[left] + price < ways.cost[state] * CLEARLY_LESS:
        ways.way_in[state], ways.cost[state] = pair, ways.cost[left] + price
    if state == left:
        ways.worth_below[pair] = -math.inf
    elif ways.worth_below[pair] > -math.inf:
        ways.worth_below[pair] = min(ways.cost[state] - price, ways.cost[left]) * CLEARLY_LESS


@inlined
def way_back(method: Method, ways: Ways, state: int) -> int:
    """The pair that should take back the last move of the way in, or NO_PAIR."""
    pair = ways.way_in[state]
    if pair == NO_PAIR or ways.undo[pair % method.actions] == UNKNOWN_ACTION:
        return NO_PAIR
    return signed(state * method.actions + ways.undo[pair % method.actions])


@inlined
def is_unfinished(method: Method, ways: Ways, state: int) -> bool:
    """Whether some action here is worth trying. The way back is not, as it is no short cut."""
    for pair in range(state * method.actions, (state + 1) * method.actions):
        if ways.cost[state] < ways.worth_below[pair] and pair != way_back(method, ways, state):
            return True
    return False


@inlined
def worth_trying(method: Method, ways: Ways, q: Floats, state: int, bits: int) -> int:
    """Of the pairs here that are worth trying, one with the highest Q; or NO_PAIR."""
    back, first = way_back(method, ways, state), pick(bits, method.actions)
    chosen = NO_PAIR
    for turn in range(method.actions):
        pair = state * method.actions + (first + turn) % method.actions
        is_worth = pair != back and ways.cost[state] < ways.worth_below[pair]
        if is_worth and (chosen == NO_PAIR or q[pair] > q[chosen]):
            chosen = pair
    return chosen


@inlined
def close_dead_end(method: Method, ways: Ways, state: int) -> None:
    """If nothing but the way back leads on from here, no short cut will ever pass through."""
    back = way_back(method, ways, state)
    for pair in range(state * method.actions, (state + 1) * method.actions):
        if pair != back and ways.worth_below[pair] > -math.inf:
            return
    ways.worth_below[ways.way_in[state]] = -math.inf


@inlined
def retrace(method: Method, ways: Ways, state: int) -> tuple[int, int, int]:
    """The start that the way to `state` leaves from, its length, and a checksum of it."""
    moves = checksum = 0
    state = signed(state)
    while ways.way_in[at(state)] != NO_PAIR and moves < len(ways.way_in):
        pair = signed(ways.way_in[at(state)])
        state, moves, checksum = pair // method.actions, moves + 1, checksum + pair
    return state, moves, checksum


@inlined
def lay_out(method: Method, ways: Ways, state: int, moves: int, episode: Episode) -> None:
    """Write the way to `state` as the episode's first moves, for the robot to walk."""
    for move in range(moves - 1, -1, -1):
        pair = signed(ways.way_in[at(state)])
        if move < len(episode.pairs):
            episode.pairs[at(move)] = pair
        state = pair // method.actions
