"""The questions asked on the way to saving, or to quitting without."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import App

from mcterm.errors import McTermError
from mcterm.session.document import MazeDocument
from mcterm.ui.dialogs import Choice, ChoiceDialog, Field, PromptDialog

_QUITTING = "confirm-quit"


def confirm_quit(
    app: App[Any], document: MazeDocument | None, leave: Callable[[], object], verb: str = "quit"
) -> None:
    """Call `leave` now, or once the user has saved or given up any unsaved edits."""

    async def ask(document: MazeDocument) -> None:
        choices = [
            Choice("s", f"Save and {verb}", "save"),
            Choice("d", f"{verb.capitalize()} without saving", "discard"),
            Choice("c", "Cancel", "cancel"),
        ]
        message = document.why_dirty
        answer = await app.push_screen_wait(ChoiceDialog("Not saved", message, choices))
        if answer == "discard" or (answer == "save" and await save(app, document)):
            leave()

    if document is None or not document.dirty:
        leave()
    elif not any(each.group == _QUITTING and not each.is_finished for each in app.workers):
        app.run_worker(ask(document), group=_QUITTING)


async def save(app: App[Any], document: MazeDocument, *, rename: bool = False) -> bool:
    """Save, asking for a name or for leave to overwrite as needed. Call it from a worker."""
    path, problem = None if rename else document.path, ""
    while True:
        path = path or await app.push_screen_wait(
            PromptDialog("Save as", Field("File", _suggestion(document)), _path, problem)
        )
        if path is None:
            return False
        if risk := document.overwrite_risk(path):
            choices = [
                Choice("a", "Save under another name", "rename"),
                Choice("o", "Overwrite it", "overwrite"),
                Choice("c", "Cancel", "cancel"),
            ]
            answer = await app.push_screen_wait(ChoiceDialog("Overwrite?", risk, choices))
            if answer == "rename":
                path, problem = None, ""
                continue
            if answer != "overwrite":
                return False
        try:
            document.save(path)
        except McTermError as error:
            path, problem = None, f"Not saved: {error}.\nYour edits are kept. Try another place."
        else:
            return True


def _suggestion(document: MazeDocument) -> str:
    """A name that is free: beside the document's file, or here if that is a bundled maze."""
    path = document.path or Path("maze.txt")
    if document.reading and document.reading.bundled:
        path = Path(path.name)
    stem, number = path.stem, 1
    path = path.with_name(f"{stem}.txt")
    while os.path.lexists(path):
        number += 1
        path = path.with_name(f"{stem}-{number}.txt")
    return str(path)


def _path(text: str) -> Path:
    # Unlike Path.expanduser, this leaves an unknown ~name as it is.
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if not text or text.endswith("/") or os.path.isdir(path):  # noqa: PTH112
        raise McTermError("give the name of a file, such as maze.txt")
    return path
