"""Wall-bit hex: one digit a cell (north 1, east 2, south 4, west 8), then entry and exit as x,y."""

import re
from itertools import takewhile

import numpy as np

from mcterm.maze.formats import source
from mcterm.maze.formats.readers.wall_bits import disagreement
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.model import Tile

# The top row has a north wall all along, and a west wall at its left end. Gaps are rare.
_TOP_ROW = re.compile(r"[89a-f][0-9a-f]+", re.IGNORECASE)
_POINT = re.compile(r"([a-z]*+)[a-z _]*+[^\w-]*+(\d{1,9}+)[^\w-]++(\d{1,9})\W*", re.IGNORECASE)
_VALUES = {char: int(char, 16) + 1 for char in "0123456789abcdefABCDEF"}


def read_hex(lines: list[Line]) -> Found | None:
    lines = [line.cut(line.indent) for line in source.filled(lines)]
    top = next((i for i in range(min(20, len(lines))) if _is_top(lines[i : i + 2])), None)
    if top is None:
        return None
    width = len(lines[top].text)
    body = list(takewhile(lambda line: _is_row(line.text), lines[top:]))
    source.check_size(len(body), width)
    if top and _is_row(lines[top - 1].text) and len(lines[top - 1].text) == width > 4:
        body.insert(0, lines[top := top - 1])
    for line in body:
        if len(line.text) != width:
            cause = source.uneven(len(line.text), f"the first has {width}")
            raise line.error(min(width, len(line.text)), cause)
    values = source.look_up(source.canvas_of([line.text for line in body]), _VALUES)
    if not values.all():
        row, col = source.first_true(values == 0)
        raise body[row].error(col, f"{body[row].text[col]!r} is not a hex digit")
    walls = values - np.uint8(1)
    if clash := disagreement(walls):
        row, col, cause = clash
        raise body[row].error(col, f"{cause} (north 1, east 2, south 4, west 8)")
    if 2 * np.count_nonzero(walls[-1] & 4) <= width:
        raise body[-1].error(0, "the last row has no south wall; the file seems cut short")

    found = Found("hex", np.zeros_like(walls), walls, aside=lines[:top], says_ends=True)
    _read_trailer(found, lines[top + len(body) :])
    return found


def _is_top(lines: list[Line]) -> bool:
    first, second = lines[0].text.lower(), lines[-1].text
    if not _TOP_ROW.fullmatch(first) or set(first) == {"f"}:
        return False
    closed = sum(map(first.count, "13579bdf")) >= max(2, len(first) - 2)
    # A number such as 93 may head any kind of file.
    alike = len(second) == len(first) and set(second) <= _VALUES.keys()
    return closed and (len(first) > 4 or alike)


def _is_row(text: str) -> bool:
    """Mostly hex digits, and neither a point nor the solution spelt in compass letters."""
    head = text[:100]
    if set(head) <= set("NESW") or (_POINT.fullmatch(head) and not head.isalnum()):
        return False
    return sum(char in _VALUES for char in head) > 0.6 * len(head)


def _read_trailer(found: Found, lines: list[Line]) -> None:
    ends = [Tile.START, Tile.GOAL]
    for line in lines:
        point = _POINT.fullmatch(line.text)
        if not (point and ends):
            found.aside.append(line)
            continue
        named_exit = (point[1] or "").lower() in ("exit", "end", "goal")
        tile, row, col = ends.pop(-1 if named_exit else 0), int(point[3]), int(point[2])
        if row >= found.tiles.shape[0] or col >= found.tiles.shape[1]:
            raise line.error(0, f"the {tile.name.lower()} at x={col}, y={row} is outside the maze")
        if found.tiles[row, col]:
            raise line.error(0, "the entry and the exit are the same cell")
        found.tiles[row, col] = tile
        found.notes.append(f"the {tile.name.lower()} is at x={col}, y={row}")
