"""Marking a learner's policy and values against the exact ones."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcterm.referee.optimum import optimal_policy
from mcterm.referee.routes import Route, follow, likeliest_win
from mcterm.referee.values import (
    Discount,
    Policy,
    action_values,
    best_within,
    chain_totals,
    chain_values,
    discounted_values,
    policy_values,
    winning,
)
from mcterm.world.table import ALL, Floats, Rows, Table

# Where moves are random, a policy this near the optimal return counts as optimal.
TOLERANCE = 0.01
# It must also win within this of the optimal policy, since 1% of a large penalty admits too much.
WIN_TOLERANCE = 0.01
# Two values that differ by less than this share are a tie, which only rounding has broken.
TIE = 1e-10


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
        self._table, self._discount, self.lead = table, discount, lead
        self._action_in, self._policy = action_in, policy
        # Then one walk tells all, at the cost of the route and not of the world.
        self._is_one_route = table.deterministic and len(table.starts) == 1

    @cached_property
    def route(self) -> Route:
        start = int(self._table.starts[self.lead])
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
    def values(self) -> Floats:
        """The return from every state."""
        return policy_values(self._table, self._policy(), self._discount)

    @cached_property
    def returns(self) -> Floats:
        if self._is_one_route:
            return np.array([self.route.earned])
        if self._discount == Discount(1):
            return self._undiscounted[:, 0]
        return discounted_values(self._chain, self._discount)[self._chain.starts]

    @cached_property
    def moves(self) -> Floats:
        """Expected moves until the episode ends; infinite if it may never."""
        if self._is_one_route:
            return np.array([np.inf if self.route.loops else self.route.moves])
        return -self._undiscounted[:, 1]

    @cached_property
    def wins(self) -> Floats:
        if self._is_one_route:
            return np.array([float(self.route.won)])
        return self._undiscounted[:, 2]

    @cached_property
    def _chain(self) -> Table:
        return self._table.under(self._policy()).from_starts()

    @cached_property
    def _undiscounted(self) -> Floats:
        """From each start: the sum of rewards, minus the moves, and the chance of a win."""
        chain = self._chain
        gains = chain.reward, np.full_like(chain.reward, -1), winning(chain).reward
        totals = chain_totals(chain, np.hstack([chain.expected(gain) for gain in gains]), 1)
        return totals[chain.starts]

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
        return self.mean_steps

    @property
    def mean_steps(self) -> float | None:
        """The expected moves over all the starts. None if it never wins, or may never end."""
        moves = float(self.moves @ self._table.start_chance)
        return moves if np.isfinite(moves) and self.success > 0 else None


class Referee:
    """Knows the exact answer. Nothing that it works out reaches a Q-value or an action."""

    def __init__(self, table: Table, discount: Discount, *, every_state: bool = False) -> None:
        """With `every_state`, a policy must be good from all of them, if moves are random or
        there is nothing to win."""
        self.table, self.discount, self._every_state = table, discount, every_state
        self.policy = optimal_policy(table, discount)
        self.best = Showing(table, discount, 0, self.policy.item, lambda: self.policy)
        self.values = self.best.values
        self.best.lead = int(self.values[table.starts].argmax())

    def showing(
        self, action_in: Callable[[int], int], policy: Callable[[], Policy | Floats]
    ) -> Showing:
        return Showing(self.table, self.discount, self.best.lead, action_in, policy)

    def random_success(self) -> float:
        """The chance that a policy of evenly random actions ends in a win."""
        chain = winning(self.table.under(self.table.random_policy))
        return float(chain_values(chain, 1)[chain.starts] @ chain.start_chance)

    @cached_property
    def best_success(self) -> float:
        """The highest chance of a win that any policy has, whatever the rewards."""
        if self.best.success == 1 or not self.table.wins:
            return self.best.success
        return best_success(self.table, self.policy)

    @property
    def gives_up(self) -> bool:
        """Whether the rewards make it best to lose or to wander, where a win could be had."""
        lost = self.best_success - self.best.success
        return lost > 5 * WIN_TOLERANCE or lost > max(WIN_TOLERANCE, self.best.success)

    @property
    def prefers_dying(self) -> bool:
        return self.gives_up and bool(np.isfinite(self.best.moves).all())

    def is_optimal(self, showing: Showing) -> bool:
        """From every start, or within TOLERANCE where moves are random."""
        best, gamma = self.best, self.discount.gamma
        if not self._earns_enough(showing):
            return False
        if self.discount == Discount(
            0
        ):  # Only the first reward counts, so there is no more to ask.
            return True
        if showing.success < best.success - WIN_TOLERANCE:
            return False
        # Far from the goal a discount leaves all returns alike, even that of never arriving.
        if gamma == 1 or (best.moves * (1 - gamma) < 1).all():
            return True
        return bool((showing.moves <= best.moves * (1 if self.table.deterministic else 1.05)).all())

    def _earns_enough(self, showing: Showing) -> bool:
        # Where every policy may go on for ever at a cost, only wins tell them apart.
        fair = np.isfinite(self.best.returns)
        got, want = showing.returns[fair], self.best.returns[fair]
        if not fair.any():
            return self.best.success > 0
        is_certain, chance = self.table.deterministic, self.table.start_chance[fair]
        if not is_certain:
            got, want = got @ chance, want @ chance
        if not _is_within(got, want, TIE if is_certain else TOLERANCE):
            return False
        # A route to a win says all that matters. A task that never ends has no such route.
        if not self._every_state or (is_certain and (self.table.wins or self.discount.gamma == 0)):
            return True
        return _is_within(showing.values + self._rounding, self.values, TOLERANCE)

    @cached_property
    def _rounding(self) -> float:
        """How far from 0 a value of exactly 0 may come out."""
        return 1e-13 * float(abs(self.values).max(initial=10, where=np.isfinite(self.values)))

    def disagreements(self, policy: Policy, states: Rows = ALL) -> NDArray[np.bool_]:
        """For each of those states, whether another action is better. `policy` covers just them."""
        q = self.q(states)
        chosen, best = q[np.arange(len(q)), policy], q.max(axis=1)
        return np.asarray(chosen < best - 10 * TIE * abs(best) - self._rounding)

    def q(self, states: Rows = ALL) -> Floats:
        """Q* of those states."""
        if self.discount.final_gamma is not None:
            return action_values(self.table, self.policy, self.discount)[states]
        return self.table.backup(self.values, self.discount.gamma, states)

    def ceiling(self, limit: int | None) -> tuple[float, float]:
        """The optimal return and its success rate; with a time limit, the best possible of each."""
        if limit is None or self.discount.final_gamma is not None:
            return self.best.mean_return, self.best.success
        table = self.table
        return best_within(table, self.discount.gamma, limit), best_within(winning(table), 1, limit)


def best_success(table: Table, first: Policy | None = None) -> float:
    """The highest chance of a win that any policy has."""
    wins = winning(table)
    chances = chain_values(wins.under(optimal_policy(wins, Discount(), first)), 1)
    return float(np.clip(chances[table.starts] @ table.start_chance, 0, 1))


def _is_within(got: Floats, want: Floats, share: float) -> bool:
    return bool(np.all(got >= want - share * abs(want) - 1e-14))
