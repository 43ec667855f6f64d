"""The settings panel. Training goes on beside it."""

import asyncio
from dataclasses import asdict
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import SPECS, dashed, spelled
from mcterm.run.snapshot import Snapshot
from mcterm.session.workspace import Workspace
from mcterm.ui.dialogs import Choice, ChoiceDialog

_WIDTH = 38


class TuningPanel(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,t", "back"),
        Binding("c", "command"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._list, self._entry, self._about = OptionList(), Input(compact=True), Static(id="about")
        self._entry.cursor_blink = False

    @property
    def _snapshot(self) -> Snapshot:
        return self._workspace.snapshot

    @property
    def _setting(self) -> str:
        return str(self._list.get_option_at_index(self._list.highlighted or 0).id)

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title, box.border_subtitle = "Tune", "enter changes · c command · esc"
            yield from (self._list, self._entry, self._about)

    def on_mount(self) -> None:
        group = None
        for name, spec in SPECS.items():
            if spec.group != group:
                group = spec.group
                self._list.add_option(
                    Option(Content.styled(group.capitalize(), "bold"), disabled=True)
                )
            self._list.add_option(Option("", name))
        self._list_values()
        self._list.highlighted = 1

    def _list_values(self) -> None:
        snapshot = self._snapshot
        task, world = snapshot.task, snapshot.task.world
        physics = getattr(world, "physics", None)
        in_use = asdict(task.settings) | (asdict(physics) if physics else {})
        chosen = task.source.choices(snapshot.settings)
        for name, value in asdict(snapshot.settings).items():
            text = spelled(value) + f": {spelled(in_use[name])}" * (in_use[name] != value)
            style = "bold" if name in chosen else "dim" if text.startswith("auto") else ""
            label = f" {dashed(name)} "
            row = Content.assemble(label, (text.rjust(_WIDTH - len(label)), style))
            self._list.replace_option_prompt(name, row)

    def on_option_list_option_highlighted(self) -> None:
        self._entry.display = False  # What it holds was typed for another setting.
        self._describe()

    def _describe(self, error: str = "") -> None:
        spec = SPECS[self._setting]
        about = spec.help + "." + " Changing it starts afresh." * spec.restarts
        about = about[0].upper() + about[1:] if about[0].isascii() else about
        more = (error, "bold $text-error") if error else (spec.accepts, "$text-muted")
        self._about.update(Content.assemble(about, "\n", more))

    @work
    async def on_option_list_option_selected(self) -> None:
        name, spec = self._setting, SPECS[self._setting]
        value = getattr(self._snapshot.settings, name)
        if spec.kind is bool:
            await self._apply(name, not value)
        elif spec.choices:
            choices = [Choice(str(n), word, word) for n, word in enumerate(spec.choices, 1)]
            if word := await self.app.push_screen_wait(ChoiceDialog(dashed(name), "", choices)):
                await self._apply(name, word)
        else:
            self._entry.value, self._entry.display = spelled(value), True
            self._entry.focus()
            self.call_after_refresh(self._list.scroll_to_highlight)

    @work
    async def on_input_submitted(self, event: Input.Submitted) -> None:
        # The answer can wait on the compiler, and keys typed meanwhile are not for this box.
        self._entry.disabled = self._list.disabled = True
        is_accepted = await self._apply(self._setting, SPECS[self._setting].parse(event.value))
        self._entry.disabled = self._list.disabled = False
        if is_accepted:
            self._close_entry()
        elif self._entry.display:
            self._entry.focus()

    async def _apply(self, name: str, value: Any) -> bool:
        old, source = self._snapshot.settings, self._snapshot.task.source
        self._about.update("Applying…")
        try:
            new = source.with_preset(old, value) if name == "preset" else old.changed({name: value})
            if SPECS[name].restarts and new != old:
                job = self._workspace.restart(new)
            else:
                job = self._workspace.retune(new)
            await asyncio.wrap_future(job)
        except McTermError as error:
            self._describe(str(error))
            return False
        self._list_values()
        self._describe()
        return True

    def _close_entry(self) -> None:
        self._entry.display = False
        self._list.focus()

    def action_back(self) -> None:
        if self._entry.display:
            self._close_entry()
            self._describe()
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
