"""Jobs that quitting must not wait for."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


def fulfil(future: Future[Result], job: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)


def in_thread(job: Callable[[], Result]) -> Future[Result]:
    """Python joins an executor's threads at exit, and a user's agent may never return."""
    future: Future[Result] = Future()
    threading.Thread(target=fulfil, args=(future, job), daemon=True).start()
    return future
