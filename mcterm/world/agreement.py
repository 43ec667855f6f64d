"""Whether an environment does what its published table says, found by playing it."""

import inspect
import random
from collections import Counter, defaultdict, deque
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import wrappers
from scipy.special import chdtrc

from mcterm.words import figure
from mcterm.world.environment import Env, Guarded
from mcterm.world.published import RESETS, Published, UnusableTableError, observed
from mcterm.world.random_states import layers

Pair = tuple[int, int]
Result = tuple[int, float, bool]  # next observation, rounded reward, terminated

FREE_STEPS, LONGEST_EPISODE = 20_000, 2000
# A pair is tried until each of its outcomes that is at least this likely has been seen.
LIKELY, MOST_TRIES = 0.05, 600
# The chance of wrongly doubting a true table is about this.
SIGNIFICANCE = 1e-9
_ONLY_WATCH = (
    Guarded,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)
_START: Pair = (-1, -1)


def is_unchanged(env: Env, kind: type, *helpers: str) -> bool:
    """Whether it plays by the code in the file of `kind`, under no wrapper that could alter it."""
    *around, game = layers(env)
    files = {_file_of(game, name) for name in ("step", "reset", *helpers)}
    is_own_code = isinstance(game, kind) and files == {inspect.getfile(kind)}
    return is_own_code and all(type(wrapper) in _ONLY_WATCH for wrapper in around)


def _file_of(owner: object, method: str) -> str | None:
    code = getattr(getattr(owner, method, None), "__code__", None)
    return code.co_filename if code else None


def check_agreement(env: Guarded, published: Published) -> int | None:
    """Raises UnusableTableError unless every move is seen to agree.

    Returns the move at which it truncates episodes, if that is always the same.
    """
    trial = _Trial(env, published)
    limits = trial.play_freely()
    trial.check_frequencies()
    # Quick, but only a walk can tell a wrong table from a state that is kept somewhere else.
    with suppress(Exception):
        placed = _Trial(env, published)
        placed.try_by_placing()
        trial.wanted.clear()
        trial.sample = placed.sample
    trial.try_by_walking()
    trial.check_frequencies()
    return limits.pop() if len(limits) == 1 else None


