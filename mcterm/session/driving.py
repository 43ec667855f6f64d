"""An episode that a person steers."""

import numpy as np

from mcterm.learn.memory import CUT_OFF, TERMINATED, Played
from mcterm.world.table import Table


class Drive:
    def __init__(self, table: Table) -> None:
        self._table, self._dice = table, np.random.default_rng()
        self.states = [table.first_state(self._dice)]
        self.actions: list[int] = []
        self.rewards: list[float] = []

    @property
    def is_over(self) -> bool:
        return self.states[-1] >= self._table.states

    def act(self, action: int) -> None:
        state, reward = self._table.step(self.states[-1], action, self._dice)
        self.states.append(state)
        self.actions.append(action)
        self.rewards.append(reward)

    def played(self) -> Played:
        ending = TERMINATED if self.is_over else CUT_OFF
        states, actions, rewards = map(np.array, (self.states, self.actions, self.rewards))
        return Played(states, actions, rewards, ending, from_start=True)
