"""Two methods side by side on one world, at equal steps."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import Settings
from mcterm.present.presenters import presenter_of
from mcterm.run.run import Run
from mcterm.run.setting_up import make_task
from mcterm.run.snapshot import Snapshot
from mcterm.session import racing
from mcterm.session.pace import FLAT_OUT
from mcterm.session.worker import Session, View
from mcterm.session.workspace import Workspace
from mcterm.ui.background import outcome, tell
from mcterm.ui.dialogs import Choice, ChoiceDialog, Field, PromptDialog
from mcterm.ui.footer import KeyBar
from mcterm.ui.learning_curve import LearningCurve
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen
from mcterm.ui.playground import figures
from mcterm.ui.playground.stage import Stage, walked
from mcterm.ui.text import Line, Lines, Part
from mcterm.words import figure


class Lane(Vertical):
    def __init__(self, name: str, start: Snapshot, classes: str) -> None:
        super().__init__(classes=classes)
        self._label = printable(name)
        self._heading, self._figures = Line(classes="name"), Line(classes="figures")
        self.stage = Stage(start.task.source.maze)

    def compose(self) -> ComposeResult:
        self._heading.set((self._label, "bold"))
        yield from (self._heading, self.stage, self._figures)

    def show(self, view: View, has_won: bool) -> None:
        snapshot, prize = view.snapshot, " ★ wins" if has_won else ""
        is_named = snapshot.method.lower().startswith(self._label.lower())
        method = snapshot.method[len(self._label) :] if is_named else f"  {snapshot.method}"
        method = method.removesuffix(self._label)
        self._heading.set(
            (self._label, "bold"), (prize, "bold $text-success"), (method, "$text-muted")
        )
        if self.stage.display:
            self.stage.show(snapshot, walked(view))
        rows = figures.standing(snapshot)[:1] or [
            ("earns", figure(racing.late_reward(snapshot), 3))
        ]
        rows.append((f"{snapshot.units[1]}s", figures.whole(snapshot.totals.episodes)))
        parts = [
            part for label, value in rows for part in ((f"{label} ", "$text-muted"), value, "  ")
        ]
        self._figures.set(*parts)


class RaceScreen(LiveScreen):
    HOLDS_THE_RUN = True
    HELP = """\
Both begin afresh and take the same number of steps. The first whose greedy policy is optimal \
wins. A planner makes no steps, so each Q-value that it works out counts as one. The chart has a \
colour for each: bright for its greedy policy, and faint for its episodes. Your own run waits."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,v", "dismiss", "Back", tooltip="To the playground"),
        Binding("c", "chart", "Mazes", tooltip="Show the chart, or give its room to the mazes"),
        Binding("r", "again", "Again", tooltip="Race again, with the next seed"),
        *HELP_AND_QUIT,
    ]

    def __init__(self, start: Snapshot, pair: Sequence[Settings], pace: float | None) -> None:
        source = start.task.source
        super().__init__(Session(lambda: [Run(source, each) for each in pair], pace))
        self._start, self._pair, self._names = start, pair, racing.names(pair)
        self._lanes = [
            Lane(name, start, side)
            for name, side in zip(self._names, ("own", "rival"), strict=True)
        ]
        self._curve, self._status, self._keys = LearningCurve(), Lines(id="verdict"), KeyBar()
        self._is_over = False
        self._has_picture = presenter_of(start.task.world).view != "charts"
        # With too little room for both, the mazes show the race and the chart shows its result.
        self._is_cramped = False
        self._wants_chart: bool | None = None  # None until the user chooses
        self._lay_out(has_result=False)

    def compose(self) -> ComposeResult:
        yield from (Horizontal(*self._lanes), self._curve, self._status, self._keys)

    def on_mount(self) -> None:
        self.run_worker(self._race())

    async def _race(self) -> None:
        await outcome(self, self.session.start())
        if not self.session.views and self.is_active:
            self.dismiss()

    def on_unmount(self) -> None:
        self.session.stop()
        for run in self.session.runs:
            run.learner.release()

    def on_resize(self) -> None:
        self._is_cramped = False
        self._lay_out(has_result=False)

    def _lay_out(self, has_result: bool) -> None:
        shows_chart = self._wants_chart
        if shows_chart is None:
            shows_chart = has_result or not self._is_cramped
        shows_mazes = self._has_picture and not (shows_chart and self._is_cramped)
        self._curve.display = shows_chart or not shows_mazes
        self.set_class(not shows_mazes, "-no-picture")
        for lane in self._lanes:
            lane.stage.display = shows_mazes

    def draw(self, views: tuple[View, ...]) -> None:
        words: Part = ""
        if views:
            snapshots = [view.snapshot for view in views]
            verdict = racing.verdict(snapshots, self._names)
            has_referee = snapshots[0].task.exact is not None
            maze_view = self._lanes[0].stage.maze_view
            self._is_cramped |= maze_view is not None and maze_view.is_too_small
            self._lay_out(verdict.is_final)
            for index, (lane, view) in enumerate(zip(self._lanes, views, strict=True)):
                lane.show(view, has_referee and verdict.winner == index)
            self._curve.show(*snapshots, names=[printable(name) for name in self._names])
            words = printable(verdict.text), "$text-muted" if verdict.winner is None else "bold"
            # One that never solves it would keep the processor busy for ever.
            is_hopeless = math.inf in map(racing.first_solved, snapshots)
            if verdict.is_final and is_hopeless and not self._is_over:
                self._is_over = self.session.paused = True
        steps = f"  {figures.whole(views[0].steps)} steps each" if views else ""
        state, *pace = self.state()
        if self.session.failure:
            self._status.set((printable(self.session.failure), "$text-error"))
        else:
            self._status.set(words, "\n", state, steps, *pace)
        chart = "Mazes" if self._curve.display else "Chart"
        self._keys.rename(
            self.key_names() | {"step": "", "chart": chart if self._has_picture else ""}
        )

    def action_chart(self) -> None:
        self._wants_chart = not self._curve.display
        self._lay_out(has_result=False)
        self.call_after_refresh(self.redraw)

    def action_again(self) -> None:
        try:
            pair = [_ready(each.changed({"seed": each.seed + 1})) for each in self._pair]
        except McTermError as error:
            tell(self, str(error), "error")
        else:
            self.app.switch_screen(RaceScreen(self._start, pair, _watchable(self.session.pace)))


