"""Exact values of a policy."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from mcterm.referee.equations import solve
from mcterm.world.table import Floats, Table

Policy = NDArray[np.integer]

# A policy that takes longer than this to finish is as good as stuck, and too much for float64.
MAX_EXPECTED_MOVES = 1e11


@dataclass(frozen=True)
class Discount:
    gamma: float = 1.0
    final_gamma: float | None = None  # for the reward that ends the episode

    def split(self, table: Table) -> list[tuple[Table, float]]:
        """Parts with one discount each, whose values add up to the whole."""
        if self.final_gamma is None:
            return [(table, self.gamma)]
        final = table.reward * (table.next_state >= table.states)
        return [
            (replace(table, reward=table.reward - final), self.gamma),
            (replace(table, reward=final), self.final_gamma),
        ]


def best_within(table: Table, gamma: float, moves: int) -> float:
    """The best expected return from the start, when the episode is cut off after `moves`."""
    values = np.zeros(table.states)
    for _ in range(moves):
        values, before = table.backup(values, gamma).max(axis=1), values
        if np.array_equal(values, before):
            break
    return float(values[table.starts] @ table.start_chance)


def chain_values(chain: Table, gamma: float) -> Floats:
    """V of a one-action world. Undiscounted, it is −∞ where costs can run on for ever."""
    return chain_totals(chain, chain.expected(chain.reward), gamma)[:, 0]


def chain_totals(chain: Table, gains: Floats, gamma: float) -> Floats:
    """The same for each column of `gains`, which is what each state pays. They share the work."""
    if chain.deterministic:
        after = chain.next_state[:, 0]
        return np.stack([_values_by_doubling(after, each, gamma) for each in gains.T], axis=1)
    steps = transitions(chain)
    closed = _closed_states(chain, steps) if gamma == 1 else np.zeros(chain.states, bool)
    totals = np.zeros(gains.shape)
    if len(free := np.flatnonzero(~closed)):
        # The hair of extra discount keeps a nearly endless policy from making the system singular.
        onward = (steps[free][:, free] if closed.any() else steps) * min(gamma, 1 - 1e-15)
        phase = None if chain.phase is None else chain.phase[free]
        solved, moves = solve(onward, gains[free], phase)
        is_finite = (moves > 0) & (moves < MAX_EXPECTED_MOVES)
        totals[free] = np.where(is_finite[:, None] | (gains.min(axis=0) >= 0), solved, -np.inf)
    for total, gain in zip(totals.T, gains.T, strict=True):
        if len(costly := np.flatnonzero(closed & (gain != 0))):
            total[np.isfinite(dijkstra(steps.T, indices=costly, min_only=True))] = -np.inf
    return totals


def _values_by_doubling(after: NDArray[np.uint32], reward: Floats, gamma: float) -> Floats:
    """With no randomness, the values of 2n moves follow from those of n moves."""
    end = len(after)
    ahead, values = np.append(np.minimum(after, end), end), np.append(reward, 0.0)
    pays = values != 0
    reach, discount = 1, gamma
    while discount > 0 and (gamma < 1 or reach < end) and ahead.min() < end:
        values += discount * values[ahead]
        pays |= pays[ahead]
        ahead = ahead[ahead]
        reach, discount = 2 * reach, discount * discount
    if gamma == 1:
        values[pays[ahead]] = -np.inf
    return values[:-1]


def transitions(table: Table) -> csr_array:
    """The chance of each live state after each pair, in rows of `action * states + state`."""
    after = np.moveaxis(table.next_state[:, table.move], 1, 0)
    chance = np.broadcast_to(np.moveaxis(table.chance, 1, 0), after.shape)
    is_onward = (chance > 0) & (after < table.states)
    offsets = np.zeros(table.actions * table.states + 1, np.int32)
    np.cumsum(is_onward.sum(axis=2, dtype=np.int32), out=offsets[1:])
    entries = chance[is_onward], after[is_onward].view(np.int32), offsets
    steps = csr_array(entries, shape=(len(offsets) - 1, table.states))
    steps.sum_duplicates()
    return steps


def _closed_states(chain: Table, steps: csr_array) -> NDArray[np.bool_]:
    """Those that a policy goes round and round for ever."""
    count, group = connected_components(steps, connection="strong")
    rows, columns = steps.nonzero()
    is_open = np.zeros(count, bool)
    is_open[group[rows[group[rows] != group[columns]]]] = True
    can_end = chain.expected((chain.next_state >= chain.states).astype(float))[:, 0] > 0
    is_open[group[can_end]] = True
    return np.asarray(~is_open[group])


def policy_values(table: Table, policy: Policy | Floats, discount: Discount) -> Floats:
    return discounted_values(table.under(policy), discount)


def discounted_values(chain: Table, discount: Discount) -> Floats:
    parts = discount.split(chain)
    return np.asarray(np.sum([chain_values(part, gamma) for part, gamma in parts], axis=0))


def expected_moves(chain: Table) -> Floats:
    """Until the episode ends, from each state of a one-action world; infinite if it may never."""
    return -chain_values(replace(chain, reward=np.full_like(chain.reward, -1)), 1)


def action_values(table: Table, policy: Policy, discount: Discount) -> Floats:
    """Q of each action followed by `policy`."""
    first, *others = (
        part.backup(chain_values(part.under(policy), gamma), gamma)
        for part, gamma in discount.split(table)
    )
    return first + others[0] if others else first


def winning(table: Table) -> Table:
    """The same world, paying 1 for a win and nothing else."""
    return replace(table, reward=table.is_win(table.next_state).astype(float))
