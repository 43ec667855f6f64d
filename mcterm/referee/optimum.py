"""The optimal policy of any table, by policy iteration."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from mcterm.referee.equations import solve
from mcterm.referee.values import (
    Discount,
    Policy,
    action_values,
    chain_values,
    transitions,
)
from mcterm.world.table import Floats, Table

# While searching, this stands in for a γ of 1. A policy that never ends then has values that are
# very low and not all −∞, so it is plain which changes would help.
NEARLY_ONE = 1 - 1e-12
SWEEPS = 60
# Policy iteration need not settle where the last reward has a discount of its own.
MAX_ITERATIONS_WITH_TWO_DISCOUNTS = 1000


def optimal_policy(table: Table, discount: Discount, first: Policy | None = None) -> Policy:
    """Improve `first` until nothing can be gained.

    By default that is the cheapest routes, which are often optimal already, and which also settle
    the ties that a small γ leaves far from the goal.
    """
    policy = _cheapest_routes(table) if first is None else first.copy()
    if discount.final_gamma is not None:
        return _improve_with_two_discounts(table, discount, policy)
    values = _improve(table, discount.gamma, policy)
    if discount.gamma == 1 and values.min() < 0:
        # Never ending can beat any ending, though no single change of action shows a gain.
        is_free = _free_for_ever(table)
        if (stays := is_free.any(axis=1) & (values < 0)).any():
            policy[stays] = is_free[stays].argmax(axis=1)
            _improve(table, 1, policy)
    return policy


def returns_have_no_limit(table: Table) -> bool:
    """Whether, with no discount, some circuit earns more each time round."""
    if table.reward.max(initial=0, where=table.next_state < table.states) == 0:
        return False
    # Let every state stop for nothing. Then the best policy goes on for ever only if that pays.
    states, moves = table.next_state.shape
    may_stop = replace(
        table,
        next_state=np.pad(table.next_state, ((0, 0), (0, 1)), constant_values=states),
        reward=np.pad(table.reward, ((0, 0), (0, 1))),
        move=np.pad(table.move, ((0, 1), (0, 0)), constant_values=moves),
        chance=np.pad(table.chance, ((0, 0), (0, 1), (0, 0)), "edge"),
    )
    policy = np.full(states, table.actions)
    _improve(may_stop, 1, policy)
    return bool(np.isinf(chain_values(may_stop.under(policy), 1)).any())


def _improve(table: Table, gamma: float, policy: Policy) -> Floats:
    """Change `policy` in place, and return its values.

    Between exact solutions come sweeps of value iteration. Each is far cheaper than a solution,
    and carries a gain one move further, so that few solutions are needed.
    """
    gamma, sweeper = min(gamma, NEARLY_ONE), None
    while True:
        values, error = _evaluate(table.under(policy), gamma)
        if not (table.backup(values, gamma).max(axis=1) > values + error).any():
            return values
        sweeper = sweeper or _Sweeper(table, gamma)
        before = policy.copy()
        sweeper.sweep(policy, values, error)
        if np.array_equal(policy, before):
            return values


def _evaluate(chain: Table, gamma: float) -> tuple[Floats, Floats]:
    """Values, and how far rounding may have moved each."""
    if chain.deterministic:
        values = chain_values(chain, gamma)
        return values, 1e-11 * abs(values) + 1e-13
    gains = chain.expected(chain.reward)
    solved, moves = solve(transitions(chain) * gamma, gains, chain.phase)
    return solved[:, 0], (1e-11 + 4e-16 * abs(moves)) * abs(solved[:, 0]) + 1e-13


class _Sweeper:
    def __init__(self, table: Table, gamma: float) -> None:
        self._onward = transitions(table) * gamma
        self._reward = np.ascontiguousarray(table.expected(table.reward).T)

    def sweep(self, policy: Policy, values: Floats, error: Floats) -> None:
        """An action gives way only to one that is better by more than `error`."""
        states = np.arange(len(values))
        chosen = policy.astype(np.intp) * len(values) + states
        for _ in range(SWEEPS):
            q = self._onward @ values
            q += self._reward.ravel()
            by_action = q.reshape(self._reward.shape)
            values = q.take(chosen)
            better = np.flatnonzero(by_action.max(axis=0) > values + error)
            chosen[better] = by_action[:, better].argmax(axis=0) * len(values) + better
            values[better] = q[chosen[better]]
        policy[:] = chosen // len(values)


def _improve_with_two_discounts(table: Table, discount: Discount, policy: Policy) -> Policy:
    rows = np.arange(table.states)
    for _ in range(MAX_ITERATIONS_WITH_TWO_DISCOUNTS):
        q = action_values(table, policy, discount)
        best = q.max(axis=1)
        with np.errstate(invalid="ignore"):
            better = best - q[rows, policy] > 1e-11 * np.abs(best) + 1e-13
        if not better.any():
            break
        policy[better] = q[better].argmax(axis=1)
    return policy


def _free_for_ever(table: Table) -> NDArray[np.bool_]:
    """[state, action] Whether it costs nothing, and so can every action after it, without end."""
    is_free: NDArray[np.bool_] = table.expected(table.reward) == 0
    while is_free.any():
        leaves = 1 - table.at_next_state(is_free.any(axis=1).astype(float))
        is_free, before = is_free & (table.expected(leaves) == 0), is_free
        if np.array_equal(is_free, before):
            break
    return is_free


def _cheapest_routes(table: Table) -> Policy:
    """Dijkstra's search from the ends, as if each action had its mean reward and its likeliest
    outcome."""
    states, actions = table.states, table.actions
    after, reward = table.next_state, table.expected(table.reward)
    if not table.deterministic:
        after = np.take_along_axis(after, table.move[np.arange(actions), table.likeliest], 1)
    cost = np.maximum(-reward, 1e-6)
    # With nothing to win, the routes lead to the moves that pay best.
    is_target = table.is_win(after) if table.wins else reward == reward.max()
    cost[is_target] = 1e-6 + reward.max(initial=-np.inf, where=is_target) - reward[is_target]
    # Any route to a win comes before any loss; policy iteration decides if that is right.
    cost[(after >= states) & ~is_target] += cost.sum()
    after = np.where(is_target, np.uint32(states), np.minimum(after, states))
    offsets = np.minimum(np.arange(states + 2, dtype=np.int32), states) * np.int32(actions)
    backwards = csr_array(
        (cost.ravel(), after.ravel().view(np.int32), offsets), shape=(states + 1, states + 1)
    ).T.tocsr()
    distance = dijkstra(backwards, indices=[states], min_only=True)
    del backwards
    cost += distance[after]
    return np.asarray(cost.argmin(axis=1), np.min_scalar_type(actions))
