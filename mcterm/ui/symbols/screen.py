"""The file beside the maze as it is now read, and a key for each meaning."""

from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.geometry import clamp
from textual.screen import Screen

from mcterm.errors import McTermError, printable
from mcterm.maze.answers import remember
from mcterm.maze.model import MOVE_NAMES, MOVES, Cell, Tile
from mcterm.maze.read import Reading
from mcterm.session.document import MazeDocument
from mcterm.session.questions import Answers, likely_cell, missing_end
from mcterm.terminal import ASKING
from mcterm.ui.background import in_background, tell
from mcterm.ui.editor.feedback import Feedback
from mcterm.ui.editor.saving import save
from mcterm.ui.footer import KeyBar
from mcterm.ui.live import in_order, key
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.symbols.chips import Chips, symbol_name
from mcterm.ui.symbols.file_view import file_view
from mcterm.ui.text import Heading, Line

HELP = """\
On the left is the file, and on the right the maze as it is now read, with its shortest route. \
Choose a symbol with the arrows and press the key of its meaning. A symbol marked ? is in doubt; \
enter accepts the maze as it is drawn.

If no symbol marks the start or the goal, press tab or click the maze, then s or g on the cell.

Your answer is kept for this file, for every mcterm command. On another machine, give the flags \
shown at the bottom, or save the maze in mcterm's own format."""

_MEANINGS = (
    ("w", Tile.WALL, "It blocks the way"),
    ("f", Tile.FLOOR, "The robot can walk on it"),
    ("s", Tile.START, "Episodes begin there"),
    ("g", Tile.GOAL, "Reaching it is a success"),
    ("p", Tile.PIT, "A hole or a trap that ends the episode"),
    ("c", Tile.CLIFF, "A fall sends the robot back to the start"),
    ("m", Tile.MUD, "It is costly to enter"),
    ("M", Tile.GUARD, "It walks up and down, and catches the robot"),
    ("k", Tile.KEY, "It opens the door with the same letter"),
    ("d", Tile.DOOR, "A wall until the robot has its key"),
    ("x", Tile.EXIT, "For a number: it ends the episode and pays that much"),
    ("b", Tile.BONUS, "For a number: it pays or costs that much, and the episode goes on"),
)
_ENDS = (Tile.START, Tile.GOAL)


