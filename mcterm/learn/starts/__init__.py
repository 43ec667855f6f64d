"""The ways to begin an episode and to explore. Each has a file, and a line here."""

from pkgutil import resolve_name
from typing import Any

# Each is imported when it is used, since the help text needs only the names, and not NumPy.
STARTS = {
    "start": "base:FromStart",
    "exploring": "exploring:Exploring",
    "frontier": "frontier:Frontier",
    "on-foot": "on_foot.walking:OnFoot",
}


def way_to_explore(name: str) -> Any:
    """A subclass of `base.Starts`."""
    return resolve_name(f"{__name__}.{STARTS[name]}")
