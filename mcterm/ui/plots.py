"""Plots made of characters."""

from operator import attrgetter
from typing import ClassVar

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual.containers import Grid
from textual.strip import Strip
from textual.widget import Widget

from mcterm.present.charts import CHARTS, Curve, curve
from mcterm.present.text_chart import AXIS, Line, Row, text_chart
from mcterm.run.snapshot import Snapshot
from mcterm.words import brief

_REFEREED = ("greedy_return", "error")


class Plot(Widget):
    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"plot--{name}" for name in ("title", "faint", "data", "best", "mark")
    }
    _rows: list[Row] | None = None

    def draw(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._rows = None
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def _style(self, name: str) -> Style:
        text, *ground = (
            self.get_component_rich_style(f"plot--{each}").color for each in name.split(" on ")
        )
        return Style(color=text, bgcolor=ground[0] if ground else None)

    def render_line(self, y: int) -> Strip:
        if self._rows is None:
            width, height = self.size
            self._rows = self.draw(width, height) if width > AXIS + 4 and height > 1 else []
        base, row = self.rich_style, self._rows[y] if y < len(self._rows) else []
        segments = [Segment(text, base + self._style(name)) for text, name in row]
        return Strip(segments).adjust_cell_length(self.size.width, base)


def captioned(title: str, value: str, style: str, width: int) -> Row:
    room = width - len(value) - 1
    title = title if len(title) <= room else title[: room - 1] + "…"
    return [(title.ljust(room + 1), "title"), (value, style)]


class Chart(Plot):
    """A curve against the logarithm of the steps. Changes made by hand are upright lines."""

    _curve: Curve | None = None

    def show(self, curve: Curve) -> None:
        old, self._curve = self._curve, curve
        frame = attrgetter("title", "best", "marks")
        is_alike = old is not None and frame(old) == frame(curve)
        if not (old and is_alike and np.array_equal(old.values, curve.values, equal_nan=True)):
            self.redraw()

    def draw(self, width: int, height: int) -> list[Row]:
        curve = self._curve
        if curve is None:
            return []
        known = curve.values[~np.isnan(curve.values)].round(9)
        caption = captioned(curve.title, brief(known[-1]) if len(known) else "", "data", width)
        line = Line(curve.steps, curve.values)
        rows = text_chart([line], width, height - 1, best=curve.best, marks=curve.marks)
        return [caption, *(rows or [[(" " * AXIS + " nothing yet", "faint")]])]


class ChartGrid(Grid):
    def __init__(self) -> None:
        self._charts = {name: Chart() for name in CHARTS}
        super().__init__(*self._charts.values())

    def show(self, snapshot: Snapshot) -> None:
        has_referee = snapshot.task.exact is not None
        for name, chart in self._charts.items():
            chart.display = has_referee or name not in _REFEREED
            chart.show(curve(snapshot, name))
        self.styles.grid_size_rows = 3 if has_referee else 2
