"""A comparison as a table, as charts and as CSV."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mcterm.analysis.comparison import CURVES, Standing
from mcterm.errors import printable
from mcterm.present.band_charts import BandChart
from mcterm.present.exporting import csv_bytes
from mcterm.present.results import Result
from mcterm.run.statistics import Estimate
from mcterm.words import aligned, brief, count

ESTIMATES = ("solved", "steps", "error", "rms_error", "backups", "late_reward", "placed")


class Comparison(list[Standing], Result):
    """A standing for each combination of settings."""

    def __init__(self, name: str, standings: Iterable[Standing], smooth: int = 1) -> None:
        super().__init__(standings)
        self.name, self.smooth = printable(name), smooth

    def __repr__(self) -> str:
        labels = "; ".join(standing.label for standing in self)
        labels = labels if len(labels) <= 50 else count(len(self), "standing")
        return f"<Comparison on {self.name!r}: {labels}>"

    def __str__(self) -> str:
        return self.table()

    def table(self, width: float = math.inf) -> str:
        """Columns that do not fit in `width` go in another block below."""
        columns = self.columns()
        rows = [["", *columns]] + [
            [standing.label, *(spell(getattr(standing, name)) for name, spell in columns.values())]
            for standing in self
        ]
        lines, first = f"{self.name}: {self.detail}".split("\n"), 1
        while first < len(rows[0]):
            ends = range(len(rows[0]), first, -1)
            blocks = {end: aligned([[row[0], *row[first:end]] for row in rows]) for end in ends}
            fitting = (end for end in ends if max(map(len, blocks[end])) + 2 <= width)
            first = next(fitting, first + 1)
            lines += blocks[first]
        return "\n  ".join(lines)

    @property
    def detail(self) -> str:
        first = self[0]
        parts = [f"{count(first.runs, 'seed')} each"]
        if first.curves:
            parts.append(count(int(first.curves["length"].episodes[-1]), "episode"))
        if first.limit is not None:
            parts.append(f"up to {brief(first.limit)} steps")
        if self.smooth > 1:
            parts.append(f"smoothed over {self.smooth:,}")
        lines = [", ".join([*parts, "with 95% intervals"])]
        if any(standing.placed.value > 0 for standing in self):
            lines.append("The curves leave out placed episodes, which begin away from the start.")
        return "\n".join(lines)

    def columns(self) -> dict[str, tuple[str, Callable[[Estimate], str]]]:
        """By heading, the name and the spelling of each estimate that has something to tell."""
        when = "at the end" if self[0].error_at is None else f"at {brief(self[0].error_at)} steps"
        columns = {
            "reward, last tenth": ("late_reward", _spread),
            "solved": ("solved", _percent),
            "steps to optimal": ("steps", _spread),
            "placed": ("placed", _percent),
            "backups": ("backups", _spread),
            f"error in Q {when}": ("error", _percent),
        }
        values = {name: [getattr(each, name).value for each in self] for name in ESTIMATES}
        shown = {name for name in ESTIMATES if np.isfinite(values[name]).any()}
        shown -= {name for name in ("backups", "placed") if not np.nansum(values[name])}
        return {heading: column for heading, column in columns.items() if column[0] in shown}

    def charts(self) -> list[BandChart]:
        """A planner plays no episodes, so it has no curve."""
        drawn = [each for each in self if _has_curve(each, "length")]
        # The plain sum compares across γ, but is unknown under shaping with a discount.
        has_sums = all(_has_curve(each, "reward") for each in drawn)
        earned = ("reward", "Return: the sum of rewards") if has_sums else ("return", "Return")
        return [
            BandChart(title, {standing.label: standing.curves[name] for standing in drawn})
            for name, title in (earned, ("length", "Episode length"))
            if drawn
        ]

    def png(self) -> bytes:
        from mcterm.present.result_pictures import charts_picture, standings_picture

        if charts := self.charts():
            return charts_picture(self.name, self.detail, charts)
        estimates = {
            heading: ({each.label: getattr(each, name) for each in self}, spell is _percent)
            for heading, (name, spell) in self.columns().items()
        }
        return standings_picture(self.name, self.detail, estimates)

    def csv(self) -> str:
        """A row for each episode if there are curves, and otherwise for each standing."""
        names = CURVES if self[0].curves else ESTIMATES
        ends = [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
        varied = list(dict.fromkeys(name for standing in self for name in standing.values))
        headings = [*varied, "episode" if self[0].curves else "runs", *ends]
        return csv_bytes(headings, (row for each in self for row in _rows(each, varied))).decode()


def _has_curve(standing: Standing, name: str) -> bool:
    return name in standing.curves and bool(np.isfinite(standing.curves[name].value).any())


def _rows(standing: Standing, varied: list[str]) -> Iterable[list[Any]]:
    values = [_cell(standing.values.get(name, "")) for name in varied]
    if not standing.curves:
        return [[*values, standing.runs, *(n for e in ESTIMATES for n in getattr(standing, e))]]
    bands = [standing.curves[name] for name in CURVES]
    columns = [bands[0].episodes.tolist(), *(part.tolist() for band in bands for part in band[1:])]
    return ([*values, *row] for row in zip(*columns, strict=True))


def _cell(value: Any) -> Any:
    """An agent's file name must not begin as a spreadsheet's formula does."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"./{value}"
    return "auto" if value is None else value


def _spread(estimate: Estimate) -> str:
    value, low, high = estimate
    if not low < high:
        return brief(value)
    return f"{brief(value)} ({brief(low)}{' to ' if low < 0 else '–'}{brief(high)})"


def _percent(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "–"
    return estimate.percent(0) if estimate.low < estimate.high else f"{estimate.value:.0%}"
