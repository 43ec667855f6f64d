"""Where each app keeps its run and unsaved edits, so that `--resume` can carry on.

An app holds a lock on a folder of its own for as long as it lives, even if it is killed.
"""

import fcntl
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcterm.errors import McTermError
from mcterm.files import atomic_write

# How many finished apps' folders are kept, and how many more if they hold unsaved edits.
KEPT, KEPT_WITH_EDITS = 5, 20
_RUN, _EDITS, _DOCUMENT = "saved.run", "edits.txt", "document.json"


def autosave_folder() -> Path:
    from platformdirs.unix import Unix

    # The Unix rule on every system, so that XDG_STATE_HOME is always honoured.
    return Unix("mcterm").user_state_path / "autosave"


class Slot:
    """A new slot makes its folder when it is first written to."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._lock: int | None = None

    @classmethod
    def newest(cls) -> "Slot":
        """Take over the latest one that no app is using."""
        for slot in cls._idle():
            if slot.run_file or slot.edits:
                return slot
            slot.release()
        raise McTermError(f"there is nothing to resume in {autosave_folder()}")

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

    def path_for_run(self) -> Path:
        return self._made() / _RUN

    def keep_document(self, facts: dict[str, Any], edits: str | None) -> None:
        folder = self._made()
        atomic_write(folder / _DOCUMENT, json.dumps(facts).encode())
        if edits is None:
            (folder / _EDITS).unlink(missing_ok=True)
        else:
            atomic_write(folder / _EDITS, edits.encode())

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _existing(self, name: str) -> Path | None:
        return self._folder / name if self._folder and (self._folder / name).is_file() else None

    def _made(self) -> Path:
        if self._folder is None:
            try:
                autosave_folder().mkdir(0o700, parents=True, exist_ok=True)
                # Until it is locked it has a name that other apps pass over.
                fresh = Path(tempfile.mkdtemp(prefix=".", dir=autosave_folder()))
                self._take(fresh)
                self._folder = fresh.rename(fresh.with_name(f"app-{fresh.name[1:]}"))
            except OSError as error:
                self._folder = None
                raise McTermError(
                    f"cannot autosave in {autosave_folder()}: {error.strerror}"
                ) from None
            self._prune()
        return self._folder

    def _take(self, folder: Path) -> bool:
        lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return False
        self._folder, self._lock = folder, lock
        for leftover in folder.glob(".mcterm-*.tmp"):  # of a save that was killed
            leftover.unlink()
        return True

    @classmethod
    def _idle(cls) -> Iterator["Slot"]:
        """Newest first, each one locked."""

        def saved_at(folder: Path) -> float:
            files = (folder / name for name in (_RUN, _EDITS))
            try:
                return max((file.stat().st_mtime for file in files if file.exists()), default=0)
            except OSError:
                return 0

        for folder in sorted(autosave_folder().glob("app-*"), key=saved_at, reverse=True):
            slot = cls()
            try:
                if slot._take(folder):
                    yield slot
            except OSError:  # another app has just pruned it
                continue

    @classmethod
    def _prune(cls) -> None:
        room = {False: KEPT, True: KEPT_WITH_EDITS}
        for slot in cls._idle():
            room[bool(slot.edits)] -= 1
            if room[bool(slot.edits)] < 0 and slot._folder:
                shutil.rmtree(slot._folder, ignore_errors=True)
            slot.release()
