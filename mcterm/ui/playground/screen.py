"""The main screen."""

import asyncio
import time
from functools import partial
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.message import Message

from mcterm.errors import McTermError, printable
from mcterm.maze.model import Cell
from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.session.driving import Drive
from mcterm.session.live_edits import block_route
from mcterm.session.worker import View
from mcterm.session.workspace import Workspace
from mcterm.ui import messages
from mcterm.ui.background import in_background, outcome, tell
from mcterm.ui.footer import KeyBar
from mcterm.ui.live import LiveScreen, in_order
from mcterm.ui.maze_view import MazeView
from mcterm.ui.playground import keys, status
from mcterm.ui.playground.frames import FrameView, render_modes
from mcterm.ui.playground.modes import Driving, Replay
from mcterm.ui.playground.play import Play
from mcterm.ui.playground.scenes import cell_of, map_of, robot_state, robot_variant
from mcterm.ui.playground.side import SidePanel
from mcterm.ui.playground.stage import Stage, walked
from mcterm.ui.text import Heading, Lines, Part
from mcterm.words import aligned
from mcterm.world.maps import States

# Figures that changed on every frame could not be read.
_FIGURE_SECONDS = 0.25


class Playground(LiveScreen):
    HELP = keys.HELP
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-medium"), (170, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = in_order([*LiveScreen.BINDINGS, *keys.BINDINGS])

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.session)
        self.workspace, self.opening, self.play = workspace, workspace.opening, Play(workspace)
        self.stage = Stage(self.opening.source.maze, drawing=self.play.can_edit)
        self.side, self._film = SidePanel(), FrameView()
        self.mode: Replay | Driving | None = None
        self.inspecting = False
        self._body = Horizontal(self.stage, self.side)
        self._heading, self._keys, self._tips = Heading(), KeyBar(), status.Tips()
        self._status, self._scores, self._failure = (
            Lines(id=name) for name in ("status", "scores", "failure")
        )
        self._figures_due = 0.0
        self._offered: object = None

    def compose(self) -> ComposeResult:
        self.draw(())  # so that the first frame has its title and says what is going on
        yield from (self._heading, self._film, self._body)
        yield from (self._scores, self._failure, self._status, self._keys)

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
        if action in keys.EDITING and not self.play.can_edit:
            return False
        if action == "symbols":
            return bool(self.opening.document and self.opening.document.can_read_again)
        if action in ("edit", "save", "pause", "pace", "flat_out", "open"):
            return True
        if not self.session.views:
            return None
        world = self.snapshot.task.world
        if action == "frames":
            return bool(render_modes(self.snapshot))
        if action == "layer":
            return self.stage.has_layers
        lacks_map = action in keys.FOR_MAPS and world.map is None
        return not (lacks_map or (action in keys.FOR_TABLES and world.table is None))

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
            self.session.news,
            self.workspace.refusal,
            self.side.is_introducing,
        )

    # Drawing

    def draw(self, views: tuple[View, ...]) -> None:
        source = views[0].snapshot.task.source if views else self.opening.source
        unsaved = "  unsaved edits" if self.workspace.has_edits else ""
        self._heading.set(
            printable(source.title), views[0].snapshot.method if views else "", unsaved
        )
        if views:
            self._draw_picture()
        is_moving = self.session.rate > 0 and not (self.session.paused or self.mode)
        offered = bool(views), self._key_names()
        if time.monotonic() >= self._figures_due or not is_moving or offered != self._offered:
            self._figures_due = time.monotonic() + _FIGURE_SECONDS
            self._draw_words()
            if views:
                self._draw_figures(views[0], self.session.rate if is_moving else 0)
        if offered != self._offered:
            self._offered = offered
            self._keys.rename(offered[1])
            if views:
                self.refresh_bindings()

    def _shown(self) -> tuple[Snapshot, States]:
        """What is drawn, and the robot's states so far."""
        if self.mode:
            return self.mode.snapshot, self.mode.states
        return self.snapshot, walked(self.session.views[0])

    def _draw_picture(self) -> None:
        (snapshot, states), play = self._shown(), self.play
        render_mode = self.mode.render_mode if isinstance(self.mode, Replay) else None
        self._film.show(snapshot, render_mode)
        self._body.display = render_mode is None
        map = snapshot.task.world.map
        if map and play.cursor and not map.maze.holds(play.cursor):
            play.cursor = 0, 0
        side = play.side if self._aims_at_sides else None
        changes = {"route": ()} if self.mode else {}
        self.stage.show(snapshot, states, cursor=play.cursor, cursor_side=side, **changes)
        if self.stage.maze_view:
            self.stage.maze_view.follow = "cursor" if play.cursor and not self.mode else "robot"
        self.side.inspector.follow(snapshot)
        if self.inspecting and play.cursor:
            self.side.inspector.show(snapshot, play.cursor, robot_variant(snapshot, states))

    def _draw_figures(self, view: View, rate: float) -> None:
        (snapshot, states), state = self._shown(), ""
        if map := snapshot.task.world.map:
            state = map.variant_name(robot_variant(snapshot, states))
        self.side.show(view, rate, state, inspecting=self.inspecting, charts=self.stage.has_layers)
        replay = self.mode if isinstance(self.mode, Replay) else None
        table = aligned(replay.evaluation.table()) if replay and replay.evaluation else []
        self._scores.display = bool(table)
        if table:
            self._scores.set((table[0], "$text-muted"), "".join(f"\n{line}" for line in table[1:]))

    def _draw_words(self) -> None:
        session = self.session
        self._failure.display = bool(session.failure)
        self._failure.set("\n".join(map(printable, session.failure.splitlines())))
        if self.mode:
            self._status.set(*self.mode.status())
            return
        word, news = session.news
        state = (word, "bold $text-primary") if word and not session.paused else self.state()[0]
        below = [(news, "$text-warning")] if news else status.trouble(self.workspace)
        self._status.set(
            state,
            "  ",
            status.happening(self.workspace, self.size.width - len(state[0]) - 4),
            "\n",
            *(below or self._hint()),
        )

    def _hint(self) -> list[Part]:
        if not self.session.views or self.session.failure:
            return []
        if self.inspecting:
            return status.keyed(
                "*arrows* move, *enter* pins the cell to chart its value, *esc* closes"
            )
        if self.play.cursor and self.play.can_edit:
            wall = "the wall on the marked side" if self._aims_at_sides else "a wall"
            return status.keyed(f"*w* drops or lifts {wall}, *G* brings the goal, *esc* closes")
        if self.session.paused and self.snapshot.units[1] == "sweep":
            return status.keyed("*space* goes on, *s* makes one sweep")
        if self.session.paused:
            return status.keyed("*space* goes on, *s* makes one move, *n* finishes the episode")
        possible = {name for name in status.TIPS if self.check_action(name, ())}
        return self._tips.current(possible, may_turn=self.snapshot.is_optimal)

    def _key_names(self) -> dict[str, str]:
        undoable, redoable = self.workspace.undoable, self.workspace.redoable
        names = self.key_names()
        names["undo"] = f"Undo {undoable}" if undoable else ""
        names["redo"] = f"Redo {redoable}" if redoable else ""
        if self.play.cursor is None:
            names["goal"] = ""
        if not self.workspace.has_edits:
            names["save"] = ""
        if self.mode:
            names |= {"back": "Back", **self.mode.key_names}
        elif self.play.cursor:
            names["back"] = "Close"
        return names

    @property
    def _aims_at_sides(self) -> bool:
        return self.play.can_edit and self.play.maze.walls is not None and not self.inspecting

    # Watching

    def action_pause(self) -> None:
        if self.mode:
            self.mode, self.session.paused = None, True
        super().action_pause()

    def action_step(self, whole_episode: bool = False) -> None:
        self.mode = None
        super().action_step(whole_episode)

    def action_back(self) -> None:
        if self.mode is None:
            self.play.cursor, self.inspecting = None, False
        self.mode = None
        self.redraw()

    @work(group="evaluate", exclusive=True)
    async def action_evaluate(self, in_frames: bool = False) -> None:
        self._tips.done |= {"evaluate", "frames"}
        if isinstance(self.mode, Replay):
            self.action_back()
            return
        self.mode = replay = Replay(self.snapshot, in_frames=in_frames)
        self.redraw()
        seed = time.time_ns() % 2**32
        job = self.session.submit(lambda run: (run.evaluate(seed), Snapshot.of(run)))
        if found := await outcome(self, job):
            replay.begin(*found)
        elif self.mode is replay:
            self.action_back()

    def action_frames(self) -> None:
        if isinstance(self.mode, Replay):
            self.mode.next_view()
            self.redraw()
        else:
            self.action_evaluate(in_frames=True)

    def action_layer(self, name: str = "") -> None:
        self._tips.done.add("layer")
        self.stage.pick_layer(name)
        self.session.layer = self.stage.layer_name
        self.redraw()

    def action_number(self, number: int) -> None:
        if isinstance(self.mode, Driving) and self.mode.takes_numbers:
            self._drive(self.mode, number - 1)
        elif number <= len(LAYERS):
            self.action_layer(list(LAYERS)[number - 1])

    def action_inspect(self) -> None:
        self.inspecting = not self.inspecting
        cell = self.play.cursor or self.side.inspector.pinned or self._start_cell()
        self.play.cursor = cell if self.inspecting else None
        self.redraw()

    def _start_cell(self) -> Cell:
        return cell_of(map_of(self.snapshot), robot_state(self.snapshot, ()))

    def on_maze_view_clicked(self, event: MazeView.Pointed) -> None:
        if self.session.views:
            self.play.cursor, self.inspecting = event.cell, True
            self.redraw()

    # Playing

    def _route(self) -> list[Cell]:
        return [(row, col) for row, col in self.snapshot.route_cells.tolist()]

    def on_maze_view_pressed(self, event: MazeView.Pressed) -> None:
        if self.session.views and not (self.inspecting or self.mode):
            self.play.press(event, self._route())

    def on_maze_view_dragged(self, event: MazeView.Dragged) -> None:
        self.play.drag(event)

    def on_maze_view_released(self, event: MazeView.Released) -> None:
        if self.play.release():
            self._tips.done.add("wall")
        elif not self.mode:
            self.on_maze_view_clicked(event)

    def action_wall(self) -> None:
        self.mode = None
        self._tips.done.add("wall")
        if self.play.cursor is None:
            self._block_route()
        elif not self.play.toggle_wall():
            tell(self, "No wall can go there")
        self.redraw()

    @work(group="block", exclusive=True)
    async def _block_route(self) -> None:
        maze = self.play.maze
        blocked = await in_background(partial(block_route, maze, self._route()))
        if blocked is None:
            self.play.cursor = self._start_cell()
            tell(self, "No wall on its route leaves a way round. Lift one to make a short cut")
        elif maze is self.play.maze:
            self.workspace.edit(blocked)
        self.redraw()

    def action_goal(self) -> None:
        self._tips.done.add("goal")
        if self.play.cursor is None:
            self.play.cursor = self._start_cell()
        elif not self.play.move_goal():
            tell(self, "The goal needs a floor cell")
        self.redraw()

    def action_drive(self) -> None:
        self._tips.done.add("drive")
        exact = self.snapshot.task.exact
        assert exact is not None
        is_driving = isinstance(self.mode, Driving)
        self.mode = None if is_driving else Driving(self.snapshot, Drive(exact.shaped_table))
        self.redraw()

    def _drive(self, mode: Driving, action: int | None) -> None:
        if action is not None and action < mode.snapshot.q.shape[1]:
            mode.drive.act(action)
        if mode.drive.is_over:
            self.action_enter()
        self.redraw()

    def action_arrow(self, direction: int) -> None:
        if isinstance(self.mode, Driving):
            self._drive(self.mode, self.mode.action_towards(direction))
            return
        if self.play.cursor is None:
            self.play.cursor, self.play.side = self._start_cell(), direction
        else:
            self.play.move(direction, map_of(self.snapshot).maze, turns_first=self._aims_at_sides)
        self.redraw()

    def action_enter(self) -> None:
        mode = self.mode
        if isinstance(mode, Replay):
            mode.skip()
        elif isinstance(mode, Driving):
            self.mode = None
            if mode.drive.actions and mode.snapshot.task is self.snapshot.task:
                self._leave_for(messages.ShowUpdate(mode.drive.played()))
        elif self.play.cursor is not None:
            self.inspecting = True
            self.side.inspector.pin(self.play.cursor)
        self.redraw()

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

    # Other screens

    def _leave_for(self, message: Message, tip: str = "") -> None:
        self.mode = None
        self._tips.done.add(tip)
        self.post_message(message)

    def action_update(self) -> None:
        self._leave_for(messages.ShowUpdate(), "update")

    def action_charts(self) -> None:
        self._leave_for(messages.ShowCharts())

    def action_tune(self) -> None:
        self._leave_for(messages.Tune(), "tune")

    def action_edit(self) -> None:
        self._leave_for(messages.EditMaze())

    def action_symbols(self) -> None:
        self._leave_for(messages.ReadAgain())

    def action_doctor(self) -> None:
        self._leave_for(messages.ShowDoctor())

    def action_race(self) -> None:
        self._leave_for(messages.Race(), "race")

    def action_save(self) -> None:
        self.post_message(messages.SaveMaze())

    def action_open(self) -> None:
        self.post_message(messages.OpenWorld())

    def action_export(self) -> None:
        self.post_message(messages.Export())
