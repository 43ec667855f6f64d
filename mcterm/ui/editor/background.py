"""Long pure-Python jobs, kept off the screen's thread."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

_ONE_AT_A_TIME = threading.Lock()


async def in_background(job: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but quitting does not wait for the job."""
    future: Future[Result] = Future()

    def work() -> None:
        with _ONE_AT_A_TIME:
            if not future.set_running_or_notify_cancel():
                return
            # Each NumPy call in a frame gives up the GIL, and by default waits 5 ms to get it back.
            interval = sys.getswitchinterval()
            sys.setswitchinterval(1e-4)
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            finally:
                sys.setswitchinterval(interval)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)
