"""Quicker ways to make moves that `rollout.play` would make. They change nothing but the speed."""

from typing import Any

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import RUNNING, Episode, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import PAIR, TIED
from mcterm.learn.randomness import random_bits
from mcterm.learn.rollout import NO_PAIR, Rollouts, episode_in, take
from mcterm.learn.simulator import Simulator, step

SLOTS = 4


@inlined
def follow_laid_out(method: Method, world: Simulator, episode: Episode, moves: int) -> int:
    """Make the first `moves`, whose pairs are already in the episode. Returns the next move."""
    for move in range(moves):
        episode.rewards[at(move)] = step(world, episode.pairs[at(move)], method.actions, 1, 0)[1]
    return max(moves, 0)


@inlined
def follow_greedy(
    method: Method,
    world: Simulator,
    memory: Memory,
    episode: Episode,
    move: int,
    last_move: int,
    flag: int,
) -> int:
    """Returns the first move that ends the episode, or whose next pair has `flag` or a higher."""
    pair = signed(episode.pairs[at(move)])
    while move < last_move:
        state, episode.rewards[at(move)] = step(world, pair, method.actions, 1, 0)
        if state >= world.states:
            break
        pair = signed(memory.greedy[at(state)])
        if pair >= TIED:  # a branch, since masking every pair would lengthen the wait for it
            if pair >= flag:
                break
            pair &= PAIR
        move += 1
        episode.pairs[at(move)] = pair
    return move


@inlined
def play_in_turns(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    starts: Any,
    rollouts: Rollouts,
) -> None:
    """Each move waits for the one before, so a processor that plays one episode is mostly idle."""
    running, move = rollouts.turn[0].played, 0
    while running:
        if is_mostly_greedy(method) and running == SLOTS:
            move = _follow_greedy_in_turns(method, hyper, world, memory, rollouts, move)
        elif is_mostly_greedy(method) and rollouts.turn[0].played == 1:
            alone = episode_in(rollouts, 0)
            move = follow_greedy(method, world, memory, alone, move, hyper.step_limit - 1, TIED)
        for slot in range(SLOTS):
            if rollouts.robots[slot].ending != RUNNING:
                continue
            episode = episode_in(rollouts, slot)
            pair = signed(episode.pairs[at(move)])
            bits = random_bits(episode.robot.random_state, move)
            pair = take(method, hyper, world, memory, starts, episode, move, pair, bits)
            running -= pair == NO_PAIR
        move += 1


@inlined
def is_mostly_greedy(method: Method) -> bool:
    """Whether most moves need neither random numbers nor bookkeeping."""
    is_busy = method.explores or method.watches_stalls
    return method.outcomes == 1 and not is_busy


@inlined
def _follow_greedy_in_turns(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    rollouts: Rollouts,
    move: int,
) -> int:
    """Make the uneventful moves, in a loop small enough to keep in registers.

    Returns the first move on which some robot ends or has a choice to make.
    """
    pairs = rollouts.pairs
    a, b, c, d = pairs[0, at(move)], pairs[1, at(move)], pairs[2, at(move)], pairs[3, at(move)]
    while move + 1 < hyper.step_limit:
        a = _next_greedy(method, world, memory, rollouts, 0, move, a)
        b = _next_greedy(method, world, memory, rollouts, 1, move, b)
        c = _next_greedy(method, world, memory, rollouts, 2, move, c)
        d = _next_greedy(method, world, memory, rollouts, 3, move, d)
        if a | b | c | d >= TIED:
            break
        move += 1
        pairs[0, at(move)], pairs[1, at(move)], pairs[2, at(move)], pairs[3, at(move)] = a, b, c, d
    return move


@inlined
def _next_greedy(
    method: Method,
    world: Simulator,
    memory: Memory,
    rollouts: Rollouts,
    slot: int,
    move: int,
    pair: int,
) -> int:
    """Take `pair`, and return the greedy pair of the next state with its flags."""
    state, rollouts.rewards[slot, at(move)] = step(world, pair, method.actions, 1, 0)
    return at(memory.greedy[at(state)] if state < world.states else TIED)
