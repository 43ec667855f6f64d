"""Two settings side by side on one world, at equal steps."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Footer

from mcterm.errors import McTermError
from mcterm.learn.settings import PRESETS, SPECS, Settings
from mcterm.run.run import Run
from mcterm.run.setting_up import make_task
from mcterm.run.source import Source
from mcterm.session.worker import Session, View
from mcterm.session.workspace import Workspace
from mcterm.ui import messages
from mcterm.ui.background import outcome
from mcterm.ui.dialogs import Choice, ChoiceDialog, Field, PromptDialog
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen, key
from mcterm.ui.playground import figures
from mcterm.ui.playground.stage import Stage, walked
from mcterm.ui.plots import Sparkline
from mcterm.ui.text import Line, Lines, facts
from mcterm.words import brief


class Lane(Vertical):
    def __init__(self, source: Source, settings: Settings) -> None:
        super().__init__()
        changed = source.choices(settings).keys() - {"preset", "seed"}
        self._label = settings.preset + " changed" * bool(changed)
        self._heading, self._stage = Line(id="name"), Stage(source.maze)
        self._figures, self._sparkline = Lines(), Sparkline()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._stage, self._figures, self._sparkline)

    def show(self, view: View) -> None:
        snapshot = view.snapshot
        self._heading.set((self._label, "bold"), (f"  {snapshot.method}", "$text-primary"))
        self._stage.show(snapshot, walked(view))
        solved = snapshot.solved_at
        won = (f"{brief(solved)} steps", "bold $text-success") if solved else "not yet"
        rows = [
            *figures.standing(snapshot)[:1],
            *([("optimal after", won)] if snapshot.task.referee else []),
            *figures.progress(view, 0)[4:6],
        ]
        self._figures.set(*facts(rows, self._figures.size.width or 34))
        self._sparkline.show(snapshot.recent["length"], snapshot.task.optimal_steps)


class RaceScreen(LiveScreen):
    HOLDS_THE_RUN = True
    HELP = "Both robots begin afresh and take the same number of steps. Your own run waits."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,v", "dismiss", "Back", tooltip="To the playground"),
        key("x", "export", "Export", "Your own run, as in the playground"),
        *HELP_AND_QUIT,
    ]

    def __init__(
        self, source: Source, rivals: tuple[Settings, Settings], pace: float | None
    ) -> None:
        super().__init__(Session(lambda: [Run(source, each) for each in rivals], pace))
        self._lanes = [Lane(source, each) for each in rivals]

    def compose(self) -> ComposeResult:
        yield Horizontal(*self._lanes)
        yield Line(classes="status")
        yield Footer()

    def on_mount(self) -> None:
        self.run_worker(outcome(self, self.session.start()))

    def on_unmount(self) -> None:
        self.session.stop()

    def draw(self, views: tuple[View, ...]) -> None:
        for lane, view in zip(self._lanes, views, strict=False):
            lane.show(view)
        steps = f"  {figures.whole(views[0].steps)} steps each" if views else ""
        self.query_one(".status", Line).set(*self.state(), steps)

    def action_export(self) -> None:
        self.post_message(messages.Export())


async def arrange_race(screen: Screen[Any], workspace: Workspace) -> None:
    app, snapshot = screen.app, workspace.snapshot
    source, own = snapshot.task.source, snapshot.settings
    choices = [Choice(name[0], name, name) for name in PRESETS]
    choices.append(Choice("o", "other settings, typed in", "other"))
    rival: Any = await app.push_screen_wait(
        ChoiceDialog("Race", "These settings against:", choices)
    )

    def typed(text: str) -> Settings:
        words = text.replace("=", " ").replace(",", " ").split()
        changes = {}
        for name, value in zip(words[::2], [*words[1::2], ""], strict=False):
            name = name.lstrip("-").replace("-", "_")
            changes[name] = SPECS[name].parse(value) if name in SPECS else value
        if not changes:
            raise McTermError("name a setting and its value")
        base = source.with_preset(own, changes["preset"]) if "preset" in changes else own
        settings = base.changed(changes)
        make_task(source, settings)
        return settings

    if rival == "other":
        field = Field("Change", hint="such as: update q-learning, epsilon 0.2")
        rival = await app.push_screen_wait(
            PromptDialog("Race", field, typed, "The same settings, except:")
        )
    elif rival:
        rival = source.with_preset(own, rival)
    if rival:
        app.push_screen(RaceScreen(source, (own, rival), workspace.session.pace))
