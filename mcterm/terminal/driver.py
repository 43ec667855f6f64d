"""Textual's Unix driver, made to send only what changed and to survive a bad link."""

import os
import select
import signal
import sys
from codecs import getincrementaldecoder
from collections.abc import Callable, Iterator
from typing import Any

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS
from textual import events
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from mcterm.terminal.cells import Cell, cells_of, move_to
from mcterm.terminal.hangup import Hangup
from mcterm.terminal.link import Link, in_multiplexer, known_slow
from mcterm.terminal.output import Output, Streams, wait_until
from mcterm.terminal.paced import PacedDriver
from mcterm.terminal.painter import Painter
from mcterm.terminal.shadow import Shadow

# How long to wait for a link that may have stalled.
_PATIENCE = 0.4
# How long a user who is leaving waits for the terminal's last answers.
_LEAVING_PATIENCE = 120.0
# A question that is asked only on leaving, so that its answer is known to be the last.
_LAST_QUESTION, _LAST_ANSWER = "\x1b[5n", "\x1b[0n"
# How long Textual may take to lay out a new size. Repainting the old one would be wasted.
_RESIZE_SECONDS = 0.2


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


class UnixDriver(LinuxDriver, PacedDriver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        assert self._file is not None
        self._colours = COLOR_SYSTEMS.get(app.console.color_system or "", ColorSystem.TRUECOLOR)
        self._hangup = Hangup(app.save_before_hangup, self._restore, self._say)
        self._streams = Streams()
        self._output = Output(self._streams.terminal, self._file.encoding, self._hangup.begin)
        self._link = Link(known_slow(os.environ), self._loop.time(), can_probe=self.input_tty)
        # GNU screen erases to the default background, whatever the current one is.
        self._shadow = Shadow(erases=not in_multiplexer(os.environ))
        self.painter = Painter(self._shadow, self._link, self._output)
        # While application mode is being left, all that has been written to leave it.
        self._farewell: list[str] | None = None
        self._has_left = self._heard_the_last = False

    def write(self, data: str) -> None:
        if self._farewell is not None:
            self._farewell.append(data)
        self._output.write(data)

    def frame_due(self) -> bool:
        return self.painter.frame_due()

    def show(self, update: LayoutUpdate | ChopsUpdate, size: Size) -> None:
        if not size.area:  # A screen that has yet to be laid out.
            return
        app = self._app
        begin, end = (SYNC_START, SYNC_END) if app._sync_available else ("", "")
        # The cursor is hidden, but input methods open their window at it.
        cursor = move_to(*app.cursor_position) if app.cursor_position else ""
        self.painter.wrapping = begin, cursor + end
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
            self.painter.active, self._has_left = True, False
            self._heard_the_last = False
            self._streams.silence()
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
            self._collect_answers()
        self._farewell = []
        self.write(SYNC_END if self._app._sync_available else "")
        # Textual skips this step when it is not on the main thread.
        self._disable_mouse_support()
        super().stop_application_mode()
        farewell, self._farewell = "".join(self._farewell), None
        if not self._output.drain(_PATIENCE):  # The pty was full, though nothing was waiting.
            self._output.discard()
            self.write(farewell)
        self._streams.restore()
        self._has_left = True

    def _collect_answers(self) -> None:
        """An answer that came after we had gone would land on the shell's command line."""
        link, hangup = self._link, self._hangup
        if wait_until(lambda: not link.unanswered, _PATIENCE) or not link.answers:
            return
        if hangup.begun:  # It has promised to be gone in two seconds.
            wait_until(lambda: not link.unanswered, 3 * _PATIENCE)
            return
        # The link has stalled, so the user could not use the shell any sooner.
        self.write(_LAST_QUESTION)
        wait_until(lambda: self._heard_the_last or hangup.begun, _LEAVING_PATIENCE)

    def _get_terminal_size(self) -> tuple[int, int]:
        """Textual would ask standard output, which has been silenced."""
        try:
            columns, lines = os.get_terminal_size(self._streams.terminal)
        except OSError:
            columns = lines = 0
        return columns or 80, lines or 24

    def suspend_application_mode(self) -> None:
        self.stop_application_mode()
        super().close()
        self._output.drain(_PATIENCE)

    def close(self) -> None:
        super().close()
        self._hangup.disarm()
        if not self._output.drain(_PATIENCE):
            # Whatever the program prints next would block for ever.
            self._streams.silence()
        self._output.close()

    def _restore(self) -> None:
        self.stop_application_mode()
        wait_until(lambda: self._has_left, _PATIENCE)  # The main thread may have begun it.
        self._output.drain(_PATIENCE)

    def _say(self, line: str) -> None:
        self.write(f"{line}\n")
        self._output.drain(0.1)

    def _on_loop(self, action: Callable[..., None], *arguments: object) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(action, *arguments)

    def run_input_thread(self) -> None:
        assert sys.__stdin__ is not None
        parser, tail = XTermParser(), ""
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
                tail = tail[-len(_LAST_ANSWER) :] + text
                self._heard_the_last |= _LAST_ANSWER in tail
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
        if self._hangup.begun or self._heard_the_last:
            return
        hovering = isinstance(message, events.MouseMove) and not message.button
        if isinstance(message, events.InputEvent | events.Paste) and not hovering:
            self._on_loop(self.painter.key_pressed)
        self.process_message(message)
