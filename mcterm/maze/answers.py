"""What the user said about a file in the app, kept so that they are asked only once."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from mcterm.errors import McTermError
from mcterm.files import atomic_write, state_folder
from mcterm.maze.formats.legend import ReadingOptions
from mcterm.maze.read import Reading, read_maze


def remember(reading: Reading) -> None:
    """Keep the options that it was read with. With none, forget any."""
    if reading.path is None or not reading.path.is_file():
        return
    note = _note_for(reading.path)
    try:
        if not reading.options.given:
            note.unlink(missing_ok=True)
            return
        note.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise McTermError(f"cannot write {note}: {error.strerror}") from None
    atomic_write(note, json.dumps({**reading.options.given, "file": _likeness(reading)}).encode())


def as_answered(path: Path, data: bytes, given: ReadingOptions) -> Reading | None:
    """The file read by the answer kept for it, if that still fits. `given` ends come first."""
    with suppress(OSError, McTermError, ValueError, LookupError, TypeError, AttributeError):
        kept = json.loads(_note_for(path).read_bytes())
        start, goal = (kept.get(end) and tuple(kept[end]) for end in ("start", "goal"))
        reading = read_maze(
            data, legend=kept.get("legend"), start=given.start or start, goal=given.goal or goal
        )
        if _likeness(reading) == kept["file"] and not reading.is_versioned:
            return reading
    return None


def _likeness(reading: Reading) -> list[object]:
    """An answer outlasts edits to the file, but not a change of its symbols or its size."""
    return [sorted(symbol.text for symbol in reading.symbols), reading.maze.rows, reading.maze.cols]


def _note_for(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    return state_folder() / "answers" / f"{name}.json"
