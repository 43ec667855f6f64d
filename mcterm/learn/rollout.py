"""Playing episodes: act, see what the world does, and act again."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, rows, signed
from mcterm.learn.memory import (
    CUT_OFF,
    EXPLORING,
    PLACED,
    ROBOT,
    RUNNING,
    STALLED,
    TERMINATED,
    Episode,
    Memory,
    Record,
    record_type,
)
from mcterm.learn.method import ON_POLICY, Hyperparameters, Method
from mcterm.learn.policy import value_of
from mcterm.learn.randomness import random_bits
from mcterm.learn.simulator import Simulator, step
from mcterm.learn.updates import trace, update
from mcterm.world.table import Floats

NO_PAIR = -1  # in place of a choice, when the episode is over or the robot gives up

TURN = record_type("played learned", real="epsilon step_size")


class Rollouts(NamedTuple):
    """Room for the episodes in hand, one in each slot."""

    robots: NDArray[np.void]  # [slot]
    turn: NDArray[np.void]  # one record: how many slots are in use, and how many are learned from
    pairs: NDArray[np.uint32]  # [slot, move]
    rewards: Floats  # [slot, move]
    ratios: Floats  # see Episode
    trace: Floats


def new_rollouts(method: Method, slots: int, moves: int) -> Rollouts:
    # Zeros take no memory until they are written to, and the limit may be millions of moves.
    return Rollouts(
        robots=np.zeros(slots, ROBOT),
        turn=np.zeros(1, TURN),
        pairs=np.zeros((slots, moves + 1), np.uint32),
        rewards=np.zeros((slots, moves + 1)),
        ratios=np.zeros(0 if method.importance == ON_POLICY else moves),
        trace=np.zeros((0, 4)),
    )


@inlined
def episode_in(rollouts: Rollouts, slot: int) -> Episode:
    robots, ratios, turn = rollouts.robots, rollouts.ratios, rollouts.turn[0]
    pairs, rewards = rows(rollouts.pairs, rollouts.rewards, slot)
    return Episode(
        robots, slot, pairs, rewards, ratios, rollouts.trace, turn.epsilon, turn.step_size
    )


@inlined
def add_robot(rollouts: Rollouts, random_state: int, from_start: bool) -> Episode:
    """Begin an episode in the next free slot. The caller gives it its first pair."""
    turn = rollouts.turn[0]
    episode = episode_in(rollouts, turn.played)
    robot = episode.robot
    robot.ending, robot.random_state, robot.from_start = RUNNING, random_state, from_start
    robot.activity = EXPLORING if from_start else PLACED
    robot.moves_in_place = robot.stalls = robot.explores_from = 0
    turn.played += 1
    return episode


@inlined
def play(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    starts: Any,
    episode: Episode,
) -> None:
    """Move the robot until its episode is over."""
    move, pair, random_state = 0, signed(episode.pairs[0]), episode.robot.random_state
    while pair != NO_PAIR:
        bits = random_bits(random_state, move)
        pair = take(method, hyper, world, memory, starts, episode, move, pair, bits)
        move += 1


@inlined
def take(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    starts: Any,
    episode: Episode,
    move: int,
    pair: int,
    bits: int,
) -> int:
    """Make one move in a simulated world, and return the next pair."""
    state, episode.rewards[at(move)] = step(world, pair, method.actions, method.outcomes, bits)
    ending = TERMINATED
    if state < world.states:
        stayed = method.watches_stalls and world.place[state] == world.place[pair // method.actions]
        ending = how_it_stands(method, hyper, episode.robot, move, stayed)
    return respond(method, hyper, memory, starts, episode, move, state, ending, bits)


@inlined
def how_it_stands(
    method: Method, hyper: Hyperparameters, robot: Record, move: int, stayed: bool
) -> int:
    """After a move that the world did not end."""
    if method.watches_stalls:
        robot.moves_in_place = robot.moves_in_place + 1 if stayed else 0
        if robot.moves_in_place == hyper.stall_moves:
            robot.stalls += 1
            if hyper.stall_ends:
                return STALLED
    return CUT_OFF if move + 1 == hyper.step_limit else RUNNING


@inlined
def respond(
    method: Method,
    hyper: Hyperparameters,
    memory: Memory,
    starts: Any,
    episode: Episode,
    move: int,
    state: int,
    ending: int,
    bits: int,
) -> int:
    """The learner's turn, after `move` has led to `state` in any kind of world.

    Returns the next pair. A Monte Carlo method only chooses here. Of the TD methods, Q-learning
    learns and then chooses, while SARSA chooses and then learns from its choice.
    """
    goes_on = ending == RUNNING
    if not goes_on and ending != TERMINATED:
        episode.rewards[at(move)] += hyper.limit_penalty
    if method.bootstraps and (ending == TERMINATED or not method.needs_next_action):
        future = 0.0 if ending == TERMINATED else value_of(memory, state)
        bootstrap(method, hyper, memory, episode, move, future)

    pair = NO_PAIR
    if goes_on or (method.needs_next_action and ending != TERMINATED):
        pair = starts.choose(method, hyper, memory, episode, move + 1, state, bits)
        if method.needs_next_action:
            bootstrap(method, hyper, memory, episode, move, memory.q[at(pair)])
    if goes_on and pair != NO_PAIR:
        episode.pairs[at(move + 1)] = pair
        return pair
    robot = episode.robot
    robot.length, robot.state = move + 1, state
    if not goes_on:
        robot.ending = ending
    return NO_PAIR


@inlined
def bootstrap(
    method: Method,
    hyper: Hyperparameters,
    memory: Memory,
    episode: Episode,
    move: int,
    future: float,
) -> None:
    """Move Q(S, A) towards R + γ·future (Sutton & Barto, equations 6.7 and 6.8)."""
    pair = episode.pairs[at(move)]
    before, target = memory.q[pair], episode.rewards[at(move)] + hyper.gamma * future
    update(method, hyper, memory, pair, target, 1.0, episode.step_size)
    if len(episode.trace):
        trace(memory, episode, move, target, before)
