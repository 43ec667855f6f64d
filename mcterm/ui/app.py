"""The app: which world is open, and which screen is up."""

import asyncio
import gc
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, ClassVar

from textual import events, on, work
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen

from mcterm.errors import McTermError
from mcterm.session.catalogue import Catalogue
from mcterm.session.opening import Opening
from mcterm.session.preferences import remember, remembered
from mcterm.session.threads import in_thread
from mcterm.session.workspace import Workspace
from mcterm.terminal import ASKING, TerminalApp
from mcterm.ui import messages
from mcterm.ui.background import outcome, tell
from mcterm.ui.editor.saving import confirm_quit, save
from mcterm.ui.help import Help, keys_of
from mcterm.ui.home import Home
from mcterm.ui.live import LiveScreen
from mcterm.ui.look import LookApp
from mcterm.ui.playground.screen import Playground
from mcterm.ui.recovery import offer_edits
from mcterm.ui.styles import STYLESHEET

AUTOSAVE_SECONDS, RELOAD_SECONDS = 15, 0.4


class McTermApp(LookApp[McTermError | None], TerminalApp[McTermError | None]):
    """With no `opening` it begins at the home screen.

    It exits with the error, if one kept the world from opening. Screens that load the learner
    are imported when they are first wanted, so that the first frame does not wait for it.
    """

    TITLE = "mcterm"
    CSS_PATH = STYLESHEET
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "toggle_dark", "Light or dark", show=False, tooltip="Swap the theme"),
        Binding("ctrl+z", "suspend_process", "Suspend", show=False, priority=True),
    ]

    def __init__(
        self,
        opening: Opening | None,
        catalogue: Catalogue | None = None,
        pace: float | None = None,
    ) -> None:
        super().__init__()
        # Every NumPy call gives up the GIL, and by default would wait 5 ms to get it back.
        sys.setswitchinterval(2e-4)
        self._opening, self._catalogue, self._pace = opening, catalogue or Catalogue(), pace
        self.workspace: Workspace | None = None
        if (theme := remembered("theme")) in self.available_themes:
            self.theme = theme

    @property
    def _current(self) -> Workspace:
        assert self.workspace is not None
        return self.workspace

    def on_mount(self) -> None:
        self.set_timer(0.3, gc.enable)
        self.set_interval(AUTOSAVE_SECONDS, self._autosave)
        self.set_interval(RELOAD_SECONDS, self._poll)
        if self._opening is None:
            self._go_home()
        else:
            self._open(self._opening)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            for screen in self.screen_stack:
                if isinstance(screen, LiveScreen):
                    screen.session.wake()
        await super().on_event(event)

    def on_unmount(self) -> None:
        if self.workspace:
            # A failure also unmounts, and then the user has not given up any edits.
            self.workspace.close(keep_edits=bool(self.return_code))

    def save_before_hangup(self) -> str | None:
        return self.workspace.close(keep_edits=True) if self.workspace else None

    def _autosave(self) -> None:
        if self.workspace:
            self.workspace.autosave()

    def _poll(self) -> None:
        for notice in self.workspace.poll() if self.workspace and self.screen_stack else ():
            tell(self.screen, *notice)

    def _open(self, opening: Opening) -> None:
        if opening.is_in_doubt:
            self.screen.run_worker(self._settle(opening), group=ASKING)
            return
        self._close()
        self.workspace = Workspace(opening, self._pace)
        if opening.run_file or not opening.edit_first:
            self.push_screen(Playground(self.workspace))
        if opening.edit_first:
            self._edit()
        if earlier := self.workspace.earlier_edits():
            self.run_worker(offer_edits(self, self.workspace, *earlier), group="edit")

    async def _settle(self, opening: Opening) -> None:
        from mcterm.ui.symbols.asking import settle

        if settled := await settle(self.screen, opening):
            if opening is self._opening:
                self._opening = settled
            self.call_later(self._open, settled)
        elif opening is self._opening:
            self.exit()

    def _close(self) -> None:
        if self.workspace:
            self.workspace.close(keep_edits=False)
        self.workspace = None
        self._close_screens()

    def _close_screens(self) -> None:
        self.workers.cancel_group(self, "edit")
        while len(self.screen_stack) > 1:
            self.pop_screen()

    def on_cannot_train(self, message: messages.CannotTrain) -> None:
        workspace, error = self._current, message.error
        if workspace.has_edits and not workspace.opening.run_file:
            self._close_screens()
            workspace.drop_session()
            self._edit()
        elif workspace.has_edits or workspace.opening is self._opening:
            self.exit(error, return_code=int(workspace.has_edits))
        else:
            self._close()
            self._go_home()
        tell(self.screen, str(error), "error")

    @on(messages.EditMaze)
    @work(group="edit")
    async def _edit(self) -> None:
        from mcterm.ui.editor.screen import EditorScreen

        workspace = self._current
        assert workspace.document is not None
        is_playing = any(isinstance(each, Playground) for each in self.screen_stack)
        workspace.is_editing = True
        learning = await self.push_screen_wait(EditorScreen(workspace.document, is_playing))
        workspace.is_editing = False
        workspace.train_on_document(keep=learning == "keep")
        if not is_playing:
            self.push_screen(Playground(workspace))

    @on(messages.OpenWorld)
    def _go_home(self) -> None:
        keeper = self.workspace.keeper if self.workspace else None
        own = keeper.slot if keeper else None
        self.push_screen(Home(self._catalogue, can_go_back=bool(self.workspace), own=own))

    @on(messages.Picked)
    def _pick(self, message: messages.Picked) -> None:
        self.screen.run_worker(self._switch_to(message.choice), group=ASKING, exclusive=True)

    async def _switch_to(self, choice: str | Callable[[], Opening]) -> None:
        if isinstance(choice, str):
            picked = await self._open_named(choice)
        else:
            picked = await outcome(self.screen, in_thread(choice))
        if picked is None:
            return
        # Only making an environment shows that it exists, so try before leaving this screen.
        trial = None if picked.source.maze else in_thread(picked.open_run)
        if trial is None or await outcome(self.screen, trial) is not None:
            document = self.workspace.document if self.workspace else None
            confirm_quit(self, document, lambda: self.call_later(self._open, picked), "go on")

    async def _open_named(self, name: str) -> Opening | None:
        return await outcome(self.screen, in_thread(lambda: self._catalogue.named(name)))

    @on(messages.SaveMaze)
    @work(group="save")
    async def _save(self) -> None:
        document = self._current.document
        if document and await save(self, document):
            tell(self.screen, f"Saved {document.name}")

    def on_show_charts(self) -> None:
        from mcterm.ui.lab.charts import ChartScreen

        self.push_screen(ChartScreen(self._current.session))

    def on_show_update(self, message: messages.ShowUpdate) -> None:
        from mcterm.ui.lab.update import UpdateScreen

        self.push_screen(UpdateScreen(self._current.session, message.driven))

    def on_tune(self) -> None:
        from mcterm.ui.lab.tuning import TuningPanel

        self.push_screen(TuningPanel(self._current))

    def on_show_doctor(self) -> None:
        from mcterm.ui.lab.doctor import consult

        self._ask(consult)

    def on_read_again(self) -> None:
        from mcterm.ui.symbols.asking import correct

        self._ask(correct)

    def on_race(self) -> None:
        from mcterm.ui.lab.race import arrange_race

        self._ask(arrange_race)

    def on_export(self) -> None:
        from mcterm.ui.lab.export import offer_export

        self._ask(offer_export)

    def _ask(self, questions: Callable[[Screen[Any], Workspace], Awaitable[None]]) -> None:
        self.screen.run_worker(questions(self.screen, self._current), group=ASKING)

    async def action_quit(self) -> None:
        self._poll()  # The maze's file may have just been deleted.
        if self.workspace and self.workspace.exporting:
            self._quit_after_exports()
        else:
            confirm_quit(self, self.workspace.document if self.workspace else None, self.exit)

    @work(group="quit", exclusive=True)
    async def _quit_after_exports(self) -> None:
        warning = "Quitting once the export is written. Ctrl-C quits now, without it"
        tell(self.screen, warning, "warning")
        while self._current.exporting:
            await asyncio.sleep(0.1)
        await self.action_quit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # In the editor, Ctrl-Z undoes.
        return not (action == "suspend_process" and self.workspace and self.workspace.is_editing)

    def action_toggle_dark(self) -> None:
        super().action_toggle_dark()
        remember("theme", self.theme)

    def action_help(self) -> None:
        if not isinstance(self.screen, Help):
            self.push_screen(Help(self.screen))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette offers whatever has a key on this screen."""
        for node, binding, key in keys_of(screen) if not isinstance(screen, ModalScreen) else ():
            yield SystemCommand(
                binding.description,
                f"{key}  {binding.tooltip}",
                lambda node=node, action=binding.action: self.call_later(node.run_action, action),
            )
