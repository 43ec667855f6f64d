"""What a learning curve shows of a run, and the scales that keep its descent in view."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from mcterm.run.snapshot import Snapshot
    from mcterm.world.table import Floats

# The shares of the width that go to the start of a run, and to what followed its latest change.
_FIRST_WEIGHT, _LATEST_WEIGHT = 2.0, 3.0
# The most of a stretch that goes to the search for a first route, and to what followed the answer.
_SEARCH_SHARE, _SOLVED_SHARE = 0.3, 0.35
_MOST_STRETCHES = 4
# A policy that nearly never ends has a huge cost, so the scale stops at about 30 times the optimum.
_FURTHEST = 6


class Learning(NamedTuple):
    """The arrays have an entry for each row of the history, NaN where there is no figure."""

    in_moves: bool  # or else in returns
    steps: "Floats"
    episodes: "Floats"  # the mean of those from the start; in moves, only of those that won
    greedy: "Floats"
    optimal: "Floats"  # 1 where the greedy policy was, or else 0
    lost: "Floats"  # 1 where no episode reached a goal, or else 0
    success: "Floats | None"  # None unless the robot can die
    best: float | None
    changes: tuple[int, ...]
    solved: tuple[float, ...]  # when, in each stretch between changes that ended optimal


def is_told_in_moves(snapshot: "Snapshot") -> bool:
    """Whether fewer moves are better. Where chance can kill, the safe way is often the long one."""
    world, optimum = snapshot.task.world, snapshot.optimum
    if world.table is None or optimum is None:
        return world.map is not None and (world.table is not None or snapshot.totals.wins > 0)
    is_lengthy = world.can_repeat and optimum.success > 0 and bool(optimum.mean_steps)
    return is_lengthy and (world.table.deterministic or not _can_die(snapshot))


def _can_die(snapshot: "Snapshot") -> bool:
    exact = snapshot.task.exact
    return exact is not None and len(exact.world.endings) > exact.world.table.wins > 0


def learning(snapshot: "Snapshot") -> Learning:
    rows, optimum, table = snapshot.history, snapshot.optimum, snapshot.task.world.table
    in_moves = is_told_in_moves(snapshot)
    best = optimum.mean_return if optimum else np.nan
    episodes, greedy = rows["return"], rows["greedy_return"]
    if in_moves:
        episodes, greedy = rows["won_length"], rows["greedy_steps"]
        best = (optimum and optimum.mean_steps) or np.nan
    # Where moves are random few episodes may begin at the start, so the referee's rate is used.
    success = rows["success"]
    if table and not table.deterministic:
        success = np.where(np.isnan(rows["greedy_success"]), success, rows["greedy_success"])
    can_fail = _can_die(snapshot) or (table is None and not in_moves)
    changes = tuple(change.steps for change in snapshot.changes)
    return Learning(
        in_moves,
        rows["steps"],
        np.where(np.isfinite(episodes), episodes, np.nan),
        np.where(np.isfinite(greedy), greedy, np.nan),
        rows["optimal"],
        np.where(np.isnan(rows["length"]), np.nan, np.isnan(rows["won_length"])),
        success if can_fail and not np.isnan(success).all() else None,
        best if np.isfinite(best) else None,
        changes,
        _solved(rows["steps"], rows["optimal"] > 0, changes),
    )


def _solved(steps: "Floats", optimal: np.ndarray, changes: Sequence[int]) -> tuple[float, ...]:
    found = []
    for begin, end in pairwise([0, *np.searchsorted(steps, changes, side="right"), len(steps)]):
        if begin < end and optimal[end - 1]:
            failures = np.flatnonzero(~optimal[begin:end])
            found.append(float(steps[begin + (failures[-1] + 1 if len(failures) else 0)]))
    return tuple(found)


class TimeScale:
    """Steps as a share of a chart's width.

    Each change begins a stretch with a logarithmic scale of its own, so that relearning is seen as
    well as learning was. A stretch grows by doubling, so that what is drawn seldom moves.
    """

    def __init__(self, runs: Sequence[Learning]) -> None:
        steps = np.unique(np.concatenate([run.steps for run in runs]))
        # Changes with no row between them, as in one drag of the mouse, are one.
        rows, which = np.unique(np.searchsorted(steps, runs[0].changes, "right"), return_index=True)
        begins = [runs[0].changes[index] for index in which[rows > 0]]
        self._begins = np.array([0, *begins[1 - _MOST_STRETCHES :]], float)
        weights = np.ones(len(self._begins))
        weights[0], weights[-1] = _FIRST_WEIGHT, _LATEST_WEIGHT
        edges = np.append(0, weights.cumsum() / weights.sum())
        self._knots = []
        for index, (begin, end) in enumerate(pairwise([*self._begins, np.inf])):
            since = steps[(steps > begin) & (steps <= end)] - begin
            first, last = (since[0], since[-1]) if len(since) else (1.0, 1.0)
            last = end - begin if end < np.inf else first * 2 ** np.ceil(np.log2(last / first))
            last = max(last, first * (2 if end < np.inf else 16))
            logs, shares = _knots(runs, begin, end, first, last)
            self._knots.append((logs, np.interp(shares, (0, 1), edges[index : index + 2])))

    def __call__(self, steps: "Floats | Sequence[float]") -> "Floats":
        steps = np.asarray(steps, float)
        stretch, shares = np.searchsorted(self._begins, steps).clip(1) - 1, np.zeros(len(steps))
        for index, (begin, knots) in enumerate(zip(self._begins, self._knots, strict=True)):
            own = stretch == index
            shares[own] = np.interp(np.log(np.maximum(steps[own] - begin, 1)), *knots)
        return shares


def _knots(
    runs: Sequence[Learning], begin: float, end: float, first: float, last: float
) -> tuple[list[float], list[float]]:
    """Logarithms of the steps since `begin`, and their shares. The part that has a descent in it
    is widened, at the cost of the search before it and of all that came after."""
    logs, shares = [np.log(first), np.log(last)], [0.0, 1.0]
    found = [at for run in runs for at in run.steps[~np.isnan(run.greedy)] if begin < at <= end]
    solved = [[at for at in run.solved if begin < at <= end] for run in runs]
    if found and first < min(found) - begin < last:
        knee = np.log(min(found) - begin)
        shares.insert(1, min(np.interp(knee, logs, shares), _SEARCH_SHARE))
        logs.insert(1, knee)
    if all(solved) and logs[-2] < (knee := np.log(max(map(max, solved)) - begin)) < logs[-1]:
        shares.insert(-1, max(np.interp(knee, logs, shares), 1 - _SOLVED_SHARE))
        logs.insert(-1, knee)
    return logs, shares


class ValueScale:
    """Values as a share of a chart's height.

    It is fine near the optimum and coarse far from it, so that the last few moves saved show as
    well as the first thousand. With no optimum it is even.
    """

    def __init__(self, runs: Sequence[Learning]) -> None:
        values = np.concatenate([each for run in runs for each in (run.episodes, run.greedy)])
        values, self._best = values[~np.isnan(values)], runs[0].best
        if self._best is None:
            low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
            self._unit = 10 ** np.floor(np.log10((high - low) or 1)) / 2
            self._low = np.floor(low / self._unit)
            self._high = max(np.ceil(high / self._unit), self._low + 1)
            return
        self._unit = 0.15 * max(abs(self._best), 1 if runs[0].in_moves else 0.3)
        spread = np.append(self._stretched(values), 2 if runs[0].in_moves else -2)
        self._low, self._high = np.floor(min(spread.min(), 0)), np.ceil(max(spread.max(), 0))
        if runs[0].in_moves:  # A bar as long as the optimum needs some height.
            self._low = -self._high / 4
        else:  # A lucky episode is no reason to squeeze the rest.
            self._low = max(self._low, -_FURTHEST)
            self._high = -self._low / 6

    def _stretched(self, values: "Floats") -> "Floats":
        if self._best is None:
            return np.asarray(values / self._unit)
        return np.asarray(np.arcsinh((values - self._best) / self._unit))

    def __call__(self, values: "Floats") -> "Floats":
        return np.asarray(
            ((self._stretched(values) - self._low) / (self._high - self._low)).clip(0, 1)
        )

    def value_at(self, share: float) -> float:
        stretched = self._low + share * (self._high - self._low)
        if self._best is None:
            return float(stretched * self._unit)
        return float(self._best + np.sinh(stretched) * self._unit)
