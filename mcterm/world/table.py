"""The rules of a world as tables. The simulator, the referee and Gymnasium all read these."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcterm.routing import reachable

Floats = NDArray[np.float64]
Rows = NDArray[np.intp] | slice
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Table:
    """States 0 to `states - 1` are live. Higher numbers end the episode, the first `wins` well.

    A state has a row of *moves*, each with a next state and a reward. An action has a few
    *outcomes*, each of which is one of those moves. So a slippery maze needs no more rows than a
    plain one: "up" is usually the move up, and sometimes the move left or right.
    """

    next_state: NDArray[np.uint32]  # [state, move]
    reward: Floats  # [state, move]
    move: NDArray[np.intp]  # [action, outcome]
    chance: Floats  # [state, action, outcome], or one row that all states share
    starts: NDArray[np.uint32]
    start_chance: Floats
    wins: int
    # [state] In a world that runs round a clock, every move leads from one phase to the next.
    phase: NDArray[np.int32] | None = None

    @property
    def states(self) -> int:
        return len(self.next_state)

    @property
    def actions(self) -> int:
        return len(self.move)

    @property
    def deterministic(self) -> bool:
        """Whether each action has one outcome, in which case action `a` is move `a`."""
        return bool(self.move.shape[1] == 1)

    @property
    def random_policy(self) -> Floats:
        return np.full((1, self.actions), 1 / self.actions)

    @cached_property
    def likeliest(self) -> NDArray[np.intp]:
        """The likeliest outcome of each action, in the shape of `chance`. Ties go to the middle
        one, which is where Gymnasium's slippery worlds list the intended move."""
        outcomes = self.move.shape[1]
        nearness = -abs(np.arange(outcomes) - outcomes // 2) * 1e-9
        return np.asarray(np.argmax(self.chance + nearness, axis=2))

    def is_win(self, state: NDArray[np.integer] | int) -> NDArray[np.bool_]:
        return np.logical_and(state >= self.states, state < self.states + self.wins)

    def first_state(self, rng: "np.random.Generator") -> int:
        return int(rng.choice(self.starts, p=self.start_chance))

    def step(self, state: int, action: int, rng: "np.random.Generator") -> tuple[int, float]:
        """One move at Python's pace. Returns the next state and the reward."""
        move = action
        if not self.deterministic:
            bounds = self.chance[state % len(self.chance), action].cumsum()
            move = self.move[action, bounds.searchsorted(rng.random() * bounds[-1], "right")]
        return int(self.next_state[state, move]), float(self.reward[state, move])

    def under(self, policy: NDArray[np.integer] | Floats) -> "Table":
        """The one-action world that is left when `policy` does all the choosing.

        A policy is an action for each state, or a row of action probabilities for each state (or
        one row for all).
        """
        if policy.ndim == 2:
            chance = policy[:, :, None] * self.chance
            return replace(
                self, move=self.move.reshape(1, -1), chance=chance.reshape(len(chance), 1, -1)
            )
        rows, actions = np.arange(self.states), policy.astype(np.intp)
        moves = self.move[actions]
        return replace(
            self,
            next_state=self.next_state[rows[:, None], moves],
            reward=self.reward[rows[:, None], moves],
            move=np.arange(moves.shape[1])[None],
            chance=self.chance[rows % len(self.chance), actions][:, None],
        )

    def from_starts(self) -> "Table":
        """Without the live states that no episode can reach. The others keep their order."""
        nodes = np.arange(max(self.states, self.next_state.max() + 1))
        reached = reachable(self.next_state, nodes < self.states, self.starts)
        kept = np.sort(reached[reached < self.states])
        number = (nodes - self.states + len(kept)).astype(np.uint32)
        number[kept] = np.arange(len(kept))
        return replace(
            self,
            next_state=number[self.next_state[kept]],
            reward=self.reward[kept],
            chance=self.chance[kept] if len(self.chance) > 1 else self.chance,
            starts=number[self.starts],
            phase=None if self.phase is None else self.phase[kept],
        )

    def at_next_state(self, values: Floats) -> Floats:
        """`values` of the state that each move leads to, and 0 where the episode ends."""
        return np.append(values, 0.0).take(self.next_state, mode="clip")

    def expected(self, by_move: Floats, states: Rows = ALL) -> Floats:
        """Average something known for each move over each action's outcomes: [state, action]."""
        if self.deterministic:
            return by_move
        chances = self.chance[states if len(self.chance) > 1 else ALL]
        total = np.zeros((len(by_move), self.actions))
        for moves, chance in zip(self.move.T, np.moveaxis(chances, -1, 0), strict=True):
            total += chance * np.where(chance > 0, by_move[:, moves], 0.0)
        return total

    def backup(self, values: Floats, gamma: float, states: Rows = ALL) -> Floats:
        """The Bellman backup, Q(s, a) = E[R + γV(s′)]."""
        after = self.next_state[states]
        by_move = values.take(after, mode="clip")
        by_move[(after >= self.states) | (gamma == 0)] = 0
        by_move *= gamma
        by_move += self.reward[states]
        return self.expected(by_move, states)

    def shaped(self, potential: Floats, gamma: float) -> "Table":
        """Add γΦ(s′) − Φ(s) to each reward, which keeps the optimal policy (Ng et al. 1999)."""
        bonus = gamma * self.at_next_state(potential) - potential[:, None]
        return replace(self, reward=self.reward + bonus)
