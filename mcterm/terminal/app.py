"""The base of an app that uses the terminal layer. It needs nothing that Windows lacks."""

import asyncio
import signal
from typing import Any, ClassVar, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.binding import Binding, BindingType
from textual.css.query import NoMatches
from textual.driver import Driver
from textual.screen import Screen
from textual.worker import WorkerFailed, get_current_worker

from mcterm.terminal.paced import PacedDriver
from mcterm.terminal.typeahead import Typeahead

Result = TypeVar("Result")


def frame_due(app: App[Any]) -> bool:
    """Whether to draw a frame of animation now. Ask once for each frame, and then draw it."""
    return not isinstance(app._driver, PacedDriver) or app._driver.frame_due()


class TerminalApp(App[Result]):
    """An app that sends only the cells that changed, at a pace that its link can carry.

    Widgets may refresh as often as they like. On Windows and in tests, Textual's driver is used.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", show=False, priority=True, system=True)
    ]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.typeahead = Typeahead(self)

    async def on_event(self, event: events.Event) -> None:
        is_input = isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded
        if not is_input or (self.typeahead.admits(event) and self.screen_stack and self.is_running):
            await super().on_event(event)

    async def push_screen_wait(self, screen: Any, *, mode: str | None = None) -> Any:
        """A question is dropped if the screen that asks it has been closed or covered meanwhile.

        Textual would let such a worker's cancellation end the whole app.
        """
        asker = get_current_worker().node
        if isinstance(asker, Screen) and not asker.is_active:
            raise asyncio.CancelledError
        return await super().push_screen_wait(screen, mode=mode)

    def save_before_hangup(self) -> str | None:
        """Override this to save what would be lost. It may return a line to leave on the screen.

        It is called once, in a thread of its own, on SIGHUP, SIGINT, SIGTERM, Ctrl-C or the loss
        of the terminal. The process ends when it returns, or after 1.7 seconds, with no clean-up.
        """
        return None

    def action_interrupt(self) -> None:
        """Ctrl-C under Textual's own drivers. Ours acts on it without the event loop."""
        self.exit(return_code=128 + signal.SIGINT, message=Text(self.save_before_hangup() or ""))

    def get_driver_class(self) -> type[Driver]:
        usual = super().get_driver_class()
        if usual.__name__ != "LinuxDriver":
            return usual
        from mcterm.terminal.driver import UnixDriver

        return UnixDriver

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, MemoryError):
            self.exit(return_code=2, message="mcterm: out of memory; try mcterm --resume")
        # Once the app is ending, a screen that was still being built never gets its widgets.
        elif not (isinstance(cause, NoMatches) and (self._exit or not self.is_running)):
            super()._handle_exception(error)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if not isinstance(self._driver, PacedDriver):
            super()._display(screen, renderable)
            return
        if isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self._batch_count:
            self._driver.show(renderable, screen._compositor.size)
        self.post_display_hook()
