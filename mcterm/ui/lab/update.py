"""One episode, move by move, and then its return flowing back with the learner's own numbers."""

import math
import time
from typing import ClassVar

import numpy as np
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from mcterm.learn.memory import Played
from mcterm.present.explaining import after_the_episode, after_the_update, explain
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.session.worker import Session
from mcterm.terminal import frame_due
from mcterm.ui.background import outcome
from mcterm.ui.footer import KeyBar
from mcterm.ui.lab.ledger import ledger
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen
from mcterm.ui.playground.scenes import cell_of
from mcterm.ui.playground.stage import Stage
from mcterm.ui.text import Heading, Lines, Part
from mcterm.words import count

# Left alone, it shows a move for this long, unless the whole walk would then take too long.
MOVE_SECONDS, WALK_SECONDS = 0.2, 3.0
# The end of the episode and the first updates stay long enough to be read. The rest speed up.
READING_SECONDS, SPEED_UP, FLOW_SECONDS = 1.5, 0.7, 8.0
_TICK = 0.1

_PLANS = {
    "exploring": "The robot sets out from the start",
    "placed": "The robot is placed away from the start",
    "searching": "The robot knows no way to a goal yet, so it searches",
    "returning": "The robot goes back to a place where it has moves left to try",
    "checking": "The robot has nothing new to try, so it checks a move that it knows",
    "following": "The robot follows its best route",
}


