"""Several settings over many seeds."""

import math
import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mcterm.analysis.bands import Averager, Band, trailing_means
from mcterm.analysis.rivals import Rival
from mcterm.errors import McTermError
from mcterm.learn.agent_code import AgentClass
from mcterm.learn.settings import Settings, flags
from mcterm.learn.totals import RECENT_EPISODES
from mcterm.run.run import Run, Stop, check_budget
from mcterm.run.source import Source
from mcterm.run.statistics import Estimate, mean_of, share_of
from mcterm.world.table import Floats

MAX_RUNS, MAX_JOBS = 100_000, 256
# A longer curve has a point for each block of episodes.
MOST_POINTS = 100_000
CURVES = ("return", "reward", "length", "success")
# A run whose error is below this has nothing left to learn.
_EXACT = 1e-9
_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class NoRouteError(McTermError):
    """The input is sound, but there is nothing to solve."""


class Standing(NamedTuple):
    """How one choice of settings did. Each estimate has a 95% interval over the seeds."""

    label: str
    values: dict[str, Any]
    runs: int
    limit: int | None  # the steps after which a run was given up
    solved: Estimate
    steps: Estimate  # to an optimal policy: the geometric mean over the seeds that found one
    error: Estimate  # in Q, as a share of Q*, so that it compares across rewards and γ
    rms_error: Estimate  # in Q, in units of reward
    error_at: int | None  # the steps after which every error was measured; None for episodes
    backups: Estimate  # as `steps`, for the updates that a planner made from its model
    late_reward: Estimate  # the sum of an episode's rewards, over the last tenth of the episodes
    placed: Estimate  # the share of the episodes that began away from a start, and are in no curve
    curves: dict[str, Band]  # each of CURVES, if a number of episodes was given

    def __repr__(self) -> str:
        return f"<Standing {self.label!r}: {self.runs:,} runs, solved {self.solved.value:.0%}>"


class _Result(NamedTuple):
    work: int  # steps, or a planner's backups
    solved: bool
    # These two are what it took to become optimal.
    steps: int
    backups: int
    error: float
    rms_error: float
    late_reward: float = math.nan
    placed: float = math.nan

    def with_errors_of(self, other: "_Result") -> "_Result":
        return self._replace(error=other.error, rms_error=other.rms_error)


Attempt = Callable[[Run, Callable[[], bool]], Any]


