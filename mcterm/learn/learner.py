"""What the rest of the program asks of anything that learns.

A new kind of learner defines `train`, `q` and `counts`, and calls `record` after each episode.
Everything else has a default.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.compiling.plain import as_plain
from mcterm.learn.memory import TERMINATED, Arrays, Played
from mcterm.learn.method import NEVER
from mcterm.learn.resolving import method_name
from mcterm.learn.settings import Settings
from mcterm.learn.totals import RECENT_EPISODES, Totals, count_episode, new_log
from mcterm.world.table import Floats

# What old returns are worth once the world has changed: enough to count, few enough to overturn.
STALE_WEIGHT = 5


class Learner(ABC):
    # If not, the Q of a pair with no return is a guess that any tried pair overrules.
    trusts_first_values = True
    is_ready = True  # False while it is loading, which does not count as training
    most_steps = NEVER  # that a run with no budget may ask of it
    # What `work` and `episodes` count. A planner takes no steps, and has backups and sweeps.
    work_unit, episode_unit = "step", "episode"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings  # resolved
        self.log = new_log()
        self.running_totals = as_plain(self.log).totals[0]  # the fields of Totals, to add to
        self._last: Played | None = None

    @abstractmethod
    def train(
        self, until_steps: int = NEVER, until_episodes: int = NEVER, seconds: float = math.inf
    ) -> None:
        """Play whole episodes until either total is reached. `until_steps` is in `work`.

        A learner that is running slowly returns early, after about `seconds`.
        """

    @property
    @abstractmethod
    def q(self) -> Floats:
        """[state, action]"""

    @property
    @abstractmethod
    def counts(self) -> Floats:
        """[state, action] how many returns or updates are behind each value."""

    def prepare(self) -> None:  # noqa: B027
        """Wait until training runs at full speed, for a caller that is about to time it."""

    # What it has learned

    @property
    def name(self) -> str:
        """The method in words."""
        return method_name(self.settings)

    @property
    def states(self) -> int:
        return len(self.q)

    @property
    def actions(self) -> int:
        return int(self.q.shape[1])

    @property
    def policy(self) -> NDArray[np.uint32]:
        """The greedy action in each state: the first of equals."""
        return np.asarray(self.q.argmax(axis=1), np.uint32)

    @property
    def state_values(self) -> Floats | None:
        """[state] V, if it measures some other policy than the greedy one."""
        return None

    def greedy_action(self, state: int) -> int:
        return int(self.q[state].argmax())

    def has_no_idea(self, states: NDArray[np.uint32]) -> bool:
        """Whether the policy is a mere guess in all of `states`."""
        return False

    @property
    def visited(self) -> NDArray[np.bool_]:
        """[state] whether the robot has stood there, even if no return has come of it."""
        return np.asarray(self.counts @ np.ones(self.actions) > 0)

    @property
    def visit_gap(self) -> float:
        """The mean distance between first-visit and every-visit estimates, if it keeps both."""
        return math.nan

    @property
    def keys(self) -> Mapping[Any, int]:
        """The state number of each key met so far, in a world that can only be stepped."""
        return {}

    # How it is going

    @property
    def totals(self) -> Totals:
        return Totals(*self.log.totals[0].item())

    @property
    def episodes(self) -> int:
        return int(self.running_totals.episodes)

    @property
    def steps(self) -> int:
        return int(self.running_totals.steps)

    @property
    def work(self) -> int:
        """What budgets, the pace and the history are measured in."""
        return self.steps + int(self.running_totals.sweep_backups)

    @property
    def recent(self) -> NDArray[np.void]:
        """The latest episodes from the start, oldest first, with the fields of `totals.RESULT`."""
        count = self.running_totals.start_episodes
        rows = self.log.recent[np.arange(max(0, count - RECENT_EPISODES), count) % RECENT_EPISODES]
        return np.asarray(rows[rows["length"] > 0])

    @property
    def epsilon(self) -> float:
        return 0.0

    @property
    def sweeps(self) -> float:
        """How many times it has been through all the states, if it works that way."""
        return 0.0

    @property
    def is_finished(self) -> bool:
        """Whether it has found, by its own means, that there is nothing more to learn."""
        return False

    @property
    def wanted_changes(self) -> dict[str, Any]:
        """Settings that suit what it has found out about the world. `train` returns to say so."""
        return {}

    def last_episode(self) -> Played | None:
        return self._last

    def record(self, played: Played, won: bool) -> None:
        """Count an episode that was played in Python."""
        rewards, gamma = played.rewards, self.settings.gamma or 0.0
        earned = float(rewards @ gamma ** np.arange(len(rewards)))
        outcome = len(rewards), earned, float(rewards.sum()), won, played.ending == TERMINATED
        count_episode(as_plain(self.log), played.from_start, *outcome)
        self._last = played

    def traced_episode(self) -> Played:
        """Train on the next episode, keeping the numbers of each update."""
        raise McTermError(f"{self.name} cannot show its updates one by one")

    def learn_from(self, played: Played) -> Played:
        """Learn from an episode that someone else steered. Returns it with its trace."""
        raise McTermError(f"{self.name} cannot learn from an episode driven by hand")

    # Going on

    def retune(self, settings: Settings) -> None:
        """Go on from the same Q with other settings that suit this kind of learner."""
        self.settings = settings

    def carry_on(self, old: "Learner", counts: Floats) -> None:
        """Take over from `old`, after the world or the kind of learner has changed.

        This learner was made with the old values as its first Q, and `counts` go with them.
        """
        self.log.totals[:], self.log.recent[:] = old.log

    def set_aside(self) -> None:  # noqa: B027
        """Its run has been replaced for now, so it must not go on using the processor."""

    def release(self) -> None:  # noqa: B027
        """Give up any process of its own. After that it may be unable to train."""

    def arrays(self) -> Arrays:
        """All that a run needs to go on from here. These are the live arrays, not copies."""
        return self.log._asdict()

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, own in self.arrays().items():
            saved = arrays.get(name)
            if saved is None or (saved.shape, saved.dtype) != (own.shape, own.dtype):
                raise McTermError(f"its {name} table does not fit its world and settings")
            own[...] = saved
        counters = [total for total in self.totals if isinstance(total, int)]
        if not 0 <= min(counters) <= max(counters) < NEVER:
            raise McTermError("its totals are out of range")
