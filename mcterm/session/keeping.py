"""Autosaving the run and any unsaved edits."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.files import atomic_write
from mcterm.maze.model import Maze
from mcterm.maze.write import maze_text
from mcterm.session.opening import Opening
from mcterm.session.threads import explained, in_thread
from mcterm.session.worker import Session
from mcterm.storage.autosave import Mark, Slot
from mcterm.storage.runfile import Header, write_run

if TYPE_CHECKING:
    from mcterm.run.run import Run

# How long a last save waits for the batch in hand. The timer's save stands if it does not end.
HANGUP_PATIENCE, QUIT_PATIENCE = 1.0, 8.0
# A run is a long one after this much computing, or this much of its user's time.
LONG_TRAINING_SECONDS, LONG_WATCHING_SECONDS = 10, 300
BACKED_UP_SECONDS = 2
_RESUME = "Carry on with: mcterm --resume"


class Keeper:
    """The timer saves from the worker and a hang-up from its own thread, perhaps both at once.

    `warn` gets what went wrong with a save, the first time that it does.
    """

    def __init__(self, opening: Opening, warn: Callable[[str], object]) -> None:
        self._opening, self.slot, self._warn = opening, opening.slot, warn
        # Why the latest save failed, if it did.
        self.trouble = ""
        self._saved: object = None
        self._saved_edits: Maze | None = None
        self._backed_up: dict[str, float] = {}
        self._began_at = time.monotonic()
        self._writing = threading.RLock()
        self._closed = False

    def save(self, session: Session) -> None:
        """Returns at once."""

        def write(run: "Run") -> None:
            with self._reporting():
                self._save_document(edits=True)
                self._save_run(run)

        if session.views:
            session.submit(write)

    def save_edits(self, taken_from: Slot | None = None) -> None:
        """Returns at once, and writes only new edits. Then `taken_from` need not keep them."""
        document = self._opening.document
        edits = document.maze if document and document.dirty else None

        def write() -> None:
            with self._reporting():
                self._save_document(edits=True)
                if taken_from and not self._closed:
                    taken_from.drop_edits()

        if edits is not self._saved_edits or taken_from:
            self._saved_edits = edits
            in_thread(write)

    def set_aside(self, run: "Run", successor: "Run") -> None:
        """Leave `run` on disk in this folder, and go on in a new one."""
        if not run.steps and not run.learner.counts.any():
            return
        with self._reporting(), self._writing:
            if self._closed:
                return
            self._save_run(run)
            before, self.slot, self._began_at = self.slot, Slot(), time.monotonic()
            self._save_document(edits=True)
            self._save_run(successor)
            before.retire()

    def back_up(self, run: "Run") -> None:
        """Before a change, since undoing it does not bring back the values that it has upset.

        The training must double between copies, so that a spell of play makes only a few.
        """
        from mcterm.storage.saving import save_run

        before = self._backed_up.get(run.identity, 0.0)
        if run.seconds >= max(2 * before, BACKED_UP_SECONDS):
            self._backed_up[run.identity], copy = run.seconds, Slot()
            with self._reporting():
                save_run(run, copy.path_for_run())
                if run.seconds >= LONG_TRAINING_SECONDS:
                    copy.mark(Mark.LONG)
                copy.retire()

    def save_last(self, session: Session, *, edits: bool) -> str | None:
        """For a session that has stopped. Without `edits`, the user has left of their own accord.

        Returns a line for the user.
        """
        is_whole, self.trouble = True, ""
        with self._writing:
            try:
                with explained():
                    self._save_document(edits=edits)
                    if session.runs:
                        patience = HANGUP_PATIENCE if edits else QUIT_PATIENCE
                        is_whole = session.borrow(self._save_run, patience)
                    if not is_whole:
                        self.trouble = "the run did not stop in time, so its last part is not saved"
                    is_empty = not (self.slot.run_file or self.slot.edits or self._closed)
                    is_begun = session.has_started or not self._opening.edit_first
                    if is_empty and is_begun and (edits or not is_whole):
                        self._save_opening()
            except McTermError as error:
                self.trouble = str(error)
                return f"mcterm: {error}"
            finally:
                if not (edits or self._closed):
                    self.slot.mark(Mark.CLOSED)
                self._closed = True
                self.slot.release()
        if not (self.slot.run_file or self.slot.edits):
            return None
        return f"Saved. {_RESUME}" if is_whole else f"Saved, but for the last seconds. {_RESUME}"

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with explained():
                yield
        except McTermError as error:
            if str(error) != self.trouble:
                self._warn(str(error))
            self.trouble = str(error)
        else:
            self.trouble = ""

    def _save_document(self, *, edits: bool) -> None:
        with self._writing:
            document, slot = self._opening.document, self.slot
            if document is None or self._closed:
                return
            unsaved = maze_text(document.maze) if edits and document.dirty else None
            if unsaved or slot.edits or slot.run_file:
                slot.keep_document(document.facts, unsaved)

    def _save_run(self, run: "Run") -> None:
        from mcterm.storage.saving import save_run

        with self._writing:
            state = run.identity, run.steps, run.seconds, run.changes
            if not self._closed and (state != self._saved or not self.slot.run_file):
                self._name_the_file()
                save_run(run, self.slot.path_for_run(), force=True)
                self._saved = state
                watched = time.monotonic() - self._began_at
                if run.seconds >= LONG_TRAINING_SECONDS or watched >= LONG_WATCHING_SECONDS:
                    self.slot.mark(Mark.LONG)

    def _save_opening(self) -> None:
        """There is no run to save yet, but `--resume` must open this world and no older one."""
        opening = self._opening
        self._name_the_file()
        if opening.run_file:
            with suppress(OSError):
                atomic_write(self.slot.path_for_run(), opening.run_file.read_bytes())
        else:
            header = Header(opening.source, opening.settings, os.urandom(8).hex())
            write_run(self.slot.path_for_run(), header, {})

    def _name_the_file(self) -> None:
        """So that a resumed run still follows its maze file."""
        if self._opening.document and not self.slot.document:
            self.slot.keep_document(self._opening.document.facts, None)
