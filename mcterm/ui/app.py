"""The app: which screen is up, the worker that trains, and what is saved when."""

import asyncio
import gc
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import events, work
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen
from textual.worker import get_current_worker

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import Settings
from mcterm.maze.model import Maze
from mcterm.run.source import Source
from mcterm.session.opening import Opening
from mcterm.session.worker import Session
from mcterm.terminal import TerminalApp
from mcterm.ui.background import in_thread
from mcterm.ui.keeping import Keeper
from mcterm.ui.playground.screen import Playground

if TYPE_CHECKING:
    from mcterm.run.run import Run
    from mcterm.session.document import MazeDocument

Result = TypeVar("Result")

AUTOSAVE_SECONDS, RELOAD_SECONDS = 15, 0.4


class McTermApp(TerminalApp[McTermError | None]):
    """With no `opening` it offers a picker, which hands what was picked to `open_name`.

    It exits with the error, if one kept the world from opening.
    """

    TITLE = "mcterm"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "toggle_dark", "Light or dark", show=False, tooltip="Swap the theme"),
    ]

    def __init__(
        self,
        opening: Opening | None,
        open_name: Callable[[str], Opening] | None = None,
        pace: float | None = None,
    ) -> None:
        super().__init__()
        # Every NumPy call gives up the GIL, and by default would wait 5 ms to get it back.
        sys.setswitchinterval(2e-4)
        self.opening, self.open_name, self._pace = opening, open_name, pace
        self.session: Session | None = None
        self.keeper: Keeper | None = None
        self.exporting: set[Path] = set()
        self._editing = False
        self._trained_on: Maze | None = None
        # Why the run is still on the maze as it was before an edit, and under which settings.
        self.refusal, self._refused_with = "", Settings()

    @property
    def document(self) -> "MazeDocument | None":
        return self.opening.document if self.opening else None

    def on_mount(self) -> None:
        self.set_timer(0.3, gc.enable)
        self.set_interval(AUTOSAVE_SECONDS, self._autosave)
        self.set_interval(RELOAD_SECONDS, self._follow_file)
        if self.opening is None:
            self.action_open()
        else:
            self._open(self.opening)

    async def on_event(self, event: events.Event) -> None:
        """Keys typed ahead, as they are on a slow link, wait for the screen that they are for."""
        if isinstance(event, events.InputEvent):
            await asyncio.sleep(0)  # the last key may have started a worker that opens one
            while self.screen_stack and not self.screen.is_mounted:
                await asyncio.sleep(0.005)
            if not (self.screen_stack and self.is_running):
                return
        await super().on_event(event)

    async def push_screen_wait(self, screen: Any, *, mode: str | None = None) -> Any:
        """A question is dropped if the screen that asks it has been closed or covered meanwhile.

        Textual would let such a worker's cancellation end the whole app.
        """
        asker = get_current_worker().node
        if isinstance(asker, Screen) and not asker.is_active:
            raise asyncio.CancelledError
        return await super().push_screen_wait(screen, mode=mode)

    def on_unmount(self) -> None:
        if self.keeper:
            # A failure also unmounts, and then the user has not given up any edits.
            self.keeper.save_last(self.session, edits=bool(self.return_code))

    def save_before_hangup(self) -> str | None:
        return self.keeper.save_last(self.session, edits=True) if self.keeper else None

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.notify(printable(message), severity=severity, markup=False)

    async def outcome(self, future: Future[Result]) -> Result | None:
        """What a job gave, or None once the user has been told why it could not be done."""
        try:
            return await asyncio.wrap_future(future)
        except McTermError as error:
            self.tell(str(error), "error")
            return None

    def restart(self, settings: Settings, source: Source | None = None) -> Future[None]:
        assert self.session is not None
        source = source or self.session.views[0].snapshot.task.source
        return self.session.restart(Opening(source, settings, None).open_run)

    def _open(self, opening: Opening) -> None:
        self.opening, self._trained_on = opening, opening.source.maze
        self.keeper = None if opening.watching else Keeper(opening)
        if opening.notice:
            self.tell(opening.notice, "warning")
        if opening.run_file or not opening.edit_first:
            self._play(opening)
        if opening.edit_first:
            self.action_edit()

    def _play(self, opening: Opening) -> None:
        if opening.watching and opening.run_file:
            from mcterm.session.watching import Watching

            self.session = Watching(opening.run_file)
        else:
            self.session = Session(lambda: [opening.open_run()], self._pace)
        self.push_screen(Playground(self.session, opening))

    @work(group="training")
    async def serve(self, session: Session) -> None:
        """Called once the first frame is up, so that loading Numba does not delay it."""
        try:
            await in_thread(session.serve)
        except McTermError as error:
            if session is self.session:
                self._cannot_train(error)
            else:  # A race, which is no reason to close the run.
                self.tell(str(error), "error")
        finally:
            session.stop()

    def _cannot_train(self, error: McTermError) -> None:
        assert self.opening is not None
        has_edits = self.document is not None and self.document.dirty
        if has_edits and not self.opening.run_file:
            self.tell(str(error), "error")
            self._drop_session()
            self.action_edit()
        elif has_edits or self.open_name is None:
            self.exit(error, return_code=int(has_edits))
        else:
            self.tell(str(error), "error")
            self._close()
            self.action_open()

    @work(group="autosave")
    async def _autosave(self) -> None:
        if self.keeper and (trouble := await self.keeper.save(self.session)):
            self.tell(trouble, "warning")

    async def _follow_file(self) -> None:
        document = self.document
        is_ready = self._editing or (self.session and self.session.views)
        if not document or not is_ready:
            return
        if news := document.poll():
            self.tell(news.message, "information" if news.kind == "reloaded" else "warning")
        # This also catches a file that changed while the run was saved and away.
        is_new = document.maze is not self._trained_on
        run = self.session.runs[0] if self.refusal and self.session else None
        if not self._editing and (is_new or (run and run.settings != self._refused_with)):
            self._train_on(document.maze, keep=True)

    @work(group="maze")
    async def _train_on(self, maze: Maze, *, keep: bool) -> None:
        assert self.opening is not None and self.opening.document is not None
        document, opening, self._trained_on = self.opening.document, self.opening, maze
        source = document.as_source(opening.source.name, maze)
        if self.session is None:
            settings = source.after_edit(opening.source, opening.settings)
            self._play(replace(opening, source=source, settings=settings))
            return

        def change(run: "Run") -> None:
            if maze != run.task.source.maze or not keep:
                settings = source.after_edit(run.task.source, run.settings)
                if keep:
                    run.retune(settings, source)
                else:
                    session.runs = [Opening(source, settings, None).open_run()]

        session, self.refusal = self.session, ""
        try:
            await asyncio.wrap_future(session.submit(change, changes=True))
        except McTermError as error:
            self.tell(str(error), "error")
            self.refusal = f"Change not applied: {error}"
            self._refused_with = session.runs[0].settings

    @work(group="edit")
    async def action_edit(self) -> None:
        from mcterm.ui.editor.screen import EditorScreen

        document = self.document
        if not document or self._editing:
            return
        self._editing = True
        learning = await self.push_screen_wait(EditorScreen(document, self.session is not None))
        self._editing = False
        self._train_on(document.maze, keep=learning == "keep")

    @work(group="open")
    async def action_open(self) -> None:
        from mcterm.session.opening import playing
        from mcterm.ui.editor.saving import confirm_quit
        from mcterm.ui.picker import Picker

        if isinstance(self.screen, Picker):
            return
        self.open_name = self.open_name or (lambda name: playing(name, {}, {}))
        picked = await self.push_screen_wait(Picker(self.open_name))

        def switch(opening: Opening) -> None:
            self._close()
            self._open(opening)

        if picked and self.session and picked.source.maze is None:
            # Only making an environment shows that it exists, so try before closing this run.
            try:
                await in_thread(picked.open_run)
            except McTermError as error:
                self.tell(str(error), "error")
                return
        if picked:
            confirm_quit(self, self.document, lambda: switch(picked), "go on")
        elif self.session is None:
            self.exit()

    def _close(self) -> None:
        if self.keeper:
            self.keeper.save_last(self.session, edits=False)
        self.opening = self.keeper = None
        self._drop_session()

    def _drop_session(self) -> None:
        self.workers.cancel_group(self, "edit")
        self.session, self._editing, self.refusal = None, False, ""
        while len(self.screen_stack) > 1:
            self.pop_screen()

    async def action_quit(self) -> None:
        if self.exporting:
            self._quit_after_exports()
        elif self.document and self.document.dirty:
            from mcterm.ui.editor.saving import confirm_quit

            confirm_quit(self, self.document, self.exit)
        else:
            self.exit()

    @work(group="quit", exclusive=True)
    async def _quit_after_exports(self) -> None:
        self.tell("Quitting once the export is written. Ctrl-C quits now, without it", "warning")
        while self.exporting:
            await asyncio.sleep(0.1)
        await self.action_quit()

    @work(group="save")
    async def action_save(self) -> None:
        from mcterm.ui.editor.saving import save

        if self.document and await save(self, self.document):
            self.tell(f"Saved {self.document.name}")

    def action_help(self) -> None:
        from mcterm.ui.help import Help

        if not isinstance(self.screen, Help):
            self.push_screen(Help(self.screen))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette offers whatever has a key on this screen."""
        from mcterm.ui.help import keys_of

        for node, binding, key in keys_of(screen) if not isinstance(screen, ModalScreen) else ():
            yield SystemCommand(
                binding.description,
                f"{key}  {binding.tooltip}",
                lambda node=node, action=binding.action: self.call_later(node.run_action, action),
            )
