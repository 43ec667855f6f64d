"""The ways to begin an episode and to explore. Each has a file, and a line here."""

from mcterm.learn.starts.base import FromStart, Starts
from mcterm.learn.starts.exploring import Exploring
from mcterm.learn.starts.frontier import Frontier
from mcterm.learn.starts.on_foot.walking import OnFoot

STARTS: dict[str, type[Starts]] = {
    "start": FromStart,
    "exploring": Exploring,
    "frontier": Frontier,
    "on-foot": OnFoot,
}
