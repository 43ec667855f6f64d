"""Update rules in plain Python, in parts that can be swapped, to compare an agent with.

A right rule and a known bug are both values of `Rule`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mcterm.analysis.agent_check.report import Episode, Move
from mcterm.analysis.agent_check.subject import Transcript, Values

Rewards = Sequence[float]
Pair = tuple[int, int]
Traces = dict[Pair, float]


def returns(rewards: Rewards, gamma: float) -> list[float]:
    """Gₜ = Rₜ₊₁ + γGₜ₊₁ for each move."""
    later, found = 0.0, []
    for reward in reversed(rewards):
        later = reward + gamma * later
        found.append(later)
    return found[::-1]


def first_visits(keys: Sequence[Hashable]) -> list[bool]:
    return [key not in keys[:t] for t, key in enumerate(keys)]


def first_visit(episode: Episode) -> list[bool]:
    return first_visits([move[:2] for move in episode])


def every_visit(episode: Episode) -> list[bool]:
    return [True] * len(episode)


class Ahead(NamedTuple):
    """What a temporal-difference update can see after a move."""

    row: list[float]  # Q in the next state
    action: int  # taken there
    own_row: list[float]  # Q in the state that the move left
    own_action: int
    table: Values


def best_ahead(ahead: Ahead) -> float:
    return max(ahead.row)


def worst_ahead(ahead: Ahead) -> float:
    return min(ahead.row)


def taken_ahead(ahead: Ahead) -> float:
    return ahead.row[ahead.action]


class Update(NamedTuple):
    old: float
    target: float
    alpha: float
    gamma: float
    number: int  # of this update, by the rule's clock


def towards_target(update: Update) -> float:
    """Q ← Q + α(target − Q). With α 1 the old value, which may be unknown, plays no part."""
    old, target, alpha = update[:3]
    return target if alpha == 1 else old + alpha * (target - old)


def best_so_far(update: Update) -> float:
    return update.target if update.number == 1 else max(update.old, update.target)


def accumulating(traces: Traces, pair: Pair) -> Traces:
    return traces | {pair: traces.get(pair, 0.0) + 1}


def replacing(traces: Traces, pair: Pair) -> Traces:
    return traces | {pair: 1.0}


def replacing_in_state(traces: Traces, pair: Pair) -> Traces:
    return {other: trace for other, trace in traces.items() if other[0] != pair[0]} | {pair: 1.0}


def one_over(count: int) -> float:
    return 1 / count


@dataclass(frozen=True)
class Rule:
    name: str
    step_size: Callable[..., float] = one_over
    clock: str = "pair"  # what the step size's argument counts; see `Replay._count`
    second_clock: str = ""  # what its second argument counts, if it has one
    fold: Callable[[Update], float] = towards_target
    sums_by: str = ""  # if set, Q is a sum of returns that share this clock, times the step size
    backwards: bool = False
    visits: Callable[[Episode], list[bool]] = every_visit
    span: slice | None = None  # the moves that the loop reaches
    gamma: float | None = None  # in place of the one given
    first_q: float = math.nan  # of a pair that the agent's q does not hold yet
    # Monte Carlo
    returns: Callable[[Rewards, float], list[float]] = returns
    drops_repeated_rewards: bool = False
    keeps: str = ""  # what is wrongly left from the episode before: return, visits or moves
    # Temporal difference, if `ahead` is set
    ahead: Callable[[Ahead], float] | None = None
    lowest_ahead: Callable[[Ahead], float] | None = None  # if set, anything between will do
    lookahead: int = 1
    trace_decay: float = 0.0  # λ
    trace: Callable[[Traces, Pair], Traces] | None = None  # marks the pair just visited
    target: Callable[[float, float, float], float] = lambda r, gamma, later: r + gamma * later
    plain_at_end: bool = False  # whether the last move's target is its reward, whatever `target` is
    at_end: str = "stop"  # or bootstrap, invert, overwrite or nothing

    @property
    def is_one_step(self) -> bool:
        return self.ahead is not None and self.lookahead == 1 and self.trace is None


class Mismatch(NamedTuple):
    episode: int
    state: int
    action: int
    expected: float
    got: float


class Replay:
    """A rule going through a transcript. Each episode begins from the agent's own values."""

    def __init__(self, rule: Rule, gamma: float, ahead: Callable[[Ahead], float] | None) -> None:
        self.rule, self._ahead = rule, ahead
        self._gamma = gamma if rule.gamma is None else rule.gamma
        self._counts: Counter[Hashable] = Counter()
        self._sums: defaultdict[Hashable, float] = defaultdict(float)
        self._earlier: list[Move] = []
        self._episodes, self._last_return = 0, 0.0

    def learn(self, before: Values, played: Episode, end: int) -> dict[Pair, float]:
        """The values that change. NaN stands for one that rests on a value that is not known."""
        rule, changed = self.rule, dict[Pair, float]()
        if rule.trace:
            return self._learn_with_traces(before, played, end)
        episode = [*self._earlier, *played] if rule.keeps == "moves" else played
        self._episodes += 1
        counted = rule.visits(episode)
        if rule.keeps == "visits":
            counted = rule.visits([*self._earlier, *episode])[len(self._earlier) :]
        targets = [] if self._ahead else self._returns(episode, counted)
        q = [list(row) for row in before] if self._ahead else before
        times = range(len(episode))[rule.span or slice(None)]
        for t in reversed(times) if rule.backwards else times:
            state, action, _ = episode[t]
            self._counts["visit", state, action] += 1
            if not counted[t]:
                continue
            target = self._bootstrapped(q, episode, t, end) if self._ahead else targets[t]
            old = changed.get((state, action), before[state][action])
            clocks = filter(None, (rule.clock, rule.second_clock))
            count, *age = (self._count(each, state, action, t, len(episode)) for each in clocks)
            alpha = rule.step_size(count, *age)
            if rule.at_end == "overwrite" and t == len(episode) - 1:
                alpha = 1.0
            if rule.sums_by:
                key = self._key(rule.sums_by, state, action)
                self._sums[key] += target
                new = self._sums[key] * alpha
            else:
                is_missing = math.isnan(old) and (state, action) not in changed
                old = rule.first_q if is_missing else old
                new = rule.fold(Update(old, target, alpha, self._gamma, count))
            changed[state, action] = new
            if self._ahead:
                q[state][action] = new
        self._earlier += played
        return changed

    def _learn_with_traces(self, before: Values, episode: Episode, end: int) -> dict[Pair, float]:
        rule, changed, traces = self.rule, dict[Pair, float](), Traces()
        assert rule.trace is not None
        q = [[rule.first_q if math.isnan(value) else value for value in row] for row in before]
        for t, (state, action, _) in enumerate(episode):
            step = rule.step_size(1) * (self._bootstrapped(q, episode, t, end) - q[state][action])
            traces = rule.trace(traces, (state, action))
            for (row, column), trace in traces.items():
                q[row][column] = changed[row, column] = q[row][column] + step * trace
                traces[row, column] *= self._gamma * rule.trace_decay
        return changed

    def _returns(self, episode: Episode, counted: list[bool]) -> list[float]:
        rule, rewards = self.rule, [reward for _, _, reward in episode]
        if rule.drops_repeated_rewards:
            kept = [reward for reward, counts in zip(rewards, counted, strict=True) if counts]
            found = iter(rule.returns(kept, self._gamma))
            return [next(found) if counts else 0.0 for counts in counted]
        if rule.keeps == "return":
            rewards.append(self._last_return)
        targets = rule.returns(rewards, self._gamma)
        self._last_return = targets[0]
        return targets

    def _bootstrapped(self, q: Values, episode: Episode, t: int, end: int) -> float:
        assert self._ahead is not None
        rule, (state, action, _) = self.rule, episode[t]
        horizon = min(t + rule.lookahead, len(episode))
        is_over = horizon == len(episode)
        next_state, next_action = (end, 0) if is_over else episode[horizon][:2]
        stops = {"bootstrap": False, "invert": not is_over}.get(rule.at_end, is_over)
        if is_over and rule.at_end == "nothing":
            return 0.0
        if stops and rule.plain_at_end:
            return episode[t][2]
        row = q[next_state]
        if stops:
            later = 0.0
        elif math.isnan(sum(row)):
            later = math.nan
        else:
            later = self._ahead(Ahead(row, next_action, q[state], action, q))
        for _, _, reward in reversed(episode[t:horizon]):
            later = rule.target(reward, self._gamma, later)
        return later

    def _count(self, clock: str, state: int, action: int, t: int, length: int) -> int:
        moves = len(self._earlier)
        match clock:
            case "episode":
                return self._episodes
            case "move":
                return moves + t + 1
            case "moves before":
                return moves + 1
            case "moves after":
                return moves + length
            case "visit":
                return self._counts["visit", state, action]
        key = self._key(clock, state, action)
        self._counts[key] += 1
        return self._counts[key]

    def _key(self, clock: str, state: int, action: int) -> Hashable:
        return {
            "pair": (state, action),
            "pair in episode": (self._episodes, state, action),
            "state": state,
            "action": action,
            "update": None,
        }[clock]


