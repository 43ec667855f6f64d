"""A short random walk, and the settings that it suggests."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mcterm.learn.settings import MAX_STEP_LIMIT
from mcterm.run.evaluation import play
from mcterm.run.task import ExactTask
from mcterm.words import figure


class Probe(NamedTuple):
    mean_length: float
    was_cut: bool  # whether any walk was still going at the limit, so that the mean is too low
    success: float
    evenness: float  # the entropy of its visits, as a share of the most that it could be
    step_limit: int
    epsilon_episodes: int
    epsilon_floor: float

    def __str__(self) -> str:
        return (
            f"A random walk takes {'over ' * self.was_cut}{figure(self.mean_length, 3)} moves on "
            f"average and succeeds {self.success:.0%} of the time{' by then' * self.was_cut}. "
            f"The entropy of its visits is {self.evenness:.0%} of "
            f"the most possible. That suggests a step limit of {self.step_limit:,}, ε falling by e "
            f"every {self.epsilon_episodes:,} episodes, and an ε floor of {self.epsilon_floor:g}."
        )


@lru_cache(1)
def probe(task: ExactTask) -> Probe:
    table = task.world.table
    walks = play(task, np.full((1, table.actions), 1 / table.actions), seed=0)
    shares = walks.visits[walks.visits > 0] / walks.visits.sum()
    evenness = float(-shares @ np.log(shares)) / math.log(table.states) if table.states > 1 else 1.0
    length = float(walks.lengths.mean())
    return Probe(
        mean_length=length,
        was_cut=bool((walks.last_states < table.states).any()),
        success=float(table.is_win(walks.last_states.astype(np.uint32)).mean()),
        evenness=evenness + 0.0,
        # Twice the mean lets most random episodes finish.
        step_limit=min(_rounded(max(2 * length, 4 * (task.shortest or 1))), MAX_STEP_LIMIT),
        # The more lopsided the visits, the longer and the more a learner has to explore.
        epsilon_episodes=_rounded(10 * table.states * table.actions / max(evenness, 0.1)),
        epsilon_floor=round(0.05 + 0.25 * (1 - evenness), 2),
    )


def _rounded(value: float) -> int:
    return max(1, int(float(f"{value:.2g}")))
