"""Sampling how much better one action is than another.

Two equal crowds of robots leave one state. The first opens with the challenger, the second with the
policy's action, and then both follow the policy. The difference of their mean returns estimates
Q(s, challenger) − Q(s, π(s)) without bias. Three things make that cheap:

- Two robots of opposite crowds that stand in one state expect the same from there on, so both stop.
  Only each state's *surplus* of one crowd over the other walks on.
- The robots in a state move in squads that share one sampled move. The squads' random numbers are
  evenly spaced (stratified sampling), so about the right share of them slips.
- On every second turn, the robots that are ahead wait for the others, so that they meet sooner.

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
from mcterm.learn.randomness import happens, random_bits
from mcterm.learn.rounds.state_queue import StateQueue, peek, pop, push, waiting
from mcterm.learn.simulator import Simulator, step
from mcterm.world.table import Floats

# With a separate γ for the last reward, that reward and the rest are sampled one after the other.
ALL_REWARDS, ONWARD_REWARDS, LAST_REWARD = range(3)

# `difference` is what the challenger's crowd has earned, less what the other has.
RACE = record_type("turns rewards", real="difference")


class Crowds(NamedTuple):
    surplus: Floats  # [state] the challenger's robots, less the others
    occupied: StateQueue
    race: NDArray[np.void]  # one RACE record


@inlined
def move_robots(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    crowds: Crowds,
    pair: int,
    surplus: int,
    bits: int,
) -> int:
    """Have `surplus` robots take `pair`. Returns the steps taken."""
    race, robots, sign = crowds.race[0], abs(surplus), 1 if surplus > 0 else -1
    squads = min(robots, int(2 * math.sqrt(robots)))
    spacing = unsigned(unsigned(2**64 - 1) // at(squads))
    rewards = race.rewards if method.has_final_gamma else ALL_REWARDS
    gamma = hyper.final_gamma if rewards == LAST_REWARD else hyper.gamma
    each, extra = divmod(robots, squads)
    earned, left_over = 0.0, 0
    for _ in range(squads):
        left_over += extra
        takes_extra = left_over >= squads
        left_over -= squads if takes_extra else 0
        squad = sign * (each + takes_extra)
        state, reward = step(world, pair, method.actions, method.outcomes, bits)
        bits = unsigned(bits + spacing)
        goes_on = state < world.states
        if rewards != (LAST_REWARD if goes_on else ONWARD_REWARDS):
            earned += squad * reward
        if goes_on:
            # A discount is the same as a chance of 1 − γ that the episode ends.
            crowds.surplus[at(state)] += squad * gamma
            push(crowds.occupied, state)
    race.difference += earned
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
    race, steps = crowds.race[0], 0
    race.turns += 1
    waits_below = mean_rank(crowds, rank) - 1e-3 if race.turns % 2 else 0.0
    for _ in range(waiting(crowds.occupied)):
        state = pop(crowds.occupied)
        surplus = crowds.surplus[at(state)]
        if surplus and rank[at(state)] < waits_below:
            push(crowds.occupied, state)
        elif surplus:
            crowds.surplus[at(state)] = 0.0
            bits = random_bits(random_state, state)
            robots = math.floor(surplus)
            if method.discounts or method.has_final_gamma:
                robots += happens(bits, surplus - robots)
            if robots:
                pair = signed(memory.greedy[at(state)] & PAIR)
                steps += move_robots(method, hyper, world, crowds, pair, robots, bits)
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
        crowds.surplus[at(pop(crowds.occupied))] = 0.0
