"""Writing the run to a file from the app."""

import os
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from textual.screen import Screen

from mcterm.errors import McTermError
from mcterm.present.exporting import check_export, free_name, has_map
from mcterm.session.workspace import Workspace
from mcterm.ui.background import outcome, tell
from mcterm.ui.dialogs import Choice, ChoiceDialog, Field, PromptDialog

_CHOICES = [
    Choice("p", "Picture: the heatmap, route and charts", ("picture", ".png")),
    Choice("a", "Animation of the learning", ("picture", ".gif")),
    Choice("v", "Q-values, as CSV or NumPy", ("q", "-q.csv")),
    Choice("h", "History, as CSV or NumPy", ("history", "-history.csv")),
    Choice("r", "The run itself, to carry on later", ("run", ".run")),
]


async def offer_export(screen: Screen[Any], workspace: Workspace) -> None:
    app, run = screen.app, workspace.session.runs[0]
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

    field = Field("File", str(free_name(run.task.source.name, ending)))
    path = await app.push_screen_wait(PromptDialog("Export", field, checked))
    if path is None:
        return

    async def report(job: Future[Path]) -> None:
        if await outcome(screen, job):
            tell(screen, f"Wrote {path}")

    tell(screen, f"Writing {path}")
    app.run_worker(report(workspace.export(what, path)))
