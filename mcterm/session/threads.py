"""Jobs in other threads, which fail with a message and which quitting does not wait for."""

import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from mcterm.errors import McTermError, out_of_memory

Result = TypeVar("Result")


@contextmanager
def explained() -> Iterator[None]:
    """Any failure becomes a McTermError, so that the app can show it and stay open."""
    try:
        with out_of_memory():
            yield
    except McTermError:
        raise
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        raise McTermError(f"{type(error).__name__}: {error} ({where})") from error


def fulfil(future: Future[Result], job: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            with explained():
                result = job()
        except McTermError as error:
            future.set_exception(error)
        else:
            future.set_result(result)


def in_thread(job: Callable[[], Result]) -> Future[Result]:
    """Python joins an executor's threads at exit, and a user's agent may never return."""
    future: Future[Result] = Future()
    threading.Thread(target=fulfil, args=(future, job), daemon=True).start()
    return future
