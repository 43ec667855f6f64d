"""Measuring how far an agent moves Q towards a target, and the value that Q begins with."""

import math
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from mcterm.analysis.agent_check.report import Episode
from mcterm.analysis.agent_check.rules import Rule, one_over
from mcterm.analysis.agent_check.subject import Script, Subject

# The same pair, often enough to overflow a count of 8 bits. No other script has as many moves.
REPEATED = Script(1, [[(0, 0, 64.0 * (-1) ** n)] for n in range(300)])
AGES = ("episode", "update", "move", "moves before", "moves after")
CLOCKS = ("pair", *AGES, "state", "visit")


class Schedule(NamedTuple):
    name: str
    step_size: Callable[..., float]
    clock: str = "pair"
    second_clock: str = ""

    def rule(self, method: str, **parts: Any) -> Rule:
        name = f"{method}, {self.name}"
        return Rule(name, self.step_size, self.clock, self.second_clock, **parts)


class StepSizes(NamedTuple):
    first: float  # the size of the first step; 0 if none was seen
    first_q: float  # NaN if it is random or cannot be told
    constants: list[float]
    falling: list[float]  # for each update; empty unless they fall
    by_count_and_age: Callable[[int, int], float] | None  # if they fall with both
    trace_decay: float  # the share of a step that reaches the move before

    def schedules(self, monte_carlo: bool) -> list[Schedule]:
        """The right ways to step that might be this agent's."""
        found = [Schedule("sample average" if monte_carlo else "alpha 1/n", one_over)]
        found += [
            Schedule(f"constant alpha {alpha:.4g}", partial(_constant, alpha))
            for alpha in self.constants
            # To keep only the latest return is no way to estimate a mean.
            if not (monte_carlo and alpha > 0.9998)
        ]
        if self.falling and not (monte_carlo and self._is_a_miscount()):
            found += [Schedule("decaying alpha", self._measured, clock) for clock in CLOCKS]
        if both := self.by_count_and_age:
            found += [Schedule("decaying alpha", both, "pair", age) for age in AGES]
        return found

    def _measured(self, count: int) -> float:
        return self.falling[min(count, len(self.falling)) - 1]

    def _is_a_miscount(self) -> bool:
        """1/n is meant as an average. So is 1/(n + 1), unless there is a prior to give a weight."""
        offsets = [0, -1] if self.first_q else [0, -1, 1]
        return any(
            all(
                abs(alpha * max(1, n + offset) - 1) < 1e-3
                for n, alpha in enumerate(self.falling, 1)
            )
            for offset in offsets
        )


def _constant(alpha: float, _: int) -> float:
    return alpha


def measure(subject: Subject) -> StepSizes:
    """All with γ 1, so that a misplaced γ does not pass for a step size."""

    def value_after(episode: Episode) -> float:
        state, action, _ = episode[0]
        return subject.transcript(Script(1, [episode])).values[1][state][action]

    # An agent that is off by one learns nothing from an episode of one move.
    shapes: list[Callable[[float], Episode]] = [
        lambda reward: [(0, 0, reward)],
        lambda reward: [(0, 0, reward), (1, 0, 0)],
        lambda reward: [(0, 0, 0), (1, 0, reward)],
    ]
    slopes = [abs(value_after(shape(64)) - value_after(shape(-64))) / 128 for shape in shapes]
    later = [subject.transcript(Script(1, [[(1, 0, 0), (0, 0, r)]])).values[1] for r in (64, -64)]
    slopes.append(abs(later[0][0][0] - later[1][0][0]) / 128)

    rewards = [reward for [(_, _, reward)] in REPEATED.episodes]
    values = [table[0][0] for table in subject.transcript(REPEATED).values]
    alphas = [
        (new - old) / (reward - old) if reward != old else math.nan
        for old, new, reward in zip(values, values[1:], rewards, strict=False)
    ]
    first_q = values[0]
    if math.isnan(first_q):
        alphas[0] = slopes[0]
        # With a reward of 0, what is left is (1 − α) of the first value.
        left = [value_after([(state, state, 0)]) for state in (0, 1)]
        if abs(1 - slopes[0]) > 2e-4 and math.isclose(*left, abs_tol=1e-9):
            first_q = left[0] / (1 - slopes[0])
    is_valid = all(-1e-6 < alpha < 1.0002 for alpha in alphas)
    falls = is_valid and all(b < a * 1.0002 + 1e-6 for a, b in pairwise(alphas))

    constants: list[float] = []
    for alpha in (*slopes, *alphas[:2]):
        if 1e-9 < alpha < 1.0002 and not any(
            math.isclose(alpha, c, rel_tol=1e-4) for c in constants
        ):
            constants.append(1.0 if alpha > 0.9998 else alpha)
    falling = alphas if falls and alphas[-1] < alphas[0] * 0.9999 else []
    return StepSizes(
        first=constants[0] if constants else 0.0,
        first_q=first_q,
        constants=constants,
        falling=falling,
        by_count_and_age=_by_count_and_age(subject, falling) if falling else None,
        trace_decay=slopes[2] / slopes[0] if slopes[0] else 0.0,
    )


def _by_count_and_age(subject: Subject, falling: list[float]) -> Callable[[int, int], float] | None:
    """α for a pair's `count`th update in an agent's `age`th episode, if it depends on both."""

    @cache
    def measured(count: int, age: int) -> float:
        if count > age:
            return math.nan  # episodes of one move cannot show it
        if count == age <= len(falling):
            return falling[count - 1]
        earlier = [[(1, 0, 0.0)]] * (age - count) + [[(0, 0, 0.0)]] * (count - 1)
        high, low = (
            subject.transcript(Script(1, [*earlier, [(0, 0, reward)]])).values[-1][0][0]
            for reward in (64, -64)
        )
        return (high - low) / 128

    def depends_on_more_than(choose: Callable[[int, int], int]) -> bool:
        return any(
            not math.isclose(measured(*point), falling[choose(*point) - 1], rel_tol=2e-4)
            for point in ((1, 8), (5, 40), (30, 80))
        )

    return measured if depends_on_more_than(min) and depends_on_more_than(max) else None
