"""The one error meant for display, and the way users' text is made safe to show."""

from collections.abc import Iterator
from contextlib import contextmanager


class McTermError(Exception):
    """Bad input. The message is one line that names the cause and is safe to print."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


@contextmanager
def out_of_memory() -> Iterator[None]:
    """Reports running out of memory as the error that it is to a user."""
    try:
        yield
    except Exception as error:
        # It can set off another error as things are cleaned up, as in a half-written zip file.
        cause: BaseException | None = error
        while cause and not isinstance(cause, MemoryError):
            cause = cause.__context__
        if cause is None or isinstance(error, McTermError):
            raise
        raise McTermError("out of memory; try a smaller world, or close other programs") from None


def printable(text: str) -> str:
    """Spell out control characters, so that a file name or title cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
