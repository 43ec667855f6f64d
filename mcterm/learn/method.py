"""Resolved settings in the form that compiled code reads: choices, and numbers."""

import math
from typing import NamedTuple

from mcterm.learn.compiling.plain import inlined

VISITS = ("first", "every", "last")
FIRST, EVERY, LAST = range(len(VISITS))
IMPORTANCE = ("off", "ordinary", "weighted")
ON_POLICY, ORDINARY, WEIGHTED = range(len(IMPORTANCE))

NEVER = 2**62


class Method(NamedTuple):
    """The choices. The learner is compiled for each method, so what is off costs nothing."""

    actions: int
    outcomes: int  # of each action: 1 where moves are certain
    update: int  # its place in rules.UPDATES, whose traits follow
    bootstraps: bool
    needs_next_action: bool
    needs_the_end: bool
    only_rises: bool
    trusts_first_values: bool
    visits: int
    importance: int
    explores: bool
    discounts: bool
    has_final_gamma: bool
    batches: bool
    rolls_back: bool
    watches_stalls: bool
    fixed_policy: bool  # returns change Q but not the policy, as in prediction


class Hyperparameters(NamedTuple):
    """The numbers, which can change from one episode to the next."""

    seed: int
    step_size: float
    step_size_end: float
    step_size_episodes: int
    batch: int
    epsilon: float
    epsilon_floor: float
    epsilon_decay: float  # the logarithm of what ε is multiplied by, every so many episodes
    epsilon_every: int
    gamma: float
    final_gamma: float
    horizon: int  # rewards more moves ahead than this are discounted to nothing
    step_limit: int
    limit_penalty: float
    stall_moves: int
    stall_ends: bool
    prior_weight: float
    planning_steps: int


@inlined
def epsilon_at(hyper: Hyperparameters, episode: int, after_rollback: bool) -> float:
    epsilon = hyper.epsilon
    if hyper.epsilon_decay:
        exponent = episode // hyper.epsilon_every * hyper.epsilon_decay
        # Far enough down, exp is both zero and slow.
        epsilon = max(hyper.epsilon_floor, epsilon * math.exp(exponent) if exponent > -50 else 0.0)
    return min(1.0, 1.5 * epsilon) if after_rollback else epsilon


@inlined
def step_size_at(hyper: Hyperparameters, episode: int) -> float:
    if episode >= hyper.step_size_episodes:
        return hyper.step_size_end
    fallen = episode / hyper.step_size_episodes
    return hyper.step_size + fallen * (hyper.step_size_end - hyper.step_size)
