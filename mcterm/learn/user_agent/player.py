"""The loop that trains a user's agent. It runs wherever the agent does."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mcterm.learn.agent_code import AgentCode, blaming, checked_action, new_agent
from mcterm.learn.user_agent.games import (
    Game,
    Move,
    NotAnActionError,
    Numbers,
    Trail,
)
from mcterm.learn.user_agent.values import read_q
from mcterm.world.table import Floats


class Limits(NamedTuple):
    """Episodes go on until one of the first three is reached."""

    steps: int
    episodes: int
    seconds: float
    moves: int  # of one episode
    penalty: float  # added to the last reward of an episode that is cut off


class Batch(NamedTuple):
    lengths: Numbers
    endings: Numbers
    trail: Trail


class Player:
    def __init__(
        self, code: AgentCode, make_game: Callable[[], Game], gamma: float, seed: int
    ) -> None:
        self._code, self._game = code, make_game()
        # Many agents draw from the global generators, and one seed must still give one run.
        self._global_states: tuple[Any, Any] = (
            random.Random(seed).getstate(),
            np.random.RandomState(seed % 2**32).get_state(),
        )
        with self._running():
            game, rng = self._game, np.random.default_rng(seed)
            self._agent = new_agent(code, code.load(), game.states, game.actions, gamma, rng)

    def move_to(self, make_game: Callable[[], Game]) -> Floats:
        """Go on in an edited world, with the same numbers for states."""
        self._game = make_game()
        return self.q()

    def q(self) -> Floats:
        game, rows = self._game, self._game.rows()
        needed = int(rows.max(initial=0)) + 1
        q = read_q(self._code, self._agent, game.states, game.actions, needed)[rows]
        finite = q[np.isfinite(q)] if np.isinf(q).any() else np.zeros(1)
        return np.nan_to_num(q, posinf=finite.max(initial=0) + 1, neginf=finite.min(initial=0) - 1)

    def play(self, limits: Limits) -> Batch:
        game, act, (observe, learn) = self._game, self._agent.act, self._lessons()
        play, clock, moves, penalty = game.play, time.perf_counter, limits.moves, limits.penalty
        lengths: list[int] = []
        endings: list[int] = []
        steps, deadline = limits.steps, clock() + limits.seconds
        game.trail()  # whatever an interrupted batch has left
        with self._running():
            for _ in range(limits.episodes):
                episode, ending = play(act, observe, moves, penalty)
                steps -= (length := len(episode))
                lengths.append(length)
                endings.append(ending)
                if learn:
                    learn(episode)
                if steps <= 0 or clock() > deadline:
                    break
        return Batch(np.array(lengths, np.int64), np.array(endings, np.int64), game.trail())

    def teach(self, episode: list[Move], last_state: int, terminated: bool) -> Floats:
        """Learn from an episode that someone else steered."""
        observe, learn = self._lessons()
        following = [state for state, _, _ in episode[1:]] + [last_state]
        with self._running():
            for t, move in enumerate(episode if observe else ()):
                self._agent.act(move[0])
                observe(*move, following[t], terminated and t == len(episode) - 1)
            if learn:
                learn(episode)
        return self.q()

    def _lessons(self) -> tuple[Any, Any]:
        return getattr(self._agent, "observe", None), getattr(self._agent, "learn", None)

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._swap_global_states()
        try:
            with blaming(self._code):
                try:
                    yield
                except NotAnActionError as bad:
                    checked_action(
                        self._code, self._agent, bad.state, bad.action, self._game.actions
                    )
                    raise
        finally:
            self._swap_global_states()

    def _swap_global_states(self) -> None:
        plain, numpy = self._global_states
        self._global_states = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.setstate(plain)
        np.random.set_state(numpy)  # noqa: NPY002
