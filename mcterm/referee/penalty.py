"""How much a loss must cost, so that the optimal policy puts winning first."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mcterm.referee.marking import WIN_TOLERANCE, best_success
from mcterm.referee.optimum import optimal_policy
from mcterm.referee.values import Discount, chain_values, winning
from mcterm.world.table import Table

MAX_PENALTY = 1e9


def sufficient_penalty(table: Table, is_penalised: NDArray[np.bool_], penalty: float) -> float:
    """Double `penalty`, which those moves cost now, until the undiscounted optimal policy wins
    within WIN_TOLERANCE of the best possible rate. If no penalty would do that, it stays as it is.

    It grows no further, because a larger one takes more samples to learn.
    """
    policy, possible, trial = None, None, penalty
    while trial <= MAX_PENALTY:
        stricter = replace(table, reward=table.reward - (trial - penalty) * is_penalised)
        policy = optimal_policy(stricter, Discount(), policy)
        success = chain_values(winning(table.under(policy)), 1)[table.starts] @ table.start_chance
        if success >= 1 - WIN_TOLERANCE:
            return trial
        possible = best_success(table, policy) if possible is None else possible
        if success >= possible - WIN_TOLERANCE:
            return trial
        trial *= 2
    return penalty
