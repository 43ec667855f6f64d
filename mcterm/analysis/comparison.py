"""Several settings over many seeds, on all cores."""

import math
import multiprocessing
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mcterm.errors import McTermError
from mcterm.learn.settings import Settings, dashed, flags, spelled
from mcterm.run.run import Run, Stop
from mcterm.run.source import Source
from mcterm.run.statistics import Estimate, mean_of, share_of

MAX_RUNS, MAX_JOBS = 100_000, 256


class NoRouteError(McTermError):
    """The input is sound, but there is nothing to solve."""


class Standing(NamedTuple):
    """How one choice of settings did. Each estimate has a 95% interval over the seeds."""

    label: str
    values: dict[str, Any]
    runs: int
    limit: int  # the steps after which a run was given up
    solved: Estimate
    steps: Estimate  # to an optimal policy: the geometric mean over the seeds that found one
    error: Estimate  # against Q*, when the run stopped


class _Result(NamedTuple):
    solved: bool
    steps: int
    error: float


def compare(
    source: Source,
    chosen: Mapping[str, Any],
    grid: Mapping[str, Sequence[Any]],
    seeds: int,
    steps: int | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[Standing]:
    """Run each combination of `grid` until it is optimal or has taken `steps`."""
    if not isinstance(seeds, int | np.integer):
        raise McTermError(f"seeds is how many runs to make of each, not {seeds!r}")
    if jobs is not None and not (isinstance(jobs, int | np.integer) and 1 <= jobs <= MAX_JOBS):
        raise McTermError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs!r}")
    total = seeds * math.prod(map(len, grid.values()))
    if not 1 <= total <= MAX_RUNS:
        raise McTermError(f"a comparison is 1 to {MAX_RUNS:,} runs, and this would be {total:,}")
    if "seed" in grid:
        raise McTermError("give one --seed to begin from, and the number of them with --seeds")
    entries = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    rivals = [source.settings({**chosen, **entry}) for entry in entries]
    for entry, settings in zip(entries, rivals, strict=True):
        # Faults are found before any work is done.
        try:
            run = Run(source, settings)
        except McTermError as error:
            if settings is rivals[0]:
                raise
            raise McTermError(f"with {' '.join(flags(entry))}: {error}") from None
        if run.task.exact is None:
            raise McTermError(f"{source.name} publishes no table, so no run can be called solved")
        if not run.task.has_route:
            raise NoRouteError(f"{source.name} has no route from a start to a goal")
        budget = run.step_allowance // 25 if steps is None else steps
    work = [
        (source, settings.changed({"seed": settings.seed + number}), budget)
        for settings in rivals
        for number in range(seeds)
    ]
    results: list[_Result] = []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A forked worker needs no start-up, and no `__main__` guard in the caller's script.
    workers = min(jobs or cores or 1, total)
    others = set(multiprocessing.active_children())
    with multiprocessing.get_context("fork").Pool(workers, _follow_the_parent) as pool:
        hired, pending = set(multiprocessing.active_children()) - others, pool.imap(_attempt, work)
        while len(results) < total:
            with suppress(multiprocessing.TimeoutError):
                results.append(pending.next(timeout=0.5))
            # A pool would wait for ever for a run that died with its worker.
            if not all(worker.is_alive() for worker in hired):
                raise McTermError("a worker was killed, perhaps for lack of memory; use fewer jobs")
            if progress:
                progress(len(results), total)
    return [
        _standing(
            {name: getattr(settings, name) for name in grid},
            results[index * seeds : (index + 1) * seeds],
            budget,
        )
        for index, settings in enumerate(rivals)
    ]


def _follow_the_parent() -> None:
    """Ctrl-C is for the parent to handle, which ends its workers with SIGTERM."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _attempt(work: tuple[Source, Settings, int]) -> _Result:
    source, settings, steps = work
    run = Run(source, settings).train(steps=steps, until_optimal=True)
    return _Result(
        run.stop == Stop.OPTIMAL, max(1, run.steps), run.log.accuracy(run.learner, run.exact).error
    )


def _standing(entry: dict[str, Any], results: list[_Result], limit: int) -> Standing:
    words = [v if name == "preset" else f"{dashed(name)} {spelled(v)}" for name, v in entry.items()]
    log_steps = mean_of([math.log(result.steps) for result in results if result.solved])
    error = mean_of([result.error for result in results if math.isfinite(result.error)])
    return Standing(
        ", ".join(words),
        entry,
        len(results),
        limit,
        share_of([result.solved for result in results]),
        Estimate(*np.exp(log_steps).round(3).tolist()),
        error._replace(low=0.0) if error.low < 0 else error,
    )
