"""The plainest way to explore, which the others change: from the start, ε-greedily."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcterm.learn.compiling.plain import inlined
from mcterm.learn.memory import Arrays, Episode, Memory, Record
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import epsilon_greedy
from mcterm.learn.rollout import Rollouts, episode_in, play
from mcterm.learn.simulator import Simulator

Range = tuple[ArrayLike, Any, Any]  # values, and the lowest and highest that they may be


class Starts:
    """Mixed into a named tuple of the arrays that this way of exploring remembers."""

    TITLE: ClassVar = ""  # for the method's name
    SLOTS: ClassVar = 1  # the most episodes that it begins at once

    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        return cls()

    @inlined
    def place_robots(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        rollouts: Rollouts,
        totals: Record,
    ) -> None:
        """Add robots away from the start. With none, the next episode begins at a real start."""

    @inlined
    def pick_start(
        self, method: Method, memory: Memory, starts: NDArray[np.uint32], drawn: int
    ) -> int:
        """Which of the real `starts` to leave from, in a world that lets it choose."""
        return drawn

    @inlined
    def choose(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        episode: Episode,
        move: int,
        state: int,
        bits: int,
    ) -> int:
        """The pair to take as `move`. After the first, it may set an ending and give NO_PAIR."""
        return epsilon_greedy(method, memory, state, episode.epsilon, bits)

    @inlined
    def play(
        self,
        method: Method,
        hyper: Hyperparameters,
        world: Simulator,
        memory: Memory,
        rollouts: Rollouts,
    ) -> None:
        """Play the episodes in hand. Only speed is a reason to change this."""
        play(method, hyper, world, memory, self, episode_in(rollouts, 0))

    @inlined
    def review(
        self, method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode
    ) -> None:
        """Take note of an episode that Q has just learned from."""

    def meet(self, state: int, alike: int) -> None:
        """A stepped world has shown a new state, after `alike` others in the same cell."""

    @property
    def sweeps(self) -> float:
        """How many times it has been through all the states."""
        return 0.0

    @property
    def is_finished(self) -> bool:
        return False

    def arrays(self) -> Arrays:
        """What a saved run keeps of it."""
        return {}

    def ranges(self, states: int, actions: int, in_hand: int) -> Iterable[Range]:
        """What its arrays must lie within after `restore`, as compiled code checks no index."""
        return ()


class NoMemory(NamedTuple):
    nothing: int = 0  # Numba cannot call a method of an empty tuple


class FromStart(NoMemory, Starts):
    pass
