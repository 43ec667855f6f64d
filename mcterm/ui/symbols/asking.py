"""The two occasions for the screen: a file in doubt, and a reading that the user would correct."""

from typing import Any

from textual.screen import Screen

from mcterm.session.opening import Opening
from mcterm.session.workspace import Workspace
from mcterm.ui.symbols.screen import SymbolScreen


async def settle(screen: Screen[Any], opening: Opening) -> Opening | None:
    assert opening.source.reading is not None
    reading = await screen.app.push_screen_wait(SymbolScreen(opening.source.reading))
    return opening.read_as(reading) if reading else None


async def correct(screen: Screen[Any], workspace: Workspace) -> None:
    """The new reading counts as an edit, so the robot keeps what it knows and undo works."""
    document = workspace.document
    assert document is not None and document.reading is not None
    if reading := await screen.app.push_screen_wait(SymbolScreen(document.reading)):
        document.read_as(reading)
