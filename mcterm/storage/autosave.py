"""Where each app keeps its run and unsaved edits, so that `--resume` can carry on.

An app holds a lock on a folder of its own for as long as it lives, and no longer.
"""

import fcntl
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mcterm.errors import McTermError
from mcterm.files import atomic_write, leftovers

# How many finished apps' folders of each kind are kept, so that quick looks push out no real work.
KEPT = {"brief": 5, "long": 10, "edits": 20}
# The seconds of training that make a run a long one.
LONG_SECONDS = 60
_RUN, _EDITS, _DOCUMENT = "saved.run", "edits.txt", "document.json"
_LOCK, _BEGUN, _LONG = "lock", "begun", "long"


def autosave_folder() -> Path:
    from platformdirs.unix import Unix

    # The Unix rule on every system, so that XDG_STATE_HOME is always honoured.
    return Unix("mcterm").user_state_path / "autosave"


class Slot:
    """One app's folder. A new slot makes it when it is first written to."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._lock: int | None = None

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

    def path_for_run(self, seconds: float = 0) -> Path:
        """`seconds` is how long the run has trained."""
        folder = self._made()
        if seconds >= LONG_SECONDS and not self._existing(_LONG):
            atomic_write(folder / _LONG, b"")
        return folder / _RUN

    def keep_document(self, facts: dict[str, Any], edits: str | None) -> None:
        folder = self._made()
        atomic_write(folder / _DOCUMENT, json.dumps(facts).encode())
        if edits is not None:
            atomic_write(folder / _EDITS, edits.encode())
        else:
            with _explained():
                (folder / _EDITS).unlink(missing_ok=True)

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _existing(self, name: str) -> Path | None:
        path = self._folder and self._folder / name
        return path if path and os.path.isfile(path) else None  # noqa: PTH113

    def _written_at(self, *names: str) -> float:
        try:
            files = filter(None, map(self._existing, names))
            return max((file.stat().st_mtime for file in files), default=0)
        except OSError:  # Another app has just pruned it.
            return 0

    def _made(self) -> Path:
        if self._folder is None or not os.path.isdir(self._folder):  # noqa: PTH112
            self.release()
            with _explained():
                autosave_folder().mkdir(0o700, parents=True, exist_ok=True)
                with _alone():
                    stamp = time.strftime("%Y%m%d-%H%M%S-")
                    self._folder = Path(tempfile.mkdtemp(prefix=stamp, dir=autosave_folder()))
                    (self._folder / _BEGUN).touch()
                    self._take()
                    _prune()
        return self._folder

    def _take(self) -> bool:
        """Lock the folder, unless a living app has."""
        assert self._folder is not None
        lock = os.open(self._folder / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return False
        self._lock = lock
        for leftover in leftovers(self._folder):
            leftover.unlink()
        return True

    def _copy(self) -> "Slot":
        copy = Slot()
        for name in (_DOCUMENT, _EDITS, _RUN):
            with suppress(FileNotFoundError):
                if original := self._existing(name):
                    atomic_write(copy._made() / name, original.read_bytes())
        return copy


def slot_to_resume() -> tuple[Slot, str]:
    """The latest work, now this app's own, and what to tell the user about it.

    A server may take hours to notice a dead connection, and until then the app lives on. So a
    living app counts too, as of when it began, and what is resumed is a copy of its last save.
    """
    nothing = McTermError(f"there is nothing to resume in {autosave_folder()}")
    with _explained():
        if not autosave_folder().is_dir():
            raise nothing
        with _alone():
            slots = [slot for slot in _newest_first() if slot.run_file or slot.edits]
            if not slots:
                raise nothing
            living = [slot for slot in slots if not slot._take()]
            chosen = max(
                slots, key=lambda s: s._written_at(*([_BEGUN] if s in living else [_RUN, _EDITS]))
            )
            for slot in slots:
                if slot is not chosen:
                    slot.release()
        if chosen in living:
            return chosen._copy(), "That mcterm is still running, so this is a copy of its autosave"
    return chosen, "Another mcterm is still running; to resume that one, end it" * bool(living)


def _newest_first() -> list[Slot]:
    slots = [Slot(begun.parent) for begun in autosave_folder().glob(f"*/{_BEGUN}")]
    return sorted(slots, key=lambda slot: slot._written_at(_RUN, _EDITS), reverse=True)


def _prune() -> None:
    room = dict(KEPT)
    for slot in _newest_first():
        with suppress(OSError):
            if slot._folder and slot._take():
                kind = "edits" if slot.edits else "long" if slot._existing(_LONG) else "brief"
                room[kind] -= 1
                if room[kind] < 0:
                    shutil.rmtree(slot._folder)
        slot.release()


@contextmanager
def _alone() -> Iterator[None]:
    """Trying a folder's lock takes it for a moment, which another app must not mistake for life."""
    with (autosave_folder() / _LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise McTermError(f"cannot autosave in {autosave_folder()}: {error.strerror}") from None
