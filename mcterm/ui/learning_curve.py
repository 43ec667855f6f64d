"""The whole of a run, or of two, on one small chart."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from rich.style import Style

from mcterm.present.learning import Learning, TimeScale, ValueScale, learning
from mcterm.present.text_chart import Floats, Row, braille, runs
from mcterm.run.snapshot import Snapshot
from mcterm.ui.plots import Plot, captioned
from mcterm.words import brief, figure

_BARS = " ▁▂▃▄▅▆▇█"
_AXIS = 6
_RUN_STYLES = ("data", "rival")
_FEWEST_ROWS = 3
# Dots in the third of a character's four rows, and no others.
_ON_THE_OPTIMUM = "⠄⠠⠤"


class LearningCurve(Plot):
    """Training episodes and the greedy policy against the optimum, with failures kept apart."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"plot--{name}"
        for name in ("greedy", "rival", "data-dim", "data-faint", "rival-dim", "lost")
    }
    _runs: Sequence[Learning] = ()
    _names: Sequence[str] = ()
    _unit = "steps"
    _shown: object = None

    def show(self, *snapshots: Snapshot, names: Sequence[str] = ()) -> None:
        """One run, or two on the same world with their `names`."""
        shown = (
            [(each.task, each.optimum, len(each.history), len(each.changes)) for each in snapshots],
            names,
        )
        if shown != self._shown:
            self._shown, self._names = shown, names
            self._unit = "/".join(dict.fromkeys(f"{each.units[0]}s" for each in snapshots))
            self._runs = [learning(each) for each in snapshots]
            self.redraw()

    def _style(self, name: str) -> Style:
        """In 16 colours a dim one would turn into the background."""
        if self.app.console.color_system not in ("truecolor", "256"):
            name = name.replace("-dim", "").replace("-faint", "")
        return super()._style(name)

    def draw(self, width: int, height: int) -> list[Row]:
        if not self._runs:
            return []
        first, columns = self._runs[0], width - _AXIS
        title = "Moves to the goal" if first.in_moves else "Return"
        heading = captioned(title, "", "data", width)
        if not any(len(run.steps) for run in self._runs):
            return [heading, [("No episode has ended yet.", "faint")]]
        time = TimeScale(self._runs)
        steps = f"{brief(max(run.steps.max(initial=0) for run in self._runs))} {self._unit} →"
        below = [*self._successes(time, width), [(steps.rjust(width), "faint")], self._key(width)]
        del below[max(0, height - 1 - _FEWEST_ROWS) :]
        return [heading, *_Chart(self._runs, time, columns, height - 1 - len(below)).draw(), *below]

    def _successes(self, time: TimeScale, width: int) -> list[Row]:
        """For each run, bars as tall as the share that won, on a ground that stands for losses."""
        strips = []
        for run, style in zip(self._runs, _RUN_STYLES, strict=False):
            if run.success is not None:
                shares = _by_column(time(run.steps), run.success, width - _AXIS)
                cells = [_success_cell(share) for share in shares]
                label = f"{'wins':>{_AXIS - 1}} ", style if len(self._runs) > 1 else "faint"
                strips.append([label, *runs(cells)])
        return strips

    def _key(self, width: int) -> Row:
        first = self._runs[0]
        entries = [
            ("━", name, style) for name, style in zip(self._names, _RUN_STYLES, strict=False)
        ]
        if not entries:
            entries = [("▆" if first.in_moves else "⠒", "episodes", "data-dim")]
            entries += [] if np.isnan(first.greedy).all() else [("━", "greedy", "greedy")]
        entries += [] if first.best is None else [("╌", "best", "best")]
        gap = " " if width < 32 else "  "
        return [
            part
            for mark, name, style in entries
            for part in ((mark, style), (f" {name}{gap}", "faint"))
        ]


