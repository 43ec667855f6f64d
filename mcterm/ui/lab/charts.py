"""The whole run in six curves."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mcterm.errors import printable
from mcterm.session.worker import View
from mcterm.ui.footer import KeyBar
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen
from mcterm.ui.plots import ChartGrid
from mcterm.ui.text import Heading, Line
from mcterm.words import brief


class ChartScreen(LiveScreen):
    HELP = """\
Steps run left to right on a logarithmic scale. A dashed line is the optimum, and an upright one \
is a change that you made.

Length and return are means over the episodes that began at the start. The greedy policy's return \
is exact. Coverage is the share of state-action pairs with a return, and the error is the root \
mean square of Q − Q* over them. The gap is between first-visit and every-visit averages of the \
same episodes."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,c", "dismiss", "Back", tooltip="To the playground"),
        *HELP_AND_QUIT,
    ]

    def compose(self) -> ComposeResult:
        yield Heading()
        yield ChartGrid()
        yield Line(classes="status")
        yield KeyBar()

    def draw(self, views: tuple[View, ...]) -> None:
        snapshot = views[0].snapshot
        self.query_one(Heading).set(printable(snapshot.task.source.title), snapshot.method)
        self.query_one(ChartGrid).show(snapshot)
        marks = [
            f"  ┊ {brief(steps)}: {printable(what)}" for steps, what in snapshot.changes[:-4:-1]
        ]
        state = self.state()[: 1 if marks else None]
        self.query_one(".status", Line).set(*state, ("".join(marks), "$text-warning"))