def compare(
    source: Source,
    rivals: Sequence[Rival],
    seeds: int,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    smooth: int = 1,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[Standing]:
    """Run each rival for `episodes`, or until it is optimal, within `steps`."""
    _check(len(rivals), seeds, steps, episodes, smooth, jobs)
    allowance, has_table = _try_each(source, rivals, needs_table=episodes is None)
    # Python code gains nothing from threads, and may use global generators that they would share.
    agents = (rival.settings.agent for rival in rivals)
    runs_python = not has_table or any(a and isinstance(a.code, AgentClass) for a in agents)
    pool = _Pool(source, 1 if runs_python else jobs or _cores(), progress)
    work = [
        rival.settings.changed({"seed": rival.settings.seed + number})
        for rival in rivals
        for number in range(seeds)
    ]
    curves: list[dict[str, Band]] = [{} for _ in rivals]
    error_at = None
    if episodes is None:
        # Playing every solved run on to the default limit would double the wait.
        steps, error_by = (
            (allowance // 25, allowance // 250) if steps is None else (int(steps),) * 2
        )
        results, error_at = _until_optimal(pool, work, steps, error_by)
    else:
        results, curves = _for_episodes(pool, work, seeds, _Course(int(episodes), steps, smooth))
    standings = (
        _standing(rival, results[index * seeds : (index + 1) * seeds], has_table)
        for index, rival in enumerate(rivals)
    )
    return [
        standing._replace(limit=steps, error_at=error_at, curves=bands)
        for standing, bands in zip(standings, curves, strict=True)
    ]


def _check(
    rivals: int,
    seeds: int,
    steps: int | None,
    episodes: int | None,
    smooth: int,
    jobs: int | None,
) -> None:
    if not isinstance(seeds, int | np.integer):
        raise McTermError(f"seeds is how many runs to make of each, not {seeds!r}")
    if jobs is not None and not (isinstance(jobs, int | np.integer) and 1 <= jobs <= MAX_JOBS):
        raise McTermError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs!r}")
    total = seeds * rivals
    if not 1 <= total <= MAX_RUNS:
        raise McTermError(f"a comparison is 1 to {MAX_RUNS:,} runs, and this would be {total:,}")
    for name, amount in (("steps", steps), ("episodes", episodes), ("smooth", smooth)):
        check_budget(name, amount)
    if episodes == 0 or not smooth:
        raise McTermError(f"{'smooth' if episodes else 'episodes'} must be at least 1")
    if smooth > 1 and episodes is None:
        raise McTermError("smooth applies to the curves, which need a number of episodes")


def _try_each(source: Source, rivals: Sequence[Rival], *, needs_table: bool) -> tuple[int, bool]:
    """Find faults before any work. Returns the least step allowance, and if there is a table."""
    allowances = []
    for rival in rivals:
        try:
            run = Run(source, rival.settings)
        except McTermError as error:
            if rival is rivals[0]:
                raise
            raise McTermError(f"with {' '.join(flags(rival.values))}: {error}") from None
        run.learner.release()
        if needs_table and run.task.exact is None:
            raise McTermError(
                f"{source.name} publishes no table, so no run can be called solved; "
                "give a number of episodes to compare their curves"
            )
        if not run.task.has_route:
            raise NoRouteError(f"{source.name} has no route from a start to a goal")
        allowances.append(run.step_allowance)
    return min(allowances), run.task.exact is not None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Pool:
    """Threads need no fork, no main guard and nothing pickled, and compiled code runs in all."""

    def __init__(
        self, source: Source, jobs: int, progress: Callable[[int, int], object] | None
    ) -> None:
        self._source, self._jobs, self._progress = source, jobs, progress
        self._done = self._total = 0

    def map(self, attempt: Attempt, work: list[Settings]) -> Generator[Any, None, None]:
        """Yields each result in order. Closing it stops the runs that are under way."""
        must_stop = threading.Event()
        self._total += len(work)

        def job(settings: Settings) -> Any:
            run = Run(self._source, settings)
            try:
                return attempt(run, must_stop.is_set)
            finally:
                run.learner.release()

        executor = ThreadPoolExecutor(self._jobs, "mcterm-compare")
        try:
            queued = (executor.submit(job, settings) for settings in work)
            ahead = list(islice(queued, 8 * self._jobs))
            while ahead:
                if wait(ahead[:1], timeout=0.25).done:
                    self._done += 1
                    ahead += islice(queued, 1)
                    yield ahead.pop(0).result()
                if self._progress:
                    self._progress(self._done, self._total)
        finally:
            must_stop.set()
            executor.shutdown(wait=False, cancel_futures=True)


def _until_optimal(
    pool: _Pool, work: list[Settings], limit: int, error_by: int
) -> tuple[list[_Result], int]:
    """Errors are all taken after the same steps, or the run that stopped last would look best."""

    def solve(run: Run, must_stop: Callable[[], bool]) -> _Result:
        early = _result(run.train(steps=error_by, until_optimal=True, progress=must_stop), None)
        if run.work < limit and run.stop != Stop.OPTIMAL:
            run.train(steps=limit - run.work, until_optimal=True, progress=must_stop)
        return _result(run, run.work if run.is_optimal else None).with_errors_of(early)

    def go_on(run: Run, must_stop: Callable[[], bool]) -> _Result:
        def is_over() -> bool:
            return must_stop() or run.log.accuracy(run.learner, run.exact).error < _EXACT

        return _result(run.train(steps=horizon, progress=is_over), None)

    with closing(pool.map(solve, work)) as solved:
        results: list[_Result] = list(solved)
    horizon = min(error_by, max(result.work for result in results))
    # One seed gives one run, so these are played again and need not be kept in memory.
    early = [index for index, result in enumerate(results) if result.work < horizon]
    with closing(pool.map(go_on, [work[index] for index in early])) as longer:
        for index, later in zip(early, longer, strict=True):
            results[index] = results[index].with_errors_of(later)
    return results, horizon


class _Course:
    """A run of a fixed number of episodes, and its curves."""

    def __init__(self, episodes: int, steps: int | None, smooth: int) -> None:
        self._episodes, self._steps = episodes, steps
        self._block = -(-episodes // MOST_POINTS)
        self.points = np.minimum(np.arange(0, episodes, self._block) + self._block, episodes)
        self._window = int(np.clip(round(smooth / self._block), 1, len(self.points)))

    def __call__(self, run: Run, must_stop: Callable[[], bool]) -> tuple[_Result, list[Floats]]:
        counts, *totals = np.zeros((1 + len(CURVES), len(self.points)))
        while run.episodes < self._episodes and not must_stop():
            before, steps = run.episodes, self._steps and max(0, self._steps - run.work)
            run.train(
                min(RECENT_EPISODES, self._episodes - before), None, steps, progress=must_stop
            )
            if run.episodes == before:
                break
            rows = run.episode_history
            rows = rows[rows["episode"] > before]
            blocks = (rows["episode"] - 1) // self._block
            np.add.at(counts, blocks, 1)
            for name, total in zip(CURVES, totals, strict=True):
                np.add.at(total, blocks, rows[name].astype(float))
        late = slice(len(counts) * 9 // 10, None)
        rewards, late_count = totals[CURVES.index("reward")], counts[late].sum()
        late_reward = rewards[late].sum() / late_count if late_count else math.nan
        curves = [trailing_means(total, counts, self._window) for total in totals]
        placed = run.learner.totals.placed / max(1, run.episodes)
        result = _result(run, _optimal_since(run))
        return result._replace(late_reward=late_reward, placed=placed), curves


def _for_episodes(
    pool: _Pool, work: list[Settings], seeds: int, course: _Course
) -> tuple[list[_Result], list[dict[str, Band]]]:
    results: list[_Result] = []
    bands = []
    with closing(pool.map(course, work)) as finished:
        while len(results) < len(work):
            averagers = {name: Averager(course.points) for name in CURVES}
            for result, curves in islice(finished, seeds):
                results.append(result)
                for averager, curve in zip(averagers.values(), curves, strict=True):
                    averager.add(curve)
            bands.append({name: averager.band() for name, averager in averagers.items()})
    return results, bands


def _optimal_since(run: Run) -> int | None:
    if not run.is_optimal:
        return None
    rows = run.log.rows
    since = rows["steps"][np.flatnonzero(rows["optimal"] == 0).max(initial=-1) + 1 :]
    return int(since[0]) if len(since) else run.work


def _result(run: Run, solved_at: int | None) -> _Result:
    accuracy, backups = run.log.accuracy(run.learner, run.exact), run.learner.totals.backups
    share = (solved_at or 0) / max(1, run.work)
    spent = round(share * run.steps), round(share * backups)
    return _Result(run.work, solved_at is not None, *spent, accuracy.relative_error, accuracy.error)


def _standing(rival: Rival, results: list[_Result], has_table: bool) -> Standing:
    solved = [result for result in results if result.solved]
    error = _finite_mean([result.error for result in results])
    rms_error = _finite_mean([result.rms_error for result in results])
    return Standing(
        label=rival.label,
        values=rival.values,
        runs=len(results),
        limit=None,
        solved=share_of([result.solved for result in results]) if has_table else _UNKNOWN,
        steps=_geometric_mean([result.steps for result in solved]),
        error=Estimate(*np.clip(error, 0, 1).tolist()),
        rms_error=Estimate(*np.maximum(rms_error, 0).tolist()),
        error_at=None,
        backups=_geometric_mean([result.backups for result in solved]),
        late_reward=_finite_mean([result.late_reward for result in results]),
        placed=Estimate(*np.clip(_finite_mean([each.placed for each in results]), 0, 1).tolist()),
        curves={},
    )


def _finite_mean(values: list[float]) -> Estimate:
    return mean_of([value for value in values if math.isfinite(value)])


def _geometric_mean(counts: list[int]) -> Estimate:
    if counts and not any(counts):
        return Estimate(0.0, 0.0, 0.0)
    return Estimate(*np.exp(mean_of(np.log(np.maximum(counts, 1)))).round(3).tolist())
