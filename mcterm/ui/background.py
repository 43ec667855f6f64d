"""Long jobs, kept off the screen's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

_ONE_AT_A_TIME = threading.Lock()


async def in_thread(job: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but quitting does not wait for the job."""
    future: Future[Result] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)


async def in_background(job: Callable[[], Result]) -> Result:
    """For jobs asked for faster than they finish. One cancelled in the queue is dropped."""
    cancelled = threading.Event()

    def in_turn() -> Result:
        with _ONE_AT_A_TIME:
            if cancelled.is_set():
                raise RuntimeError("nobody is waiting for this any more")
            return job()

    try:
        return await in_thread(in_turn)
    finally:
        cancelled.set()
