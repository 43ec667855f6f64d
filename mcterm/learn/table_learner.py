"""The learner on a world that is a table, where whole batches of episodes run compiled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.baselines import bootstraps, mover
from mcterm.learn.frontier import new_frontier
from mcterm.learn.learner import Arrays, Learner
from mcterm.learn.loop import trainer
from mcterm.learn.memory import RUNNING, TERMINATED, Episode, Played
from mcterm.learn.method import AVERAGE, FIRST, FRONTIER, ROUNDS
from mcterm.learn.rollout import ROBOT, episode_in, new_track
from mcterm.learn.settings import Settings
from mcterm.learn.simulator import simulate
from mcterm.world.table import Floats, Table

# What old returns are worth once the world has changed: enough to count, few enough to overturn.
STALE_WEIGHT = 5


class TableLearner(Learner):
    """With `target`, an action for each state, it measures that policy and never changes it."""

    def __init__(
        self,
        table: Table,
        settings: Settings,
        initial_q: Floats,
        place: NDArray[np.int32],
        target: NDArray[np.integer] | None = None,
    ) -> None:
        super().__init__(settings, initial_q, table.move.shape[1], target is not None)
        self._table, self._world = table, simulate(table, place)
        if target is not None:
            self.memory.greedy[:] = np.arange(table.states) * table.actions + target
        self._track = new_track(self.method, self.states, self.rules.step_limit)
        self._frontier = new_frontier(self.states * (self.method.starts == FRONTIER))

    def _train(self, until_steps: int, until_episodes: int) -> None:
        trainer(self.method)(
            self.rules,
            self._world,
            self.memory,
            self._track,
            self._frontier,
            self.tallies,
            self._recent,
            until_steps,
            until_episodes,
        )

    @property
    def sweeps(self) -> float:
        """How many times frontier starts have been through all the states."""
        return float(self._frontier.exam[0]["swept"] / self.states)

    def retune(self, settings: Settings) -> None:
        before = self.method
        super().retune(settings)
        self._track = new_track(self.method, self.states, self.rules.step_limit)
        if (before.update, before.starts) != (self.method.update, self.method.starts):
            self._frontier = new_frontier(self.states * (self.method.starts == FRONTIER))

    def inherit(self, old: Learner, counts: Floats) -> None:
        """Carry on from a learner in a world that has changed, whose Q is this one's initial Q.

        Best return and rounds would trust a stale value for ever, so to them it is only a guess.
        """
        self.tallies[:], self._recent[:] = old.tallies, old._recent
        self._forget_usual_return()
        if self.trusts_first_values:
            np.minimum(counts.ravel(), STALE_WEIGHT, out=self.memory.count)

    def last_episode(self) -> Played | None:
        lane = int(self._track.turn[0]["learned"]) - 1
        if lane < 0:
            return None
        robot = self._track.robots[lane]
        return self._played(episode_in(self._track, lane, int(robot["length"])), robot)

    def traced_episode(self) -> Played:
        """Train on the next episode, keeping the numbers of each update."""
        plain = self._track
        # Zeros take no memory until they are written to, and the limit may be millions of moves.
        self._track = plain._replace(trace=np.zeros((self.rules.step_limit, 4)))
        self.train(until_episodes=self.episodes + 1)
        played, self._track = self.last_episode(), plain
        assert played is not None and played.trace is not None
        played.trace[~played.trace.any(axis=1)] = np.nan
        return played

    def learn_from(self, played: Played) -> Played:
        """Learn from an episode that someone else steered. Returns it with its trace."""
        length, method = len(played.actions), self.method
        if not length:
            raise McTermError("an episode with no moves has nothing to teach")
        if method.update == ROUNDS:
            # Rounds count only the openings of their own trials, which would waste the drive.
            method = method._replace(update=AVERAGE, visits=FIRST, fixed_policy=True)
            self.memory = self.memory._replace(counted_at=np.zeros(self.q.size, np.uint32))
        pairs = (played.states[:-1] * self.actions + played.actions).astype(np.uint32)
        trace = np.full((length, 4), np.nan)
        episode = Episode(length, pairs, played.rewards.copy(), np.ones(length), trace)
        robots = np.zeros(1, ROBOT)
        robots[["ending", "state", "from_start"]] = played.ending, played.states[-1], True
        for move in range(length - 1) if bootstraps(method) else ():
            state, pair = int(played.states[move + 1]), int(pairs[move + 1])
            mover(method)(self.rules, self.memory, episode, move, state, pair, self.episodes)
        won = bool(self._table.is_win(int(played.states[-1])))
        # A driver's chances are unknown, so off-policy they are taken to be those of a random walk.
        self._teach(method, episode, robots, won, 1.0)
        return replace(played, rewards=episode.rewards, trace=trace)

    def arrays(self) -> Arrays:
        """The lanes may hold episodes that are played but not yet learned from."""
        track, frontier = self._track, self._frontier._asdict()
        longest = int(track.robots["length"].max())
        del frontier["stride"]
        lanes: Arrays = {"robots": track.robots, "turn": track.turn}
        lanes |= {"pairs": track.pairs[:, :longest], "rewards": track.rewards[:, :longest]}
        return super().arrays() | frontier | lanes

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        track, robots = self._track, arrays.get("robots", np.empty(0))
        if (robots.shape, robots.dtype) == (track.robots.shape, ROBOT):
            track.robots[:] = robots
        super().restore(arrays)
        turn, exam, robots = track.turn[0], self._frontier.exam[0], track.robots
        used, last_state = robots[: max(0, turn["played"])], self.states - 1
        in_hand = used[max(0, turn["learned"]) :]
        on_trial = np.count_nonzero(in_hand["from_start"] == 0) * (self.method.starts == FRONTIER)
        ranges = (
            (turn["played"], 0, len(robots)),
            (turn["learned"], 0, turn["played"]),
            (used["length"], 1, self.rules.step_limit),
            (used["state"], 0, self._table.next_state.max()),
            (used["state"][used["ending"] != TERMINATED], 0, last_state),
            (robots["ending"], 0, RUNNING - 1),
            (self.arrays()["pairs"], 0, self.q.size - 1),
            (self._frontier.queue, 0, last_state),
            ([exam["state"], exam["head"]], 0, last_state),
            (exam["waiting"], 0, self.states),
            (exam["trial"], 0, exam["trials"] - on_trial),
            (exam["swept"], 0, self.episodes),
        )
        for values, low, high in ranges:
            if np.any(np.less(values, low) | np.greater(values, high)):
                raise McTermError("its record of the episodes in hand is out of range")
