"""The learner in a world that is a table, where whole batches of episodes run compiled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.compiling.kernels import Kernel, kernel
from mcterm.learn.compiling.plain import as_plain
from mcterm.learn.format_1 import upgraded
from mcterm.learn.loop import begin_turn, train
from mcterm.learn.memory import ACTIVITIES, RUNNING, TERMINATED, Arrays, Episode, Memory, Played
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.rollout import add_robot, new_rollouts, respond
from mcterm.learn.settings import Settings
from mcterm.learn.simulator import simulate
from mcterm.learn.starts.base import Range, Starts
from mcterm.learn.tabular import TabularLearner
from mcterm.learn.updates import learn
from mcterm.world.table import Floats, Table


class TableLearner(TabularLearner):
    """With `target`, an action for each state, it measures that policy and never changes it."""

    def __init__(
        self,
        table: Table,
        settings: Settings,
        first_q: Floats,
        place: NDArray[np.int32],
        target: NDArray[np.integer] | None = None,
    ) -> None:
        super().__init__(settings, first_q, table.move.shape[1], target is not None)
        self._table, self._world = table, simulate(table, place)
        if target is not None:
            self.memory.greedy[:] = np.arange(table.states) * table.actions + target

    def _kernel(self) -> Kernel:
        return kernel(train, self.method, *self._arguments(), 0, 0)

    def _train(self, kernel: Kernel, until_steps: int, until_episodes: int) -> None:
        kernel(*self._arguments(), until_steps, until_episodes)

    def _arguments(self) -> tuple[Any, ...]:
        return self.hyper, self._world, self.memory, self.starts, self.rollouts, self.log

    def learn_from(self, played: Played) -> Played:
        length, method = len(played.actions), self.method
        if not length:
            raise McTermError("an episode with no moves has nothing to teach")
        rollouts = new_rollouts(method, 1, length)._replace(trace=np.full((length, 4), np.nan))
        hyper = self.hyper._replace(planning_steps=0)
        memory, plain = as_plain(self.memory), as_plain(rollouts)
        begin_turn(hyper, memory, plain, self.episodes)
        # A driver's chances are unknown, so off-policy they are taken to be those of a random walk.
        plain.turn[0].epsilon = 1.0
        episode, states = add_robot(plain, 0, True), played.states.tolist()
        driver = _Driver((played.states[:-1] * self.actions + played.actions).tolist())
        episode.pairs[0], rollouts.rewards[0, :length] = driver.pairs[0], played.rewards
        for move, state in enumerate(states[1:]):
            ending = RUNNING if move + 1 < length else played.ending
            respond(method, hyper, memory, driver, episode, move, state, ending, 0)
        won = bool(self._table.is_win(states[-1]))
        learn(method, hyper, memory, episode, as_plain(self.log), won)
        return self._played(rollouts, 0)

    def arrays(self) -> Arrays:
        """Some episodes in hand may be played but not yet learned from."""
        robots, turn, pairs, rewards, *_ = self.rollouts
        longest = int(robots["length"].max())
        in_hand: Arrays = {"pairs": pairs[:, :longest], "rewards": rewards[:, :longest]}
        return super().arrays() | in_hand | {"robots": robots, "turn": turn}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        arrays = upgraded(arrays, self.arrays())
        own, saved = self.rollouts.robots, arrays.get("robots", np.empty(0))
        if (saved.shape, saved.dtype) == (own.shape, own.dtype):
            own[:] = saved  # which sets the shape that their moves must have
        super().restore(arrays)

    def _ranges(self) -> Iterable[Range]:
        robots, turn = self.rollouts.robots, self.rollouts.turn[0]
        used = robots[: max(0, turn["played"])]
        yield turn["played"], 0, len(robots)
        yield turn["learned"], 0, turn["played"]
        yield used["length"], 1, self.hyper.step_limit
        yield used["state"], 0, self._table.next_state.max()
        yield used["state"][used["ending"] != TERMINATED], 0, self.states - 1
        yield robots["ending"], 0, RUNNING - 1
        yield robots["activity"], 0, len(ACTIVITIES) - 1
        yield self.arrays()["pairs"], 0, self.q.size - 1
        yield from super()._ranges()


@dataclass
class _Driver(Starts):
    """Chooses what a person chose. After their last move the greedy policy stands in."""

    pairs: list[int]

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
        if move < len(self.pairs):
            return self.pairs[move]
        return super().choose(method._replace(explores=False), hyper, memory, episode, 1, state, 0)
