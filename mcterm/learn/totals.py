"""Counting episodes, in the same way for every learner."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import inlined
from mcterm.learn.memory import record_type

RECENT_EPISODES = 4096


class Totals(NamedTuple):
    episodes: int
    steps: int
    placed: int  # episodes that began away from a real start
    wins: int
    cutoffs: int
    stalls: int
    rollbacks: int
    backups: int  # updates made from a model of the world
    sweep_backups: int  # those of them that a planner made, which count as its work
    # These cover the episodes that began at a real start.
    start_episodes: int
    start_steps: int
    start_wins: int
    start_win_steps: int
    start_cutoffs: int
    start_return: float


TOTALS = np.dtype(
    [(name, "<i8" if kind is int else "<f8") for name, kind in Totals.__annotations__.items()]
)
# `episodes` and `steps` are the totals at its end. `earned` is discounted, and `reward` is not.
RESULT = record_type("episodes steps length won terminated", real="earned reward")


class Log(NamedTuple):
    totals: NDArray[np.void]  # one TOTALS record
    recent: NDArray[np.void]  # a ring with a RESULT for each of the latest episodes from the start


def new_log() -> Log:
    return Log(np.zeros(1, TOTALS), np.zeros(RECENT_EPISODES, RESULT))


@inlined
def count_episode(
    log: Log,
    from_start: bool,
    length: int,
    earned: float,
    reward: float,
    won: bool,
    terminated: bool,
) -> None:
    totals = log.totals[0]
    totals.episodes += 1
    totals.steps += length
    totals.wins += won
    totals.cutoffs += not terminated
    if not from_start:
        totals.placed += 1
        return
    result = log.recent[totals.start_episodes % RECENT_EPISODES]
    result.episodes, result.steps = totals.episodes, totals.steps
    result.length, result.earned, result.reward = length, earned, reward
    result.won, result.terminated = won, terminated
    totals.start_episodes += 1
    totals.start_steps += length
    totals.start_wins += won
    totals.start_win_steps += length if won else 0
    totals.start_cutoffs += not terminated
    totals.start_return += earned
