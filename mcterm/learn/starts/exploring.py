"""Exploring starts: open with any pair, each as likely as the next (Sutton & Barto, 5.3)."""

from mcterm.learn.compiling.plain import inlined
from mcterm.learn.memory import Memory, Record
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.randomness import START_DRAW, TRAINING, pick, random_bits, random_state_of
from mcterm.learn.rollout import Rollouts, add_robot
from mcterm.learn.starts.base import NoMemory, Starts

# One episode in this many still begins at the start, to be drawn.
START_EVERY = 16


class Exploring(NoMemory, Starts):
    TITLE = "exploring starts"

    @inlined
    def place_robots(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        rollouts: Rollouts,
        totals: Record,
    ) -> None:
        if totals.episodes % START_EVERY:
            random_state = random_state_of(hyper.seed, TRAINING, totals.episodes)
            episode = add_robot(rollouts, random_state, False)
            episode.pairs[0] = pick(random_bits(random_state, START_DRAW), len(memory.q))
