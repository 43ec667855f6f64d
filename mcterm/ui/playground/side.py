"""The panel beside the picture: the figures, the learning curve, and what the world teaches."""

import time
from textwrap import wrap

from textual.app import ComposeResult
from textual.containers import Vertical

from mcterm.errors import printable
from mcterm.present.charts import curve
from mcterm.session.worker import View
from mcterm.ui.learning_curve import LearningCurve
from mcterm.ui.playground import figures
from mcterm.ui.playground.inspector import Inspector
from mcterm.ui.plots import Chart
from mcterm.ui.text import Lines, facts

# Where the panel is too short for both, a maze's sentence gives way to the figures after this long.
_READING_SECONDS = 12
_CURVE_LINES, _TALL_CURVE_LINES, _CHART_LINES, _INSPECTOR_LINES = 11, 15, 8, 7
_FEWEST_COUNTERS, _MOST_WORD_LINES = 2, 14


class SidePanel(Vertical):
    """It gives its lines to what matters most, and so fills any height."""

    def __init__(self) -> None:
        super().__init__()
        self.inspector = Inspector()
        self._words, self._figures, self._curve = Lines(id="words"), Lines(), LearningCurve()
        self._charts = {name: Chart() for name in ("error", "coverage")}
        self._said: list[str] = []
        self._reading_ends = 0.0

    def compose(self) -> ComposeResult:
        yield from (self._figures, self._words, self.inspector, self._curve)
        yield from self._charts.values()

    @property
    def is_introducing(self) -> bool:
        return time.monotonic() < self._reading_ends

    def show(self, view: View, rate: float, state: str, *, inspecting: bool, charts: bool) -> None:
        """`state` tells the robot's state from others in its cell. `charts` allows extra ones."""
        from mcterm.present.rules import rules_in_force  # which loads the learner

        snapshot, (width, height) = view.snapshot, self.size
        width, height = width or 26, height or 19
        rows = figures.standing(snapshot)
        if state:
            rows.append(("robot", (printable(state), "$text-accent")))
        rules = wrap(", ".join(rules_in_force(snapshot.task)), width)
        rows += [("", (line.ljust(width), "$text-warning")) for line in rules]
        counters = figures.progress(view, rate)
        notes = [printable(note) for note in snapshot.task.world.notes]
        map = snapshot.task.world.map
        texts = [*notes, printable(map.maze.about if map else "")]
        if texts != self._said:
            self._said, self._reading_ends = texts, time.monotonic() + _READING_SECONDS
        words = _wrapped(texts, width, max(1, min(height - len(rows) - 1, _MOST_WORD_LINES)))
        if inspecting:
            rows, counters, words = rows[: 2 if height < 24 else None], [], []
        room = height - len(rows) - 1 - _CURVE_LINES
        is_crowded = room - len(words) - 1 < _FEWEST_COUNTERS + 1
        if is_crowded and not self.is_introducing and not inspecting:
            words = _wrapped(notes, width, 2)  # which matter too much to go altogether
        room -= len(words) + 1 if words else 0
        counters = counters[: max(room, 0 if words else _FEWEST_COUNTERS)]
        if counters and room > len(counters) and rows:
            counters.insert(0, ("", ""))
        self._figures.set(*facts(rows + counters, width))
        self._words.display = bool(words)
        self._words.set("\n".join(words))

        spare = room - len(counters) + _CURVE_LINES - _TALL_CURVE_LINES
        self.inspector.display = inspecting
        self._curve.display = not inspecting and room + _CURVE_LINES >= 5
        self._curve.show(snapshot)
        names = [name for name in self._charts if snapshot.task.exact or name != "error"]
        shown = names[: max(0, spare) // _CHART_LINES] if charts and not inspecting else []
        for name, chart in self._charts.items():
            chart.display = name in shown
            if chart.display:
                chart.show(curve(snapshot, name))


def _wrapped(texts: list[str], width: int, lines: int) -> list[str]:
    sentences = (f"{text[0].upper()}{text[1:].rstrip('.')}." for text in texts if text)
    return wrap(" ".join(sentences), width, max_lines=lines, placeholder="…")