class SymbolScreen(Screen[Reading | None]):
    """Dismisses with a reading in which nothing is in doubt, or with None."""

    HOLDS_THE_RUN = True
    HELP = HELP
    AUTO_FOCUS = "MazeView"
    BINDINGS: ClassVar[list[BindingType]] = in_order([
        *(Binding(name, f"mean({tile.value})", tile.noun.capitalize(), tooltip=tooltip)
          for name, tile, tooltip in _MEANINGS),
        Binding("enter", "accept", "Open", tooltip="Use the maze as it is drawn"),
        Binding("tab", "switch", "Place ends", tooltip="Put the start or the goal on a cell"),
        Binding("ctrl+s", "save", "Save", tooltip="Save it in mcterm's format"),
        key("backspace", "clear", "Clear", "Take back every answer"),
        key("escape", "dismiss(None)", "Cancel", "Leave the reading as it was"),
        Binding("question_mark", "app.help", "Help", key_display="?"),
        Binding("q", "app.quit", "Quit"),
        *(Binding(name, f"move({move})", show=False) for move, name in enumerate(MOVE_NAMES)),
        *(Binding(f"ctrl+{name}", f"move({move}, 8)", show=False)
          for move, name in enumerate(MOVE_NAMES)),
    ])  # fmt: skip

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.reading, self._answers = reading, Answers.behind(reading)
        self._name = printable(reading.path.name if reading.path else "the file")
        self._file, self._view = file_view(reading.data), MazeView(reading.maze, follow="cursor")
        self._feedback: Feedback | None = None
        self._chosen, self._remark = 0, ""
        # Set while keys act on a cell, and not on a symbol.
        self._cursor: Cell | None = None
        self._go_on()

    def compose(self) -> ComposeResult:
        yield Heading()
        with Horizontal(id="sides"):
            yield self._file
            yield self._view
        yield Chips()
        yield Line(id="hint")
        yield Line(id="flags")
        yield KeyBar()

    def on_mount(self) -> None:
        self._file.border_title, self._view.border_title = "The file", "As read"
        self._show()
        self._read(self._answers, go_on=False)

    def _go_on(self) -> None:
        """To the next symbol in doubt, or else to a cell for an end that is missing."""
        symbols, maze = self.reading.symbols, self.reading.maze
        doubts = [index for index, symbol in enumerate(symbols) if not symbol.sure]
        if doubts and self._cursor is None:
            self._chosen = min(doubts, key=lambda index: (index < self._chosen, index))
        elif end := missing_end(maze):
            self._cursor = likely_cell(maze, end)
        elif not symbols:
            self._cursor = self._cursor or maze.starts[0]

    @work(exclusive=True, group=ASKING)
    async def _read(self, answers: Answers, *, go_on: bool = True) -> None:
        old, self._answers = self.reading, answers

        def read() -> tuple[Reading, Feedback]:
            reading = old if answers.options == old.options else answers.applied(old)
            return reading, Feedback.on(reading.maze)

        try:
            self.reading, self._feedback = await in_background(read)
        except McTermError as error:
            self._answers = Answers.behind(old)
            self._show(str(error))
            return
        self._answers = Answers.behind(self.reading)
        self._chosen = clamp(self._chosen, 0, max(0, len(self.reading.symbols) - 1))
        # A correction, such as swapping the ends, passes through mazes that lack one.
        if go_on and (old.doubt or self.reading.doubt or self._cursor):
            self._go_on()
        self._show()

    def _show(self, remark: str = "") -> None:
        reading, feedback = self.reading, self._feedback
        cursor = self._cursor and self._on_maze(self._cursor)
        symbol = reading.symbols[self._chosen].text if reading.symbols and not cursor else ""
        self._file.mark(symbol)
        self.query_one(Chips).show(reading.symbols, self._chosen if symbol else None)
        self._view.show(
            Scene(cursor=cursor, route=feedback.route if feedback else ()), reading.maze
        )
        verdict = (feedback.causes or feedback.summary or [""])[0] if feedback else ""
        self.query_one(Heading).set(f"Reading {self._name}", verdict)
        hint = (remark, "bold $text-warning") if remark else (self._hint(symbol), "bold")
        self.query_one("#hint", Line).set(hint)
        flags = "" if reading.doubt else printable(reading.options.flags)
        self.query_one("#flags", Line).set(f"For scripts: {flags}" if flags else "")
        self.query_one(KeyBar).rename({"switch": "Symbols"} if cursor else {})
        self.refresh_bindings()

    def _hint(self, symbol: str) -> str:
        if symbol and not self.reading.symbols[self._chosen].sure:
            return f"What does {symbol_name(symbol)} mean? Press its key below"
        if end := missing_end(self.reading.maze):
            then = f"move to it and press {end.noun[0]}"
            return (
                f"Where is the {end.noun}? {f'Press tab, {then}' if symbol else then.capitalize()}"
            )
        if symbol:
            return "Enter opens this maze · or choose a symbol with the arrows, and change it"
        return "Enter opens this maze · or move, and press s for the start or g for the goal"

    def _on_maze(self, cell: Cell) -> Cell:
        maze = self.reading.maze
        return clamp(cell[0], 0, maze.rows - 1), clamp(cell[1], 0, maze.cols - 1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "mean" and self._cursor and parameters[0] not in _ENDS:
            return None
        return action != "switch" or bool(self.reading.symbols)

    def action_mean(self, number: int) -> None:
        if self._cursor is None:
            self._read(self._answers.naming(self.reading.symbols[self._chosen].text, Tile(number)))
        elif self.reading.maze.tiles[cell := self._on_maze(self._cursor)] == Tile.WALL:
            self._show("That cell is a wall")
        else:
            self._read(self._answers.placing(Tile(number), cell))

    def action_clear(self) -> None:
        self._chosen, self._cursor = 0, None if self.reading.symbols else self._cursor
        self._read(Answers())

    def action_move(self, move: int, cells: int = 1) -> None:
        down, right = MOVES[move]
        if self._cursor is None:
            step = right + down * self.query_one(Chips).across
            self._chosen = clamp(self._chosen + step, 0, len(self.reading.symbols) - 1)
        else:
            row, col = self._cursor
            self._cursor = self._on_maze((row + down * cells, col + right * cells))
            if self._view.overview:
                self._view.action_zoom(1)
        self._show()

    def action_switch(self) -> None:
        maze = self.reading.maze
        self._cursor = None if self._cursor else likely_cell(maze, missing_end(maze) or Tile.START)
        self._show()

    def on_chips_chosen(self, event: Chips.Chosen) -> None:
        self._chosen, self._cursor = event.index, None
        self._show()

    def on_maze_view_clicked(self, event: MazeView.Clicked) -> None:
        self._cursor = event.cell
        self._show()

    async def _settled(self) -> Reading | None:
        """The reading as it is drawn, with its answers kept. None if an end is still missing."""
        answers, draft = self._answers, self.reading

        def read() -> Reading:
            reading = draft if answers.options == draft.options else answers.applied(draft)
            return (
                Answers.behind(reading).completed(reading).applied(reading)
                if reading.doubt
                else reading
            )

        try:
            self.reading = await in_background(read)
        except McTermError as error:
            self._show(str(error))
            return None
        self._answers = Answers.behind(self.reading)
        if self.reading.doubt or missing_end(self.reading.maze):
            self._go_on()
            self._show()
            return None
        try:
            remember(self.reading)
        except McTermError as error:
            tell(self, f"Your answer lasts only until you quit: {error}", "warning")
        return self.reading

    @work(exclusive=True, group=ASKING)
    async def action_accept(self) -> None:
        if (reading := await self._settled()) and self.is_active:
            self.dismiss(reading)

    @work(exclusive=True, group=ASKING)
    async def action_save(self) -> None:
        if reading := await self._settled():
            document = MazeDocument(reading)
            if await save(self.app, document, rename=True):
                tell(self, f"Saved {document.name}")
                self.dismiss(document.reading)