class _Chart:
    """The part between the title and the strips, as a character and a style for each place."""

    def __init__(self, runs: Sequence[Learning], time: TimeScale, columns: int, rows: int) -> None:
        self._runs, self._first, self._is_race = runs, runs[0], len(runs) > 1
        self._time, self._scale = time, ValueScale(runs)
        self._columns, self._rows = columns, rows
        self._cells = [[(" ", "faint")] * columns for _ in range(rows)]
        self._labels: dict[int, tuple[str, str]] = {}
        # The row furthest from the optimum, where there is most room for words.
        self._far_row = 0 if self._first.in_moves else rows - 1
        # The dots are moved a little, so that the optimum's lie in the middle of their row.
        self._best_row, self._nudge = -1, 0.0
        if self._first.best is not None:
            dot = float(self._down(np.array([self._first.best]))[0])
            self._best_row = round(dot) // 4
            self._nudge = 4 * self._best_row + 2 - dot

    def draw(self) -> list[Row]:
        first, has_bars = self._first, self._first.in_moves and not self._is_race
        if has_bars:
            self._bars()
        self._axis()
        marks = [(float(steps), "edit", "mark") for steps in first.changes]
        for run, style in zip(self._runs, _RUN_STYLES, strict=False):
            marks += [(steps, "solved", style if self._is_race else "best") for steps in run.solved]
        for steps, _, style in marks:
            for row in range(self._rows):
                self._put(row, self._column(steps), "┊", style)
        for place, (run, style) in enumerate(zip(self._runs, _RUN_STYLES, strict=False)):
            has_greedy = not np.isnan(run.greedy).all()
            if not has_bars:
                self._line(run.steps, run.episodes, f"{style}-dim" if has_greedy else style)
            if has_greedy:
                points = _stairs(run.steps, run.greedy) if run.in_moves else (run.steps, run.greedy)
                self._line(*points, style if self._is_race else "greedy")
            if run.in_moves and place < self._rows - 1:
                self._losses(run, place, style if self._is_race else "lost")
        self._name(marks)
        labels = (self._labels.get(row, ("", "faint")) for row in range(self._rows))
        return [
            [(f"{text[: _AXIS - 1]:>{_AXIS - 1}} ", style), *runs(line)]
            for line, (text, style) in zip(self._cells, labels, strict=True)
        ]

    def _down(self, values: Floats) -> Floats:
        """In dots from the top."""
        last = 4 * self._rows - 1
        return np.asarray(((1 - self._scale(values)) * last + self._nudge).clip(0, last))

    def _column(self, steps: float) -> int:
        return int(np.rint(self._time([steps])[0] * (2 * self._columns - 1))) // 2

    def _by_column(self, run: Learning, values: Floats) -> Floats:
        return _by_column(self._time(run.steps), values, self._columns)

    def _put(self, row: int, column: int, char: str, style: str) -> None:
        """A bar that fills most of the place stays, as the ground."""
        under, own = self._cells[row][column]
        ground = own if under in _BARS[5:] else own.partition(" on ")[2]
        self._cells[row][column] = char, f"{style} on {ground}" if ground else style

    def _bars(self) -> None:
        """Once the greedy route is the best, longer episodes are only tests, so they are faint."""
        run = self._first
        dots = 4 * self._rows - self._by_column(run, self._down(run.episodes))
        eighths = np.nan_to_num(np.rint(2 * dots).clip(1)).astype(int)
        styles = np.where(self._by_column(run, run.optimal) > 0.5, "data-faint", "data-dim")
        for row in range(self._rows):
            fills = (eighths - 8 * (self._rows - 1 - row)).clip(0, 8)
            self._cells[row] = [
                (_BARS[n], each) for n, each in zip(fills, styles.tolist(), strict=True)
            ]

    def _axis(self) -> None:
        first, far, best = self._first, self._far_row, self._best_row
        rows = {far, *range(far % 4, self._rows, 4)}
        if first.best is None:
            rows.add(0)
        else:
            rows = {row for row in rows if row == far or abs(row - far) < abs(best - far) - 2}
        for row in rows:
            value = self._scale.value_at(1 - row / max(1, self._rows - 1))
            rounded = float(f"{round(value) if first.in_moves else value:.2g}")
            self._labels[row] = brief(rounded), "faint"
        if first.best is not None:
            self._labels[best] = _best_label(first.best), "best"
            # What was best before a change is not known now.
            since = self._column(first.changes[-1]) if first.changes else 0
            for column in range(since, self._columns):
                self._put(best, column, "╌", "best")

    def _line(self, steps: Floats, values: Floats, style: str) -> None:
        across = self._time(steps) * (2 * self._columns - 1)
        for row, column, char in braille(across, self._down(values), self._rows, self._columns):
            is_best = row == self._best_row and char in _ON_THE_OPTIMUM and "-dim" not in style
            self._put(row, column, "━" if is_best else char, style)

    def _losses(self, run: Learning, row: int, style: str) -> None:
        """An episode that never arrives has no length to show, so it is marked above them all."""
        share, won = self._by_column(run, run.lost), self._by_column(run, run.episodes)
        for column in np.flatnonzero(share > np.where(np.isnan(won), 0, 0.5)).tolist():
            self._put(row, column, "×", style)
            self._labels[row] = "lost", style

    def _name(self, marks: list[tuple[float, str, str]]) -> None:
        """The latest edit is named first, then the latest marks for which there is still room.

        A name touches no other name, and only that edit's may cover a line.
        """
        latest_edit = [mark for mark in marks if mark[1] == "edit"][-1:]
        lines = {self._column(steps) for steps, _, _ in marks}
        taken: set[int] = set()
        for mark in latest_edit + sorted({*marks} - {*latest_edit}, reverse=True):
            steps, name, style = mark
            after, before = self._column(steps) + 1, self._column(steps) - len(name)
            lefts = (before, after) if name == "edit" else (after, before)
            spans = [range(x, x + len(name)) for x in lefts if 0 <= x <= self._columns - len(name)]
            free = [span for span in spans if taken.isdisjoint(span) and lines.isdisjoint(span)]
            if places := free or (spans if mark in latest_edit else []):
                taken.update(range(places[0].start - 1, places[0].stop + 1))
                for column, char in zip(places[0], name, strict=True):
                    self._put(self._far_row, column, char, style)


