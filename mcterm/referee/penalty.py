"""How much a loss must cost, so that the optimal policy puts winning first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mcterm.referee.marking import WIN_TOLERANCE, best_success
from mcterm.referee.optimum import optimal_policy
from mcterm.referee.values import Discount, chain_values, winning
from mcterm.world.table import Table


def sufficient_penalty(
    table: Table, is_penalised: NDArray[np.bool_], trials: Sequence[float], gamma: float
) -> float:
    """The first of `trials` under which the optimal policy wins within WIN_TOLERANCE of the best
    possible rate, or else of the best rate that any of them gives. Those moves now cost the first.

    A larger penalty takes more samples to learn, so the trials should rise.
    """
    policy, possible, successes = None, None, []
    for trial in trials:
        changed = replace(table, reward=table.reward - (trial - trials[0]) * is_penalised)
        policy = optimal_policy(changed, Discount(gamma), policy)
        success = chain_values(winning(table.under(policy)), 1)[table.starts] @ table.start_chance
        if success >= 1 - WIN_TOLERANCE:
            return trial
        possible = best_success(table, policy) if possible is None else possible
        if success >= possible - WIN_TOLERANCE:
            return trial
        successes.append(success)
    return trials[int(np.argmax(np.array(successes) >= max(successes) - WIN_TOLERANCE))]
