"""Spreadsheets whose floor is left blank, where `1,,` is a row though it looks like a size."""

import re
from collections import Counter
from itertools import dropwhile, groupby

from mcterm.maze.formats.alphabet import WALLS
from mcterm.maze.formats.source import Line, filled
from mcterm.maze.formats.unwrap.blanks import blank_is_floor, is_walled
from mcterm.maze.formats.unwrap.cells import Row
from mcterm.maze.formats.unwrap.extent import grid_rows, is_prose, numbers_in
from mcterm.maze.formats.unwrap.rulers import is_ruler
from mcterm.maze.model import Tile

_TABBED = re.compile(r" *+(?:\S?\t){2,}+\S?")
_TILES = set(WALLS + " 1234SGEHsgeh~")


def tabbed(lines: list[Line]) -> list[Line]:
    """Cells pasted from a spreadsheet, with the tabs that mark blank ones. Otherwise nothing."""
    kept = [line._replace(text=text) for line in lines if (text := line.text.rstrip(" "))]
    records = [line for line in kept if _TABBED.fullmatch(line.text[:200])]
    if 2 * len(filled(records)) <= len(filled(lines)):
        return []
    # A blank first column is a margin if a title leaves it too, or if no other cell is blank.
    margin = min(len(line.text) - len(line.text.lstrip("\t")) for line in filled(kept))
    has_title = any(is_prose(line.text) for line in kept)
    has_blanks = any("\t\t" in f"\t{line.text[margin:]}\t" for line in filled(records))
    if has_blanks and not has_title:
        return kept
    return [cut for line in kept if (cut := line.cut(margin)).text]


def sheet_rows(every: list[Row], prose: set[Line], separator: str) -> list[Row] | None:
    """The rows, each with the blank cells that it ends in, or None if this is no such sheet."""
    inked = [row for row in every if row.cells and row.line not in prose]
    if not (separator.strip(" ") and inked and blank_is_floor(inked)):
        return None

    fields = {row.line: row.line.text.count(separator) + 1 for row in every}
    [(width, _)] = Counter(fields[row.line] for row in inked).most_common(1)
    records = {line for line, count in fields.items() if count == width}
    every, records = _without_spacers(every, records & prose), records - prose
    every = list(dropwhile(lambda row: fields[row.line] == 1 < width, every))
    sure = {row for row in every if row.line in records and _is_surely_a_row(row)}
    stated = sorted(numbers_in(every[0].line.text))
    if Tile.PIT in stated and stated == sorted([len(every) - 1, width]):
        sure.discard(every[0])  # A size, though it could be read as tiles.
    rows = [
        Row(line, cells.ljust(width if line in records else 1))
        for line, cells in grid_rows(every, prose, sure)
    ]
    if not is_walled([row.cells for row in rows]):
        return rows
    # Blank rows and columns that would break the outer wall, or lie beyond it, are padding.
    return [Row(line, cells.rstrip()) for line, cells in rows if cells.strip()]


def _is_surely_a_row(row: Row) -> bool:
    text, has_gaps = row.line.text, " " in row.cells
    if set(row.cells) <= _TILES:
        return has_gaps or not is_ruler(text)
    # A size has no gaps, so this has a typo, which must be reported.
    return has_gaps and bool(numbers_in(text)) and not is_ruler(text)


def _without_spacers(rows: list[Row], captions: set[Line]) -> list[Row]:
    """Blank rows next to a title or a note in the same sheet only set it apart."""
    kept: list[Row] = []
    for is_grid, run in groupby(rows, lambda row: bool(row.cells) and row.line not in captions):
        group = list(run)
        is_caption = not is_grid and any(row.line in captions for row in group)
        kept += [row for row in group if row.cells or not is_caption]
    return kept
