"""Writes to the terminal from a thread, so that a stalled link blocks nothing else."""

import contextlib
import os
import select
import termios
import time
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

# The most that a blocked write can still add after `discard`.
_CHUNK = 4096
# Ends any escape sequence that `discard` has cut short.
_CANCEL = "\x18\x1b[m"


def wait_until(done: Callable[[], bool], seconds: float) -> bool:
    """Polls, where a lock could deadlock a signal handler."""
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        time.sleep(0.002)
    return done()


class Streams:
    """Keeps the terminal for the app, whatever an agent, an environment or a C library prints."""

    def __init__(self) -> None:
        self.terminal = os.dup(2)
        self._originals = {fd: os.dup(fd) for fd in (1, 2) if os.isatty(fd)}

    def silence(self) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            for fd in self._originals:
                os.dup2(nowhere.fileno(), fd)

    def restore(self) -> None:
        for fd, original in self._originals.items():
            os.dup2(original, fd)


class Output:
    """`on_lost` is called, from the thread, when the terminal has gone."""

    def __init__(self, fd: int, encoding: str, on_lost: Callable[[], None]) -> None:
        self._fd, self._encoding, self._on_lost = fd, encoding, on_lost
        # None ends the thread.
        self._queue: SimpleQueue[bytearray | None] = SimpleQueue()
        self._unsent: list[bytearray] = []
        Thread(target=self._run, name="mcterm-output", daemon=True).start()

    @property
    def idle(self) -> bool:
        return not self._unsent

    def write(self, text: str) -> int:
        """Queue `text`, and return its size in bytes."""
        data = bytearray(text, self._encoding, "replace")
        size = len(data)
        self._unsent.append(data)
        self._queue.put(data)
        return size

    def drain(self, seconds: float) -> bool:
        return wait_until(lambda: self.idle, seconds)

    def discard(self) -> None:
        """Drop all that has not left this machine, which makes room for last words."""
        for data in self._unsent.copy():
            data.clear()
        with contextlib.suppress(termios.error):
            termios.tcflush(self._fd, termios.TCOFLUSH)
            # Making room does not wake a blocked write, but setting the modes does.
            termios.tcsetattr(self._fd, termios.TCSANOW, termios.tcgetattr(self._fd))
        self.write(_CANCEL)

    def close(self) -> None:
        self._queue.put(None)

    def _run(self) -> None:
        while (data := self._queue.get()) is not None:
            while data:
                try:
                    del data[: os.write(self._fd, data[:_CHUNK])]
                except BlockingIOError:
                    select.select([], [self._fd], [])
                except OSError:
                    data.clear()
                    self._on_lost()
            self._unsent.pop(0)
