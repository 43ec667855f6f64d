"""A progress bar on standard error, when that is a terminal."""

import select
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

_WIDTH, _INTERVAL = 24, 0.2


def can_write(stream: TextIO, seconds: float = 0) -> bool:
    """False for a terminal that has hung up, or whose link stays stalled for that long."""
    if not hasattr(select, "poll"):  # Windows can wait only for sockets.
        return True
    poll = select.poll()
    poll.register(stream, select.POLLOUT)
    has_hung_up = any(events & select.POLLHUP for _, events in poll.poll(0))
    return not has_hung_up and bool(select.select([], [stream], [], seconds)[1])


@contextmanager
def progress_bar() -> Iterator[Callable[[float, Callable[[], str]], None]]:
    """Yields a function of the share done and a caption, which is built only if it is shown."""
    on_terminal, shown_at = sys.stderr is not None and sys.stderr.isatty(), -_INTERVAL

    def write(line: str) -> None:
        # A run under nohup outlives its terminal, and none should wait for a stalled link.
        with suppress(OSError):
            if can_write(sys.stderr):
                print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def show(share: float, caption: Callable[[], str]) -> None:
        nonlocal shown_at
        if on_terminal and time.monotonic() - shown_at >= _INTERVAL:
            shown_at, done = time.monotonic(), round(min(share, 1) * _WIDTH)
            line = f"[{'#' * done:.<{_WIDTH}}] {caption()}"
            write(line[: shutil.get_terminal_size().columns - 1])

    try:
        yield show
    finally:
        if on_terminal:
            write("")
