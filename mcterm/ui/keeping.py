"""Autosaving the run and any unsaved edits."""

import asyncio
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.maze.write import maze_text
from mcterm.run.autosave import Slot
from mcterm.run.session import Session
from mcterm.ui.background import in_background
from mcterm.ui.editor.document import MazeDocument

if TYPE_CHECKING:
    from mcterm.run.run import Run

# How long a last save waits for the batch in hand. The timer's save stands if it does not end.
PATIENCE = 0.5


class Keeper:
    def __init__(self, slot: Slot, document: MazeDocument | None) -> None:
        self._slot, self._document = slot, document
        self._saved: object = None
        self._trouble = ""

    async def save(self, session: Session | None) -> str:
        """Returns what went wrong, the first time that it does."""
        try:
            await in_background(lambda: self._save_document(edits=True))
            if session and session.views:
                await asyncio.wrap_future(session.submit(self._save_run))
        except McTermError as error:
            is_news, self._trouble = str(error) != self._trouble, str(error)
            return self._trouble * is_news
        return ""

    def save_last(self, session: Session | None, *, edits: bool) -> str | None:
        """Stop the training and save. Without `edits`, the user has saved or given them up."""
        try:
            self._save_document(edits=edits)
            if session:
                session.borrow(self._save_run, PATIENCE)
        except McTermError as error:
            return f"mcterm: {error}"
        finally:
            if session:
                session.stop()
            self._slot.release()
        has_work = self._slot.run_file or self._slot.edits
        return "Saved. Carry on with: mcterm --resume" if has_work else None

    def _save_document(self, *, edits: bool) -> None:
        document = self._document
        unsaved = document and edits and document.dirty
        if document and (unsaved or self._slot.edits or self._slot.run_file):
            self._slot.keep_document(document.facts, maze_text(document.maze) if unsaved else None)

    def _save_run(self, run: "Run") -> None:
        from mcterm.run.saving import save_run

        state = run.identity, run.steps, run.changes
        if state != self._saved and run.steps:
            is_first = self._slot.run_file is None
            save_run(run, self._slot.path_for_run(), force=True)
            self._saved = state
            if is_first and self._document and not self._slot.edits:
                self._slot.keep_document(self._document.facts, None)
