"""Which curves tell the story of a run. The app and the report both draw these."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from mcterm.run.snapshot import Snapshot
    from mcterm.world.table import Floats

CHARTS = {
    "length": "Episode length",
    "return": "Return",
    "greedy_return": "Greedy policy's return",
    "coverage": "Coverage of pairs, %",
    "error": "Error against Q*",
    "gap": "First- vs every-visit gap",
}


class Curve(NamedTuple):
    title: str
    steps: "Floats"
    values: "Floats"  # NaN where there is none
    best: float | None = None  # the optimum, where it is known
    marks: tuple[int, ...] = ()  # the steps at which something was changed


def curve(snapshot: "Snapshot", name: str) -> Curve:
    task, rows, optimum = snapshot.task, snapshot.history, snapshot.optimum
    best = None
    if optimum and name == "length":
        best = optimum.mean_steps
    elif optimum and name.endswith("return"):
        best = optimum.mean_return
    values = rows[name] * (100 if name == "coverage" else 1)
    return Curve(
        "Discounted return" if name == "return" and task.discount.gamma < 1 else CHARTS[name],
        rows["steps"],
        np.where(np.isfinite(values), values, np.nan),
        best if best is not None and np.isfinite(best) else None,
        tuple(change.steps for change in snapshot.changes),
    )
