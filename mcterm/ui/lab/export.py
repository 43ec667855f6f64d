"""Writing the run to a file from the app."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.present.exporting import check_export, free_name, has_map
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.ui.dialogs import Choice, ChoiceDialog, Field, PromptDialog

if TYPE_CHECKING:
    from mcterm.ui.app import McTermApp

_CHOICES = [
    Choice("p", "Picture: the heatmap, route and charts", ("picture", ".png")),
    Choice("a", "Animation of the learning", ("picture", ".gif")),
    Choice("v", "Q-values, as CSV or NumPy", ("q", "-q.csv")),
    Choice("h", "History, as CSV or NumPy", ("history", "-history.csv")),
    Choice("r", "The run itself, to carry on later", ("run", ".run")),
]


async def offer_export(app: "McTermApp", snapshot: Snapshot) -> None:
    assert app.session is not None
    run = app.session.runs[0]
    choices = [choice for choice in _CHOICES if has_map(run) or ".gif" not in choice.answer]
    choice = await app.push_screen_wait(ChoiceDialog("Export", "", choices))
    if choice is None:
        return
    what, ending = choice

    def checked(text: str) -> Path:
        path = Path(os.path.expanduser(text))  # noqa: PTH111
        if os.path.lexists(path):
            raise McTermError(f"{path} exists; choose another name")
        if what != "run":
            check_export(what, path, run)
        return path

    field = Field("File", str(free_name(snapshot.task.source.name, ending)))
    path = await app.push_screen_wait(PromptDialog("Export", field, checked))
    if path is None:
        return

    def write(run: Run) -> bool:
        run.save(path) if what == "run" else run.export(path, what)
        return True

    app.tell(f"Writing {path}")
    app.exporting.add(path)
    try:
        if await app.outcome(app.session.submit(write)):
            app.clear_notifications()
            app.tell(f"Wrote {path}")
    finally:
        app.exporting.discard(path)
