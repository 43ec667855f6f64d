"""From a file's bytes to a maze: take out our comments, then find the reader that fits."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import webencodings

from mcterm.errors import McTermError
from mcterm.maze.formats.comments import Comments
from mcterm.maze.formats.ends import check_stated_size, place_ends
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.own import read_format_2, with_rules
from mcterm.maze.formats.readers.grid import read_grid
from mcterm.maze.formats.readers.hexwalls import read_hex
from mcterm.maze.formats.readers.movingai import read_movingai
from mcterm.maze.formats.readers.thin import read_thin
from mcterm.maze.formats.readers.underscore import read_underscore
from mcterm.maze.formats.source import (
    MAX_LINES,
    Found,
    Line,
    excerpt,
    filled,
    split_lines,
    too_large,
)
from mcterm.maze.formats.unwrap.literal import unwrap
from mcterm.maze.formats.unwrap.markup import unmark, without_bullets
from mcterm.maze.model import Maze, Tile

# Holds the largest maze in its most wasteful form: thin walls in UTF-16.
MAX_BYTES = 80 * 2**20

# A whole line, or the end of one where words follow. Otherwise `;` may be separating cells.
_COMMENT = re.compile(r"[ \t]*;(.*)|([^;]*[ \t]);(?=[^;]*[^\W\d_]{2})([^;]*)")
# Cells parted by semicolons, of which the first may be empty.
_RECORD = re.compile(r"(?: *+[^;\s]?+ *+;){2,}+ *+[^;\s]?+ *+")
# Zero-width spaces and emoji selectors, which come along when a maze is pasted.
_INVISIBLE = re.compile("[\u200b\ufe0f]")
# Stands for a comment that was taken out, so that line numbers hold and no blank line appears.
_TAKEN = "\x02"


@dataclass(frozen=True)
class Reading:
    maze: Maze
    format: str
    # Whether saving over the file in our format would lose nothing and keep its conventions.
    native: bool
    # How the file was read: the legend chosen, where the ends came from, lines passed over.
    notes: tuple[str, ...]
    fingerprint: str
    path: Path | None = None
    bundled: bool = False


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_maze(data: bytes, *, legend: str | None = None, find_ends: bool = True) -> Reading:
    """Without `find_ends`, only markers in the maze itself give a start or a goal."""
    told = Legend(legend)
    if len(data) > MAX_BYTES:
        raise too_large(f"more than {MAX_BYTES >> 20} MB")
    text, encoding = webencodings.decode(data, "utf-8")
    if any(chr(code) in text for code in range(9)):
        raise McTermError("this is a binary file, not text in UTF-8 or marked UTF-16")
    as_we_write = encoding.name == "utf-8" and "\r" not in text and "\ufffd" not in text

    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    comments, text = _take_comments(text)
    text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u3000", " ")
    literal = None
    if not comments.versioned:
        literal = unwrap(without_bullets(text.replace(_TAKEN, ""))) or unmark(text)
    lines = [line for line in literal or split_lines(text) if line.text != _TAKEN]
    if not any(line.text.strip() for line in lines):
        raise McTermError("the file holds no maze" if text.strip() else "the file is empty")

    if comments.version == 2:
        return Reading(read_format_2(lines, comments), "mcterm", as_we_write, (), fingerprint(data))

    found = _read_family(lines, told, comments.versioned)
    check_stated_size(found)
    if find_ends and not comments.versioned and found.format not in ("movingai", "hex"):
        place_ends(found)
    if found.aside:
        more = f" and {len(found.aside) - 1} more" * (len(found.aside) > 1)
        first = found.aside[0]
        found.notes.append(f"not part of the maze: line {first.number} {excerpt(first.text)}{more}")

    # Other programs read micromouse files too, and would trip over our comment lines.
    ours = found.ours and not literal and (found.walls is None or comments != Comments())
    return Reading(
        with_rules(found.tiles, found.walls, None, comments, lines),
        "mcterm" if comments.versioned or (ours and not found.notes) else found.format,
        ours and as_we_write and not found.notes,
        tuple(found.notes),
        fingerprint(data),
    )


def _take_comments(text: str) -> tuple[Comments, str]:
    comments = Comments()
    if ";" not in text or text.count("\n") > MAX_LINES:
        return comments, text
    lines, kept = split_lines(text), []
    records = _records(lines)
    for line in lines:
        may_be_comment = ";" in line.text and (comments.versioned or line not in records)
        if match := _COMMENT.fullmatch(line.text) if may_be_comment else None:
            remark = match[match.lastindex or 0]
            try:
                comments.add(remark, line.number)
            except McTermError as error:
                raise line.error(len(line.text) - len(remark.lstrip()), str(error)) from None
        kept.append((match[2] or _TAKEN) if match else line.text)
    return comments, "\n".join(kept)


def _records(lines: list[Line]) -> set[Line]:
    """The rows of a spreadsheet saved with semicolons, or none if this is no such file."""
    solid = filled(lines)
    records = {line for line in lines if _RECORD.fullmatch(line.text[:200])}
    has_cells = any(line.text.strip("; ") for line in records)
    return records if has_cells and 2 * len(records) > len(solid) else set()


def _read_family(lines: list[Line], legend: Legend, ours: bool) -> Found:
    if ours:
        return read_thin(lines, legend, exact=True) or read_grid(lines, legend, exact=True)
    if legend.meanings("|").get("|") == Tile.WALL:
        # Strokes that are tiles in their own right, as in a ray caster's map.
        return read_grid(lines, legend)
    return (
        read_movingai(lines, legend)
        or read_underscore(lines)
        or read_thin(lines, legend)
        or read_hex(lines)
        or read_grid(lines, legend)
    )
