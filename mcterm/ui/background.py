"""Waiting for jobs off the screen's thread, and telling the user how they went."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from textual.notifications import SeverityLevel
from textual.widget import Widget

from mcterm.errors import McTermError, printable

Result = TypeVar("Result")

_ONE_AT_A_TIME = ThreadPoolExecutor(1, "mcterm-background")


async def in_background(job: Callable[[], Result]) -> Result:
    """For jobs asked for faster than they finish. One cancelled in the queue is dropped."""
    return await asyncio.wrap_future(_ONE_AT_A_TIME.submit(job))


def tell(widget: Widget, message: str, severity: SeverityLevel = "information") -> None:
    widget.notify(printable(message), severity=severity, markup=False)


async def outcome(widget: Widget, job: Future[Result]) -> Result | None:
    """What a job gave, or None once the user has been told why it could not be done."""
    try:
        return await asyncio.wrap_future(job)
    except McTermError as error:
        tell(widget, str(error), "error")
        return None
