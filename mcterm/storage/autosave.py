"""Where each app keeps its run and unsaved edits, so that `--resume` can carry on.

An app holds a lock on a folder of its own for as long as it lives, and no longer.
"""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcterm.errors import McTermError
from mcterm.files import atomic_write, leftovers, state_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

# How many finished folders of each kind are kept, so that quick looks push out no real work.
KEPT = {"brief": 5, "replaced": 20, "long": 20, "edits": 20}
_RUN, _EDITS, _DOCUMENT, _LOCK = "saved.run", "edits.txt", "document.json", "lock"


class Mark(StrEnum):
    """An empty file in a slot's folder."""

    BEGUN = "begun"
    LONG = "long"  # much time went into the run
    CLOSED = "closed"  # left on purpose, and not cut off
    REPLACED = "replaced"  # by a fresh start or a change
    RESUMED = "resumed"  # the user has had this work back


def autosave_folder() -> Path:
    return state_folder() / "autosave"


class Slot:
    """One app's folder. A new slot makes it when it is first written to."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._lock: BaseFileLock | None = None

    @property
    def run_file(self) -> Path | None:
        return self._existing(_RUN)

    @property
    def edits(self) -> Path | None:
        return self._existing(_EDITS)

    @property
    def document(self) -> dict[str, Any]:
        try:
            found = json.loads((self._existing(_DOCUMENT) or Path(os.devnull)).read_bytes())
        except (OSError, ValueError):
            return {}
        return found if isinstance(found, dict) else {}

    @property
    def maze_file(self) -> str | None:
        path = self.document.get("path")
        return os.path.realpath(path) if isinstance(path, str) else None

    @property
    def saved_at(self) -> float:
        return self._written_at(_RUN, _EDITS)

    def has(self, mark: Mark) -> bool:
        return self._existing(mark) is not None

    def mark(self, mark: Mark) -> None:
        if self.folder:
            with suppress(OSError):  # A mark only ranks the folder, so its loss is no news.
                (self.folder / mark).touch(0o600)

    def path_for_run(self) -> Path:
        return self._made() / _RUN

    def keep_document(self, facts: dict[str, Any], edits: str | None) -> None:
        folder = self._made()
        atomic_write(folder / _DOCUMENT, json.dumps(facts).encode())
        if edits is not None:
            atomic_write(folder / _EDITS, edits.encode())
        else:
            self.drop_edits()

    def drop_edits(self) -> None:
        if edits := self.edits:
            with _explained():
                edits.unlink(missing_ok=True)

    def claim(self) -> tuple["Slot", bool]:
        """The work as this app's own, and whether it is a copy because its app is still running."""
        with _explained():
            with _alone():
                slot = self if self._take() else Slot()
            if slot is not self:
                for name in (_DOCUMENT, _EDITS, Mark.LONG, _RUN):
                    with suppress(FileNotFoundError):
                        if original := self._existing(name):
                            atomic_write(slot._made() / name, original.read_bytes())
            for mark in filter(None, map(slot._existing, (Mark.CLOSED, Mark.REPLACED))):
                mark.unlink()
        for each in (self, slot):
            each.mark(Mark.RESUMED)
        slot.mark(Mark.BEGUN)
        return slot, slot is not self

    def retire(self) -> None:
        """Keep only the run, as it was before a change or a fresh start."""
        self.drop_edits()
        self.mark(Mark.CLOSED)
        self.mark(Mark.REPLACED)
        self.release()

    def release(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def _existing(self, name: str) -> Path | None:
        path = self.folder and self.folder / name
        return path if path and os.path.isfile(path) else None  # noqa: PTH113

    def _written_at(self, *names: str) -> float:
        try:
            files = filter(None, map(self._existing, names))
            return max((file.stat().st_mtime for file in files), default=0)
        except OSError:  # Another app has just pruned it.
            return 0

    def _made(self) -> Path:
        if self.folder is None or not os.path.isdir(self.folder):  # noqa: PTH112
            self.release()
            with _explained():
                autosave_folder().mkdir(0o700, parents=True, exist_ok=True)
                with _alone():
                    stamp = time.strftime("%Y%m%d-%H%M%S-")
                    self.folder = Path(tempfile.mkdtemp(prefix=stamp, dir=autosave_folder()))
                    self.mark(Mark.BEGUN)
                    self._take()
                    _prune()
        return self.folder

    def _take(self) -> bool:
        """Lock the folder, unless a living app has."""
        assert self.folder is not None
        lock = _lock_on(self.folder)
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            return False
        self._lock = lock
        for leftover in leftovers(self.folder):
            leftover.unlink()
        return True

    def _is_living(self) -> bool:
        is_free = self._take()
        self.release()
        return not is_free


def saved_work() -> list[Slot]:
    """Every folder with something to resume, newest first."""
    return [slot for slot in _newest_first() if slot.run_file or slot.edits]


def unsaved_edits(maze_file: Path) -> Slot | None:
    """The newest folder with edits to that file."""
    wanted = os.path.realpath(maze_file)
    return next((slot for slot in saved_work() if slot.edits and slot.maze_file == wanted), None)


def slot_to_resume() -> tuple[Slot, str]:
    """The work that the user most likely means, and what to tell them about the rest.

    A server may take hours to notice a dead connection, and until then the app lives on. So a
    living app counts too, as of when it began.
    """
    with _explained():
        if not (slots := saved_work()):
            raise McTermError(f"there is nothing to resume in {autosave_folder()}")
        with _alone():
            living = [slot for slot in slots if slot._is_living()]

    def latest(among: list[Slot]) -> Slot:
        return max(among, key=lambda s: s._written_at(Mark.BEGUN) if s in living else s.saved_at)

    chosen = latest([slot for slot in slots if not slot.has(Mark.REPLACED)] or slots)
    had_back = [slot for slot in living if slot.has(Mark.RESUMED)]
    cut_off = [s for s in slots if not (s.has(Mark.CLOSED) or s in had_back or s is chosen)]
    edited = [s for s in cut_off if s.edits and s.maze_file == chosen.maze_file]
    if chosen in had_back and cut_off:
        chosen = latest(cut_off)
    elif chosen.has(Mark.CLOSED) and edited:
        chosen = latest(edited)
    if any(slot is not chosen for slot in living):
        return chosen, "Another mcterm is still running. o lists everything that you can resume"
    if any(slot.edits for slot in cut_off if slot is not chosen):
        return chosen, "Another maze has unsaved edits. o lists everything that you can resume"
    return chosen, ""


def _newest_first() -> list[Slot]:
    slots = [Slot(begun.parent) for begun in autosave_folder().glob(f"*/{Mark.BEGUN}")]
    return sorted(slots, key=lambda slot: slot.saved_at, reverse=True)


def _prune() -> None:
    room = dict(KEPT)
    for slot in _newest_first():
        with suppress(OSError):
            if slot.folder and not slot._is_living():
                marks = filter(slot.has, (Mark.LONG, Mark.REPLACED))
                kind = "edits" if slot.edits else next(marks, "brief")
                room[kind] -= 1
                if room[kind] < 0:
                    shutil.rmtree(slot.folder)


def _lock_on(folder: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder / _LOCK, mode=0o600, thread_local=False)


def _alone() -> "BaseFileLock":
    """Trying a folder's lock takes it for a moment, which another app must not mistake for life."""
    return _lock_on(autosave_folder())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise McTermError(f"cannot autosave in {autosave_folder()}: {error.strerror}") from None
