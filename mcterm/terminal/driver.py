"""Joins the terminal layer to Textual. All use of Textual's private API is in this module."""

import asyncio
import os
import select
import signal
import sys
from codecs import getincrementaldecoder
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, RenderableType
from textual import events
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.css.query import NoMatches
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Size
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip
from textual.worker import WorkerFailed, get_current_worker

from mcterm.terminal.cells import Cell, cells_of, move_to
from mcterm.terminal.hangup import Hangup
from mcterm.terminal.link import Link, in_multiplexer, known_slow
from mcterm.terminal.output import Output, wait_until
from mcterm.terminal.painter import Painter
from mcterm.terminal.shadow import Shadow
from mcterm.terminal.typeahead import Typeahead

Result = TypeVar("Result")

# How long to wait for a link that may have stalled.
_PATIENCE = 0.4
# How long Textual may take to lay out a new size. Repainting the old one would be wasted.
_RESIZE_SECONDS = 0.2


def frame_due(app: App[Any]) -> bool:
    """Whether to draw a frame of animation now. Ask once for each frame, and then draw it."""
    return not isinstance(app._driver, _Driver) or app._driver.painter.frame_due()


class TerminalApp(App[Result]):
    """An app that sends only the cells that changed, at a pace that its link can carry.

    Widgets may refresh as often as they like. The headless driver is left as it is.
    """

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

    def get_driver_class(self) -> type[Driver]:
        usual = super().get_driver_class()
        return _Driver if usual is LinuxDriver else usual

    def _handle_exception(self, error: Exception) -> None:
        # Once the app is ending, a screen that was still being built never gets its widgets.
        cause = error.error if isinstance(error, WorkerFailed) else error
        if not (isinstance(cause, NoMatches) and (self._exit or not self.is_running)):
            super()._handle_exception(error)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if not isinstance(self._driver, _Driver):
            super()._display(screen, renderable)
            return
        if isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self._batch_count:
            begin, end = (SYNC_START, SYNC_END) if self._sync_available else ("", "")
            # The cursor is hidden, but input methods open their window at it.
            cursor = move_to(*self.cursor_position) if self.cursor_position else ""
            self._driver.painter.wrapping = begin, cursor + end
            self._driver.show(renderable, screen._compositor.size)
        self.post_display_hook()


def _pieces(update: LayoutUpdate | ChopsUpdate) -> Iterator[tuple[int, int, Strip]]:
    """Each redrawn line of each widget, with its column and line."""
    if isinstance(update, LayoutUpdate):
        for y, line in enumerate(update.strips):
            x = 0
            for strip in line:
                yield x, y, strip
                x += strip.cell_length
    else:
        for y, left, right in update.spans:
            if 0 <= y < len(update.chops):
                for (x, chop), end in zip(
                    update.chops[y].items(), update.chop_ends[y], strict=True
                ):
                    if chop is not None and x < right and end > left:
                        yield x, y, chop


