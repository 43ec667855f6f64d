"""The cursor and the stroke in progress: what keys and the mouse mean for a document."""

from textual.geometry import clamp

from mcterm.maze import edit
from mcterm.maze.model import MOVES, RIGHT, UP, Cell, Maze, Tile
from mcterm.maze.tiles import LETTERS
from mcterm.session.document import MazeDocument
from mcterm.ui.editor.brush import (
    LETTERED,
    POINTING,
    RULE_BRUSHES,
    THIN_WALL,
    WIND,
    Brush,
    Tool,
    brushes,
    draw,
    name_of,
)

_MARKERS = (Tile.START, Tile.GOAL)


class Pen:
    def __init__(self, document: MazeDocument) -> None:
        self._document = document
        maze = document.maze
        self.cursor: Cell = divmod(int((maze.tiles == Tile.START.value).argmax()), maze.cols)
        self.brush: Brush = brushes(maze)[0]
        self.tool: Tool = "pen"
        # What each brush for a rule draws with: a reward, a letter or a direction.
        self.numbers: dict[Brush, float | None] = {
            Tile.EXIT: 10, Tile.BONUS: -5, Tile.KEY: 0, Tile.DOOR: 0, Tile.ONE_WAY: RIGHT, WIND: UP,
        }  # fmt: skip
        # Where the stroke in progress began.
        self.anchor: Cell | None = None
        self._facing = RIGHT
        self._known = maze
        # For a stroke begun with the mouse: the side it began on, whether it erases, and the maze
        # before it.
        self._side: int | None = None
        self._erase = False
        self._before: Maze | None = None
        self._recorded = False

    @property
    def number(self) -> float | None:
        return self.numbers.get(self.brush)

    @property
    def has_shape(self) -> bool:
        """Whether something is begun that is drawn only once its far end is given."""
        return self.anchor is not None and (self.tool != "pen" or self.brush == Tile.JUMP)

    @property
    def maze(self) -> Maze:
        """The document's maze, with the shape in progress drawn on it."""
        maze = self._document.maze
        if self.anchor is None or not self.has_shape:
            return maze
        return draw(maze, self.brush, self.tool, self.anchor, self.cursor, number=self.number)

    @property
    def hint(self) -> str:
        """What the keys do now."""
        name = name_of(self.brush, self.number)
        if self.brush == Tile.JUMP and self.anchor is not None:
            return "Move to where it lands, then press space or click · esc cancels"
        if self.anchor is not None and self.tool == "pen":
            return f"Drawing {name} as you move · enter lifts the pen"
        if self.anchor is not None:
            return "Arrows move the far end · space draws it · esc cancels"
        if self.tool != "pen":
            return "Drag, or press space to begin at the cursor · p is the pen"
        if self.brush == THIN_WALL:
            return "Arrows move · w a s d set or clear the wall above, left, below, right"
        if self.brush in RULE_BRUSHES.values():
            return self._rule_hint(name)
        if self.brush in _MARKERS:
            return f"Arrows move · space moves the {name} here · enter adds another"
        if self.brush == Tile.FLOOR:
            return "Arrows move · space clears a cell · enter clears a path as you move"
        return f"Arrows move · space sets or clears {name} · enter draws as you move"

    def _rule_hint(self, name: str) -> str:
        key = next(key for key, brush in RULE_BRUSHES.items() if brush == self.brush)
        if self.brush == WIND:
            line = "row" if MOVES[int(self.number or 0)][1] else "column"
            return f"Space adds {name} to this {line} · {key} turns it · opposite winds cancel"
        does = f"begins a {name} here" if self.brush == Tile.JUMP else f"sets or clears {name}"
        again = "turns it" if self.brush in POINTING else "changes the reward"
        return f"Space {does} · {key} {'gives another letter' if self.brush in LETTERED else again}"

    def take(self, brush: Brush) -> None:
        """Choose a brush. Choosing it again turns its arrow, or gives it the next letter."""
        if self.tool == "pen" or Tile.JUMP in (brush, self.brush):
            self.lift()
        if brush == Tile.JUMP:
            self.tool = "pen"
        if brush == self.brush and brush in POINTING:
            self.numbers[brush] = (int(self.number or 0) + 1) % len(MOVES)
        elif brush == self.brush and brush in LETTERED:
            # Round the letters in use, and one more.
            used = [LETTERS.index(letter) for letter in self._document.maze.key_letters]
            letters = min(len(LETTERS), max([0, *used]) + 2)
            self.numbers |= dict.fromkeys(LETTERED, (int(self.number or 0) + 1) % letters)
        self.brush = brush

    def catch_up(self) -> None:
        """Drop the stroke if something else, such as undo or a reload, has changed the maze."""
        maze = self._document.maze
        if maze is not self._known:
            if (maze.walls is None) != (self._known.walls is None):
                self.brush = brushes(maze)[0]
            self._known, self.cursor = maze, self._on_maze(self.cursor)
            self.lift()

    def lift(self) -> None:
        """End the stroke. A shape not yet drawn is dropped."""
        self.anchor = self._side = self._before = None
        self._erase = self._recorded = False

    def choose(self, tool: Tool) -> None:
        """Begin a shape at the cursor, or draw it if this shape is in progress."""
        if self.anchor is not None and self.tool == tool != "pen":
            self.dab()
            return
        if self.brush == Tile.JUMP:
            tool = "pen"
        anchor = self.anchor if self.tool != "pen" else None
        self.lift()
        self.tool, self.anchor = tool, None if tool == "pen" else anchor or self.cursor

    def step(self, move: int, cells: int = 1) -> None:
        self._facing = move
        down, right = MOVES[move]
        self.move_to((self.cursor[0] + down * cells, self.cursor[1] + right * cells))

    def move_to(self, cell: Cell) -> None:
        last, self.cursor = self.cursor, self._on_maze(cell)
        if self.anchor is None or self.has_shape or last == self.cursor:
            return
        maze = self._document.maze
        if self._before is not None and self.brush in _MARKERS:
            self._record(edit.move_marker(self._before, self.cursor, Tile(self.brush)))
        elif self._before is not None and self.brush in (THIN_WALL, WIND):
            self._record(self._drawn(self._before, self.anchor))
        else:
            self._record(self._drawn(maze, last))

    def dab(self) -> None:
        """Space: set or clear one cell, or begin or finish a shape."""
        if self.tool == "pen":
            is_landing = self.has_shape
            self.press(self.cursor, self._facing)
            if is_landing or not self.has_shape:
                self.release()
                self.lift()
        elif self.anchor is None:
            self.anchor = self.cursor
        else:
            self.release()
            self.tool = "pen"

    def lower_or_lift(self) -> None:
        """Enter: draw while moving, until it is pressed again."""
        if self.tool != "pen" or self.brush == Tile.JUMP:
            self.dab()
        elif self.anchor is not None:
            self.lift()
        else:
            self.anchor = self.cursor
            self._before = self._document.maze if self.brush == WIND else None
            on_marker = self._document.maze.tiles[self.cursor] in _MARKERS
            if self.brush == WIND or (self.brush != THIN_WALL and not on_marker):
                self._record(self._drawn(self._document.maze, self.cursor))
            if self.brush in _MARKERS:
                self.lift()

    def toggle_wall(self, side: int) -> None:
        maze, cell = self._document.maze, self.cursor
        self.lift()
        present = edit.has_wall(maze, cell, side)
        self._document.change(draw(maze, THIN_WALL, "pen", cell, cell, side=side, erase=present))

    def press(self, cell: Cell, side: int) -> None:
        """Begin a stroke. With the pen, one that begins on what it would draw erases instead."""
        if self.brush == Tile.JUMP and self.anchor is not None:
            self.cursor = self._on_maze(cell)
            return
        self.lift()
        maze = self._before = self._document.maze
        self.anchor = self.cursor = self._on_maze(cell)
        if self.tool != "pen":
            return
        self._side = side
        if self.brush == THIN_WALL:
            self._erase = edit.has_wall(maze, self.cursor, side)
        else:
            is_same = self.brush == Tile.JUMP or maze.number(self.cursor) == (self.number or 0)
            is_same = is_same and int(maze.tiles[self.cursor]) == self.brush
            self._erase = is_same and self.brush != Tile.FLOOR
        if self.brush in _MARKERS and not self._erase:
            self._record(edit.move_marker(maze, self.cursor, Tile(self.brush)))
        else:
            self._record(self._drawn(maze, self.cursor))
        if self.brush == Tile.JUMP and self._erase:
            self.lift()

    def release(self) -> None:
        if self.brush == Tile.JUMP and self.anchor == self.cursor:
            return  # A click, and not a drag: a second one says where the jump lands.
        maze = self.maze
        self.lift()
        self._document.change(maze)

    def _drawn(self, maze: Maze, first: Cell) -> Maze:
        return draw(
            maze, self.brush, "pen", first, self.cursor,
            side=self._side, erase=self._erase, number=self.number,
        )  # fmt: skip

    def _record(self, maze: Maze) -> None:
        if maze != self._document.maze:
            # A whole stroke is one step of undo.
            self._known, amend, self._recorded = maze, self._recorded, True
            self._document.change(maze, amend=amend)

    def _on_maze(self, cell: Cell) -> Cell:
        maze = self._document.maze
        return clamp(cell[0], 0, maze.rows - 1), clamp(cell[1], 0, maze.cols - 1)
