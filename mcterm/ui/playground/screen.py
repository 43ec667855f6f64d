"""The main screen."""

import asyncio
import time
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Footer

from mcterm.errors import McTermError, printable
from mcterm.maze.model import MOVES
from mcterm.present.charts import curve
from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.session.driving import Drive
from mcterm.session.worker import View
from mcterm.session.workspace import Workspace
from mcterm.ui import messages
from mcterm.ui.background import outcome, tell
from mcterm.ui.live import LiveScreen, in_order
from mcterm.ui.maze_view import MazeView
from mcterm.ui.playground import figures, keys
from mcterm.ui.playground.frames import FrameView, render_modes
from mcterm.ui.playground.inspector import Inspector
from mcterm.ui.playground.modes import Driving, Replay
from mcterm.ui.playground.scenes import robot_variant
from mcterm.ui.playground.stage import Stage, walked
from mcterm.ui.plots import Chart, Sparkline
from mcterm.ui.text import Heading, Line, Lines, Part, facts
from mcterm.words import aligned

# Figures that changed on every frame could not be read.
_FIGURE_SECONDS = 0.15


class Playground(LiveScreen):
    HELP = keys.HELP
    BINDINGS: ClassVar[list[BindingType]] = in_order([*LiveScreen.BINDINGS, *keys.BINDINGS])

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.session)
        self.workspace, self.opening = workspace, workspace.opening
        self.stage = Stage(self.opening.source.maze)
        self.mode: Replay | Driving | None = None
        self.inspector, self._film = Inspector(), FrameView()
        self.cursor: Any = None
        self._heading, self._status = Heading(), Line(classes="status")
        self._figures, self._scores, self._sparkline = Lines(), Lines(id="scores"), Sparkline()
        self._charts = {name: Chart() for name in ("error", "coverage")}
        self._figures_due, self._had_views = 0.0, False

    def compose(self) -> ComposeResult:
        self.draw(())  # so that the first frame has its title and says what is going on
        yield self._heading
        yield self._film
        with Horizontal(id="body"):
            yield self.stage
            with Vertical(id="side"):
                yield self._figures
                yield from (self.inspector, self._sparkline, *self._charts.values())
        yield self._scores
        yield self._status
        yield Footer()

    def on_mount(self) -> None:
        # After the first frame, so that loading Numba does not delay it.
        self.call_after_refresh(self._train)

    @work(group="training")
    async def _train(self) -> None:
        try:
            await asyncio.wrap_future(self.session.start())
        except McTermError as error:
            self.post_message(messages.CannotTrain(error))

    def on_unmount(self) -> None:
        self.session.stop()

    @property
    def snapshot(self) -> Snapshot:
        return self.session.views[0].snapshot

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.opening.watching and action in keys.CHANGING:
            return False
        if action in ("edit", "save"):
            return self.opening.document is not None
        if action in ("pause", "pace", "flat_out", "open"):
            return True
        if not self.session.views:
            return None
        world = self.snapshot.task.world
        if action == "frames":
            return bool(render_modes(self.snapshot))
        if action in keys.FOR_MAZES:
            return world.map is not None
        return world.table is not None or action not in ("update", "layer")

    def tick(self) -> None:
        # Screens that show the run live let it go on; the rest, and a replay, keep it still.
        covered = any(getattr(each, "HOLDS_THE_RUN", False) for each in self.app.screen_stack)
        if self.session.held != (held := covered or self.mode is not None):
            self.session.held = held
            self.session.wake()
        super().tick()

    def watched(self) -> tuple[object, ...]:
        document = self.opening.document
        replay = self.mode if isinstance(self.mode, Replay) else None
        return (
            *super().watched(),
            replay and (replay.evaluation, len(replay.states)),
            document and (document.warning, document.dirty),
            getattr(self.session, "news", None),
            self.workspace.refusal,
        )

    def draw(self, views: tuple[View, ...]) -> None:
        document = self.opening.document
        source = views[0].snapshot.task.source if views else self.opening.source
        unsaved = "  unsaved edits" if document and document.dirty else ""
        self._heading.set(
            printable(source.title), views[0].snapshot.method if views else "", unsaved
        )
        self._status.set(*self._status_parts())
        inspecting = self.cursor is not None
        self.set_class(inspecting, "-inspecting")
        if not views:
            return
        if not self._had_views:
            self._had_views = True
            self.refresh_bindings()
        snapshot = self.mode.snapshot if self.mode else views[0].snapshot
        states = self.mode.states if self.mode else walked(views[0])
        render_mode = self.mode.render_mode if isinstance(self.mode, Replay) else None
        self._film.show(snapshot, render_mode)
        self.query_one("#body").display = render_mode is None
        self.inspector.follow(snapshot)
        self.stage.show(
            snapshot, states, cursor=self.cursor, **({"route": ()} if self.mode else {})
        )
        if self.stage.maze_view:
            self.stage.maze_view.follow = "cursor" if inspecting else "robot"
        if inspecting:
            self.inspector.show(snapshot, self.cursor, robot_variant(snapshot, states))
        is_moving = self.session.rate > 0 and not (self.session.paused or self.mode)
        if time.monotonic() >= self._figures_due or not is_moving:
            self._figures_due = time.monotonic() + _FIGURE_SECONDS
            self._draw_figures(views[0], is_moving)

    def _draw_figures(self, view: View, is_moving: bool) -> None:
        snapshot, rate = view.snapshot, self.session.rate * is_moving
        rows = figures.standing(snapshot)
        rows += [("", "")] * bool(rows) + figures.progress(view, rate)
        if self.cursor is not None and self.has_class("-short"):
            rows = rows[:2]
        self._figures.set(*facts(rows, self._figures.size.width or 26))
        self._sparkline.show(snapshot.recent["length"], snapshot.optimum and snapshot.optimum.steps)
        for name, chart in self._charts.items():
            chart.visible = self.stage.legend.display
            chart.show(curve(snapshot, name))
        replay = self.mode if isinstance(self.mode, Replay) else None
        table = aligned(replay.evaluation.table()) if replay and replay.evaluation else []
        self._scores.display = bool(table)
        if table:
            self._scores.set((table[0], "$text-muted"), "".join(f"\n{line}" for line in table[1:]))

    def _status_parts(self) -> list[Part]:
        session, document = self.session, self.opening.document
        if self.mode:
            return self.mode.status()
        word, news = getattr(session, "news", ("", ""))
        parts = self.state()
        if word and not session.paused:
            parts = [(word, "bold $text-primary")]
        refusal, keeper = self.workspace.refusal, self.workspace.keeper
        warning = news or session.failure or refusal or (document and document.warning)
        if session.views and not self.snapshot.task.has_route:
            parts, warning = self.state(), f"{self.snapshot.task.why_no_route}. m edits the maze"
        if warning:
            return [parts[0], (f"  {warning}", "$text-warning")]
        if self.cursor is not None:
            return [parts[0], ("  arrows move, enter pins the cell, esc closes", "$text-muted")]
        if session.findings:
            return [parts[0], (f"  {session.findings[0].title}. d says why", "bold $text-warning")]
        if keeper and keeper.trouble:
            return [parts[0], (f"  {keeper.trouble}", "$text-warning")]
        if session.views and self.snapshot.is_optimal:
            parts.append(("  Solved: e replays the policy", "$text-success"))
        return parts

    def action_pause(self) -> None:
        if self.mode:
            self.mode, self.session.paused = None, False
        super().action_pause()

    def action_step(self, whole_episode: bool = False) -> None:
        self.mode = None
        super().action_step(whole_episode)

    def action_back(self) -> None:
        if self.mode is None:
            self.cursor = None
        self.mode = None
        self.redraw()

    @work(group="evaluate", exclusive=True)
    async def action_evaluate(self, in_frames: bool = False) -> None:
        if isinstance(self.mode, Replay):
            self.action_back()
            return
        self.mode = replay = Replay(self.snapshot, in_frames=in_frames)
        self.redraw()
        seed = time.time_ns() % 2**32
        job = self.session.submit(lambda run: (run.evaluate(seed), Snapshot.of(run)))
        if found := await outcome(self, job):
            replay.begin(*found)

    def action_frames(self) -> None:
        if isinstance(self.mode, Replay):
            self.mode.next_view()
            self.redraw()
        else:
            self.action_evaluate(in_frames=True)

    def action_layer(self, name: str = "") -> None:
        """Picking the actions layer again goes through the four moves one by one."""
        stage, names = self.stage, list(LAYERS)
        if name == stage.layer_name == "actions":
            stage.move = {None: 0, 0: 1, 1: 2, 2: 3, 3: None}[stage.move]
        else:
            stage.move = None
        stage.layer_name = name or names[(names.index(stage.layer_name) + 1) % len(names)]
        self.session.layer = stage.layer_name
        self.redraw()

    def action_inspect(self) -> None:
        world: Any = self.snapshot.task.world
        is_open = self.cursor is not None
        self.cursor = None if is_open else self.inspector.pinned or world.maze.starts[0]
        self.redraw()

    def on_maze_view_clicked(self, event: MazeView.Clicked) -> None:
        if self.session.views:
            self.cursor = event.cell
            self.redraw()

    def action_drive(self) -> None:
        self.mode = Driving(self.snapshot, Drive(self.snapshot.task.shaped_table))
        self.redraw()

    def action_arrow(self, direction: int) -> None:
        world: Any = self.snapshot.task.world
        if isinstance(self.mode, Driving):
            self.mode.drive.act(world.directions.index(direction))
            if self.mode.drive.is_over:
                self.action_enter()
        elif self.cursor is not None:
            cell = self.cursor[0] + MOVES[direction][0], self.cursor[1] + MOVES[direction][1]
            self.cursor = cell if world.map.maze.holds(cell) else self.cursor
        elif self.stage.maze_view:
            self.stage.maze_view.action_pan(*((0, -1), (1, 0), (0, 1), (-1, 0))[direction])
        self.redraw()

    def action_enter(self) -> None:
        mode = self.mode
        if isinstance(mode, Replay):
            mode.skip()
        elif isinstance(mode, Driving):
            self.mode = None
            if mode.drive.actions and mode.snapshot.task is self.snapshot.task:
                self._leave_for(messages.ShowUpdate(mode.drive.played()))
        elif self.cursor is not None:
            self.inspector.pin(self.cursor)
        self.redraw()

    def _leave_for(self, message: Message) -> None:
        self.mode = None
        self.post_message(message)

    def action_update(self) -> None:
        self._leave_for(messages.ShowUpdate())

    def action_charts(self) -> None:
        self._leave_for(messages.ShowCharts())

    def action_tune(self) -> None:
        self._leave_for(messages.Tune())

    def action_edit(self) -> None:
        self._leave_for(messages.EditMaze())

    def action_doctor(self) -> None:
        self._leave_for(messages.ShowDoctor())

    def action_save(self) -> None:
        self.post_message(messages.SaveMaze())

    def action_open(self) -> None:
        self.post_message(messages.OpenWorld())

    def action_race(self) -> None:
        self.post_message(messages.Race())

    def action_export(self) -> None:
        self.post_message(messages.Export())

    def action_reset(self) -> None:
        self.mode = None
        self.run_worker(outcome(self, self.workspace.restart(self.snapshot.settings, "reset")))
        tell(self, "Starting afresh. z brings the run back")

    def action_undo(self) -> None:
        self.mode, what = None, self.workspace.undo()
        tell(self, f"Undid the {what}" if what else "Nothing to undo")

    def action_redo(self) -> None:
        self.mode, what = None, self.workspace.redo()
        tell(self, f"Redid the {what}" if what else "Nothing to redo")
