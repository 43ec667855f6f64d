"""The base of screens that follow a session."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer

from mcterm.session.pace import FLAT_OUT, next_pace
from mcterm.session.worker import TICK, Session, View
from mcterm.terminal import frame_due
from mcterm.ui.text import Part
from mcterm.words import count

_IDLE_SECONDS, _IDLE_TICK = 2.0, 0.25

HELP_AND_QUIT: list[BindingType] = [
    Binding(
        "question_mark", "app.help", "Help", key_display="?", tooltip="Every key of this screen"
    ),
    Binding("q", "app.quit", "Quit", tooltip="The run is kept for mcterm --resume"),
]


def key(keys: str, action: str, name: str, tooltip: str, shown: str | None = None) -> Binding:
    """A key that the help and the palette list, and the footer leaves out."""
    return Binding(keys, action, name, show=False, tooltip=tooltip, key_display=shown)


def in_order(bindings: Iterable[BindingType]) -> list[BindingType]:
    """Priority keys act before the next is handed out, so a burst reaches the dialog it opens."""
    return [replace(each, priority=True) for each in Binding.make_bindings(bindings)]


class LiveScreen(Screen[None]):
    HELP = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (38, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause", tooltip="Stop or go on training"),
        key("s", "step", "Step", "Pause, and make one move"),
        key("n", "step(True)", "Next episode", "Pause, and finish one episode"),
        Binding(
            "left_square_bracket",
            "pace(-1)",
            "Slower",
            key_display="[",
            tooltip="Down to one move a second",
        ),
        Binding(
            "right_square_bracket", "pace(1)", "Faster", key_display="]", tooltip="Up to flat out"
        ),
        key("f", "flat_out", "Flat out", "Or back to the automatic pace"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn: object = None
        self._changed_at = time.monotonic()
        self._frames: Timer | None = None

    def draw(self, views: tuple[View, ...]) -> None:
        raise NotImplementedError

    def watched(self) -> tuple[object, ...]:
        """All that `draw` depends on, apart from keys."""
        session = self.session
        return session.views, session.resting, session.rate, session.findings, session.failure

    def redraw(self) -> None:
        if self in self.app.screen_stack:  # a redraw may have been queued before it closed
            self._drawn, self._changed_at = self.watched(), time.monotonic()
            if self._frames:
                self._frames.resume()
            self.draw(self.session.views)

    def on_mount(self) -> None:
        self._frames = self.set_interval(TICK, self.tick)
        self.set_interval(_IDLE_TICK, self._poll_slowly)
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def tick(self) -> None:
        if self.is_current and self.watched() != self._drawn and frame_due(self.app):
            self.redraw()

    def _poll_slowly(self) -> None:
        """Polling for every frame costs a few percent of a core, so it stops when nothing moves."""
        if self._frames and time.monotonic() - self._changed_at > _IDLE_SECONDS:
            self._frames.pause()
            self.tick()

    def state(self) -> list[Part]:
        """A word for what the session is doing, and its pace."""
        session = self.session
        if session.views and not session.views[0].snapshot.task.has_route:
            return [("no route", "bold $text-error")]
        if session.failure:
            return [("stopped", "bold $text-error")]
        if session.paused:
            return [("paused", "bold $text-warning"), ("  space goes on, s steps", "$text-muted")]
        if not session.views:
            return [("loading", "bold")]
        if session.resting:
            return [("resting", "bold $text-success"), ("  any key goes on", "$text-muted")]
        pace = "automatic pace"
        if session.pace == FLAT_OUT:
            pace = "flat out"
        elif session.pace:
            pace = f"{count(round(session.pace), 'move')} a second"
        return [("training", "bold $text-primary"), (f"  {pace}", "$text-muted")]

    def key_names(self) -> dict[str, str]:
        """What the keys do now, where that changes, for a KeyBar."""
        session = self.session
        return {
            "pause": "Go on" if session.paused else "Pause",
            "flat_out": "Flat out" if session.pace != FLAT_OUT else "Automatic pace",
        }

    def action_pause(self) -> None:
        self.session.paused = not self.session.paused
        self.session.wake()
        self.redraw()

    def action_step(self, whole_episode: bool = False) -> None:
        self.session.paused = True
        self.session.step(whole_episode=whole_episode)
        self.redraw()

    def action_pace(self, direction: int) -> None:
        self.session.pace = next_pace(self.session.wanted_rate, direction)
        self.redraw()

    def action_flat_out(self) -> None:
        self.session.pace = None if self.session.pace == FLAT_OUT else FLAT_OUT
        self.redraw()
