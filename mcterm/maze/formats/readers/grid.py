"""Grids with one symbol a cell: block mazes, digit matrices, FrozenLake and Pacman."""

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import alphabet, source
from mcterm.maze.formats.legend import MOST_UNKNOWN, Legend, Meanings, describe
from mcterm.maze.formats.readers.polarity import zero_may_be_wall
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.formats.unwrap import blanks
from mcterm.maze.formats.unwrap.cells import Cutter, Row, separator_of
from mcterm.maze.formats.unwrap.extent import grid_rows, is_prose
from mcterm.maze.formats.unwrap.rulers import short_ruler, without_row_numbers
from mcterm.maze.formats.unwrap.sheet import sheet_rows, tabbed
from mcterm.maze.model import SYMBOLS, Tile

# Stands where a short row has no cell. No file that reaches a reader holds it.
MISSING = "\x01"


def read_grid(lines: list[Line], legend: Legend, *, exact: bool = False) -> Found:
    """With `exact`, the file is known to be ours, so its symbols need no judging."""
    grid = _Grid(lines, legend, exact)
    family, meanings = ("block", alphabet.OURS) if exact else alphabet.choose(grid.counts)
    told = legend.meanings(grid.counts)
    if family == "block" and not exact and (fence := _fence(grid, meanings)):
        del meanings[fence]
    zero = " " if " " in grid.counts and "0" not in grid.counts else "0"
    if family == "digits" and told.get(zero) == Tile.WALL:
        meanings = meanings | {"1": Tile.FLOOR}
    meanings = {s: tile for s, tile in (meanings | told).items() if s in grid.counts}
    guesses = alphabet.guess(grid.counts, meanings)
    tiles = grid.tiles(meanings | guesses, told.get(" ", Tile.WALL))

    # Each suggestion settles every doubt at once, so that pasting it is enough.
    inverted = family == "digits" and not told.keys() & {zero, "1"} and zero_may_be_wall(tiles)
    settle = guesses | ({"1": Tile.WALL} if inverted else {})
    if guesses and (grid.wordy or len(guesses) > MOST_UNKNOWN):
        raise grid.puzzled(guesses, legend, settle)
    ragged = grid.missing.any() and " " not in told
    if ragged and (family == "digits" or not _sealed(grid.missing, tiles)):
        raise grid.uneven(legend.option(settle | {" ": Tile.WALL}))
    if guesses:
        raise grid.puzzled(guesses, legend, settle)
    if inverted:
        options = " or ".join(legend.option({digit: Tile.WALL}) for digit in (zero, "1"))
        doubt = f"cannot tell whether {zero.strip() or 'a blank'} or 1 is the wall"
        raise grid.error(0, 0, f"{doubt}; say so with {options}")
    marked = {Tile.START, Tile.GOAL} <= set(meanings.values())
    if len(grid.aside) > 1 and min(tiles.shape) < 3 and not (marked or exact):
        raise _no_grid(grid.aside[0])

    ours = family == "block" and not (told or grid.spaced or grid.cutter.separator)
    ours = ours and all(symbol in (" ", SYMBOLS[tile]) for symbol, tile in meanings.items())
    notes = [] if ours else [describe(meanings)]
    if grid.doubled:
        notes.append("each cell is two characters wide")
    if ragged:
        notes.append("rows differ in length; the missing cells are out of reach")
    if family == "pacman" and grid.counts.keys() & set("oG1234") - told.keys():
        notes.append("ghosts and capsules are read as floor")
    return Found(family, tiles, None, notes, grid.aside, ours)


