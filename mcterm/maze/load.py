"""Opening a maze by its path or bundled name, or from standard input."""

import logging
import os
import stat
import sys
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from mcterm.errors import McTermError, printable
from mcterm.maze.answers import as_answered
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.formats.legend import Legend, ReadingOptions
from mcterm.maze.model import Cell
from mcterm.maze.read import (
    MAX_BYTES,
    Reading,
    SymbolsInDoubt,
    draft_reading,
    fingerprint,
    read_maze,
)

__all__ = ["Reading", "SymbolsInDoubt", "fingerprint", "load_maze", "read_maze"]


def load_maze(
    name: str, *, legend: str | None = None, start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """Read the file `name`, else the bundled maze of that name. `-` is standard input.

    `start` and `goal` replace the file's own. With no `legend`, an answer that the user gave
    in the app is used, and a line on standard error says so.
    """
    Legend(legend)  # A bad legend is no fault of the file's, so it is reported without its name.
    bundled = bundled_mazes()
    path = None if name == "-" else Path(name)
    if path and not os.path.isfile(name) and name.removesuffix(".txt") in bundled:  # noqa: PTH113
        path = bundled[name.removesuffix(".txt")]
    called = name if path else "standard input"
    try:
        data = _read_file(path) if path else _read_standard_input()
        given = ReadingOptions(legend, start, goal)
        answered = as_answered(path, data, given) if path and legend is None else None
        reading = answered or draft_reading(data, **given._asdict())
    except McTermError as error:
        is_missing = path is not None and not os.path.lexists(path)
        meant = get_close_matches(name.lower(), bundled, 1, 0.8) if is_missing else []
        hint = f"; did you mean {meant[0]}?" if meant else ""
        raise McTermError(f"{called}: {error}{hint}") from None
    is_bundled = path is not None and path.resolve() in bundled.values()
    reading = replace(reading, path=path, bundled=is_bundled)
    if answered:
        note = f"read as you answered in the app: {reading.options.flags}"
        logging.getLogger("mcterm").warning(printable(f"mcterm: {name}: {note}"))
        reading = replace(reading, notes=(*reading.notes, note))
    if reading.doubt:
        raise SymbolsInDoubt(reading, called)
    return reading


def _read_file(path: Path) -> bytes:
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise McTermError("this is a folder, not a maze file")
        if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
            raise McTermError("this is a device or socket, not a maze file")
        # Opening a pipe the usual way waits for ever if nothing writes to it.
        no_wait = getattr(os, "O_NONBLOCK", 0)
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | no_wait)) as file:
            if no_wait:
                os.set_blocking(file.fileno(), True)
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise McTermError("no such file or bundled maze") from None
    except (OSError, ValueError) as error:
        raise McTermError(f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if stat.S_ISFIFO(mode) and not data:
        raise McTermError("nothing was written to this pipe")
    return data


def _read_standard_input() -> bytes:
    if sys.stdin is None:
        raise McTermError("it is closed")
    try:
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    except OSError as error:
        raise McTermError(f"cannot read it: {error.strerror}") from None
