"""The screen on which mazes are drawn."""

import asyncio
from dataclasses import replace
from typing import ClassVar, Literal

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from mcterm.errors import McTermError, printable
from mcterm.maze import edit
from mcterm.maze.model import Maze, Tile
from mcterm.session.document import MazeDocument
from mcterm.terminal import ASKING
from mcterm.ui.background import in_background
from mcterm.ui.dialogs import Choice, ChoiceDialog, FormDialog
from mcterm.ui.editor import forms, keys, saving
from mcterm.ui.editor.brush import PAYING, RULE_BRUSHES, Tool, brushes, describe_cell
from mcterm.ui.editor.feedback import Feedback
from mcterm.ui.editor.panel import Panel
from mcterm.ui.editor.pen import Pen
from mcterm.ui.footer import KeyBar
from mcterm.ui.live import in_order
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.messages import ReadAgain

Learning = Literal["afresh", "keep"]

# A maze up to this many states is surveyed between two frames; a larger one once the edits pause.
_QUICK_STATES, _PAUSE = 10_000, 0.15


def _likely_states(maze: Maze) -> int:
    guards = min(8, len(maze.find(Tile.GUARD)))
    velocities = 81 if maze.racetrack else 1
    return int(maze.tiles.size * velocities * 2 ** len(maze.key_letters) * 10**guards)


