"""The two lines under the picture: what is happening, and what to try next."""

import time

from mcterm.errors import printable
from mcterm.present.story import story
from mcterm.session.workspace import Workspace
from mcterm.ui.text import Part

# Faster than this, what each episode is for would change before it could be read.
_FOLLOWABLE_RATE = 60
_SECONDS_A_TIP = 12

# What to try, with the action that makes each tip needless. Keys are between asterisks.
TIPS = {
    "wall": "*click* the maze or press *w* to block its route; *v* starts a race",
    "frames": "*E* shows its policy at work, as the environment itself draws it",
    "race": "*v* races it against another method",
    "goal": "*drag* the goal to move it; *z* undoes any edit",
    "evaluate": "*e* replays what it has learned, and judges it",
    "drive": "*g* lets you drive, and it learns from your episode",
    "update": "*u* shows one update, number by number",
    "layer": "*l* shows the next layer: Q of each move, visits, error",
    "tune": "*t* changes the method or the rules while it runs",
}


def keyed(text: str) -> list[Part]:
    return [
        (piece, "bold $text-accent" if index % 2 else "$text-muted")
        for index, piece in enumerate(text.split("*"))
    ]


class Tips:
    """One at a time, leaving out what the user has already done."""

    def __init__(self) -> None:
        self.done: set[str] = set()
        self._turn, self._turn_ends = 0, 0.0

    def current(self, possible: set[str], *, may_turn: bool) -> list[Part]:
        tips = [tip for name, tip in TIPS.items() if name in possible - self.done]
        now = time.monotonic()
        if not may_turn or tips[:1] == [TIPS["wall"]]:  # That one is the way in to the rest.
            self._turn, self._turn_ends = 0, now + _SECONDS_A_TIP
        elif now > self._turn_ends:
            self._turn, self._turn_ends = self._turn + 1, now + _SECONDS_A_TIP
        return keyed(f"Try: {tips[self._turn % len(tips)]}" if tips else "*?* lists every key")


def happening(workspace: Workspace, room: int) -> Part:
    session = workspace.session
    if not session.views:
        return ""
    view = session.views[0]
    if not view.snapshot.task.has_route:
        return f"{view.snapshot.task.why_no_route}.", "$text-warning"
    if session.failure:
        agent = view.snapshot.settings.agent
        if agent and not agent.code:
            return "To train it again here, press t and choose agent."
        return f"Save {agent.short_name} to start it again." if agent else ""
    is_slow = session.paused or session.rate <= _FOLLOWABLE_RATE
    text = story(view.snapshot, view.walk if is_slow else None, room)
    return text, "$text-success" if view.snapshot.is_optimal else "$text"


def trouble(workspace: Workspace) -> list[Part]:
    """Whatever matters more than a tip."""
    session, document, keeper = workspace.session, workspace.document, workspace.keeper
    if session.views and not workspace.snapshot.task.has_route:
        undo = "*z* undoes the edit; " if workspace.undoable == "edit" else ""
        return keyed(f"{undo}*m* edits the maze, and a *click* lifts a wall")
    warning = workspace.refusal or (document.warning if document else "")
    if not warning and session.findings:
        return [(f"{session.findings[0].title}. ", "bold $text-warning"), *keyed("*d* says why")]
    warning = warning or (keeper.trouble if keeper else "")
    return [(printable(warning), "$text-warning")] if warning else []
