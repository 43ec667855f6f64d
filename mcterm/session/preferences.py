"""Small choices, such as the theme, that last from one launch to the next."""

from contextlib import suppress

from mcterm.errors import McTermError
from mcterm.files import atomic_write, state_folder


def remembered(name: str) -> str:
    try:
        return (state_folder() / name).read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def remember(name: str, choice: str) -> None:
    """Where nothing can be written, the choice lasts only for this launch."""
    with suppress(OSError, McTermError):
        state_folder().mkdir(parents=True, exist_ok=True)
        atomic_write(state_folder() / name, choice.encode())
