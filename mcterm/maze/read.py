"""From a file's bytes, or from Python values, to a maze: find the reader that fits."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np
import webencodings

from mcterm.errors import McTermError
from mcterm.maze.formats.comments import Comments
from mcterm.maze.formats.ends import check_stated_size, place_ends, with_ends
from mcterm.maze.formats.legend import NAMEABLE, Legend, ReadingOptions, form
from mcterm.maze.formats.own import read_format_2, version_hint, with_rules
from mcterm.maze.formats.readers.arrays import load_npy, read_array, spelt
from mcterm.maze.formats.readers.grid import read_grid
from mcterm.maze.formats.readers.hexwalls import read_hex
from mcterm.maze.formats.readers.movingai import read_movingai
from mcterm.maze.formats.readers.not_grids import refuse_lists
from mcterm.maze.formats.readers.thin import read_thin
from mcterm.maze.formats.readers.underscore import read_underscore
from mcterm.maze.formats.readers.wall_lists import read_maz, read_wall_list
from mcterm.maze.formats.source import Found, Line, Symbol, excerpt, split_lines, too_large
from mcterm.maze.formats.unwrap.literal import has_floor_at_its_edge, unwrap
from mcterm.maze.formats.unwrap.markup import unmark, without_bullets
from mcterm.maze.formats.unwrap.remarks import TAKEN, take_comments
from mcterm.maze.model import Cell, Maze, Tile

# Holds the largest maze in its most wasteful form: thin walls in UTF-16.
MAX_BYTES = 80 * 2**20

# How PNG, GIF, JPEG and BMP files begin.
_PICTURE = re.compile(rb"\x89PNG|GIF8[79]a|\xff\xd8\xff|BM.{4}\0{4}", re.DOTALL)
# Zero-width spaces and emoji selectors, which come along when a maze is pasted.
_INVISIBLE = re.compile("[\u200b\ufe0f]")


@dataclass(frozen=True)
class Reading:
    maze: Maze
    format: str
    # Whether saving over the file in our format would lose nothing and keep its conventions.
    native: bool
    # How the file was read: the legend chosen, where the ends came from, lines passed over.
    notes: tuple[str, ...]
    fingerprint: str = ""
    path: Path | None = None
    bundled: bool = False
    symbols: tuple[Symbol, ...] = ()
    # Empty unless this is a draft, in which some symbols are not sure.
    doubt: str = ""
    # Whether it names a version of our format, which leaves nothing to ask.
    is_versioned: bool = False
    options: ReadingOptions = field(default_factory=ReadingOptions)
    # The file, so that it can be read again with another legend.
    data: bytes = field(default=b"", repr=False)


class SymbolsInDoubt(McTermError):
    """The user has to say what some symbols mean. `draft` is the file as read without that."""

    def __init__(self, draft: Reading, name: str = "") -> None:
        self.draft, self.name = draft, name
        counts = ", ".join(
            f"{s.text!r} x{s.cells} {s.tile.noun if s.sure else '?'}" for s in draft.symbols
        )
        blank = shlex.quote(form([symbol.text for symbol in draft.symbols if not symbol.sure]))
        *names, last = (tile.noun for tile in NAMEABLE)
        how = f"give --legend {blank} with each ? changed to {', '.join(names)} or {last}"
        if draft.path:
            how = f"open it in the app to choose, or {how}"
        where = f"{name}: " if name else ""
        super().__init__(f"{where}{draft.doubt}. Its symbols are {counts}; {how}")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.draft, self.name)


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_maze(
    data: bytes, *, legend: str | None = None, start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """`start` and `goal` replace the file's own."""
    return _without_doubt(draft_reading(data, legend=legend, start=start, goal=goal))


def maze_from(
    value: Any, *, legend: str | None = None, start: Cell | None = None, goal: Cell | None = None
) -> Maze:
    """The maze in a text, a list of strings, a list of lists or an array."""
    try:
        array = None if isinstance(value, str) else np.asarray(value)
        if array is not None and array.dtype == object:
            array = np.array(array.tolist())
    except ValueError:
        raise McTermError("the rows of a maze must all have the same length") from None
    told = Legend(legend, start, goal)
    reading = _read_text(value, told) if array is None else _read_cells(array, told)
    return _without_doubt(reading).maze


def draft_reading(
    data: bytes, *, legend: str | None = None, start: Cell | None = None, goal: Cell | None = None
) -> Reading:
    """As `read_maze`, except that symbols in doubt are reported in the reading and not raised."""
    reading = _read_bytes(data, Legend(legend, start, goal))
    options = ReadingOptions(legend, start, goal)
    return replace(reading, fingerprint=fingerprint(data), options=options, data=data)


def is_picture(data: bytes) -> bool:
    return bool(_PICTURE.match(data))


