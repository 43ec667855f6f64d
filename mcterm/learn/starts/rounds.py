"""Monte Carlo policy iteration, for worlds where moves are random.

These are frontier starts in which each test of a state drops its old returns, averages new ones
under the present policy, and only then improves the policy there.
"""

from typing import Self

import numpy as np

from mcterm.learn.compiling.plain import at, inlined
from mcterm.learn.interleaving import SLOTS, play_in_turns
from mcterm.learn.memory import Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import TIED, improve
from mcterm.learn.rollout import Rollouts
from mcterm.learn.simulator import Simulator
from mcterm.learn.starts.frontier import Frontier

# Each round measures the present policy afresh, and more precisely than the last.
FIRST_SAMPLES, SAMPLES_GROW, MAX_SAMPLES = 4, 1.5, 50_000
# A robot that slips out of the known states needs some moves to find its way back.
SLIP_PATIENCE = 300
# Where returns are random, a value must rise by this share to be news rather than noise.
NOISE = 0.25


class Rounds(Frontier):
    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        return super().new(states, actions)._replace(passes=np.zeros((SLOTS, states), np.uint32))

    @inlined
    def begin_test(self, method: Method, memory: Memory) -> None:
        test = self.test[0]
        if not test.again:
            self.choose_state(memory)
        sweeps = min(test.swept / len(self.queue), 100.0)
        samples = int(min(FIRST_SAMPLES * SAMPLES_GROW**sweeps, MAX_SAMPLES))
        for pair in range(test.state * method.actions, (test.state + 1) * method.actions):
            memory.count[pair] = 0
        test.trials, test.patience = samples * method.actions, SLIP_PATIENCE

    @inlined
    def end_test(self, method: Method, memory: Memory) -> None:
        test = self.test[0]
        old_choice = memory.greedy[test.state] & ~TIED
        improve(method, memory, test.state)
        # A noisy choice can trap the robot. Trying it out at once shows that before it does harm.
        test.again = memory.greedy[test.state] & ~TIED != old_choice
        if not test.again:
            self.spread_news(memory, NOISE)

    @inlined
    def play(
        self,
        method: Method,
        hyper: Hyperparameters,
        world: Simulator,
        memory: Memory,
        rollouts: Rollouts,
    ) -> None:
        play_in_turns(method, hyper, world, memory, self, rollouts)
        for slot in range(rollouts.turn[0].played):
            for move in range(rollouts.robots[slot].length):
                self.passes[at(slot), rollouts.pairs[at(slot), at(move)] // method.actions] = 0

    @inlined
    def draw_number(self, method: Method, slot: int, pair: int, move: int) -> int:
        """Numbering draws by place, not by time, gives episodes that differ only in their opening
        the same slips once their paths meet, so most of the noise cancels."""
        state = pair // method.actions
        passes = self.passes[slot, at(state)]
        self.passes[slot, at(state)] = passes + 1
        return int((state << 24) + passes)