def mismatches(rule: Rule, transcript: Transcript) -> Iterator[Mismatch]:
    gamma = transcript.script.gamma
    replay = Replay(rule, gamma, rule.ahead)
    lowest = Replay(rule, gamma, rule.lowest_ahead) if rule.lowest_ahead else None
    for index, episode in enumerate(transcript.script.episodes):
        before, after = transcript.values[index : index + 2]
        end = transcript.end_of(index)
        expected = replay.learn(before, episode, end)
        bounds = lowest.learn(before, episode, end) if lowest else expected
        for (state, action), high in expected.items():
            old, got, low = before[state][action], after[state][action], bounds[state, action]
            margin = _margin(rule.first_q if math.isnan(old) else old, high)
            if not (math.isnan(high) or min(low, high) - margin <= got <= max(low, high) + margin):
                yield Mismatch(index, state, action, high, got)
        for state, (old_row, row) in enumerate(zip(before, after, strict=True)):
            for action, (old, got) in enumerate(zip(old_row, row, strict=True)):
                if old == got or math.isnan(old) or (state, action) in expected:
                    continue
                # To set the values of a final state to 0 is one way of not looking past it.
                if not (abs(got - old) <= _margin(old, old) or (state == end and got == 0)):
                    yield Mismatch(index, state, action, old, got)


def _margin(old: float, new: float) -> float:
    """Wide enough for 32-bit floats, and for a tiny number added to a count."""
    change = abs(new) if math.isnan(old) else abs(new - old) + abs(old) / 100
    return 3e-4 * change + 1e-6 * abs(new) + 1e-6
