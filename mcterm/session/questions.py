"""Saying what a file's symbols mean, one answer at a time."""

from dataclasses import dataclass, field, replace

import numpy as np

from mcterm.errors import McTermError
from mcterm.maze.formats.legend import Legend, ReadingOptions, legend_text
from mcterm.maze.model import Cell, Maze, Tile
from mcterm.maze.read import Reading, draft_reading


@dataclass(frozen=True)
class Answers:
    meanings: dict[str, Tile] = field(default_factory=dict)
    # A start or a goal that was put on a cell.
    ends: dict[Tile, Cell] = field(default_factory=dict)

    @classmethod
    def behind(cls, reading: Reading) -> "Answers":
        """Those that it was read with."""
        legend, symbols = Legend(*reading.options), {symbol.text for symbol in reading.symbols}
        meanings = {s: tile for s, tile in legend.meanings(symbols).items() if s in symbols}
        return cls(meanings, legend.ends)

    @property
    def options(self) -> ReadingOptions:
        start, goal = self.ends.get(Tile.START), self.ends.get(Tile.GOAL)
        return ReadingOptions(legend_text(self.meanings) or None, start, goal)

    def naming(self, symbol: str, tile: Tile) -> "Answers":
        """A symbol for the start or the goal takes over from one that was put on a cell."""
        ends = {end: cell for end, cell in self.ends.items() if end != tile}
        return Answers(self.meanings | {symbol: tile}, ends)

    def placing(self, end: Tile, cell: Cell) -> "Answers":
        others = {other: at for other, at in self.ends.items() if at != cell}
        return replace(self, ends=others | {end: cell})

    def completed(self, draft: Reading) -> "Answers":
        """Each symbol that is still in doubt keeps the meaning that stands in for it."""
        doubts = {symbol.text: symbol.tile for symbol in draft.symbols if not symbol.sure}
        return replace(self, meanings=self.meanings | doubts)

    def applied(self, reading: Reading) -> Reading:
        """The same file, read again. An end that the new meanings wall in is dropped."""
        try:
            draft = draft_reading(reading.data, **self.options.given)
        except McTermError:
            if not self.ends or self.meanings == Answers.behind(reading).meanings:
                raise
            return replace(self, ends={}).applied(reading)
        return replace(draft, path=reading.path, bundled=reading.bundled)


def missing_end(maze: Maze) -> Tile | None:
    if maze.has_ends:
        return None
    return Tile.GOAL if Tile.START.value in maze.tiles else Tile.START


def likely_cell(maze: Maze, end: Tile) -> Cell:
    """Most unmarked mazes run from the first free cell to the last."""
    free = np.flatnonzero(maze.tiles == Tile.FLOOR.value)
    return divmod(int(free[0 if end == Tile.START else -1]), maze.cols) if free.size else (0, 0)
