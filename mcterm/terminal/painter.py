"""Brings the terminal up to date with the shadow, as fast as the link allows."""

import asyncio
import math

from mcterm.terminal.link import Link
from mcterm.terminal.output import Output
from mcterm.terminal.shadow import Shadow

_SLICE_SECONDS = 0.04
# While a large change is still going out, frames come this often, so that counters keep moving.
_SLOWEST_FRAME_SECONDS = 0.33
# The same just after a key, whose effect may only show in a later frame.
_KEY_FRAME_SECONDS = 0.08


class Painter:
    """Lives on the event loop, and never blocks it."""

    def __init__(self, shadow: Shadow, link: Link, output: Output) -> None:
        self._shadow, self._link, self._output = shadow, link, output
        self._loop = asyncio.get_running_loop()
        self.active = False
        # What goes before and after each slice.
        self.wrapping = ("", "")
        self._timer: asyncio.TimerHandle | None = None
        self._slices = 0
        self._frame_at = -math.inf

    def key_pressed(self) -> None:
        self._link.key_pressed(self._loop.time())
        self._frame_at = -math.inf

    def frame_due(self) -> bool:
        now = self._loop.time()
        wait = _KEY_FRAME_SECONDS if self._link.urgent(now) else _SLOWEST_FRAME_SECONDS
        keeping_up = not self._shadow.behind and self._link.allowance(now)[0] > 0
        if keeping_up or now - self._frame_at >= wait:
            self._frame_at = now
            return True
        return False

    def repaint(self, delay: float = 0) -> None:
        self._shadow.forget()
        self._send_in(delay)

    def send(self) -> None:
        """Send what may go now, and come back for the rest."""
        if not (self.active and self._shadow.behind):
            return
        if not self._slices or self._output.idle:
            self._send_slice(self._loop.time())
        if self._shadow.behind:
            self._send_in(_SLICE_SECONDS if self._link.slow else _SLICE_SECONDS / 2)

    def _send_slice(self, now: float) -> None:
        link, first = self._link, not self._slices
        budget, spare = (math.inf, 0.0) if first else link.allowance(now)
        text = ""
        if budget + spare > 0:
            # Small changes go first on every other turn. Any more could starve a large one.
            small_first = budget < math.inf and (link.urgent(now) or self._slices % 2 == 0)
            text = self._shadow.take(budget, spare=spare, small_first=small_first)
        if not self.active:  # A hang-up, in its own thread, has just taken the terminal.
            return
        if text:
            self._slices += 1
            link.spend(self._output.write(text.join(self.wrapping)), now, first_screen=first)
        if (text or self._shadow.behind) and (probe := link.probe(now)):
            self._output.write(probe)

    def _send_in(self, delay: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(delay, self.send)