class _Grid:
    """The cells of a file as a rectangle, and the way back to their lines and columns."""

    def __init__(self, lines: list[Line], legend: Legend, exact: bool) -> None:
        pasted = tabbed(lines)
        solid = without_row_numbers(pasted or source.filled(lines))
        ruler = None if exact else short_ruler(solid, legend.characters)
        prose = {line for line in solid if is_prose(line.text, legend.characters)}
        sample = [line for line in solid if line not in prose] or solid
        self.cutter = Cutter("\t" if pasted else separator_of(sample))
        every = [self.cutter.row(line) for line in solid if line != ruler]
        rows = sheet_rows(every, prose, self.cutter.separator)
        if rows is None:
            rows = [row for row in grid_rows(every, prose) if row.cells]
        if not rows:
            raise _no_grid(solid[0])
        inside = {row.line for row in rows}
        self.aside = [line for line in solid if line not in inside]
        self.wordy = all(row.line in prose for row in rows)
        if self.wordy and (self.aside or len({len(row.cells) for row in rows}) > 1):
            raise _no_grid(solid[0])

        if not self.cutter.separator:
            rows = blanks.dedent(rows)
        self.spaced = not (exact or self.cutter.separator) and blanks.is_spaced(rows)
        if self.spaced:
            rows = [Row(row.line, row.cells[::2]) for row in rows]
        halved = None if exact or self.cutter.separator or self.spaced else blanks.halved(rows)
        self.doubled, rows = bool(halved), halved or rows
        # Where spaces part the cells, none can be a cell.
        fill = " " if self.cutter.separator != " " and blanks.blank_is_floor(rows) else MISSING
        self.rows = blanks.with_blank_rows(rows, lines)
        source.check_size(len(self.rows), max(len(row.cells) for row in rows))
        self.canvas = source.canvas_of([row.cells for row in self.rows], fill)
        self.missing = self.canvas == ord(MISSING)

        seen = source.census(self.canvas)
        seen.pop(MISSING, None)
        self.chars = dict(zip(self.cutter.symbols(list(seen)), seen, strict=True))
        self.counts = {symbol: seen[char] for symbol, char in self.chars.items()}

    def tiles(self, meanings: Meanings, missing: Tile) -> NDArray[np.uint8]:
        values: dict[str, int] = {self.chars[symbol]: tile for symbol, tile in meanings.items()}
        return source.look_up(self.canvas, values | {MISSING: missing})

    def error(self, row: int, col: int, cause: str) -> McTermError:
        index = 2 * col if self.spaced or self.doubled else self.cutter.index(self.rows[row], col)
        return self.rows[row].line.error(index, cause)

    def puzzled(self, unknown: Meanings, legend: Legend, settle: Meanings) -> McTermError:
        found = source.look_up(self.canvas, {self.chars[symbol]: 1 for symbol in unknown})
        row, col = source.first_true(found > 0)
        [symbol] = self.cutter.symbols([chr(self.canvas[row, col])])
        return self.error(row, col, legend.puzzle(symbol, settle))

    def uneven(self, option: str) -> McTermError:
        lengths = [len(row.cells) for row in self.rows]
        usual = max(dict.fromkeys(lengths), key=lengths.count)
        odd = next(row for row, length in enumerate(lengths) if length != usual)
        cause = source.uneven(lengths[odd], f"others have {usual}")
        remedy = "fill out short rows" if lengths[odd] < usual else "widen all the others"
        advice = f"mend it, or {remedy} with {option}"
        return self.error(odd, min(usual, lengths[odd]), f"{cause}; {advice}")


def _fence(grid: _Grid, meanings: Meanings) -> str | None:
    """In a grid with no known wall, a symbol of ours that seems to be serving as one."""
    if Tile.WALL in meanings.values() or min(grid.canvas.shape) < 3:
        return None
    border = source.census(np.concatenate([*grid.canvas[[0, -1]], *grid.canvas.T[[0, -1]]]))
    symbol = max(border, key=lambda char: border[char])
    if symbol == " " or symbol not in meanings or border[symbol] < 0.75 * sum(border.values()):
        return None
    # A rim of floor is usual, unless spaces are the floor inside it.
    return symbol if meanings[symbol] != Tile.FLOOR or " " in grid.counts else None


def _no_grid(line: Line) -> McTermError:
    return line.error(line.indent, f"expected a maze, but found {source.excerpt(line.text)}")


def _sealed(missing: NDArray[np.bool_], tiles: NDArray[np.uint8]) -> bool:
    """Whether no missing cell touches an open one, so that it cannot matter what they hold."""
    near = np.pad(missing, 1)
    touched = near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
    return bool((tiles[touched] == Tile.WALL).all())
