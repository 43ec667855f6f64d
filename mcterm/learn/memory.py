"""Everything the learner remembers. A *pair* is a state and an action: state * actions + action."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.world.table import Floats

# How an episode stands. Only TERMINATED is the world's doing; the other ends are truncations.
TERMINATED, CUT_OFF, STALLED, LOST, RUNNING = range(5)

RECENT_EPISODES = 512

Record = Any  # one element of a structured array, whose fields are read as attributes


class Memory(NamedTuple):
    q: Floats  # [pair]
    # [pair] returns behind each value, or their weight off-policy
    count: Floats  # type: ignore[assignment]
    greedy: NDArray[np.uint32]  # [state] see policy.py
    # The rest are empty unless the method needs them.
    counted_at: NDArray[np.uint32]  # [pair] the move of this episode whose visit counts
    pending: Floats  # [pair, (sum, count)] returns waiting for their batch to fill
    by_visits: Floats  # [pair, (first, every), (sum, count)] for the chart of their gap


class Episode(NamedTuple):
    length: int  # the arrays may be longer, since slicing them costs as much as a few moves
    pairs: NDArray[np.uint32]  # [move]
    rewards: Floats  # [move]
    ratios: Floats  # [move] importance weights; empty when on-policy
    trace: Floats  # [move, (return, Q before, Q after, count)]; empty unless someone is looking


@dataclass(frozen=True, eq=False)
class Played:
    """One episode. `states` has one entry more than the rest: where it ended."""

    states: NDArray[np.int64]
    actions: NDArray[np.int64]
    rewards: Floats
    ending: int
    from_start: bool
    trace: Floats | None = None  # see Episode; NaN where nothing was learned


def record_type(whole: str, real: str = "") -> np.dtype[np.void]:
    named = [(name, "<i8") for name in whole.split()] + [(name, "<f8") for name in real.split()]
    return np.dtype(named)


# Running totals. Those named start_ cover the episodes that began at the world's own start.
TALLY = record_type(
    whole="""
        episodes steps wins cutoffs stalls rollbacks rolled_back judged
        start_episodes start_steps start_wins start_cutoffs
    """,
    real="start_return usual_return return_variance",
)
