"""Files that list each cell's walls: pyamaze's CSV, and micromouse `.num` and `.maz`."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.readers.wall_bits import disagreement
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.model import MAX_SIDE, Tile

_GAP = r"[\s,;\"'()]"
_HEADING = re.compile(rf"{_GAP}*+cell" + rf"{_GAP}++([news])" * 4 + rf"{_GAP}*+", re.IGNORECASE)
_RECORD = re.compile(
    rf"{_GAP}*+(\d{{1,9}}){_GAP}++(\d{{1,9}})" + rf"{_GAP}++([01])(?:\.0)?" * 4 + rf"{_GAP}*+"
)
# The classic contest maze has its goal in the centre. Larger ones put it anywhere.
_CLASSIC_SIDE = 16
# Lines that may come before the first record: a title, a size or a heading.
_MOST_ABOVE = 10


def read_wall_list(text: str) -> Found | None:
    """One cell a line. It takes the text whole, since such a file has a great many lines."""
    head = text.lstrip().split("\n", _MOST_ABOVE)[:_MOST_ABOVE]
    heading = next(filter(None, map(_HEADING.fullmatch, head)), None)
    records = [match for line in head if (match := _RECORD.fullmatch(line))]
    if not records or not (heading or _counts_cells(records)):
        return None
    numbers, lines, aside = _records(text)
    sides = "".join(heading.groups()).lower() if heading else "nesw"
    # pyamaze gives the row and column from 1, with 1 for open. The mms simulator gives x and y
    # from 0 at the bottom left, with 1 for a wall.
    if heading:
        rows, cols = (numbers[:, axis] - numbers[:, axis].min() for axis in (0, 1))
    else:
        rows, cols = numbers[:, 1].max() - numbers[:, 1], numbers[:, 0]
    height, width = int(rows.max()) + 1, int(cols.max()) + 1
    source.check_size(height, width)
    listed = np.zeros((height, width), np.int32)
    listed[rows, cols] = lines
    if not listed.all() or len(lines) > listed.size:
        if not heading and len(lines) < 4 * _MOST_ABOVE:
            return None  # A digit matrix six cells wide.
        for line in aside:
            if line.number >= lines[0] - 1 and re.search(r"\d", line.text):
                raise line.error(line.indent, "expected a cell and then four digits, each 0 or 1")
        cause = f"{len(lines):,} cells are listed, but they do not fill {height} rows of {width}"
        raise McTermError(f"{cause} once each")

    walls = np.zeros((height, width), np.uint8)
    walls[rows, cols] = (numbers[:, 2:] ^ bool(heading)) @ [1 << "nesw".index(s) for s in sides]
    _check_agreement(walls, lambda row, col: f"line {listed[row, col]}")
    found = _pyamaze(walls) if heading else _contest(walls, "micromouse-num")
    found.aside = aside
    return found


def read_maz(data: bytes) -> Found | None:
    """One byte a cell, column by column from the bottom left. Higher bits are a mouse's notes."""
    side = {256: 16, 1024: 32}.get(len(data))
    if not side:
        return None
    walls = np.flipud(np.frombuffer(data, np.uint8).reshape(side, side).T) & np.uint8(15)
    edges = np.concatenate([walls[0] & 1, walls[:, -1] & 2, walls[-1] & 4, walls[:, 0] & 8])
    if np.count_nonzero(edges) < 0.9 * len(edges):
        return None
    _check_agreement(walls, lambda row, col: f"byte {col * side + side - 1 - row}")
    return _contest(walls, "micromouse-maz")


def _counts_cells(records: list[re.Match[str]]) -> bool:
    """Whether the lines begin at cell 0 0, with its west wall, and name a new cell each."""
    cells = [record.group(1, 2) for record in records]
    return len(set(cells)) == len(cells) > 3 and cells[0] == ("0", "0") and records[0][6] == "1"


def _records(text: str) -> tuple[NDArray[np.int64], list[int], list[Line]]:
    """The six numbers of each cell, the number of its line, and the other lines."""
    if text.count("\n") > MAX_SIDE**2 + source.MAX_LINES:
        raise source.too_large("more lines than that has cells")
    fields, numbers = [], []
    aside: list[Line] = []
    for number, line in enumerate(text.split("\n"), 1):
        if record := _RECORD.fullmatch(line):
            fields.append(" ".join(record.groups()))
            numbers.append(number)
        elif re.search(r"\w", line) and not _HEADING.fullmatch(line) and len(aside) < _MOST_ABOVE:
            aside.append(Line(number, line))
    return np.loadtxt(fields, np.int64, ndmin=2), numbers, aside


def _check_agreement(walls: NDArray[np.uint8], place: Callable[[int, int], str]) -> None:
    if clash := disagreement(walls):
        raise McTermError(f"{place(*clash[:2])}: {clash[2]}")


def _pyamaze(walls: NDArray[np.uint8]) -> Found:
    tiles = np.zeros_like(walls)
    tiles[-1, -1], tiles[0, 0] = Tile.START, Tile.GOAL
    note = "the robot goes from bottom right to top left, as in pyamaze"
    return Found("pyamaze", tiles, walls, [note])


def _contest(walls: NDArray[np.uint8], family: str) -> Found:
    rows, cols = walls.shape
    tiles, note = np.zeros_like(walls), "the start is at the bottom left"
    if max(rows, cols) <= _CLASSIC_SIDE:
        tiles[(rows - 1) // 2 : rows // 2 + 1, (cols - 1) // 2 : cols // 2 + 1] = Tile.GOAL
        note += " and the goal in the centre"
    tiles[-1, 0] = Tile.START
    return Found(family, tiles, walls, [f"{note}, as in a contest"])
