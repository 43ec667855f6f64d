"""One episode, move by move, and then its return flowing back with the learner's own numbers."""

from typing import Any, ClassVar

import numpy as np
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Footer

from mcterm.learn.memory import Played
from mcterm.present.explaining import after_the_episode, after_the_update, explain
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.session.worker import Session
from mcterm.ui.background import outcome
from mcterm.ui.lab.ledger import ledger
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen, key
from mcterm.ui.playground.stage import Stage
from mcterm.ui.text import Heading, Lines, Part
from mcterm.words import count


class UpdateScreen(Screen[None]):
    """`position` counts the moves made, and after the last of them, the updates."""

    HOLDS_THE_RUN = True
    HELP = """\
First the robot plays an episode, and learns nothing. Then the return G, the sum of the rewards \
from a move onwards, is worked out from the last move back to the first. Each visit that counts \
moves its Q towards G. These are the real learner's numbers, and the episode is part of the run."""
    HORIZONTAL_BREAKPOINTS = LiveScreen.HORIZONTAL_BREAKPOINTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "right,space,down", "go(1)", "Next", key_display="→", tooltip="One move, or one update"
        ),
        Binding("left,up", "go(-1)", "Back", key_display="←", tooltip="One less"),
        Binding("enter", "skip", "Skip", tooltip="To the end of the episode, or of the updates"),
        Binding("n", "another", "Another", tooltip="The next episode that teaches something"),
        key("p", "play", "Play", "Go on by itself, or stop"),
        Binding("escape,u", "dismiss", "Close", tooltip="To the playground"),
        *HELP_AND_QUIT,
    ]

    def __init__(self, session: Session, driven: Played | None) -> None:
        super().__init__()
        self._session, self._driven = session, driven
        self._before = session.views[0].snapshot
        world: Any = self._before.task.world
        self._stage = Stage(world.maze) if hasattr(world, "maze") else None
        self.played: Played | None = None
        self.position = 0
        self._playing = False

    def compose(self) -> ComposeResult:
        yield Heading()
        with Horizontal():
            yield from [self._stage] if self._stage else []
            yield Lines(id="moves")
        yield Lines(id="story")
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        if self._stage is None:
            self.query_one("#moves").styles.width = "1fr"
        self.set_interval(0.35, self._play_on)
        self.action_another()

    def _play_on(self) -> None:
        if self._playing and self.is_active:
            self.action_go(1)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    @work(exclusive=True)
    async def action_another(self) -> None:
        driven, self._driven = self._driven, None

        def play(run: Run) -> tuple[Snapshot, Played]:
            return Snapshot.of(run), run.learn_from(driven) if driven else run.traced_episode()

        self._session.held = True
        doing = "Learning from your episode" if driven else "Playing an episode"
        self.query_one("#story", Lines).set(doing)
        job = self._session.submit(play, changes=True)
        if found := await outcome(self, job):
            self._before, self.played = found
            self.position = len(self.played.actions) if driven else 0
            self._draw()

    def action_go(self, steps: int) -> None:
        if self.played:
            self.position = int(np.clip(self.position + steps, 0, 2 * len(self.played.actions)))
            self._draw()

    def action_skip(self) -> None:
        if self.played:
            length = len(self.played.actions)
            self.action_go(length - self.position % length)

    def action_play(self) -> None:
        self._playing = not self._playing

    def _draw(self) -> None:
        played, settings = self.played, self._before.task.settings
        if played is None or self not in self.app.screen_stack:
            return
        length = len(played.actions)
        flowing = self.position > length
        # The move just made, or the one just updated.
        move = 2 * length - self.position if flowing else self.position - 1
        self.query_one(Heading).set("One update", self._before.method)
        moves = self.query_one("#moves", Lines)
        moves.set(*ledger(self._before.task, played, move, flowing, moves.size.height - 1))
        if flowing:
            origin, effect = explain(settings, played, move)
            more = f"\n{after_the_update(played)}" * (move == 0)
            story: list[Part] = [
                (origin, "bold $text-accent"),
                f"\n{effect}",
                (more, "$text-muted"),
            ]
        elif self.position == length:
            story = [after_the_episode(settings, played), ("  Press → to follow.", "$text-muted")]
        else:
            where = "at the start" if played.from_start else "where the learner chose"
            story = [
                f"This episode begins {where}, and is {count(length, 'move')} long.",
                ("\n→ makes the next move, and enter skips to the end.", "$text-muted"),
            ]
        self.query_one("#story", Lines).set(*story)
        if self._stage:
            self._draw_maze(self._stage, played, move, flowing)

    def _draw_maze(self, stage: Stage, played: Played, move: int, flowing: bool) -> None:
        world: Any = self._before.task.world
        if not flowing:
            stage.show(self._before, played.states[: move + 2], route=(), policy=None)
            return
        assert played.trace is not None
        cells = world.cells(played.states[:-1])
        by_move = self._before.grid("actions").copy()
        done = np.arange(len(cells) - 1, move - 1, -1)
        done = done[~np.isnan(played.trace[done, 1])]
        directions = np.array(world.directions)[played.actions[done]]
        by_move[(*cells[done].T, directions)] = played.trace[done, 2]
        heat, cursor = np.fmax.reduce(by_move, axis=2), tuple(cells[move].tolist())
        stage.show(
            self._before,
            played.states[: move + 1],
            route=(),
            policy=None,
            heat=heat,
            robot=None,
            cursor=cursor,
        )