class Rivals(ChoiceDialog[Settings | str]):
    hint = "a letter or enter starts · esc cancels"

    def __init__(self, snapshot: Snapshot) -> None:
        rows: list[tuple[str, str, str, Settings | str]] = [
            *racing.rivals(snapshot),
            ("m", "my agent", "a Python file of your own", "agent"),
            ("o", "other", "your settings, with changes that you type", "flags"),
        ]
        choices = [
            Choice[Settings | str](key, f"{name:18}{about}", to) for key, name, about, to in rows
        ]
        super().__init__("Race", f"{snapshot.method}, from the beginning, against:", choices)


async def arrange_race(screen: Screen[Any], workspace: Workspace) -> None:
    app, snapshot = screen.app, workspace.snapshot
    source, own = snapshot.task.source, snapshot.settings
    if not snapshot.task.has_route:
        tell(screen, f"There is nothing to race to. {snapshot.task.why_no_route}", "warning")
        return

    def checked(rival_of: Callable[[str], Settings]) -> Callable[[str], Settings]:
        def parse(text: str) -> Settings:
            make_task(source, rival := rival_of(text), before=snapshot.task)
            return rival

        return parse

    rival = await app.push_screen_wait(Rivals(snapshot))
    if rival == "flags":
        field = Field("Flags", hint="such as: --update sarsa --epsilon 0.2")
        parse = checked(lambda text: racing.typed_rival(source, own, text))
        rival = await app.push_screen_wait(
            PromptDialog("Race", field, parse, "Your settings, except:")
        )
    elif rival == "agent":
        field, about = (
            Field("File", _agent_nearby(own), "mine.py"),
            "mcterm agent new mine.py writes one to start from.",
        )
        parse = checked(lambda text: racing.on_same_task(source, own, agent=text or "mine.py"))
        rival = await app.push_screen_wait(PromptDialog("Race", field, parse, about))
    if isinstance(rival, Settings):
        app.push_screen(RaceScreen(snapshot, (own, rival), _watchable(workspace.session.pace)))


def _watchable(pace: float | None) -> float | None:
    return None if pace == FLAT_OUT else pace


def _ready(settings: Settings) -> Settings:
    """With any agent as its file now has it."""
    return settings.changed({"agent": settings.agent and settings.agent.as_saved_now()})


def _agent_nearby(own: Settings) -> str:
    for path in sorted(islice(Path().glob("*.py"), 100)):
        with suppress(OSError):
            is_small = path.is_file() and path.stat().st_size < 100_000
            if is_small and path.name != own.agent and b"class Agent" in path.read_bytes():
                return path.name
    return ""
