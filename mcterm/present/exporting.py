"""A run as files: pictures for a report, and numbers for other programs."""

import csv
import io
import math
import os
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mcterm.errors import McTermError
from mcterm.files import atomic_write

if TYPE_CHECKING:
    from mcterm.run.run import Run

SUFFIXES = {"picture": (".png", ".gif")} | dict.fromkeys(
    ("q", "history", "episodes"), (".npy", ".csv")
)


def has_map(run: "Run") -> bool:
    from mcterm.present.presenters import presenter_of

    return presenter_of(run.task.world).view != "charts"


def check_export(what: str, path: Path, run: "Run | None" = None, *, force: bool = False) -> None:
    """Refuse now whatever would be refused after the training."""
    if what not in SUFFIXES:
        raise McTermError(f"what to export must be one of {', '.join(SUFFIXES)}, not {what!r}")
    if path.suffix.lower() not in SUFFIXES[what]:
        raise McTermError(f"{path} should end in {' or '.join(SUFFIXES[what])}")
    if os.path.lexists(path) and not force:
        raise McTermError(f"{path} exists; add --force to replace it")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise McTermError(f"cannot write {path}: there is no folder {path.parent}")
    if what == "picture" and not find_spec("matplotlib"):
        raise McTermError("pictures need Matplotlib; install it with: pip install matplotlib")
    if run and path.suffix.lower() == ".gif" and not has_map(run):
        raise McTermError(f"{run.task.source.name} has no map to animate; a .png has its charts")


def export(run: "Run", what: str, path: Path, *, force: bool = False) -> None:
    check_export(what, path, run, force=force)
    suffix = path.suffix.lower()
    if suffix == ".png":
        from mcterm.present.pictures import still

        data = still(run)
    elif suffix == ".gif":
        from mcterm.present.animation import animation

        data = animation(run)
    elif suffix == ".npy":
        buffer = io.BytesIO()
        np.save(buffer, run.q if what == "q" else _rows(run, what), allow_pickle=False)
        data = buffer.getvalue()
    elif what == "q":
        data = _q_table(run)
    else:
        rows = _rows(run, what)
        data = csv_bytes(rows.dtype.names, rows.tolist())
    atomic_write(path, data)


def free_name(world: str, ending: str) -> Path:
    """A name in the current folder that nothing has."""
    stem = "".join(c if c.isalnum() or c == "_" else "-" for c in Path(world).stem).strip("-")
    names = (f"{stem[:60] or 'maze'}{f'-{n}' if n > 1 else ''}{ending}" for n in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def _rows(run: "Run", what: str) -> Any:
    return run.history if what == "history" else run.episode_history


def _q_table(run: "Run") -> bytes:
    """A row for each state and action."""
    world, learner = run.task.world, run.learner
    labels, q = world.labels(learner.states), run.q_by_state
    exact = run.task.exact.exact_q() if run.task.exact else np.full_like(q, np.nan)
    order = np.lexsort(labels.T[::-1])
    columns = (each[order].tolist() for each in (labels, q, learner.counts, exact))
    actions = world.action_names
    by_state = zip(*columns, strict=True)
    rows = ((*at, *pair) for at, *each in by_state for pair in zip(actions, *each, strict=True))
    return csv_bytes([*world.axes, "action", "q", "visits", "exact_q"], rows)


def csv_bytes(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """A value that is missing or infinite is left blank: a spreadsheet reads -inf as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(headings)
    writer.writerows(
        ["" if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()
