"""Reading the table `P` that an environment publishes, as Gymnasium's FrozenLake does."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from mcterm.maze.tiles import Ending
from mcterm.world.environment import Guarded
from mcterm.world.model import number_states
from mcterm.world.table import Floats, Table

# Chance, next observation, reward, and whether it ends the episode.
Outcome = tuple[float, int, float, bool]

# Enough to meet a start that has a chance of 1 in 100.
RESETS = 1000


class UnusableTableError(Exception):
    """Its message says why, and follows the words "It is stepped, because"."""


@dataclass(frozen=True, eq=False)
class Published:
    """`rows` has the outcomes of each action, for each observation that can be acted on."""

    rows: dict[int, list[list[Outcome]]]
    start_chance: Floats  # of each observation

    def table(self, endings: NDArray[np.uint8] | None) -> tuple[Table, Any, Any]:
        """The table, the observation of each of its states, and how each end state ends.

        `endings` says how an episode ends at each observation. With none, an ending that pays
        more than 0 is a win, and so is the best paid.
        """
        count, rows = len(self.start_chance), [row for each in self.rows.values() for row in each]
        actions, outcomes = len(rows) // len(self.rows), max(map(len, rows))
        padded = np.zeros((count, actions * outcomes, 4))
        padded[list(self.rows)] = np.reshape(
            [row + [(0, *row[0][1:])] * (outcomes - len(row)) for row in rows],
            (len(self.rows), -1, 4),
        )
        chance, observation, reward, ends = np.moveaxis(padded, -1, 0)
        # Node n is observation n, and node n + count is the same observation as an ending.
        after = (observation + ends * count).astype(np.int32)
        ending = np.zeros(2 * count, np.uint8)
        ending[count:] = Ending.OTHER if endings is None else endings
        if endings is None:
            best_paid = reward[ends > 0].max(initial=-np.inf)
            ending[after[(ends > 0) & ((reward > 0) | (reward == best_paid))]] = Ending.GOAL

        starts = np.flatnonzero(self.start_chance)
        nodes, number, live = number_states(after, ending, starts)
        table = Table(
            next_state=number[after[nodes[:live]]],
            reward=reward[nodes[:live]],
            move=np.arange(actions * outcomes).reshape(actions, outcomes),
            chance=chance[nodes[:live]].reshape(live, actions, outcomes),
            starts=number[starts],
            start_chance=self.start_chance[starts],
            wins=int((ending[nodes] == Ending.GOAL).sum()),
        )
        return table, nodes % np.int32(count), ending[nodes[live:]]


def read_published(env: Guarded) -> Published:
    """Only what can be reached from a start is read, so the rows of end states may be missing."""
    space, game = env.observation_space, env.unwrapped
    if not isinstance(space, Discrete) or space.start:
        raise UnusableTableError("P needs observations that are Discrete and count from 0")
    start_chance = _start_chance(env, int(space.n))
    rows: dict[int, list[list[Outcome]]] = {}
    waiting = np.flatnonzero(start_chance).tolist()
    while waiting:
        state = waiting.pop()
        if state not in rows:
            rows[state] = [
                _outcomes(game, state, action, env.first_action, int(space.n))
                for action in range(env.actions)
            ]
            waiting += [after for row in rows[state] for _, after, _, ends in row if not ends]
    return Published(rows, start_chance)


def _outcomes(game: Any, state: int, action: int, first_action: int, count: int) -> list[Outcome]:
    name = f"P[{state}][{action + first_action}]"
    try:
        row = game.P[state]
        # A dict is keyed by the action itself. A list has it there only if it has room to spare.
        is_keyed = isinstance(row, Mapping) or len(row) > game.action_space.n
        listed = row[action + first_action if is_keyed else action]
        outcomes = [(float(p), int(to), float(r), bool(ends)) for p, to, r, ends in listed if p > 0]
    except LookupError:
        raise UnusableTableError(f"{name} is missing, though an episode can go on there") from None
    except (TypeError, ValueError):
        raise UnusableTableError(
            f"{name} is not a list of (probability, next state, reward, terminated)"
        ) from None
    if not math.isclose(sum(outcome[0] for outcome in outcomes), 1, abs_tol=1e-5):
        raise UnusableTableError(f"the probabilities in {name} do not add up to 1")
    if not all(0 <= after < count and math.isfinite(reward) for _, after, reward, _ in outcomes):
        raise UnusableTableError(f"{name} has a next state or a reward that is out of range")
    return outcomes


def _start_chance(env: Guarded, count: int) -> Floats:
    """As published, or else the one place where it always starts."""
    for name in ("initial_state_distrib", "isd"):
        given = np.asarray(getattr(env.unwrapped, name, ()))
        is_numbers = given.size == count and given.dtype.kind in "fiub"
        if is_numbers and given.min() >= 0 and math.isclose(given.sum(), 1, abs_tol=1e-5):
            return given.ravel().astype(float)
    starts = {observed(env.reset()[0]) for _ in range(RESETS)}
    if len(starts) > 1 or not starts <= set(range(count)):
        raise UnusableTableError("its start varies, and it publishes no initial_state_distrib")
    return np.asarray(np.arange(count) == starts.pop(), float)


def observed(observation: Any) -> int:
    try:
        return int(observation)
    except (TypeError, ValueError):
        raise UnusableTableError(f"it shows {observation!r:.40}, which P has no row for") from None
