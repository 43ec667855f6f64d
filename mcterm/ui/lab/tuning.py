"""The settings panel. Training goes on beside it."""

import asyncio
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import SPECS, Settings, dashed, spelled
from mcterm.learn.user_agent.settings import without_method
from mcterm.run.snapshot import Snapshot
from mcterm.session.workspace import Workspace
from mcterm.ui.background import tell
from mcterm.ui.dialogs import Choice, ChoiceDialog
from mcterm.ui.playground.screen import Playground

MAIN = ("preset", "update", "epsilon", "step_size", "gamma", "slip", "step_reward", "agent")


class TuningPanel(ModalScreen[None]):
    """The list shows the settings, or else the choices of the one being changed."""

    HORIZONTAL_BREAKPOINTS = Playground.HORIZONTAL_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,t", "back"),
        Binding("c", "command"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._list, self._entry, self._about = OptionList(), Input(compact=True), Static(id="about")
        self._box = Vertical(self._list, self._entry, id="box")
        self._entry.cursor_blink = False
        self._setting, self._is_choosing = MAIN[0], False

    @property
    def _snapshot(self) -> Snapshot:
        return self._workspace.snapshot

    def compose(self) -> ComposeResult:
        yield from (self._about, self._box)

    def on_mount(self) -> None:
        self._list_settings()

    def on_resize(self) -> None:
        self.call_after_refresh(self._list_again)

    def _list_again(self) -> None:
        if not (self._is_choosing or self._entry.display):
            self._list_settings()

    def _groups(self) -> dict[str, list[str]]:
        """The settings that can do something here, with the few that matter most first."""
        snapshot = self._snapshot
        names = {*without_method(SPECS), "agent"} if snapshot.settings.agent else set(SPECS)
        if snapshot.task.source.maze is None:
            names = {name for name in names if SPECS[name].group != "maze"}
        groups = {"": [name for name in MAIN if name in names]}
        for name, spec in SPECS.items():
            if name in names and name not in MAIN:
                groups.setdefault(spec.group, []).append(name)
        return groups

    def _rows(self) -> Iterator[Option]:
        task, settings = self._snapshot.task, self._snapshot.settings
        in_use, chosen = asdict(task.settings) | task.world.rules, task.source.choices(settings)
        width = (self._list.size.width or 26) - 2
        for group, names in self._groups().items():
            if group:
                yield Option(Content.styled(f"\n {group.capitalize()}", "bold"), disabled=True)
            for name in names:
                label, value = f" {dashed(name)} ", getattr(settings, name)
                room, used = width - len(label), spelled(in_use[name])
                text = spelled(value)
                if name == "agent" and value is None:
                    text = "built in"
                elif text != used:
                    text = f"{text}: {used}" if len(text) + len(used) + 2 <= room else used
                text = text if len(text) <= 16 else f"…{text[-15:]}"
                if len(text) > room:
                    label, room = f"{label[: width - len(text) - 2]}… ", len(text)
                style = "bold" if name in chosen else "dim" if spelled(value) == "auto" else ""
                yield Option(Content.assemble(label, (text.rjust(room), style)), name)

    def _list_settings(self) -> None:
        rows, self._is_choosing = list(self._rows()), False
        self._box.border_title, self._box.border_subtitle = "Tune", "c command · esc"
        self._show(rows, self._setting)

    def _list_choices(self) -> None:
        self._is_choosing, self._box.border_title = True, dashed(self._setting)
        self._box.border_subtitle = "enter chooses · esc"
        rows = [
            Option(Content.assemble((f" {n if n < 10 else ' '}  ", "bold"), word), word)
            for n, word in enumerate(SPECS[self._setting].choices, 1)
        ]
        self._show(rows, getattr(self._snapshot.settings, self._setting))

    def _show(self, rows: list[Option], current: str) -> None:
        self._list.set_options(rows)
        self._list.highlighted = next((n for n, row in enumerate(rows) if row.id == current), 0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if not self._is_choosing and event.option.id in SPECS:
            if event.option.id != self._setting:
                self._entry.display = False  # What it holds was typed for another setting.
            self._setting = event.option.id
            self._describe()

    def _describe(self, error: str = "") -> None:
        spec = SPECS[self._setting]
        about = spec.help[0].upper() + spec.help[1:] if spec.help[0].isascii() else spec.help
        afresh = " Changing it starts afresh." if spec.restarts else ""
        accepts = "" if spec.choices else f"\n{spec.accepts}"
        parts = (
            [(error, "bold $text-error")]
            if error
            else [f"{about}.{afresh}", (accepts, "$text-muted")]
        )
        self._about.update(Content.assemble(*parts))

    def on_key(self, event: events.Key) -> None:
        choices = SPECS[self._setting].choices
        if self._is_choosing and event.key in map(str, range(1, len(choices) + 1)):
            self._change(choices[int(event.key) - 1])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._is_choosing:
            self._change(event.option.id)
            return
        self._setting = str(event.option.id)
        spec, value = SPECS[self._setting], getattr(self._snapshot.settings, self._setting)
        if spec.kind is bool:
            self._change(not value)
        elif spec.choices:
            self._list_choices()
        else:
            self._entry.value, self._entry.display = spelled(value), True
            self._entry.focus()
            self.call_after_refresh(self._list.scroll_to_highlight)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._change(SPECS[self._setting].parse(event.value))

    def _change(self, value: Any) -> None:
        self.run_worker(self._apply(value))

    async def _apply(self, value: Any) -> None:
        # The answer can take a while, and keys typed meanwhile are not for this panel.
        self._entry.disabled = self._list.disabled = True
        self._about.update("Applying…")
        try:
            new = self._changed(value)
            starts_afresh = SPECS[self._setting].restarts and new != self._snapshot.settings
            job = self._workspace.restart(new) if starts_afresh else self._workspace.retune(new)
            await asyncio.wrap_future(job)
        except McTermError as error:
            self._describe(str(error))
        else:
            self._entry.display = False
            self._list_settings()
            if starts_afresh:
                tell(self, "Starting afresh. Back in the playground, z brings the run back")
        self._entry.disabled = self._list.disabled = False
        (self._entry if self._entry.display else self._list).focus()

    def _changed(self, value: Any) -> Settings:
        name, old, source = self._setting, self._snapshot.settings, self._snapshot.task.source
        if name == "preset":
            return source.with_preset(old, value)
        if name == "agent" and value:
            return source.settings(without_method(source.choices(old)) | {name: value})
        return old.changed({name: value})

    def action_back(self) -> None:
        if self._entry.display or self._is_choosing:
            self._entry.display = False
            self._list_settings()
            self._list.focus()
        else:
            self.dismiss()

    def action_command(self) -> None:
        snapshot, document = self._snapshot, self._workspace.document
        source = snapshot.task.source
        if document and source.maze:  # It may have been saved, under any name, since the run began.
            source = document.as_source(source.name, source.maze)
        arguments = source.arguments(snapshot.settings)
        # The run may be an episode ahead of the robot on the screen.
        episodes = self._workspace.session.runs[0].episodes
        command = printable(f"mcterm train {arguments} --episodes {episodes}")
        note = "This gives the Q of this moment, bit for bit."
        if snapshot.changes:
            note = (
                "This uses these settings from the first episode, without your changes on the way."
            )
        if document and (document.dirty or document.reading is None):
            note += " Save the maze first."
        self.app.copy_to_clipboard(command)
        choices = [Choice("c", "Close. It is on the clipboard, if the terminal allows", None)]
        self.app.push_screen(ChoiceDialog("Command", f"{command}\n\n{note}", choices))
