"""Carrying what was learned into a world that has changed."""

import numpy as np

from mcterm.learn.learner import Learner
from mcterm.run.task import ExactTask
from mcterm.world.table import Floats


def carried_over(old: ExactTask, learner: Learner, new: ExactTask) -> tuple[Floats, Floats]:
    """Q and counts for the states of `new`, from the same cells of `old` where it had them."""
    q = new.first_q()
    counts = np.zeros_like(q)
    state = new.world.states_in(old.world)
    if not (found := state >= 0).any():
        return q, counts

    values, tried = learner.q[state[found]], learner.counts[state[found]]
    if not learner.trusts_first_values:
        # An action that was never tried must not come out on top of those that were.
        worst = values.min(axis=1, keepdims=True, where=tried > 0, initial=np.inf)
        just_worse = worst * np.where(worst < 0, 1.001, 0.999)
        values = np.where((tried == 0) & np.isfinite(worst), just_worse, values)
    q[found], counts[found] = values, tried
    return q, counts