class _Driver(LinuxDriver):
    def __init__(self, app: TerminalApp[Any], **options: Any) -> None:
        super().__init__(app, **options)
        assert self._file is not None
        self._colours = COLOR_SYSTEMS.get(app.console.color_system or "", ColorSystem.TRUECOLOR)
        self._hangup = Hangup(app.save_before_hangup, self._restore, self._say)
        self._output = Output(self._file.fileno(), self._file.encoding, self._hangup.begin)
        self._link = Link(known_slow(os.environ), self._loop.time(), can_probe=self.input_tty)
        # GNU screen erases to the default background, whatever the current one is.
        self._shadow = Shadow(erases=not in_multiplexer(os.environ))
        self.painter = Painter(self._shadow, self._link, self._output)
        # While application mode is being left, all that has been written to leave it.
        self._farewell: list[str] | None = None

    def write(self, data: str) -> None:
        if self._farewell is not None:
            self._farewell.append(data)
        self._output.write(data)

    def show(self, update: LayoutUpdate | ChopsUpdate, size: Size) -> None:
        if not size.area:  # A screen that has yet to be laid out.
            return
        self._shadow.resize(*size)
        for x, y, strip in _pieces(update):
            cells: list[Cell] = []
            for text, style, _ in strip:
                cells += cells_of(text, style, self._colours)
            self._shadow.put(x, y, cells)
        self.painter.send()

    def start_application_mode(self) -> None:
        # SIGCONT also comes after a SIGSTOP, which gave no chance to leave application mode.
        if not self.painter.active and not self._hangup.begun:
            idle_writer = self._writer_thread
            super().start_application_mode()  # type: ignore[no-untyped-call]
            if self._writer_thread is idle_writer:  # Still in the background.
                return
            self.painter.active = True
            self.write(self._link.probe(self._loop.time()))
            resize: Any = signal.getsignal(signal.SIGWINCH)

            def on_resize(*details: object) -> None:
                self._on_loop(self.painter.repaint, _RESIZE_SECONDS)
                resize(*details)

            signal.signal(signal.SIGWINCH, on_resize)
        self._on_loop(self.painter.repaint)

    def stop_application_mode(self) -> None:
        if not self.painter.active:
            return
        self.painter.active = False
        if not self._output.drain(_PATIENCE):
            self._output.discard()
        else:
            # An answer that came later would land on the shell's command line.
            wait_until(lambda: not self._link.awaiting_answer, _PATIENCE)
        self._farewell = []
        self.write(SYNC_END * self._app._sync_available)
        # Textual skips this step when it is not on the main thread.
        self._disable_mouse_support()
        super().stop_application_mode()
        farewell, self._farewell = "".join(self._farewell), None
        if not self._output.drain(_PATIENCE):  # The pty was full, though nothing was waiting.
            self._output.discard()
            self.write(farewell)

    def suspend_application_mode(self) -> None:
        self.stop_application_mode()
        super().close()
        self._output.drain(_PATIENCE)

    def close(self) -> None:
        super().close()
        self._hangup.disarm()
        if not self._output.drain(_PATIENCE):
            # Whatever the program prints next would block for ever.
            nowhere = os.open(os.devnull, os.O_WRONLY)
            for fd in filter(os.isatty, (1, 2)):
                os.dup2(nowhere, fd)
        self._output.close()

    def _restore(self) -> None:
        self.stop_application_mode()
        self._output.drain(_PATIENCE)

    def _say(self, line: str) -> None:
        self.write(f"{line}\n")
        self._output.drain(0.1)

    def _on_loop(self, action: Callable[..., None], *arguments: object) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(action, *arguments)

    def run_input_thread(self) -> None:
        assert sys.__stdin__ is not None
        parser = XTermParser()
        decode = getincrementaldecoder(sys.__stdin__.encoding)("replace").decode
        while not self.exit_event.is_set():
            text = ""
            if select.select([self.fileno], [], [], 0.05)[0]:
                try:
                    data = os.read(self.fileno, 4096)
                except OSError:
                    data = b""
                if not data:
                    if self.input_tty:
                        self._hangup.begin()
                    return
                text = decode(data)
            try:
                messages = [*(parser.feed(text) if text else ()), *parser.tick()]
            except (ValueError, ArithmeticError):  # A garbled report, with an impossible number.
                parser, messages = XTermParser(), []
            for message in messages:
                self._receive(message)

    def _receive(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self._link.answered(self._loop.time())
            return
        if isinstance(message, events.Key):
            if message.key == "ctrl+c":
                self._hangup.begin(signal.SIGINT)
            if message.character == "\ufffd":
                return
        if self._hangup.begun:
            return
        hovering = isinstance(message, events.MouseMove) and not message.button
        if isinstance(message, events.InputEvent | events.Paste) and not hovering:
            self._on_loop(self.painter.key_pressed)
        self.process_message(message)
