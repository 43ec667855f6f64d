"""Sampling how much better one action is than another.

Two equal crowds of robots leave one state. The first opens with the challenger, the second with the
policy's action, and then both follow the policy. The difference of their mean returns estimates
Q(s, challenger) − Q(s, π(s)) without bias. Three things make that cheap:

- Two robots of opposite crowds that stand in one state expect the same from there on, so both stop.
  Only each state's *surplus* of one crowd over the other walks on.
- The robots in a state move in squads that share one sampled move. The squads' random numbers are
  evenly spaced (stratified sampling), so about the right share of them slips.
- On every second turn, the robots that are ahead wait for the others, so that they meet sooner.
  With a discount none waits, since two robots then expect the same only after equally many moves.

Each sampled move is a step. No Q-value is read, and where a move led is not remembered.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed, unsigned
from mcterm.learn.memory import Memory, record_type
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import PAIR
from mcterm.learn.randomness import random_bits
from mcterm.learn.rounds.state_queue import StateQueue, peek, pop, push, waiting
from mcterm.learn.simulator import Simulator, step

# `difference` is what the challenger's crowd has earned, less what the other has. This turn's
# rewards are weighted by `discount`, and those that end an episode by `final_discount`.
RACE = record_type("turns", real="difference discount final_discount")


class Crowds(NamedTuple):
    surplus: NDArray[np.int64]  # [state] the challenger's robots, less the others
    occupied: StateQueue
    before_turn: NDArray[np.int64]  # [place in the queue] the surplus as this turn began
    race: NDArray[np.void]  # one RACE record


@inlined
def move_robots(
    method: Method, world: Simulator, crowds: Crowds, pair: int, surplus: int, bits: int
) -> int:
    """Have `surplus` robots take `pair`. Returns the steps taken."""
    race, robots, sign = crowds.race[0], abs(surplus), 1 if surplus > 0 else -1
    squads, each, extra, spacing = robots, 1, 0, unsigned(0)
    if robots > 1:  # Most states hold one, and dividing is slow.
        squads = min(robots, int(2 * math.sqrt(robots)))
        each, extra = divmod(robots, squads)
        spacing = unsigned(unsigned(2**64 - 1) // at(squads))
    onward_rewards, last_rewards, left_over = 0.0, 0.0, 0
    for _ in range(squads):
        # Robots that do not divide evenly are spread among the squads.
        left_over += extra
        takes_extra = left_over >= squads
        left_over -= squads if takes_extra else 0
        squad = sign * (each + takes_extra)
        state, reward = step(world, pair, method.actions, method.outcomes, bits)
        bits = unsigned(bits + spacing)
        if state < world.states:
            onward_rewards += squad * reward
            crowds.surplus[at(state)] += squad
            push(crowds.occupied, state)
        else:
            last_rewards += squad * reward
    race.difference += race.discount * onward_rewards + race.final_discount * last_rewards
    return squads


@inlined
def take_turn(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    crowds: Crowds,
    rank: NDArray[np.int32],
    random_state: int,
) -> int:
    """Move the robots on by the policy. A low `rank` is near the end. Returns the steps taken."""
    race, occupied, surplus = crowds.race[0], crowds.occupied, crowds.surplus
    race.turns += 1
    race.discount *= hyper.gamma
    race.final_discount *= hyper.final_gamma
    keeps_time, waits_below, steps = method.discounts or method.has_final_gamma, 0.0, 0
    if keeps_time:
        for place in range(waiting(occupied)):
            crowds.before_turn[at(place)] = surplus[at(peek(occupied, place))]
    elif race.turns % 2:
        waits_below = mean_rank(crowds, rank) - 1e-3

    for place in range(waiting(occupied)):
        state = pop(occupied)
        # Where time does not matter, those that have just arrived move on with the rest.
        moving = crowds.before_turn[at(place)] if keeps_time else surplus[at(state)]
        if moving and rank[at(state)] >= waits_below:
            surplus[at(state)] -= moving
            pair, bits = signed(memory.greedy[at(state)] & PAIR), random_bits(random_state, state)
            steps += move_robots(method, world, crowds, pair, moving, bits)
        if surplus[at(state)]:
            push(occupied, state)
    return steps


@inlined
def mean_rank(crowds: Crowds, rank: NDArray[np.int32]) -> float:
    robots = ranks = 0.0
    for place in range(waiting(crowds.occupied)):
        state = at(peek(crowds.occupied, place))
        robots += abs(crowds.surplus[state])
        ranks += abs(crowds.surplus[state]) * rank[state]
    return ranks / robots if robots else 0.0


@inlined
def cut_off(crowds: Crowds) -> None:
    while waiting(crowds.occupied):
        crowds.surplus[at(pop(crowds.occupied))] = 0
