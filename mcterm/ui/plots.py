"""Plots made of characters."""

from itertools import groupby
from operator import attrgetter, itemgetter
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from mcterm.present.charts import Curve
from mcterm.words import brief

_BARS = " ▁▂▃▄▅▆▇█"
# The bit of each dot in a braille character, by row and column.
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_AXIS = 6

Row = list[tuple[str, str]]  # pieces of text, each with the name of its style


class Plot(Widget):
    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"plot--{name}" for name in ("title", "faint", "data", "best", "mark")
    }
    DEFAULT_CSS = """
    Plot > .plot--title { color: $text; }
    Plot > .plot--faint { color: $text-muted; }
    Plot > .plot--data { color: $primary; }
    Plot > .plot--best { color: $success; }
    Plot > .plot--mark { color: $text-warning; }
    """
    _rows: list[Row] | None = None

    def draw(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._rows = None
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def _style(self, name: str) -> Style:
        if name == "crossed":  # a line that is cut out of a bar
            return Style(color=self.rich_style.bgcolor, bgcolor=self._style("data").color)
        return Style(color=self.get_component_rich_style(f"plot--{name}").color)

    def render_line(self, y: int) -> Strip:
        if self._rows is None:
            width, height = self.size
            self._rows = self.draw(width, height) if width > _AXIS + 4 and height > 1 else []
        base, row = self.rich_style, self._rows[y] if y < len(self._rows) else []
        segments = [Segment(text, base + self._style(name)) for text, name in row]
        return Strip(segments).adjust_cell_length(self.size.width, base)


def _captioned(title: str, value: str, style: str, width: int) -> Row:
    room = width - len(value) - 1
    title = title if len(title) <= room else title[: room - 1] + "…"
    return [(title.ljust(room + 1), "title"), (value, style)]


def _runs(cells: Row) -> Row:
    return [
        ("".join(char for char, _ in run), style) for style, run in groupby(cells, itemgetter(1))
    ]


class Sparkline(Plot):
    """The latest episode lengths on a logarithmic scale, with the optimum as a line."""

    _lengths: NDArray[np.int64] = np.empty(0, np.int64)
    _best: float | None = None

    def show(self, lengths: NDArray[np.int64], best: float | None) -> None:
        if best != self._best or not np.array_equal(lengths, self._lengths):
            self._lengths, self._best = lengths, best
            self.redraw()

    def draw(self, width: int, height: int) -> list[Row]:
        room, rows, best = width - _AXIS + 1, height - 1, self._best
        lengths = self._lengths[-room:]
        lengths = lengths.repeat(2) if 2 * len(lengths) <= room else lengths
        drawn = [
            _captioned("Episode length", f"{lengths[-1]:,}" if len(lengths) else "", "data", width)
        ]
        if not len(lengths):
            return [*drawn, [("none has ended yet", "faint")]]
        # The optimum is always in the middle of the same row, and the top moves only by doubling.
        anchor, anchor_row = best or 1.0, min(1, rows - 1) if best else 0
        top = anchor * 2 ** np.ceil(np.log2(max(lengths.max(initial=1) / anchor, 2)))
        per_row = np.log(top / anchor) / (rows - anchor_row - 0.5)
        eighths = np.rint(8 * (np.log(lengths / anchor) / per_row + anchor_row + 0.5)).clip(1)
        padding = (0, room - len(lengths))
        is_optimal = np.pad(lengths == best, padding)
        for row in reversed(range(rows)):
            is_best = best is not None and row == anchor_row
            fills = np.pad((eighths - 8 * row).clip(0, 8), padding).astype(int)
            cells = [
                (_BARS[fill], "best" if optimal else "data")
                if not is_best or 0 < fill < 8
                else ("╌", "crossed" if fill else "best")
                for fill, optimal in zip(fills, is_optimal, strict=True)
            ]
            label = brief(anchor) if is_best else brief(round(top)) if row == rows - 1 else ""
            axis = f"{label:>{_AXIS - 2}} "[: _AXIS - 1], "best" if is_best else "faint"
            drawn.append([axis, *_runs(cells)])
        return drawn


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
        known = ~np.isnan(curve.values)
        values, room, rows = curve.values[known].round(9), width - _AXIS - 1, max(1, height - 2)
        drawn = [_captioned(curve.title, brief(values[-1]) if len(values) else "", "data", width)]
        if not len(values):
            return [*drawn, [(" " * _AXIS + " nothing yet", "faint")]]

        first, last = max(1, curve.steps[0]), max(curve.steps[-1], curve.steps[0] + 1, 2)
        extremes = [*values, *([] if curve.best is None else [curve.best])]
        low, high = min(extremes), max(extremes)

        def across(steps: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.log(np.maximum(steps, first) / first) / np.log(last / first) * (2 * room - 1)  # type: ignore[no-any-return]

        def down(value: NDArray[np.float64]) -> NDArray[np.intp]:
            share = (high - value) / (high - low) if high > low else value * 0 + 0.5
            return np.rint(share * (4 * rows - 1)).astype(np.intp)

        xs = across(curve.steps[known])
        # Many points to a dot, so that a steep line has no gaps.
        fine = np.union1d(xs, np.arange(xs[0], xs[-1], 1 / (4 * rows)))
        x, y = np.rint(fine).astype(np.intp), down(np.interp(fine, xs, values))
        dots = np.zeros((rows, room), np.intp)
        np.bitwise_or.at(dots, (y // 4, x // 2), _DOTS[y % 4, x % 2])
        best_row = -1 if curve.best is None else down(np.array(curve.best)) // 4
        marked = np.rint(across(np.array(curve.marks, float))).clip(max=2 * room - 1) // 2

        for row, line in enumerate(dots.tolist()):
            ground = [("╌", "best") if row == best_row else (" ", "data")] * room
            for column in marked.astype(int):
                ground[column] = ("┊", "mark")
            cells = [
                (chr(0x2800 + bits), "data") if bits else under
                for bits, under in zip(line, ground, strict=True)
            ]
            label = brief(high) if row == 0 else brief(low) if row == rows - 1 else ""
            axis = (f"{label[:_AXIS]:>{_AXIS}}│", "faint")
            drawn.append([axis, *_runs(cells)])
        left, right = brief(first), f"{brief(last)} steps"
        left *= len(left) + len(right) < room
        return [*drawn, [(" " * (_AXIS + 1) + left + right.rjust(room - len(left)), "faint")]]
