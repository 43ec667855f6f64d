"""The learner as the rest of the program sees it: its tables, and what can be asked of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.lesson import teacher
from mcterm.learn.memory import RECENT_EPISODES, TALLY, Episode, Memory, Played, Record
from mcterm.learn.method import (
    EVERY,
    FIRST,
    LAST,
    NEVER,
    Method,
    epsilon_at,
    method_for,
    rules_for,
)
from mcterm.learn.policy import PAIR, TIED, UNKNOWN, trusts_first_values
from mcterm.learn.settings import Settings
from mcterm.world.table import Floats

Arrays = dict[str, NDArray[Any]]

# Past this many states, the chart of first against every visits would double the memory used.
MOST_STATES_COMPARED = 16_384


class Learner(ABC):
    """`settings` are resolved. `initial_q` has a row for each state."""

    def __init__(
        self, settings: Settings, initial_q: Floats, outcomes: int, fixed_policy: bool = False
    ) -> None:
        self.actions = initial_q.shape[1]
        self._outcomes, self._fixed_policy = outcomes, fixed_policy
        self.tallies = np.zeros(1, TALLY)
        self._recent = np.zeros(RECENT_EPISODES, np.int64)
        self._adopt(settings)
        self.memory = self._new_memory(initial_q)

    @abstractmethod
    def _train(self, until_steps: int, until_episodes: int) -> None: ...

    @abstractmethod
    def last_episode(self) -> Played | None: ...

    def train(self, until_steps: int = NEVER, until_episodes: int = NEVER) -> None:
        """Play whole episodes until either total is reached."""
        switch = self.settings.switch_after
        if switch is not None and self.episodes < switch < until_episodes:
            self._train(until_steps, switch)
        self._train(until_steps, until_episodes)

    def retune(self, settings: Settings) -> None:
        """Go on from the same Q with other settings."""
        old, before = self.memory, self._method
        self._adopt(settings)
        if not settings.rollback:
            self._forget_usual_return()
        self.memory = self._new_memory(self.q)._replace(q=old.q)
        # An average is not a best return, and a weight is not a count.
        if (before.update, before.importance) == (self._method.update, self._method.importance):
            self.memory = self.memory._replace(count=old.count, greedy=old.greedy)
        elif self.trusts_first_values:
            np.minimum(old.count, 1, out=self.memory.count)
        if len(old.by_visits):
            self.memory = self.memory._replace(by_visits=old.by_visits)

    @property
    def method(self) -> Method:
        switch = self.settings.switch_after
        if switch is not None and self.episodes >= switch:
            return self._method._replace(visits=EVERY)
        return self._method

    @property
    def trusts_first_values(self) -> bool:
        """If not, the Q of a pair with no return is a guess that any tried pair overrules."""
        return trusts_first_values(self._method)

    @property
    def tally(self) -> Record:
        return self.tallies[0]

    @property
    def episodes(self) -> int:
        return int(self.tally["episodes"])

    @property
    def steps(self) -> int:
        return int(self.tally["steps"])

    @property
    def epsilon(self) -> float:
        return epsilon_at(self.rules, self.episodes, bool(self.tally["rolled_back"]))

    @property
    def states(self) -> int:
        return len(self.memory.greedy)

    @property
    def q(self) -> Floats:
        return self.memory.q.reshape(-1, self.actions)[: self.states]

    @property
    def counts(self) -> Floats:
        return self.memory.count.reshape(-1, self.actions)[: self.states]

    @property
    def policy(self) -> NDArray[np.uint32]:
        """The greedy action in each state."""
        first_pairs = np.arange(self.states, dtype=np.uint32) * np.uint32(self.actions)
        return (self.memory.greedy[: self.states] & np.uint32(PAIR)) - first_pairs

    def greedy_action(self, state: int) -> int:
        return int((self.memory.greedy.data[state] & PAIR) % self.actions)

    def has_no_idea(self, states: NDArray[np.uint32]) -> bool:
        return bool((self.memory.greedy[states] >= UNKNOWN).all())

    @property
    def recent_lengths(self) -> NDArray[np.int64]:
        """Of the latest episodes that began at the start, oldest first."""
        count = int(self.tally["start_episodes"])
        return self._recent[np.arange(max(0, count - RECENT_EPISODES), count) % RECENT_EPISODES]

    def arrays(self) -> Arrays:
        """All that a run needs to go on from here. These are the live arrays, not copies."""
        memory = self.memory._asdict()
        del memory["counted_at"]
        return {**memory, "tally": self.tallies, "recent": self._recent}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, own in self.arrays().items():
            saved = arrays.get(name)
            if saved is None or (saved.shape, saved.dtype) != (own.shape, own.dtype):
                raise McTermError(f"its {name} table does not fit its world and settings")
            own[...] = saved
        # Compiled code checks no index, so nothing out of range may reach it.
        counters = [self.tally[name] for name in ("episodes", "steps", "start_episodes", "judged")]
        q, count, greedy = self.memory[:3]
        is_own_pair = (greedy & PAIR) // self.actions == np.arange(len(greedy))
        if not (is_own_pair.all() and 0 <= min(counters) <= max(counters) < NEVER):
            raise McTermError("its policy or its totals are out of range")
        if np.isnan(q).any() or not (np.isfinite(count) & (count >= 0)).all():
            raise McTermError("its values or its counts are out of range")

    def _forget_usual_return(self) -> None:
        """Rollback begins again: a raised ε drops back, and old returns judge no new ones."""
        self.tally["rolled_back"] = self.tally["judged"] = 0

    def _adopt(self, settings: Settings) -> None:
        self.settings, self.rules = settings, rules_for(settings)
        self._method = method_for(settings, self.actions, self._outcomes, self._fixed_policy)

    def _new_memory(self, q: Floats) -> Memory:
        method, (states, actions) = self._method, q.shape
        best = q == q.max(axis=1, keepdims=True)
        greedy = np.arange(states, dtype=np.uint32) * np.uint32(actions)
        greedy += best.argmax(axis=1).astype(np.uint32)
        greedy[best.sum(axis=1) > 1] |= TIED
        if not trusts_first_values(method):
            greedy |= np.uint32(UNKNOWN)
        compared = q.size * (states <= MOST_STATES_COMPARED)
        return Memory(
            q=q.ravel(),
            count=np.zeros(q.size),
            greedy=greedy,
            counted_at=np.zeros(q.size if method.visits in (FIRST, LAST) else compared, np.uint32),
            pending=np.zeros((q.size * method.batches, 2)),
            by_visits=np.zeros((compared, 2, 2)),
        )

    def _teach(
        self, method: Method, episode: Episode, robots: NDArray[np.void], won: bool, epsilon: float
    ) -> None:
        teach = teacher(method)
        teach(self.rules, self.memory, episode, robots, self.tallies, self._recent, won, epsilon)

    def _played(self, episode: Episode, robot: Record) -> Played:
        states, actions = np.divmod(episode.pairs[: episode.length].astype(np.int64), self.actions)
        return Played(
            np.append(states, robot["state"]),
            actions,
            episode.rewards[: episode.length].copy(),
            int(robot["ending"]),
            bool(robot["from_start"]),
            episode.trace[: len(actions)].copy() if len(episode.trace) else None,
        )