def _stairs(steps: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """A route keeps its length until it changes. Having none is worst, and so lies at the top."""
    first = max(0, int(np.isnan(moves).argmin()) - 1)
    return steps[first:].repeat(2)[1:], np.nan_to_num(moves[first:], nan=np.inf).repeat(2)[:-1]


def _best_label(best: float) -> str:
    """As many digits as there is room for."""
    texts = (figure(best), brief(best), figure(best, 2), figure(best, 2).replace("0.", ".", 1))
    return next((text for text in texts if len(text) < _AXIS), figure(best, 1))


def _success_cell(share: float) -> tuple[str, str]:
    if np.isnan(share):
        return " ", "faint"
    eighths = round(share * 8)
    return (_BARS[eighths], "best on lost") if eighths else ("×", "title on lost")


def _by_column(shares: Floats, values: Floats, columns: int) -> Floats:
    """The mean value in each column. A column between two rows takes the later one's."""
    at, known = np.rint(shares * (2 * columns - 1)).astype(int) // 2, ~np.isnan(values)
    counts = np.bincount(at[known], minlength=columns)
    totals = np.bincount(at[known], values[known], minlength=columns)
    means = np.append(np.where(counts > 0, totals / counts.clip(1), np.nan), np.nan)
    if not known.any():
        return means[:-1]
    filled = np.append(np.flatnonzero(counts), columns)
    means = means[filled[np.searchsorted(filled, np.arange(columns))]]
    means[: filled[0]] = np.nan
    return np.asarray(means)
