"""Marking a learner's policy and values against the exact ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcterm.referee.routes import Route, follow, likeliest_win
from mcterm.referee.values import (
    ALL,
    Discount,
    Policy,
    Rows,
    action_values,
    backup,
    best_within,
    chain_values,
    expected_moves,
    optimal_policy,
    policy_values,
)
from mcterm.world.table import Floats, Table

# Where moves are random, a policy this near the optimal return counts as optimal.
TOLERANCE = 0.01


class Showing:
    """How a policy does from each start, exactly. Each figure is worked out when first asked for.

    `lead` indexes the start whose route is the one to show.
    """

    def __init__(
        self,
        table: Table,
        discount: Discount,
        lead: int,
        action_in: Callable[[int], int],
        policy: Callable[[], Policy | Floats],
    ) -> None:
        self._table, self._discount, self._lead = table, discount, lead
        self._action_in, self._policy = action_in, policy
        # Then one walk tells all, at the cost of the route and not of the world.
        self._is_one_route = table.deterministic and len(table.starts) == 1

    @cached_property
    def route(self) -> Route:
        start = int(self._table.starts[self._lead])
        return follow(self._table, self._action_in, start, self._discount)

    @cached_property
    def path(self) -> list[int]:
        """The route's states. A policy may push at a wall to slip safely by, and then there is no
        route, so this is its likeliest way to win."""
        states = self.route.states
        if self.route.won or self._table.deterministic:
            return states
        return likeliest_win(self._table.under(self._policy()), states[0]) or states

    @cached_property
    def returns(self) -> Floats:
        if self._is_one_route:
            return np.array([self.route.earned])
        return policy_values(self._table, self._policy(), self._discount)[self._table.starts]

    @cached_property
    def moves(self) -> Floats:
        """Expected moves until the episode ends; infinite if it may never."""
        if self._is_one_route:
            return np.array([np.inf if self.route.loops else self.route.moves])
        return expected_moves(self._table.under(self._policy()))[self._table.starts]

    @cached_property
    def wins(self) -> Floats:
        if self._is_one_route:
            return np.array([float(self.route.won)])
        return chain_values(winning(self._table.under(self._policy())), 1)[self._table.starts]

    @property
    def mean_return(self) -> float:
        return float(self.returns @ self._table.start_chance)

    @property
    def success(self) -> float:
        return float(np.clip(self.wins @ self._table.start_chance, 0, 1))

    @property
    def steps(self) -> float | None:
        """The route's moves, or the expected moves where they are random. None if it never wins."""
        if self._table.deterministic:
            return self.route.moves if self.route.won else None
        moves = float(self.moves @ self._table.start_chance)
        return moves if np.isfinite(moves) and self.success > 0 else None


class Referee:
    """Knows the exact answer. Nothing that it works out reaches a Q-value or an action."""

    def __init__(self, table: Table, discount: Discount) -> None:
        self.table, self.discount = table, discount
        self.policy, self.values = optimal_policy(table, discount)
        self._lead = int(self.values[table.starts].argmax())
        self.best = self.showing(self.policy.item, lambda: self.policy)
        self.best.returns = self.values[table.starts]

    def showing(
        self, action_in: Callable[[int], int], policy: Callable[[], Policy | Floats]
    ) -> Showing:
        return Showing(self.table, self.discount, self._lead, action_in, policy)

    def random_success(self) -> float:
        """The chance that a policy of evenly random actions ends in a win."""
        chain = winning(self.table.under(self.table.random_policy))
        return float(chain_values(chain, 1)[chain.starts] @ chain.start_chance)

    def is_optimal(self, showing: Showing) -> bool:
        """From every start that has a route, or within TOLERANCE overall where moves are random."""
        best, table = self.best, self.table
        fair = np.isfinite(best.returns)
        got, want = showing.returns[fair], best.returns[fair]
        if table.deterministic:
            earns_enough = bool((got >= want - 1e-12 * np.abs(want)).all())
        else:
            mean, target = (float(returns @ table.start_chance[fair]) for returns in (got, want))
            earns_enough = mean >= target - TOLERANCE * abs(target) - 1e-12
        if not (earns_enough and fair.any()):
            return False
        # Far from the goal a discount leaves all returns alike, even that of never arriving.
        if self.discount.gamma == 1 or (best.moves * (1 - self.discount.gamma) < 1).all():
            return True
        return bool((showing.moves <= best.moves * (1 if table.deterministic else 1.05)).all())

    def q(self, states: Rows = ALL) -> Floats:
        """Q* of those states."""
        if self.discount.final_gamma is not None:
            return action_values(self.table, self.policy, self.discount)[states]
        return backup(self.table, self.values, self.discount.gamma, states)

    def ceiling(self, limit: int | None) -> tuple[float, float]:
        """The optimal return and its success rate; with a time limit, the best possible of each."""
        if limit is None or self.discount.final_gamma is not None:
            return self.best.mean_return, self.best.success
        table = self.table
        return best_within(table, self.discount.gamma, limit), best_within(winning(table), 1, limit)


def winning(table: Table) -> Table:
    """The same world, paying 1 for a win and nothing else."""
    return replace(table, reward=table.is_win(table.next_state).astype(float))
