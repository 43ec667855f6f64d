"""Offering the edits that an earlier app left unsaved."""

from typing import Any

from textual.app import App

from mcterm.maze.model import Maze
from mcterm.session.catalogue import ago
from mcterm.session.threads import in_thread
from mcterm.session.workspace import Workspace
from mcterm.storage.autosave import Slot
from mcterm.ui import messages
from mcterm.ui.background import outcome
from mcterm.ui.dialogs import Choice, ChoiceDialog

_CHOICES = [
    Choice("r", "Restore them", "restore"),
    Choice("l", "Later: keep them, and use the file as it is", "later"),
    Choice("d", "Discard them", "discard"),
    Choice("q", "Quit", "quit"),
]


async def offer_edits(app: App[Any], workspace: Workspace, slot: Slot, maze: Maze) -> None:
    assert workspace.document is not None
    message = f"{workspace.document.name} has edits from {ago(slot.saved_at)}, never saved."
    answer = await app.push_screen_wait(ChoiceDialog("Unsaved edits", message, _CHOICES))
    if answer == "restore":
        workspace.restore_edits(slot, maze)
        if not (maze.has_ends or workspace.is_editing):
            app.post_message(messages.EditMaze())
    elif answer == "discard":
        await outcome(app.screen, in_thread(slot.drop_edits))
    elif answer == "quit":
        await app.run_action("quit")
