"""Saving a run, and going on from a saved one."""

import os
import time
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.run.history import ROW
from mcterm.run.run import MAX_CHANGES, Change, Run, Stop
from mcterm.storage import format_1
from mcterm.storage.runfile import Header, read_header, read_run, write_run

MAX_HISTORY = 10_000
AnyRun = TypeVar("AnyRun", bound=Run)


def save_run(
    run: Run, path: str | os.PathLike[str], *, force: bool = False, heartbeat: float | None = None
) -> None:
    path = Path(path)
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110
        raise McTermError(f"cannot save a run in {path}, which is not a regular file")
    if not force and (risk := overwrite_risk(run, path)):
        raise McTermError(f"{risk}; choose another name, or add --force to replace it")
    header = Header(
        source=run.task.source,
        settings=run.settings,
        identity=run.identity,
        episodes=run.episodes,
        steps=run.work,
        seconds=run.seconds,
        has_prior=run.has_prior,
        changes=list(run.changes),
        stop=None if heartbeat else run.stop,
        heartbeat=heartbeat,
    )
    write_run(
        path,
        header,
        run.learner.arrays()
        | run.task.world.arrays()
        | {"history": run.log.rows, "map": _map(run)},
    )


def _map(run: Run) -> NDArray[np.uint32]:
    """A checksum of where each move leads. An environment may be made differently each time."""
    table = run.task.world.table
    moves = table.next_state if table else ()
    return np.array([zlib.crc32(np.ascontiguousarray(moves, "<u4").data)], "<u4")


def overwrite_risk(run: Run, path: Path) -> str | None:
    """What saving there would destroy."""
    if not os.path.lexists(path) or (os.path.isfile(path) and not path.stat().st_size):  # noqa: PTH113
        return None
    try:
        header = read_header(path)
    except McTermError:
        return f"{path} exists and is not a run that this mcterm can open"
    if header.identity != run.identity:
        return f"{path} holds a different run"
    if not _has_passed_through(run, header):
        return f"{path} holds this run as it went on elsewhere"
    return None


def _has_passed_through(run: Run, saved: Header) -> bool:
    """Two copies of a run differ only in how far they have got and in what was changed by hand."""
    forgotten = run.changes[0].steps if len(run.changes) >= MAX_CHANGES else -1
    mine, theirs = (
        [(steps, what) for steps, what in changes if steps > forgotten]
        for changes in (run.changes, saved.changes)
    )
    shared, since = mine[: len(theirs)], mine[len(theirs) :]
    return shared == theirs and all(steps >= saved.steps for steps, _ in [*since, (run.work, "")])


@overload
def load_run(path: str | os.PathLike[str]) -> Run: ...
@overload
def load_run(path: str | os.PathLike[str], kind: type[AnyRun]) -> AnyRun: ...
def load_run(path: str | os.PathLike[str], kind: type[Run] = Run) -> Run:
    return revive(Path(path), *read_run(Path(path)), kind=kind)


def revive(
    path: Path,
    header: Header,
    arrays: Mapping[str, NDArray[Any]],
    into: Run | None = None,
    kind: type[Run] = Run,
) -> Run:
    """`into` is overwritten if it is the same run and task, which spares solving it again."""
    run, wanted = into, (header.identity, header.source, header.settings)
    try:
        if run is None or (run.identity, run.task.source, run.settings) != wanted:
            # A world with no table has the checksum of nothing, which is 0.
            had_table = bool(arrays["map"].any()) if "map" in arrays else None
            source = replace(header.source, had_table=had_table)
            run = kind(source, header.settings, 0.0 if header.has_prior else None)
        if arrays:
            if arrays.get("map", np.empty(0)).tobytes() != _map(run).tobytes():
                raise McTermError("its world is no longer the one that it was trained in")
            run.task.world.restore(arrays)
            run.learner.restore(arrays)
            run.log.restore(_history(arrays, run.work))
        if (run.episodes, run.work) != (header.episodes, header.steps):
            raise McTermError("its tables do not match its totals")
    except McTermError as error:
        raise McTermError(f"{path}: {error}") from None
    run.identity, run.seconds = header.identity, header.seconds
    run.changes = [Change(*change) for change in header.changes]
    run.log.follow(run.task, run.changed_at)
    run.stop = Stop(header.stop) if header.stop in list(Stop) else None
    return run


def _history(arrays: Mapping[str, NDArray[Any]], steps: int) -> NDArray[np.void]:
    rows = format_1.history(arrays.get("history", np.empty(0)), ROW)
    fits = rows.dtype == ROW and rows.ndim == 1 and len(rows) <= MAX_HISTORY
    if not fits or not (np.diff([0, *rows["steps"], steps]) >= 0).all():
        raise McTermError("its history is damaged")
    return rows


class KeptCurrent:
    """Saves a run whenever it is called and a save is due: each second, unless saving is slow."""

    def __init__(self, run: Run, path: Path, *, force: bool) -> None:
        self._run, self._path = run, path
        self._interval, self._longest_batch = 1.0, 0.0
        # The first promise allows for compiling.
        save_run(run, path, force=force, heartbeat=15.0)
        self._saved_at, self._trained = time.monotonic(), run.seconds

    def __call__(self) -> None:
        began, run = time.monotonic(), self._run
        # In a large world the referee can take seconds, and must not be mistaken for death.
        self._longest_batch = max(self._longest_batch, run.seconds - self._trained)
        self._trained = run.seconds
        if began - self._saved_at >= self._interval:
            save_run(run, self._path, heartbeat=2 * (self._interval + self._longest_batch))
            self._saved_at = time.monotonic()
            self._interval = min(max(1.0, 25 * (self._saved_at - began)), 2 * self._interval, 25.0)

    def finish(self) -> None:
        save_run(self._run, self._path)
