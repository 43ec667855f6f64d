"""Exact values of a policy, and the optimal ones."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from mcterm.referee.equations import solve, solve_by_laps
from mcterm.world.table import Floats, Table

Policy = NDArray[np.integer]
Rows = NDArray[np.intp] | slice
ALL = slice(None)

# A policy that takes longer than this to finish is as good as stuck, and too much for float64.
MAX_EXPECTED_MOVES = 1e11
MAX_ITERATIONS = 1000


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


def expected(table: Table, by_move: Floats, states: Rows = ALL) -> Floats:
    """Average something known for each move over each action's outcomes: [state, action]."""
    if table.deterministic:
        return by_move
    chances = table.chance[states if len(table.chance) > 1 else ALL]
    total = np.zeros((len(by_move), table.actions))
    for moves, chance in zip(table.move.T, np.moveaxis(chances, -1, 0), strict=True):
        total += chance * np.where(chance > 0, by_move[:, moves], 0.0)
    return total


def backup(table: Table, values: Floats, gamma: float, states: Rows = ALL) -> Floats:
    """Q(s, a) = E[R + γV(s′)]."""
    after = table.next_state[states]
    by_move = values.take(after, mode="clip")
    by_move[(after >= table.states) | (gamma == 0)] = 0
    by_move *= gamma
    by_move += table.reward[states]
    return expected(table, by_move, states)


def best_within(table: Table, gamma: float, moves: int) -> float:
    """The best expected return from the start, when the episode is cut off after `moves`."""
    values = np.zeros(table.states)
    for _ in range(moves):
        values, before = backup(table, values, gamma).max(axis=1), values
        if np.array_equal(values, before):
            break
    return float(values[table.starts] @ table.start_chance)


def chain_values(chain: Table, gamma: float) -> Floats:
    """V of a one-action world. Undiscounted, it is −∞ where costs can run on for ever."""
    reward = expected(chain, chain.reward)[:, 0]
    if chain.deterministic:
        return _values_by_doubling(chain.next_state[:, 0], reward, gamma)
    steps = transitions(chain)
    settled, doomed = _endless_states(chain, steps, reward) if gamma == 1 else (False, False)
    free = np.flatnonzero(~np.broadcast_to(settled | doomed, chain.states))
    values = np.where(doomed, -np.inf, np.zeros(chain.states))
    if len(free):
        # The hair of extra discount keeps a nearly endless policy from making the system singular.
        steps.data *= min(gamma, 1 - 1e-15)
        onward = steps if len(free) == chain.states else steps[free][:, free]
        gains = np.stack([reward[free], np.ones(len(free))], axis=1)
        if chain.phase is None:
            solved, moves = solve(onward, gains).T
        else:
            solved, moves = solve_by_laps(onward, gains, chain.phase[free]).T
        is_finite = (moves > 0) & (moves < MAX_EXPECTED_MOVES)
        values[free] = np.where(is_finite | (reward.min() >= 0), solved, -np.inf)
    return values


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


def transitions(chain: Table) -> csr_array:
    """The chance of each live state after each live state."""
    after = chain.next_state[:, chain.move[0]]
    chance = np.broadcast_to(chain.chance[:, 0], after.shape)
    is_onward = (chance > 0) & (after < chain.states)
    offsets = np.zeros(chain.states + 1, np.int32)
    np.cumsum(is_onward.sum(axis=1, dtype=np.int32), out=offsets[1:])
    entries = chance[is_onward], after[is_onward].view(np.int32), offsets
    steps = csr_array(entries, shape=(chain.states, chain.states))
    steps.sum_duplicates()
    return steps


def _endless_states(
    chain: Table, steps: csr_array, reward: Floats
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """States that circle for ever at no cost, and states that may come to circle at a cost."""
    count, group = connected_components(steps, connection="strong")
    rows, columns = steps.nonzero()
    is_open = np.zeros(count, bool)
    is_open[group[rows[group[rows] != group[columns]]]] = True
    can_end = expected(chain, (chain.next_state >= chain.states).astype(float))[:, 0] > 0
    is_open[group[can_end]] = True
    closed = ~is_open[group]
    costly = np.flatnonzero(closed & (reward != 0))
    if not len(costly):
        return closed, np.zeros(chain.states, bool)
    return closed, np.isfinite(dijkstra(steps.T, indices=costly, min_only=True))


def policy_values(table: Table, policy: Policy | Floats, discount: Discount) -> Floats:
    parts = discount.split(table.under(policy))
    return np.asarray(np.sum([chain_values(part, gamma) for part, gamma in parts], axis=0))


def expected_moves(chain: Table) -> Floats:
    """Until the episode ends, from each state of a one-action world; infinite if it may never."""
    return -chain_values(replace(chain, reward=np.full_like(chain.reward, -1)), 1)


def action_values(table: Table, policy: Policy, discount: Discount) -> Floats:
    """Q of each action followed by `policy`."""
    first, *others = (
        backup(part, chain_values(part.under(policy), gamma), gamma)
        for part, gamma in discount.split(table)
    )
    return first + others[0] if others else first


def optimal_policy(table: Table, discount: Discount) -> tuple[Policy, Floats]:
    """Policy iteration. Returns the optimal policy and its values.

    It begins from the cheapest routes, which are usually optimal already, and which also settle
    the ties that a small γ leaves far from the goal.
    """
    policy = _cheapest_routes(table)
    rows = np.arange(table.states)
    for _ in range(MAX_ITERATIONS):
        q = action_values(table, policy, discount)
        values, best = q[rows, policy], q.argmax(axis=1)
        gain = q[rows, best]
        with np.errstate(invalid="ignore"):
            better = gain - values > 1e-11 * np.abs(gain) + 1e-13
        if not better.any():
            break
        policy[better] = best[better]
    return policy, values


def _cheapest_routes(table: Table) -> Policy:
    """Dijkstra's search from the ends, as if each action always had its likeliest outcome."""
    states, actions = table.states, table.actions
    after, reward = table.next_state, table.reward
    if not table.deterministic:
        moves = table.move[np.arange(actions), table.likeliest]
        after, reward = np.take_along_axis(after, moves, 1), np.take_along_axis(reward, moves, 1)
    cost = np.maximum(-reward, 1e-6)
    # Any route to a win comes before any loss; policy iteration decides if that is right.
    cost[after >= states + table.wins] += cost.sum()
    offsets = np.minimum(np.arange(states + 2, dtype=np.int32), states) * np.int32(actions)
    backwards = csr_array(
        (cost.ravel(), np.minimum(after, states).ravel().view(np.int32), offsets),
        shape=(states + 1, states + 1),
    ).T.tocsr()
    distance = dijkstra(backwards, indices=[states], min_only=True)
    del backwards
    cost += distance.take(after, mode="clip")
    return np.asarray(cost.argmin(axis=1), np.min_scalar_type(actions))
