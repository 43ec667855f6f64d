"""What a learner remembers. A *pair* is a state and an action: state * actions + action."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined_property
from mcterm.world.table import Floats

# How an episode stands. Only TERMINATED is the world's doing; the other ends are truncations.
TERMINATED, CUT_OFF, STALLED, LOST, RUNNING = range(5)

# What the robot set out to do in an episode.
ACTIVITIES = ("exploring", "placed", "searching", "returning", "checking", "following")
EXPLORING, PLACED, SEARCHING, RETURNING, CHECKING, FOLLOWING = range(len(ACTIVITIES))

Arrays = dict[str, NDArray[Any]]
Record = Any  # one element of a structured array, whose fields are read as attributes


def record_type(whole: str, real: str = "") -> np.dtype[np.void]:
    named = [(name, "<i8") for name in whole.split()] + [(name, "<f8") for name in real.split()]
    return np.dtype(named)


# The robot in one episode. `state` is where it ended.
ROBOT = record_type("""
    ending length state random_state patience moves_in_place stalls from_start
    activity explores_from
""")
# Whether the last episode was dropped, and the returns that the next is judged against.
ROLLBACK = record_type("dropped judged", real="usual_return variance")


class Memory(NamedTuple):
    q: Floats  # [pair]
    # [pair] returns behind each value, or their weight off-policy
    count: Floats  # type: ignore[assignment]
    greedy: NDArray[np.uint32]  # [state] see policy.py
    walked: NDArray[np.bool_]  # [state] stood in, which a count may not show
    rollback: NDArray[np.void]  # one ROLLBACK record
    # The rest are empty unless the method needs them.
    counted_at: NDArray[np.uint32]  # [pair] the move of this episode whose visit counts
    pending: Floats  # [pair, (sum, count)] returns waiting for their batch to fill
    by_visits: Floats  # [pair, (first, every), (sum, count)] for the chart of their gap


class Episode(NamedTuple):
    """The episode in hand. The arrays may be longer than `robot.length`."""

    robots: NDArray[np.void]
    slot: int
    pairs: NDArray[np.uint32]  # [move]
    rewards: Floats  # [move]
    ratios: Floats  # [move] importance weights; empty when on-policy
    trace: Floats  # [move, (return, Q before, Q after, count)]; empty unless someone is looking
    epsilon: float
    step_size: float

    @inlined_property
    def robot(self) -> Record:
        return self.robots[at(self.slot)]


@dataclass(frozen=True, eq=False)
class Played:
    """One episode, as others see it. `states` has one entry more than the rest: where it ended."""

    states: NDArray[np.int64]
    actions: NDArray[np.int64]
    rewards: Floats
    ending: int
    from_start: bool
    trace: Floats | None = None  # see Episode; NaN where nothing was learned
    activity: str = ACTIVITIES[EXPLORING]
    explores_from: int = 0  # the moves before this one retraced a known way
    note: str = ""  # what else its learner does, for the update view

    def counted_updates(self) -> tuple[bool, bool]:
        """Whether any visit counted, and whether any that did changed Q or gave it a value."""
        assert self.trace is not None
        _, before, after, count = self.trace[~np.isnan(self.trace[:, 1])].T
        return len(count) > 0, bool(((before != after) | (count == 1)).any())
