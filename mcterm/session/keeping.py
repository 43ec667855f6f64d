"""Autosaving the run and any unsaved edits."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.files import atomic_write
from mcterm.maze.write import maze_text
from mcterm.session.opening import Opening
from mcterm.session.threads import in_thread
from mcterm.session.worker import Session
from mcterm.storage.runfile import Header, write_run

if TYPE_CHECKING:
    from mcterm.run.run import Run

# How long a last save waits for the batch in hand. The timer's save stands if it does not end.
PATIENCE = 1.0
_RESUME = "Carry on with: mcterm --resume"


class Keeper:
    """The timer saves from the worker and a hang-up from its own thread, perhaps both at once."""

    def __init__(self, opening: Opening) -> None:
        self._opening, self._slot = opening, opening.slot
        # Why the latest save failed, if it did.
        self.trouble = ""
        self._saved: object = None
        self._writing = threading.RLock()
        self._closed = False

    def save(self, session: Session, warn: Callable[[str], object]) -> None:
        """Save in another thread. `warn` gets what went wrong, the first time that it does."""

        def write() -> None:
            try:
                self._save_document(edits=True)
                if session.views:
                    session.submit(self._save_run).result()
                self.trouble = ""
            except McTermError as error:
                if str(error) != self.trouble:
                    warn(str(error))
                self.trouble = str(error)

        in_thread(write)

    def save_last(self, session: Session, *, edits: bool) -> str | None:
        """For a session that has stopped. Without `edits`, the user has left of their own accord.

        Returns a line for the user.
        """
        is_whole, self.trouble = True, ""
        with self._writing:
            try:
                self._save_document(edits=edits)
                if session.runs:
                    is_whole = session.borrow(self._save_run, PATIENCE)
                is_unsaved = not (self._slot.run_file or self._slot.edits or self._closed)
                if edits and is_unsaved and (session.has_started or not self._opening.edit_first):
                    self._save_opening()
            except McTermError as error:
                self.trouble = str(error)
                return f"mcterm: {error}"
            finally:
                self._closed = True
                self._slot.release()
        if not (self._slot.run_file or self._slot.edits):
            return None
        return f"Saved. {_RESUME}" if is_whole else f"Saved, but for the last seconds. {_RESUME}"

    def _save_document(self, *, edits: bool) -> None:
        document, slot = self._opening.document, self._slot
        with self._writing:
            if document is None or self._closed:
                return
            unsaved = maze_text(document.maze) if edits and document.dirty else None
            if unsaved or slot.edits or slot.run_file:
                slot.keep_document(document.facts, unsaved)

    def _save_run(self, run: "Run") -> None:
        from mcterm.storage.saving import save_run

        with self._writing:
            state = run.identity, run.steps, run.changes
            if not self._closed and (state != self._saved or not self._slot.run_file):
                self._name_the_file()
                save_run(run, self._slot.path_for_run(run.seconds), force=True)
                self._saved = state

    def _save_opening(self) -> None:
        """There is no run to save yet, but `--resume` must open this world and no older one."""
        opening = self._opening
        self._name_the_file()
        if opening.run_file:
            with suppress(OSError):
                atomic_write(self._slot.path_for_run(), opening.run_file.read_bytes())
        else:
            header = Header(opening.source, opening.settings, os.urandom(8).hex())
            write_run(self._slot.path_for_run(), header, {})

    def _name_the_file(self) -> None:
        """So that a resumed run still follows its maze file."""
        if self._opening.document and not self._slot.document:
            self._slot.keep_document(self._opening.document.facts, None)
