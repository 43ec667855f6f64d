"""Saving a run, and going on from a saved one."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.run.history import ROW
from mcterm.run.run import Change, Run, Stop
from mcterm.run.runfile import Header, read_header, read_run, write_run

MAX_HISTORY = 10_000


def save_run(
    run: Run, path: str | os.PathLike[str], *, force: bool = False, heartbeat: float | None = None
) -> None:
    path = Path(path)
    if not force and (risk := overwrite_risk(run, path)):
        raise McTermError(f"{risk}; choose another name, or add --force to replace it")
    header = Header(
        source=run.task.source,
        settings=run.settings,
        identity=run.identity,
        episodes=run.episodes,
        seconds=run.seconds,
        has_prior=run.has_prior,
        changes=list(run.changes),
        stop=None if heartbeat else run.stop,
        heartbeat=heartbeat,
    )
    write_run(path, header, run.learner.arrays() | {"history": run.log.rows})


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
    if header.episodes > run.episodes or header.changes != run.changes[: len(header.changes)]:
        return f"{path} holds this run as it went on elsewhere"
    return None


def load_run(path: str | os.PathLike[str]) -> Run:
    return revive(Path(path), *read_run(Path(path)))


def revive(
    path: Path, header: Header, arrays: Mapping[str, NDArray[Any]], into: Run | None = None
) -> Run:
    """`into` is reused if it is an earlier state of the same task, which spares solving it again."""
    source, rows = header.source, arrays.get("history", np.empty(0))
    try:
        if source.maze is None:
            from mcterm.world.gym_worlds import is_registered

            # Gymnasium would import whatever module an id names.
            if not is_registered(source.name):
                raise McTermError(f"it is a run on {source.name}, which is not registered")
        run = into
        if run is None or (run.task.source, run.settings) != (source, header.settings):
            run = Run(source, header.settings, 0.0 if header.has_prior else None)
        run.learner.restore(arrays)
        if rows.dtype != ROW or rows.ndim != 1 or len(rows) > MAX_HISTORY:
            raise McTermError("its history is damaged")
        if not ((rows["steps"] >= 0) & (rows["steps"] <= run.steps)).all():
            raise McTermError("its history is damaged")
    except McTermError as error:
        raise McTermError(f"{path}: {error}") from None
    run.log.restore(rows)
    run.identity, run.seconds = header.identity, header.seconds
    run.changes = [Change(*change) for change in header.changes]
    run.stop = Stop(header.stop) if header.stop in list(Stop) else None
    return run


class KeptCurrent:
    """Saves a run whenever it is called and a save is due: each second, unless saving is slow."""

    def __init__(self, run: Run, path: Path, *, force: bool) -> None:
        self._run, self._path = run, path
        self._interval = 1.0
        # The first promise allows for compiling.
        save_run(run, path, force=force, heartbeat=15.0)
        self._saved_at = time.monotonic()

    def __call__(self) -> None:
        began = time.monotonic()
        if began - self._saved_at >= self._interval:
            save_run(self._run, self._path, heartbeat=2 * self._interval)
            self._saved_at = time.monotonic()
            self._interval = min(max(1.0, 25 * (self._saved_at - began)), 2 * self._interval, 25.0)

    def finish(self) -> None:
        save_run(self._run, self._path)
