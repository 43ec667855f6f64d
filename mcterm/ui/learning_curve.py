"""The whole of a run, or of two, on one small chart."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from mcterm.present.learning import Learning, TimeScale, ValueScale, learning
from mcterm.present.text_chart import Floats, Row, braille, runs
from mcterm.run.snapshot import Snapshot
from mcterm.ui.plots import Plot, captioned
from mcterm.words import brief, figure

_BARS = " ▁▂▃▄▅▆▇█"
_AXIS = 6
_RUN_STYLES = ("data", "rival")
_FEWEST_ROWS = 3


class LearningCurve(Plot):
    """Training episodes and the greedy policy against the optimum, with failures kept apart."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"plot--{name}" for name in ("greedy", "rival", "data-dim", "rival-dim", "lost")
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
        return [heading, *self._chart(time, columns, height - 1 - len(below)), *below]

    def _chart(self, time: TimeScale, columns: int, rows: int) -> list[Row]:
        first, scale, is_race = self._runs[0], ValueScale(self._runs), len(self._runs) > 1
        cells = [[(" ", "faint")] * columns for _ in range(rows)]
        has_bars = first.in_moves and not is_race
        if has_bars:
            heights = _by_column(time(first.steps), scale(first.episodes), columns)
            eighths = np.nan_to_num(np.rint(heights * (8 * rows - 2) + 1).clip(1)).astype(int)
            for row in range(rows):
                fills = (eighths - 8 * (rows - 1 - row)).clip(0, 8)
                cells[row] = [(_BARS[fill], "data-dim") for fill in fills]

        def put(row: int, column: int, char: str, style: str) -> None:
            under, own = cells[row][column]
            is_on_bar = under in _BARS[5:] or own.endswith(" on data-dim")
            cells[row][column] = char, f"{style} on data-dim" if is_on_bar else style

        def down(values: Floats) -> Floats:
            return (1 - scale(values)) * (4 * rows - 1)

        def column_of(steps: float) -> int:
            return int(np.rint(time([steps])[0] * (2 * columns - 1))) // 2

        def label(row: int) -> tuple[str, str]:
            value = scale.value_at(1 - row / max(1, rows - 1))
            return brief(float(f"{round(value) if first.in_moves else value:.2g}")), "faint"

        far_row = 0 if first.in_moves else rows - 1
        labels = {row: label(row) for row in range(far_row % 4, rows, 4)}
        if first.best is None:
            labels[0] = label(0)
        else:
            best_row = int(np.rint(down(np.array([first.best]))[0])) // 4
            # What was best before a change is not known now.
            for column in range(column_of(first.changes[-1]) if first.changes else 0, columns):
                put(best_row, column, "╌", "best")
            labels = {
                r: text
                for r, text in labels.items()
                if abs(r - far_row) < abs(best_row - far_row) - 2 or r == far_row
            }
            labels[best_row] = _best_label(first.best), "best"

        marks = [(float(steps), "edit", "mark") for steps in first.changes]
        for run, style in zip(self._runs, _RUN_STYLES, strict=False):
            marks += [(steps, "solved", style if is_race else "best") for steps in run.solved]
        for steps, _, style in marks:
            for row in range(rows):
                put(row, column_of(steps), "┊", style)
        for run, style in zip(self._runs, _RUN_STYLES, strict=False):
            has_greedy = not np.isnan(run.greedy).all()
            lines = [] if has_bars else [(run.episodes, f"{style}-dim" if has_greedy else style)]
            for values, ink in (*lines, (run.greedy, style if is_race else "greedy")):
                across = time(run.steps) * (2 * columns - 1)
                if first.in_moves and values is run.greedy and has_greedy:
                    across, values = _stairs(across, values)
                for row, column, char in braille(across, down(values), rows, columns):
                    put(row, column, char, ink)

        if first.in_moves:
            # An episode that never arrives has no length to show, so it is marked above them all.
            for row, (run, style) in enumerate(zip(self._runs, _RUN_STYLES, strict=False)):
                share, won = (
                    _by_column(time(run.steps), y, columns) for y in (run.lost, run.episodes)
                )
                lost = np.flatnonzero(share > np.where(np.isnan(won), 0, 0.5))
                for column in lost if row < rows - 1 else ():
                    put(row, column, "×", style if is_race else "lost")
                if len(lost):
                    labels[row] = "lost", style if is_race else "lost"

        # The latest marks are named first, and the rest where there is still room.
        taken: set[int] = set()
        for steps, name, style in sorted(marks, reverse=True):
            at = column_of(steps)
            for left in (at + 1, at - len(name)):
                span = range(left, left + len(name))
                if 0 <= left <= columns - len(name) and taken.isdisjoint(span):
                    taken.update([*span, at])
                    for column, char in zip(span, name, strict=True):
                        put(far_row, column, char, style)
                    break
        return [
            [(f"{text[: _AXIS - 1]:>{_AXIS - 1}} ", style), *runs(line)]
            for line, (text, style) in zip(
                cells, (labels.get(row, ("", "faint")) for row in range(rows)), strict=True
            )
        ]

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
            entries += [] if np.isnan(first.greedy).all() else [("⠒", "greedy", "greedy")]
        entries += [] if first.best is None else [("╌", "best", "best")]
        gap = " " if width < 32 else "  "
        return [
            part
            for mark, name, style in entries
            for part in ((mark, style), (f" {name}{gap}", "faint"))
        ]


def _stairs(across: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """A route keeps its length until it changes. Having none is worst, and so lies at the top."""
    first = max(0, int(np.isnan(moves).argmin()) - 1)
    return across[first:].repeat(2)[1:], np.nan_to_num(moves[first:], nan=np.inf).repeat(2)[:-1]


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