class _Trial:
    def __init__(self, env: Guarded, published: Published) -> None:
        self.env, self.rows, self.choices = env, published.rows, random.Random(0)
        self.expected: dict[Pair, dict[Result, float]] = {}
        for state, row in self.rows.items():
            for action, outcomes in enumerate(row):
                chances = self.expected[state, action] = defaultdict(float)
                for chance, after, reward, ends in outcomes:
                    chances[after, _rounded(reward), ends] += chance
        starts = enumerate(published.start_chance.tolist())
        self.expected[_START] = {(state, 0, False): chance for state, chance in starts if chance}
        self.seen: dict[Pair, Counter[Result]] = defaultdict(Counter)
        # Trying until an outcome is seen would skew its frequency, so such tries are left out here.
        self.sample: dict[Pair, Counter[Result]] = {}
        # The actions of each state that need more tries.
        self.wanted = {state: set(range(env.actions)) for state in self.rows}

    def reset(self) -> int:
        state = observed(self.env.reset()[0])
        if (state, 0, False) not in self.expected[_START]:
            raise UnusableTableError(f"it can start in state {state}, which its table rules out")
        self.seen[_START][state, 0, False] += 1
        return state

    def step(self, state: int, action: int) -> tuple[int, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(action)
        result = observed(observation), _rounded(reward), terminated
        expected, seen = self.expected[state, action], self.seen[state, action]
        if result not in expected:
            nearest = max(expected, key=lambda each: (each[0] == result[0], expected[each]))
            raise UnusableTableError(
                f"it disagrees with its P: {self._named((state, action))} gave {_told(result)}, "
                f"where P has {_told(nearest)}"
            )
        seen[result] += 1
        if action in self.wanted.get(state, ()):
            unseen = any(p >= LIKELY and each not in seen for each, p in expected.items())
            if unseen and seen.total() >= MOST_TRIES:
                raise self._wrong_chances((state, action))
            if not unseen:
                self.wanted[state].remove(action)
                if not self.wanted[state]:
                    del self.wanted[state]
        return result[0], terminated, truncated

    def play_freely(self) -> set[int]:
        """Some episodes keep away from endings, to meet any rule that depends on the time."""
        for _ in range(RESETS):
            self.reset()
        limits, steps, careful_steps = set(), 0, 0
        while steps < FREE_STEPS:
            state, is_careful = self.reset(), 3 * careful_steps <= steps
            for moves in range(1, LONGEST_EPISODE + 1):
                row = self.rows[state]
                safe = [a for a, each in enumerate(row) if is_careful and not _may_end(each)]
                action = self.choices.choice(safe or range(len(row)))
                state, terminated, truncated = self.step(state, action)
                if truncated:
                    limits.add(moves)
                if terminated or truncated:
                    break
            steps += moves
            careful_steps += moves if is_careful else 0
        self.sample = deepcopy(self.seen)
        return limits

    def try_by_placing(self) -> None:
        """Gymnasium's own tabular environments keep their state in `s`."""
        game: Any = self.env.unwrapped

        def step_from(state: int, action: int) -> None:
            if self.reset() != game.s:
                raise UnusableTableError
            game.s = state
            self.step(state, action)

        uncertain = [
            pair for pair, each in self.expected.items() if len(each) > 1 and pair != _START
        ]
        for pair in uncertain * min(200, FREE_STEPS // max(1, len(uncertain))):
            step_from(*pair)
        self.sample = deepcopy(self.seen)
        for state in self.rows:
            while state in self.wanted:
                step_from(state, min(self.wanted[state]))

    def try_by_walking(self) -> None:
        """It goes on past a time limit, since training on a table does."""
        effort, state = 300_000 + 100 * len(self.expected), self.reset()
        way: dict[int, int] = {}
        while self.wanted and effort > 0:
            if state in self.wanted:
                way = {state: min(self.wanted[state])}
            elif state not in way:
                way, searched = self._way_to_a_wanted_state(state)
                effort -= searched
            effort -= 1
            is_over = state not in way
            if not is_over:
                state, is_over, _ = self.step(state, way.pop(state))
            if is_over:
                state = self.reset()
        untried = [(s, a) for s, each in self.wanted.items() for a in each if not self.seen[s, a]]
        if untried:
            raise UnusableTableError(
                f"its P cannot be confirmed: {self._named(untried[0])} was never reached"
            )

    def _way_to_a_wanted_state(self, start: int) -> tuple[dict[int, int], int]:
        """The action for each state on the way, and how many states the search looked at."""
        came_from: dict[int, Pair] = {start: _START}
        queue = deque([start])
        while queue and queue[0] not in self.wanted:
            state = queue.popleft()
            onward = (
                (not _may_end(outcomes), chance, action, after)
                for action, outcomes in enumerate(self.rows[state])
                for chance, after, _, ends in outcomes
                if not ends and after not in came_from
            )
            for _, _, action, after in sorted(onward, reverse=True):
                if after not in came_from:
                    came_from[after] = state, action
                    queue.append(after)
        way, pair = {}, came_from[queue[0]] if queue else _START
        while pair != _START:
            way[pair[0]], pair = pair[1], came_from[pair[0]]
        return way, len(came_from)

    def check_frequencies(self) -> None:
        """G-tests of each pair, and of all together, which shows a small change made everywhere."""
        tests: dict[Pair, tuple[float, int]] = {}
        for pair, seen in self.sample.items():
            expected, tries = self.expected[pair], seen.total()
            if len(expected) > 1 and tries >= 20:
                misfit = sum(n * np.log(n / tries / expected[each]) for each, n in seen.items())
                # Williams's correction, without which few tries look like a misfit.
                spread = (sum(1 / chance for chance in expected.values()) - 1) / (6 * tries)
                freedom = len(expected) - 1
                tests[pair] = 2 * misfit / (1 + spread / freedom), freedom
        if not tests:
            return
        misfits, freedoms = np.transpose(list(tests.values()))
        chances = chdtrc(freedoms, misfits.clip(0))
        together = chdtrc(freedoms.sum(), max(0, misfits.sum()))
        if min(chances.min() * len(tests), together) < SIGNIFICANCE:
            raise self._wrong_chances(list(tests)[chances.argmin()])

    def _wrong_chances(self, pair: Pair) -> UnusableTableError:
        return UnusableTableError(
            f"it disagrees with its table about the probabilities of {self._named(pair)}"
        )

    def _named(self, pair: Pair) -> str:
        state, action = pair
        named = f"action {action + self.env.first_action} in state {state}"
        return "its starts" if pair == _START else named


def _may_end(outcomes: list[Any]) -> bool:
    return any(outcome[3] for outcome in outcomes)


def _rounded(reward: float) -> float:
    """An environment may pay in float32 what its table has in float64."""
    return float(np.float32(reward))


def _told(result: Result) -> str:
    ending = " and the end" if result[2] else ""
    return f"state {result[0]}, reward {figure(result[1])}{ending}"
