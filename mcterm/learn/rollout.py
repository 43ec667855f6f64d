"""Playing episodes.

Each move has to wait for the one before, so a processor that plays one episode is mostly idle.
Where several episodes follow the same policy they are played side by side, one in each *lane*.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.baselines import bootstraps, learn_and_choose
from mcterm.learn.compiling import at, inlined
from mcterm.learn.dice import roll
from mcterm.learn.memory import (
    CUT_OFF,
    LOST,
    RUNNING,
    STALLED,
    TERMINATED,
    Episode,
    Memory,
    Record,
    record_type,
)
from mcterm.learn.method import BEST, FRONTIER, ON_POLICY, ROUNDS, Method, Rules
from mcterm.learn.policy import TIED, choose, is_unknown
from mcterm.learn.simulator import Simulator, step
from mcterm.world.table import Floats

# `state` is where it ended. After `patience` moves among unknown states it is lost, and gives up.
ROBOT = record_type("ending length state luck patience moves_in_place stalls from_start")
TURN = record_type("played learned")


class Track(NamedTuple):
    robots: NDArray[np.void]  # [lane]
    turn: NDArray[np.void]  # one record: how many lanes are in use, and how many are learned from
    pairs: NDArray[np.uint32]  # [lane, move]
    rewards: Floats  # [lane, move]
    passes: NDArray[np.uint32]  # [lane, state] times that this episode has left the state
    ratios: Floats  # see Episode
    trace: Floats


@inlined
def lanes_of(method: Method) -> int:
    return 4 if method.starts == FRONTIER else 1


def new_track(method: Method, states: int, step_limit: int) -> Track:
    lanes = lanes_of(method)
    return Track(
        robots=np.zeros(lanes, ROBOT),
        turn=np.zeros(1, TURN),
        pairs=np.zeros((lanes, step_limit + 1), np.uint32),
        rewards=np.zeros((lanes, step_limit + 1)),
        passes=np.zeros((lanes, states * (method.update == ROUNDS)), np.uint32),
        ratios=np.zeros(step_limit * (method.importance != ON_POLICY)),
        trace=np.zeros((0, 4)),
    )


@inlined
def episode_in(track: Track, lane: int, length: int) -> Episode:
    pairs, rewards = track.pairs[at(lane)], track.rewards[at(lane)]
    return Episode(length, pairs, rewards, track.ratios, track.trace)


@inlined
def line_up(track: Track, pair: int, luck: int, patience: int, from_start: bool) -> None:
    """Put a robot in the next free lane, about to take `pair`."""
    turn = track.turn[0]
    robot = track.robots[at(turn.played)]
    robot.ending, robot.luck, robot.patience, robot.from_start = RUNNING, luck, patience, from_start
    robot.moves_in_place = robot.stalls = 0
    track.pairs[at(turn.played), 0] = pair
    turn.played += 1


@inlined
def play(
    method: Method,
    rules: Rules,
    world: Simulator,
    memory: Memory,
    track: Track,
    epsilon: float,
    step_size: float,
) -> None:
    """Move each robot that is lined up until its episode is over."""
    running, move, pair = track.turn[0].played, 0, int(np.int64(track.pairs[0, 0]))
    while running:
        if can_cruise(method) and running == lanes_of(method):
            move = cruise(method, rules, world, memory, track, move)
        for lane in range(lanes_of(method)):
            robot = track.robots[lane]
            if lanes_of(method) > 1:  # a lone robot's pair stays in a register
                if robot.ending != RUNNING:
                    continue
                pair = int(np.int64(track.pairs[lane, at(move)]))
            luck = roll(np.uint64(robot.luck), roll_number(method, track, lane, pair, move))
            state, reward = step(world, pair, method.actions, method.outcomes, luck)
            track.rewards[lane, at(move)] = reward
            ending = how_it_stands(method, rules, world, memory, robot, pair, state, move)
            if ending != RUNNING:
                robot.ending, robot.length, robot.state = ending, move + 1, state
                running -= 1
                continue
            if bootstraps(method):
                episode = episode_in(track, lane, move + 1)
                pair = learn_and_choose(
                    method, rules, memory, episode, move, state, epsilon, step_size, luck
                )
            else:
                pair = choose(method, memory, state, epsilon, luck)
            track.pairs[lane, at(move + 1)] = pair
        move += 1
    if method.update == ROUNDS:
        for lane in range(track.turn[0].played):
            for move in range(track.robots[lane].length):
                track.passes[at(lane), track.pairs[at(lane), at(move)] // method.actions] = 0


@inlined
def can_cruise(method: Method) -> bool:
    """Whether there are four lanes, and most moves need neither luck nor bookkeeping."""
    is_certain = method.outcomes == 1 and not method.explores and not method.watches_stalls
    return is_certain and method.starts == FRONTIER and method.update == BEST


@inlined
def cruise(
    method: Method, rules: Rules, world: Simulator, memory: Memory, track: Track, move: int
) -> int:
    """Make the uneventful moves, in a loop small enough to keep in registers.

    Returns the first move on which some robot ends or has a choice to make.
    """
    pairs = track.pairs
    a, b, c, d = pairs[0, at(move)], pairs[1, at(move)], pairs[2, at(move)], pairs[3, at(move)]
    while move + 1 < rules.step_limit:
        a = follow(method, world, memory, track, 0, move, a)
        b = follow(method, world, memory, track, 1, move, b)
        c = follow(method, world, memory, track, 2, move, c)
        d = follow(method, world, memory, track, 3, move, d)
        if a | b | c | d >= TIED:
            break
        move += 1
        pairs[0, at(move)], pairs[1, at(move)], pairs[2, at(move)], pairs[3, at(move)] = a, b, c, d
    return move


@inlined
def follow(
    method: Method, world: Simulator, memory: Memory, track: Track, lane: int, move: int, pair: int
) -> Any:
    """Take `pair`, and return the greedy pair of the next state with its flags."""
    state, track.rewards[lane, at(move)] = step(world, pair, method.actions, 1, 0)
    return memory.greedy[at(state)] if state < world.states else np.uint32(TIED)


@inlined
def roll_number(method: Method, track: Track, lane: int, pair: int, move: int) -> int:
    """Which of the episode's rolls decides this move.

    Rounds compare episodes that differ only in their opening. Numbering rolls by place, not by
    time, gives them the same slips once their paths meet, so most of the noise cancels.
    """
    if method.update != ROUNDS:
        return move
    state = pair // method.actions
    passes = track.passes[lane, at(state)]
    track.passes[lane, at(state)] = passes + 1
    return int((state << 24) + passes)


@inlined
def how_it_stands(
    method: Method,
    rules: Rules,
    world: Simulator,
    memory: Memory,
    robot: Record,
    pair: int,
    state: int,
    move: int,
) -> int:
    """After `move`, which took `pair` and led to `state`."""
    if state >= world.states:
        return TERMINATED
    if method.starts == FRONTIER and is_unknown(memory, state):
        robot.patience -= 1
        if robot.patience < 0:
            return LOST
    if method.watches_stalls:
        stayed = world.place[at(state)] == world.place[at(pair // method.actions)]
        if has_stalled(rules, robot, stayed):
            return STALLED
    return CUT_OFF if move + 1 == rules.step_limit else RUNNING


@inlined
def has_stalled(rules: Rules, robot: Record, stayed: bool) -> bool:
    """Count a stall when one happens, and say whether it ends the episode."""
    robot["moves_in_place"] = (robot["moves_in_place"] + 1) * stayed
    stalled = robot["moves_in_place"] == rules.stall_moves
    robot["stalls"] += stalled
    return bool(stalled and rules.stall_ends)
