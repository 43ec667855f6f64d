"""Following a policy move by move, and the fewest moves that any policy could take."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from mcterm.referee.values import Discount, transitions
from mcterm.routing import shortest_route
from mcterm.world.table import Table


@dataclass(frozen=True)
class Route:
    """Where a policy leads if every action has its likeliest outcome."""

    states: list[int]  # to the end, or to the first state that is met twice
    earned: float
    won: bool
    loops: bool

    @property
    def moves(self) -> int:
        return len(self.states) - 1


def follow(table: Table, action_in: Callable[[int], int], start: int, discount: Discount) -> Route:
    width, live, after = table.next_state.shape[1], table.states, table.next_state.ravel().data
    certain, state = table.deterministic, start
    taken: dict[int, int] = {}
    while state < live and state not in taken:
        move = action_in(state)
        if not certain:
            move = int(table.move[move, table.likeliest[state % len(table.likeliest), move]])
        taken[state] = move = state * width + move
        state = after[move]

    states, rewards = [*taken, state], table.reward.ravel()[list(taken.values())]
    worth = rewards * discount.gamma ** np.arange(len(rewards))
    if state >= live and discount.final_gamma is not None:
        worth[-1] = rewards[-1] * discount.final_gamma ** (len(rewards) - 1)
    elif state < live and (lap := worth[states.index(state) :]).any():
        lap[:] = -np.inf if discount.gamma == 1 else lap / (1 - discount.gamma ** len(lap))
    return Route(states, float(worth.sum()), live <= state < live + table.wins, state < live)


def likeliest_win(chain: Table, start: int) -> list[int] | None:
    """The states of the likeliest episode that wins, in a one-action world."""
    ends = int(chain.next_state.max()) + 1 - chain.states
    # Give the end states rows too, which lead nowhere.
    nowhere = np.full((ends, chain.next_state.shape[1]), chain.states + ends, np.uint32)
    chance = np.broadcast_to(chain.chance, (chain.states, *chain.chance.shape[1:]))
    steps = transitions(
        replace(
            chain,
            next_state=np.concatenate([chain.next_state, nowhere]),
            chance=np.pad(chance, ((0, ends), (0, 0), (0, 0))),
        )
    )
    steps.data = 1e-9 - np.log(steps.data)
    surprise, came_from = dijkstra(steps, indices=[start], return_predecessors=True)
    wins = surprise[0, chain.states : chain.states + chain.wins]
    if not np.isfinite(wins).any():
        return None
    states = [chain.states + int(wins.argmin())]
    while states[-1] != start:
        states.append(int(came_from[0, states[-1]]))
    return states[::-1]


def fewest_moves(table: Table) -> int | None:
    """From any start to a win, with the best of luck. None if there is no way."""
    nodes = np.arange(max(table.states, table.next_state.max() + 1))
    route, _ = shortest_route(
        table.next_state, nodes < table.states, table.starts, table.is_win(nodes)
    )
    return None if route is None else len(route) - 1