def shown_as_text(data: bytes) -> str:
    """The beginning of a file that has been read, for people to look at."""
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        rows = np.atleast_2d(load_npy(data).squeeze())[:200, :200].tolist()
        return "\n".join(" ".join(map(spelt, row)) for row in rows)
    text: str = webencodings.decode(data[: 2**20], "utf-8")[0]
    return "\n".join(wrap(data.hex(" "), 48)) if _is_binary(text) else text


def _is_binary(text: str) -> bool:
    return any(chr(code) in text for code in range(9))


def _without_doubt(reading: Reading) -> Reading:
    if reading.doubt:
        raise SymbolsInDoubt(reading)
    return reading


def _read_bytes(data: bytes, legend: Legend) -> Reading:
    if len(data) > MAX_BYTES:
        raise too_large(f"more than {MAX_BYTES >> 20} MB")
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _read_cells(load_npy(data), legend)
    if is_picture(data):
        # Pillow and SciPy are slow to import.
        from mcterm.maze.formats.readers.picture import read_picture

        return _finish(read_picture(data, legend), legend)
    text, encoding = webencodings.decode(data, "utf-8")
    if _is_binary(text):
        if found := read_maz(data):
            return _finish(found, legend)
        raise McTermError("this is a binary file, not text in UTF-8 or marked UTF-16")
    reading = _read_text(text, legend)
    as_we_write = encoding.name == "utf-8" and "\r" not in text and "\ufffd" not in text
    return replace(reading, native=reading.native and as_we_write)


def _read_cells(array: np.ndarray, legend: Legend) -> Reading:
    if array.ndim != 1 or array.dtype.kind != "U" or not array.size:
        return _finish(read_array(array, legend), legend)
    rows = array.tolist()
    text = "\n".join(row.rstrip("\r\n") for row in rows)
    return _read_text(text.replace(" ", ".") if has_floor_at_its_edge(rows) else text, legend)


def _read_text(text: str, legend: Legend) -> Reading:
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    comments, text = take_comments(text)
    text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u3000", " ")
    # Strokes may be tiles in their own right, as in a ray caster's map.
    bars_are_tiles = legend.meanings("|").get("|") == Tile.WALL
    literal = None
    if not comments.versioned:
        if found := read_wall_list(text):
            return _finish(found, legend, comments)
        literal = unwrap(without_bullets(text.replace(TAKEN, "")))
        literal = literal or (None if bars_are_tiles else unmark(text))
    lines = [line for line in literal or split_lines(text) if line.text != TAKEN]
    if not any(line.text.strip() for line in lines):
        raise McTermError("the file holds no maze" if text.strip() else "the file is empty")

    if comments.version == 2:
        maze = with_ends(read_format_2(lines, comments), legend)
        return Reading(maze, "mcterm", True, (), is_versioned=True)
    if comments.versioned:
        try:
            found = read_thin(lines, legend, exact=True) or read_grid(lines, legend, exact=True)
        except McTermError as error:
            raise McTermError(f"{error}{version_hint(lines, comments)}") from None
        if found.doubt:
            found.doubt += version_hint(lines, comments)
        found.says_ends = True
    else:
        found = read_grid(lines, legend) if bars_are_tiles else _read_family(lines, legend)
    check_stated_size(found)
    # Other programs read micromouse files too, and would trip over our comment lines.
    found.ours &= not literal and (found.walls is None or comments != Comments())
    return _finish(found, legend, comments, lines)


def _read_family(lines: list[Line], legend: Legend) -> Found:
    refuse_lists(lines)
    return (
        read_movingai(lines, legend)
        or read_underscore(lines)
        or read_thin(lines, legend)
        or read_hex(lines)
        or read_grid(lines, legend)
    )


def _finish(
    found: Found, legend: Legend, comments: Comments | None = None, lines: Sequence[Line] = ()
) -> Reading:
    comments = comments or Comments()
    # In a draft the ends may fit only once the symbols are known.
    lenient = suppress(McTermError) if found.doubt else nullcontext()
    if not (legend.start and legend.goal):
        with lenient:
            place_ends(found)
    maze = with_rules(found.tiles, found.walls, found.numbers, comments, list(lines))
    with lenient:
        maze = with_ends(maze, legend)
    if found.aside:
        first, *others = found.aside
        more = f" and {len(others)} more" if others else ""
        found.notes.append(f"not part of the maze: line {first.number} {excerpt(first.text)}{more}")

    ours = found.ours and not found.notes
    return Reading(
        maze,
        "mcterm" if comments.versioned or ours else found.format,
        ours,
        tuple(found.notes),
        symbols=tuple(found.symbols),
        doubt=found.doubt,
        is_versioned=comments.versioned,
    )
