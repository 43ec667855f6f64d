"""From a file's lines to the rectangle of symbols that they hold."""

import numpy as np

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.source import Line
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.formats.unwrap import blanks
from mcterm.maze.formats.unwrap.cells import Cutter, Row, separator_of
from mcterm.maze.formats.unwrap.extent import grid_rows, is_prose
from mcterm.maze.formats.unwrap.rulers import short_ruler, without_row_numbers
from mcterm.maze.formats.unwrap.sheet import sheet_rows, tabbed


class TextGrid:
    """The cells of a file as a rectangle, and the way back to their lines and columns."""

    def __init__(self, lines: list[Line], told: set[str], *, exact: bool = False) -> None:
        """`told` is the characters of the user's legend. With `exact`, a character is a cell."""
        pasted = tabbed(lines)
        solid = without_row_numbers(pasted or source.filled(lines))
        ruler, self.ruler_doubt = (None, "") if exact else short_ruler(solid, told)
        prose = {line for line in solid if is_prose(line.text, told)}
        sample = [line for line in solid if line not in prose] or solid
        self._cutter = Cutter("\t" if pasted else separator_of(sample))
        self.separator = self._cutter.separator
        every = [self._cutter.row(line) for line in solid if line != ruler]
        rows = sheet_rows(every, prose, self.separator)
        if rows is None:
            rows = [row for row in grid_rows(every, prose) if row.cells]
        inside = {row.line for row in rows}
        self.aside = [line for line in solid if line not in inside]
        self.wordy = all(row.line in prose for row in rows)
        if self.wordy and (self.aside or len({len(row.cells) for row in rows}) != 1):
            raise no_grid(solid[0])

        self.spaced = self.doubled = False
        if not self.separator:
            rows = blanks.dedent(rows)
        if not (self.separator or exact):
            rows = self._narrowed(rows)
        # Where spaces separate the cells, none can be a cell.
        blank_is_floor = self.separator != " " and blanks.blank_is_floor(rows)
        rows = blanks.with_blank_rows(rows, lines)
        self._rows = rows if self.separator or exact else blanks.with_blank_edges(rows, lines)
        # Columns of spaces at the left and at the right, which may be a margin or may be floor.
        is_plain = not (self.separator or exact or self.spaced or self.doubled)
        self.blank_sides = blanks.blank_sides(rows, lines) if is_plain else (0, 0)
        lengths = np.array([len(row.cells) for row in self._rows])
        source.check_size(len(lengths), lengths.max())
        # Where short rows have no cell. In `cells` these are blank.
        self.missing = (np.arange(lengths.max()) >= lengths[:, None]) & (not blank_is_floor)
        canvas = source.canvas_of([row.cells for row in self._rows])
        self.cells = SymbolGrid.of_canvas(canvas, self._place, self._cutter.symbols)

    def uneven(self) -> str:
        """Names the first row whose length is not the usual one."""
        lengths = [len(row.cells) for row in self._rows]
        usual = max(dict.fromkeys(lengths), key=lengths.count)
        odd = next(row for row, length in enumerate(lengths) if length != usual)
        cause = source.uneven(lengths[odd], f"others have {usual}")
        return f"{self._place(odd, min(usual, lengths[odd]))}: {cause}"

    def _narrowed(self, rows: list[Row]) -> list[Row]:
        """One character a cell, where the file has two."""
        self.spaced = blanks.is_spaced(rows)
        if self.spaced:
            return [Row(row.line, row.cells[::2]) for row in rows]
        halved = blanks.halved(rows)
        self.doubled = bool(halved)
        return halved or rows

    def _place(self, row: int, col: int) -> str:
        wide = self.spaced or self.doubled
        index = 2 * col if wide else self._cutter.index(self._rows[row], col)
        return self._rows[row].line.place(index)


def no_grid(line: Line) -> McTermError:
    return line.error(line.indent, f"expected a maze, but found {source.excerpt(line.text)}")