class EditorScreen(Screen[Learning]):
    """Edits `document`, and dismisses only once its maze can be solved.

    The result says what should become of what was learned. It is "afresh" unless `can_keep`, and
    then "keep" without asking if the maze is as it was. The screen follows the document, so the
    app need only call `document.poll()`.
    """

    HOLDS_THE_RUN = True
    HELP = keys.HELP
    BINDINGS: ClassVar[list[BindingType]] = in_order(keys.BINDINGS)
    AUTO_FOCUS = "MazeView"

    def __init__(self, document: MazeDocument, can_keep: bool) -> None:
        super().__init__()
        self.document, self.pen = document, Pen(document)
        self._can_keep, self._learned_on = can_keep, document.maze
        self._view = MazeView(document.maze, follow="cursor", editing=True)
        self._feedback: Feedback | None = None
        self._surveying: Maze | None = None
        # Shown in place of the hint until the next key.
        self._remark = ""
        self._texts: dict[str, Content] = {}

    def compose(self) -> ComposeResult:
        with Horizontal(id="heading"):
            yield Static(id="name")
            yield Static(id="place")
        with Horizontal():
            yield self._view
            yield Panel()
        yield Static(id="feedback")
        yield Static(id="hint")
        yield KeyBar()

    def on_mount(self) -> None:
        self.document.watchers.append(self._follow_document)
        self._show()

    def on_unmount(self) -> None:
        self.document.watchers.remove(self._follow_document)

    def _follow_document(self) -> None:
        self.pen.catch_up()
        self._show()

    def _show(self, remark: str = "") -> None:
        self._remark = remark
        self._redraw()

    def _redraw(self) -> None:
        document, pen, maze = self.document, self.pen, self.pen.maze
        feedback = self._survey(maze)
        scene = Scene(cursor=pen.cursor)
        if feedback and edit.same_frame(feedback.maze, maze):
            scene = replace(scene, route=feedback.route, dimmed=feedback.unreachable)
        if pen.anchor is not None and pen.has_shape:
            scene = replace(scene, preview=[pen.anchor])
        self._view.show(scene, maze)
        self.query_one(Panel).show(brushes(maze), pen.brush, pen.tool)

        state = " · unsaved" if document.dirty else "" if document.reading else " · new"
        title = f"  {printable(maze.title)}"
        self._set(
            "name", ("Editing ", ""), (document.name, "bold"), (state, "$text-warning"), (title, "")
        )
        row, col = pen.cursor
        under = describe_cell(maze, pen.cursor)
        self._set("place", (f"{row},{col} of {maze.rows}×{maze.cols}: {under}", ""))
        if feedback is None or feedback.maze != maze:
            self._set("feedback", ("Finding the route…", "$text-muted"))
        else:
            colour = "$text-success" if len(feedback.route) else ""
            parts = [(f"{line}. ", "bold $text-error") for line in feedback.problems]
            summary = (f"{line}. " for line in feedback.summary)
            self._set("feedback", *parts, *zip(summary, (colour, ""), strict=False))
        if notice := self._remark or (pen.anchor is None and document.warning):
            self._set("hint", (notice, "bold $text-warning"))
        else:
            self._set("hint", (pen.hint, ""))

    def _set(self, name: str, *parts: tuple[str, str]) -> None:
        content = Content.assemble(*parts)
        if name not in self._texts or not content.is_same(self._texts[name]):
            self._texts[name] = content
            self.query_one(f"#{name}", Static).update(content, layout=name != "name")

    def _survey(self, maze: Maze) -> Feedback | None:
        """The latest feedback, which for a large maze lags behind the edits."""
        if self._surveying is not maze and self._surveying != maze:
            self._surveying = maze
            if _likely_states(maze) <= _QUICK_STATES:
                self.workers.cancel_group(self, "survey")
                self._feedback = Feedback.on(maze)
            else:
                self._survey_slowly(maze)
        return self._feedback

    @work(exclusive=True, group="survey")
    async def _survey_slowly(self, maze: Maze) -> None:
        await asyncio.sleep(_PAUSE)
        self._feedback = await in_background(lambda: Feedback.on(maze))
        self._redraw()

    def action_move(self, move: int, cells: int = 1) -> None:
        self.pen.step(move, cells)
        self._show()
        if self._view.overview:
            self._view.action_zoom(1)

    def action_dab(self) -> None:
        self.pen.dab()
        self._show()

    def action_draw(self) -> None:
        self.pen.lower_or_lift()
        self._show()

    def action_wall(self, side: int) -> None:
        if self.document.maze.walls is None:
            self._show("This maze has block walls. For thin ones, press n or g and choose thin")
        else:
            self.pen.toggle_wall(side)
            self._show()

    def action_brush(self, index: int) -> None:
        if index < len(choices := brushes(self.document.maze)):
            self.pen.take(choices[index])
        self._show()

    def action_rule(self, key: str) -> None:
        self.pen.take(RULE_BRUSHES[key])
        self._show()
        if self.pen.brush in PAYING:
            self._ask_reward()

    @work(group=ASKING)
    async def _ask_reward(self) -> None:
        brush = self.pen.brush
        if answer := await self.app.push_screen_wait(forms.reward_form(brush, self.pen.number)):
            [self.pen.numbers[brush]] = answer
            self._show()

    def action_tool(self, tool: Tool) -> None:
        self.pen.choose(tool)
        self._show()

    def action_pick_up(self, tool: Tool) -> None:
        """Choose a tool with the mouse, which has yet to say where the shape begins."""
        self.pen.lift()
        self.pen.tool = "pen" if self.pen.brush == Tile.JUMP else tool
        self._show()

    def action_zoom(self, steps: int) -> None:
        self._view.action_zoom(steps)

    def action_undo(self) -> None:
        self._show("" if self.document.undo() else "Nothing to undo")

    def action_redo(self) -> None:
        self._show("" if self.document.redo() else "Nothing to redo")

    def on_maze_view_pressed(self, event: MazeView.Pressed) -> None:
        self.pen.press(event.cell, event.edge)
        self._show()

    def on_maze_view_dragged(self, event: MazeView.Dragged) -> None:
        self.pen.move_to(event.cell)
        self._show()

    def on_maze_view_released(self, event: MazeView.Released) -> None:
        self.pen.move_to(event.cell)
        self.pen.release()
        self._show()

    def action_new(self) -> None:
        self._fill_in(forms.new_form(self.document.maze))

    def action_generate(self) -> None:
        self._fill_in(forms.generate_form(self.document.maze))

    def action_resize(self) -> None:
        self._fill_in(forms.resize_form(self.document.maze))

    def action_details(self) -> None:
        self._fill_in(forms.details_form(self.document.maze))

    @work
    async def _fill_in(self, form: FormDialog[forms.Edit]) -> None:
        if change := await self.app.push_screen_wait(form):
            maze = self.document.maze
            self._show("Working…")
            self.document.change(await in_background(lambda: change(maze)))
            self._show()

    @work
    async def action_save(self, rename: bool = False) -> None:
        if await saving.save(self.app, self.document, rename=rename):
            self._show(f"Saved {printable(str(self.document.path))}")

    def action_revert(self) -> None:
        try:
            self.document.revert()
        except McTermError as error:
            self._show(str(error))
        else:
            self._show(f"Reloaded {self.document.name} · u brings back what was here")

    def action_symbols(self) -> None:
        if self.document.can_read_again:
            self.post_message(ReadAgain())
        else:
            self._show("This maze is in mcterm's own format, so its symbols are fixed")

    def action_back(self) -> None:
        if self.pen.anchor is None and self.pen.tool == "pen":
            self.action_train()
        else:
            self.action_tool("pen")

    @work(exclusive=True, group=ASKING)
    async def action_train(self) -> None:
        self.action_tool("pen")
        maze, feedback = self.document.maze, self._feedback
        if feedback is None or feedback.maze != maze:
            self._show("Checking the route…")
            feedback = await in_background(lambda: Feedback.on(maze))
        if not feedback.trainable:
            self._show(f"Cannot train yet. {'. '.join(feedback.problems)}")
            return
        learning: Learning | None = "keep" if self._can_keep else "afresh"
        if self._can_keep and maze.bare() != self._learned_on.bare():
            choices: list[Choice[Learning]] = [
                Choice("k", "Keep what was learned, and watch the robot adapt", "keep"),
                Choice("a", "Start afresh", "afresh"),
            ]
            learning = await self.app.push_screen_wait(
                ChoiceDialog("Train", "The maze has changed.", choices)
            )
        # The maze can change while the route is checked or the question is open.
        if learning and self.document.maze is maze and self.is_active:
            self.dismiss(learning)
        else:
            self._show()
