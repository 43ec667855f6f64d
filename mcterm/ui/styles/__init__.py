"""The stylesheet, with a file for each area. `app.tcss` is first, so the others can override it."""

from pathlib import Path, PurePath

STYLESHEET: list[str | PurePath] = [*sorted(Path(__file__).parent.glob("*.tcss"))]