class UpdateScreen(Screen[None]):
    """`position` counts the moves made, and after the last of them, the updates."""

    HOLDS_THE_RUN = True
    HELP = """\
First the robot plays an episode, and learns nothing. Then the return G, the sum of the rewards \
from a move onwards, is worked out from the last move back to the first. Each visit that counts \
moves its Q towards G. These are the real learner's numbers, and the episode is part of the run."""
    HORIZONTAL_BREAKPOINTS = LiveScreen.HORIZONTAL_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,p", "play", "Pause", tooltip="Stop, or go on by itself"),
        Binding("right,down", "step(1)", "Next", key_display="→", tooltip="One move or update"),
        Binding("left,up", "step(-1)", "Back", key_display="←", tooltip="One less"),
        Binding("enter", "skip", "Skip", tooltip="To the end of the episode, or of the updates"),
        Binding("n", "another", "Another", tooltip="The next episode that teaches something"),
        Binding("escape,u", "dismiss", "Close", tooltip="To the playground"),
        *HELP_AND_QUIT,
    ]

    def __init__(self, session: Session, driven: Played | None) -> None:
        super().__init__()
        self._session, self._driven = session, driven
        self._before = self._after = session.views[0].snapshot
        map = self._before.task.world.map
        self._stage, self._keys = Stage(map.maze) if map else None, KeyBar()
        self.played: Played | None = None
        self.position = 0
        self._is_playing, self._next_at = True, 0.0

    def compose(self) -> ComposeResult:
        yield Heading()
        with Horizontal():
            yield from [self._stage] if self._stage else []
            yield Lines(id="moves", classes="" if self._stage else "-alone")
        yield from (Lines(id="story"), self._keys)

    def on_mount(self) -> None:
        self.query_one(Heading).set("One update", self._before.method)
        self.set_interval(_TICK, self._play_on)
        self.action_another()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    @work(exclusive=True)
    async def action_another(self) -> None:
        driven, self._driven = self._driven, None

        def play(run: Run) -> tuple[Snapshot, Played, Snapshot]:
            before = Snapshot.of(run)
            played = run.learn_from(driven) if driven else run.traced_episode()
            return before, played, Snapshot.of(run)

        self._session.held = True
        doing = "Learning from your episode" if driven else "Playing an episode"
        self.query_one("#story", Lines).set(doing)
        if found := await outcome(self, self._session.submit(play, changes=True)):
            self._before, self.played, self._after = found
            self._is_playing = True
            self._go_to(self._length if driven else 0)
        elif self.played is None and self.is_active:
            self.dismiss()

    @property
    def _length(self) -> int:
        return len(self.played.actions) if self.played else 0

    def action_step(self, steps: int) -> None:
        self._is_playing = False
        self._go_to(self.position + steps)

    def action_skip(self) -> None:
        self._go_to(self._length if self.position < self._length else 2 * self._length)

    def action_play(self) -> None:
        is_over = self.position == 2 * self._length
        self._is_playing = is_over or not self._is_playing
        self._go_to(0 if is_over else self.position)

    def _seconds_here(self) -> float:
        updates = self.position - self._length
        if updates < 0:
            return min(MOVE_SECONDS, WALK_SECONDS / self._length)
        quickest = min(2 * MOVE_SECONDS, FLOW_SECONDS / self._length)
        return max(READING_SECONDS * SPEED_UP ** max(0, updates - 2), quickest)

    def _play_on(self) -> None:
        is_due = time.monotonic() >= self._next_at and self.position < 2 * self._length
        if is_due and self._is_playing and self.is_active and frame_due(self.app):
            stop = self._length if self.position < self._length else 2 * self._length
            self._go_to(min(stop, self.position + math.ceil(_TICK / self._seconds_here())))

    def _go_to(self, position: int) -> None:
        if self.played:
            self.position = min(max(0, position), 2 * self._length)
            self._next_at = time.monotonic() + self._seconds_here() - _TICK / 2
            self._draw()

    def _draw(self) -> None:
        played, task = self.played, self._before.task.exact
        if played is None or task is None or self not in self.app.screen_stack:
            return
        flowing = self.position > self._length
        # The move just made, or the one just updated.
        move = 2 * self._length - self.position if flowing else self.position - 1
        moves = self.query_one("#moves", Lines)
        moves.set(*ledger(task, played, move, flowing, moves.size.height - 1))
        self.query_one("#story", Lines).set(*self._story(played, move, flowing))
        play = "Pause" if self._is_playing else "Play"
        self._keys.rename({"play": "Replay" if flowing and move == 0 else play})
        if self._stage:
            self._draw_maze(self._stage, played, move, flowing)

    def _story(self, played: Played, move: int, flowing: bool) -> list[Part]:
        settings = self._before.task.settings
        if flowing:
            origin, effect = explain(settings, played, move)
            closing = f"\n{after_the_update(played)}" if move == 0 else ""
            return [(origin, "bold $text-accent"), f"\n{effect}", (closing, "$text-muted")]
        if self.position == self._length:
            return [after_the_episode(settings, played)]
        plan = _PLANS[played.activity if played.from_start else "placed"]
        now = f"Move {self.position:,} of {self._length:,}."
        if self.position < played.explores_from:
            known = count(played.explores_from, "move")
            now += f" It first walks a way that it remembers, of {known}."
        elif played.activity == "searching":
            now += " It prefers moves that it has never tried."
        elif played.activity in ("returning", "checking"):
            now += " It tries the move, and goes on to the end to learn its return."
        return [(f"{plan}.", "bold"), f"\n{now}"]

    def _draw_maze(self, stage: Stage, played: Played, move: int, flowing: bool) -> None:
        if not flowing:
            stage.show(self._before, played.states[: move + 2], route=(), policy=None, wrong=None)
            return
        map = self._before.task.world.map
        assert map is not None and played.trace is not None
        done = np.arange(self._length - 1, move - 1, -1)
        done = done[~np.isnan(played.trace[done, 1])]
        q = self._before.by_state("actions").copy()
        q[played.states[done], played.actions[done]] = played.trace[done, 2]
        state = int(played.states[move])
        heat = map.by_cell(np.fmax.reduce(q, axis=1), map.variant_of(state))
        changes = {"route": (), "policy": None, "wrong": None, "robot": None}
        # The colours are scaled to the values that the update ends with.
        stage.show(
            self._after, played.states[: move + 1], heat=heat, cursor=cell_of(map, state), **changes
        )
