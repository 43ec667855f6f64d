"""One episode, move by move, and then its return flowing back with the learner's own numbers."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Footer

from mcterm.learn.memory import Played
from mcterm.run.explaining import after_the_episode, explain
from mcterm.run.run import Run
from mcterm.run.session import Session
from mcterm.run.snapshot import Snapshot
from mcterm.run.words import count, figure
from mcterm.ui.live import HELP_AND_QUIT, key
from mcterm.ui.playground.stage import Stage
from mcterm.ui.text import Heading, Lines, Part

if TYPE_CHECKING:
    from mcterm.ui.app import McTermApp


class UpdateScreen(Screen[None]):
    """`position` counts the moves made, and after the last of them, the updates."""

    HOLDS_THE_RUN = True
    HELP = """\
First the robot plays an episode, and learns nothing. Then the return G, the sum of the rewards \
from a move onwards, is worked out from the last move back to the first. Each visit that counts \
moves its Q towards G. These are the real learner's numbers, and the episode is part of the run."""
    DEFAULT_CSS = """
    UpdateScreen #moves { width: 46; height: 1fr; padding: 0 1; background: $surface; }
    UpdateScreen #story { height: 3; padding: 0 1; background: $panel; text-wrap: wrap; }
    """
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
        self.set_interval(0.35, lambda: self._playing and self.is_active and self.action_go(1))
        self.action_another()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    @work(exclusive=True)
    async def action_another(self) -> None:
        driven, self._driven = self._driven, None

        def play(run: Run) -> tuple[Snapshot, Played]:
            return Snapshot.of(run), run.learn_from(driven) if driven else run.traced_episode()

        self._session.held = True
        self.query_one("#story", Lines).set(
            "Learning from your episode" if driven else "Playing an episode"
        )
        if found := await cast("McTermApp", self.app).outcome(
            self._session.submit(play, changes=True)
        ):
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
        if played is None:
            return
        length = len(played.actions)
        flowing = self.position > length
        # The move just made, or the one just updated.
        move = 2 * length - self.position if flowing else self.position - 1
        self.query_one(Heading).set("One update", self._before.method)
        self.query_one("#moves", Lines).set(*self._table(played, move, flowing))
        if flowing:
            origin, effect = explain(settings, played, move)
            more = "\nThat is the whole update. n plays another episode." * (move == 0)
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

    def _table(self, played: Played, current: int, flowing: bool) -> list[Part]:
        assert played.trace is not None
        world: Any = self._before.task.world
        room, length = max(1, self.query_one("#moves").size.height - 1), len(played.actions)
        first = (
            int(np.clip(current - room // 2, 0, max(0, length - room)))
            if flowing
            else max(0, current + 1 - room)
        )
        wide = 7 if self._stage else 12
        heading = (
            f"{'t':>3} {'state':<{wide}}{'':<{wide - 6}}{'R':>5}{'G':>7}{'Q before':>9}   after"
        )
        parts: list[Part] = [(heading, "$text-muted")]
        for move in range(first, min(first + room, length if flowing else current + 1)):
            label, action = world.label(played.states[move]), played.actions[move]
            state = (
                ",".join(map(str, label[: 2 if self._stage else None]))
                if isinstance(label, tuple)
                else label
            )
            name = (
                "↑→↓←"[world.directions[action]] if self._stage else world.action_names[action][:6]
            )
            line = f"\n{move:>3} {state!s:<{wide}}{name:<{wide - 6}}{figure(played.rewards[move], 3):>5}"
            target, before, after, seen = played.trace[move]
            if flowing and move >= current and not math.isnan(target):
                line += f"{figure(target):>7}"
                is_new = seen == 1 and self._before.task.settings.update == "best"
                change = f"{figure(None if is_new else before):>9} → {figure(after)}"
                line += "   not counted" if math.isnan(before) else change
            parts.append((line, "bold $text-accent" if move == current else ""))
        return parts
