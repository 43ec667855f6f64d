"""The training loop: choose where to begin, play to the end, learn from what happened."""

from mcterm.learn.compiling.plain import inlined
from mcterm.learn.memory import Memory
from mcterm.learn.method import Hyperparameters, Method, epsilon_at, step_size_at
from mcterm.learn.randomness import (
    OPENING_DRAW,
    START_DRAW,
    TRAINING,
    random_bits,
    random_state_of,
)
from mcterm.learn.rollout import Rollouts, add_robot, episode_in
from mcterm.learn.simulator import Simulator, first_state
from mcterm.learn.starts.base import Starts
from mcterm.learn.totals import Log
from mcterm.learn.updates import learn


@inlined
def train(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    starts: Starts,
    rollouts: Rollouts,
    log: Log,
    until_steps: int,
    until_episodes: int,
) -> None:
    totals, turn = log.totals[0], rollouts.turn[0]
    while totals.steps < until_steps and totals.episodes < until_episodes:
        if turn.learned == turn.played:
            begin_turn(hyper, memory, rollouts, totals.episodes)
            starts.place_robots(method, hyper, memory, rollouts, totals)
            if not turn.played:
                random_state = random_state_of(hyper.seed, TRAINING, totals.episodes)
                state = first_state(world, random_bits(random_state, START_DRAW))
                state = starts.pick_start(method, memory, world.starts, state)
                episode = add_robot(rollouts, random_state, True)
                bits = random_bits(random_state, OPENING_DRAW)
                episode.pairs[0] = starts.choose(method, hyper, memory, episode, 0, state, bits)
            starts.play(method, hyper, world, memory, rollouts)

        episode = episode_in(rollouts, turn.learned)
        turn.learned += 1
        won = world.states <= episode.robot.state < world.states + world.wins
        learn(method, hyper, memory, episode, log, won)
        starts.review(method, hyper, memory, episode)


@inlined
def begin_turn(hyper: Hyperparameters, memory: Memory, rollouts: Rollouts, episodes: int) -> None:
    turn = rollouts.turn[0]
    turn.learned = turn.played = 0
    turn.epsilon = epsilon_at(hyper, episodes, memory.rollback[0].dropped)
    turn.step_size = step_size_at(hyper, episodes)
