"""The way out when the terminal is lost or the process is told to stop."""

import os
import signal
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from mcterm.errors import printable

_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
# With the last words, this keeps the whole exit within two seconds.
_SAVE_SECONDS = 1.7


class Hangup:
    """Saves, restores the terminal and ends the process, with no help from the event loop.

    `save` may return a line for `say` to print. `restore` and `say` must not block for long.
    """

    def __init__(
        self,
        save: Callable[[], str | None],
        restore: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        self._save, self._restore, self._say = save, restore, say
        self.begun = False
        self._last_words: str | None = "mcterm: stopped before saving had finished"
        # Unlike an Event, this queue is safe to use in a signal handler.
        self._causes: SimpleQueue[int | None] = SimpleQueue()
        self._thread = Thread(target=self._wait, name="mcterm-hangup", daemon=True)
        self._thread.start()
        self._handlers = {each: signal.signal(each, self.begin) for each in _SIGNALS}

    def begin(self, cause: int = signal.SIGHUP, _frame: object = None) -> None:
        """Safe to call again, and from anywhere. The exit status is 128 + the first `cause`."""
        self.begun = True
        self._causes.put(cause)

    def disarm(self) -> None:
        """Give the signals back. If a hang-up has begun, this never returns."""
        self._causes.put(None)
        self._thread.join()
        for each, handler in self._handlers.items():
            signal.signal(each, handler)

    def _wait(self) -> None:
        if (cause := self._causes.get()) is None:
            return
        try:
            deadline = time.monotonic() + _SAVE_SECONDS
            saver = Thread(target=self._run_save, name="mcterm-save", daemon=True)
            saver.start()
            try:
                self._restore()
            finally:
                saver.join(deadline - time.monotonic())
            if self._last_words:
                self._say(printable(self._last_words))
        finally:
            os._exit(128 + cause)

    def _run_save(self) -> None:
        try:
            self._last_words = self._save()
        except Exception as error:
            self._last_words = f"mcterm: could not save: {error}"
