"""Predictions as pictures and as CSV."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcterm.analysis import prediction
from mcterm.errors import printable
from mcterm.learn.resolving import method_name
from mcterm.present.band_charts import BandChart
from mcterm.present.exporting import csv_bytes
from mcterm.present.results import Result
from mcterm.words import count, figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Prediction(prediction.Prediction, Result):
    name: str  # of the world
    policy: str
    label: str = ""  # what tells it from the others that it was made with

    def __repr__(self) -> str:
        spent = count(self.episodes, "episode")
        return f"<Prediction on {self.name!r}: {spent}, error {figure(self.error, 3)}>"

    def png(self) -> bytes:
        return Predictions([self]).png()

    def csv(self) -> str:
        return Predictions([self]).csv()


class Predictions(list[Prediction], Result):
    """One for each combination of settings and episodes."""

    def __repr__(self) -> str:
        return f"<Predictions on {self[0].name!r}: {'; '.join(self._labels())[:80]}>"

    @property
    def title(self) -> str:
        return printable(f"{self[0].name}: the {self[0].policy} policy")

    def chart(self) -> BandChart | None:
        """The error of the chosen state, if there is one."""
        bands = {
            label: each.squared_error
            for label, each in zip(self._labels(), self, strict=True)
            if each.squared_error is not None
        }
        title = f"Mean squared error of V({self._state}) over {count(self[0].seeds, 'seed')}"
        return BandChart(title, bands, log_x=True) if bands else None

    def png(self) -> bytes:
        from mcterm.present.result_pictures import charts_picture, values_picture

        first = self[0]
        if chart := self.chart():
            detail = f"Every episode begins at {self._state}, whose exact value is"
            exact = figure(float(first.exact[first.state]), 5)
            return charts_picture(self.title, f"{detail} {exact}", [chart])
        panels = {
            f"{label}: RMS error {figure(each.error, 2)}": each.values
            for label, each in zip(self._labels(), self, strict=True)
        }
        detail = ", ".join(dict.fromkeys(method_name(each.settings) for each in self))
        return values_picture(self.title, detail, first.world, panels, first.exact)

    def csv(self) -> str:
        """A row for each number of episodes if a state was chosen, and otherwise for each state."""
        if chart := self.chart():
            headings = ["episodes", "squared_error", "squared_error_low", "squared_error_high"]
            tables: Iterable[Iterable[np.ndarray]] = chart.bands.values()
        else:
            world = self[0].world
            headings = [*world.axes, "value", "exact", "visits"]
            labels = world.labels(world.table.states)
            order = np.lexsort(labels.T[::-1])
            tables = (
                [*labels[order].T, *(world.gather(a)[order] for a in (p.values, p.exact, p.visits))]
                for p in self
            )
        rows = (
            [label, *row]
            for label, columns in zip(self._labels(), tables, strict=True)
            for row in zip(*(column.tolist() for column in columns), strict=True)
        )
        return csv_bytes(["label", *headings], rows).decode()

    @property
    def _state(self) -> str:
        return ",".join(map(str, np.atleast_1d(self[0].state)))

    def _labels(self) -> list[str]:
        return [each.label or count(each.episodes, "episode") for each in self]
