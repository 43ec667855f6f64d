"""The training loop: choose where to begin, play to the end, learn from what happened."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling import at, compiled, inlined
from mcterm.learn.dice import Luck, pick, roll
from mcterm.learn.frontier import Frontier, begin_exam, end_exam, note_landing, start_is_due
from mcterm.learn.lesson import learn
from mcterm.learn.memory import Memory, Record
from mcterm.learn.method import (
    EXPLORING,
    FRONTIER,
    NEVER,
    Method,
    Rules,
    epsilon_at,
    step_size_at,
)
from mcterm.learn.policy import choose
from mcterm.learn.rollout import Track, episode_in, lanes_of, line_up, play
from mcterm.learn.simulator import Simulator, first_state

# With exploring starts, one episode in this many still begins at the start, to be drawn.
START_EVERY = 16


@cache
def trainer(method: Method) -> Callable[..., None]:
    """The loop, compiled with `method` as a constant."""

    def train(
        rules: Rules,
        world: Simulator,
        memory: Memory,
        track: Track,
        frontier: Frontier,
        tallies: NDArray[np.void],
        recent: NDArray[np.int64],
        until_steps: int,
        until_episodes: int,
    ) -> None:
        tally, turn, exam = tallies[0], track.turn[0], frontier.exam[0]
        while tally.steps < until_steps and tally.episodes < until_episodes:
            epsilon = epsilon_at(rules, tally.episodes, tally.rolled_back)
            step_size = step_size_at(rules, tally.episodes)
            if turn.learned == turn.played:
                turn.learned = turn.played = 0
                begin(method, rules, world, memory, track, frontier, tally, epsilon)
                play(method, rules, world, memory, track, epsilon, step_size)

            robot = track.robots[at(turn.learned)]
            episode = episode_in(track, turn.learned, robot.length)
            turn.learned += 1
            won = world.states <= robot.state < world.states + world.wins
            learn(method, rules, memory, episode, robot, tally, recent, won, epsilon, step_size)
            if method.starts == FRONTIER and not robot.from_start:
                landing = episode.pairs[1] // method.actions if robot.length > 1 else robot.state
                note_landing(frontier, landing)
                exam.trial += 1
                if exam.trial == exam.trials:
                    end_exam(method, memory, frontier)

    return compiled(train)


@inlined
def begin(
    method: Method,
    rules: Rules,
    world: Simulator,
    memory: Memory,
    track: Track,
    frontier: Frontier,
    tally: Record,
    epsilon: float,
) -> None:
    """Line up the next episode, or the next few of an examination."""
    luck = luck_of(rules, tally.episodes)
    if method.starts == FRONTIER and not start_is_due(frontier, tally):
        exam = frontier.exam[0]
        if exam.trial == exam.trials:
            begin_exam(method, memory, frontier)
        for lane in range(min(lanes_of(method), exam.trials - exam.trial)):
            action = (exam.trial + lane) % method.actions
            # The openings to be compared share their luck.
            luck = luck_of(rules, tally.episodes + lane - action)
            line_up(track, exam.state * method.actions + action, luck, exam.patience, False)
    elif method.starts == EXPLORING and tally.episodes % START_EVERY:
        line_up(track, pick(roll(luck, -2), world.states * method.actions), luck, NEVER, False)
    else:
        state = first_state(world, roll(luck, -2))
        pair = choose(method, memory, state, epsilon, roll(luck, -3))
        # No route is longer than there are states, so a robot lost for longer is only wandering.
        line_up(track, pair, luck, max(100, world.states), True)


@inlined
def luck_of(rules: Rules, episode: int) -> Luck:
    return roll(roll(np.uint64(rules.seed), 0), episode)
