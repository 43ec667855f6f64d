"""Mazes pasted from source code or JSON, as nested lists or quoted rows. Nothing is ever run."""

import re
from collections.abc import Iterator
from itertools import islice

from mcterm.maze.formats.alphabet import MARKERS, WALLS
from mcterm.maze.formats.source import MAX_LINES, Line, split_lines, too_large
from mcterm.maze.formats.unwrap.blanks import is_walled
from mcterm.maze.formats.unwrap.extent import is_prose

_DEEP = re.compile(r"[\[{(](?:\s*+[\[{(]){4}")
_LIST = re.compile(r"[\[{(]((?:[^\[\]{}()'\"]++|'[^'\n]{0,24}'|\"[^\"\n]{0,24}\")++)[\]})]")
_MATRIX = re.compile(r"\[((?:%[^\n]*+|[^\[\]%'\"]++)++)\]")
_CELL = re.compile(r"[-+]?[\d.]+|\w")
_STRING = re.compile(r"\"([^\"\n]{2,}+)\"|'([^'\n]{2,}+)'")
_REMARK = r"(?:#|//)[^\n]*+|/\*[^*]*+\*/"
_BETWEEN_LISTS = re.compile(rf"(?:[\s,;\\]++|{_REMARK})*+")
_BETWEEN_STRINGS = re.compile(rf"(?:[\s,+\\\[\]()]++|list|{_REMARK})*+")
# Two cells or more, and not two whole rows in quotes.
_CELLS = re.compile(rf"(?!\s*+(?:(?:{_STRING.pattern})[\s,]*+){{2}})\s*+[^\s,]++[\s,]++\S")

Run = list[re.Match[str]]


def unwrap(text: str) -> list[Line] | None:
    """The file's lines with the brackets or quotes taken off its rows, if it has any."""
    brackets = sum(map(text.count, "[{("))
    if brackets and (deep := _DEEP.search(text)):
        raise _line_at(text, deep.start()).error(0, "lists are nested too deeply to be a maze")
    if brackets > MAX_LINES:
        raise too_large(f"more than {MAX_LINES:,} lists")

    lists = (
        (match for match in _LIST.finditer(text) if _CELLS.match(match[1])) if brackets else None
    )
    run = _longest_run(text, lists, _BETWEEN_LISTS) if lists else []
    if len(run) < 2 and (matrix := _matrix(text)):
        return matrix
    # A solution listed as pairs beside a maze is not the maze.
    pairs = all(len(match[1][:99].replace(",", " ").split()) < 3 for match in run)
    alone = bool(run) and not re.search(r"[\d#]", text[: run[0].start()] + text[run[-1].end() :])
    if not (run and (alone or (len(run) > 1 and not pairs))):
        quoted = "'" in text or '"' in text
        run = _longest_run(text, _STRING.finditer(text), _BETWEEN_STRINGS) if quoted else []
        rows = [_inner(match) for match in run]
        if len(rows) < 2 or 2 * sum(map(is_prose, rows)) > len(rows) or len(max(rows, key=len)) < 3:
            return None
        if has_floor_at_its_edge(rows):
            # Once the quotes are off, these spaces would pass for indentation or blank lines.
            return _lines(text, run, space=".")
    return _lines(text, run)


def _matrix(text: str) -> list[Line]:
    """One pair of brackets round rows that end at a semicolon or a line's end, as in MATLAB."""
    match = max(_MATRIX.finditer(text), key=lambda match: len(match[1]), default=None)
    if not match:
        return []
    first, rows = _line_at(text, match.start(1)), []
    for line in split_lines(match[1], first.number):
        margin = first.offset if line.number == first.number else 0
        code = line.text.partition("%")[0].partition("...")[0]
        rows += [
            Line(line.number, row[0].replace(",", " "), margin + row.start())
            for row in re.finditer(r"[^;\s][^;]*", code)
        ]
    cells = [row.text[:200].split() for row in rows]
    is_matrix = len(rows) > 1 and all(len(row) > 1 and _CELL.fullmatch(row[0]) for row in cells)
    return rows if is_matrix else []


def has_floor_at_its_edge(rows: list[str]) -> bool:
    """Whether quoted rows with no outer wall have a whole row or side of spaces."""
    is_plain = set("".join(rows)) <= set(WALLS.replace("%", "") + MARKERS + " ")
    if not is_plain or len(set(map(len, rows))) > 1 or not any(row[1::2].strip() for row in rows):
        return False
    sides = ("".join(row[side] for row in rows) for side in (0, -1))
    return any(map(str.isspace, (*rows, *sides))) and not is_walled(rows)


def _longest_run(text: str, matches: Iterator[re.Match[str]], between: re.Pattern[str]) -> Run:
    runs: list[Run] = [[]]
    for match in islice(matches, MAX_LINES):
        if runs[-1] and not between.fullmatch(text, runs[-1][-1].end(), match.start()):
            runs.append([])
        runs[-1].append(match)
    return max(runs, key=lambda run: sum(match.end() - match.start() for match in run))


def _inner(match: re.Match[str]) -> str:
    row = match[match.lastindex or 0].replace("\n", " ")
    return row.removesuffix("\\n").removesuffix("\\\\")


def _lines(text: str, run: Run, space: str = " ") -> list[Line]:
    """What surrounds the rows is kept, since a row that lost its bracket may be among it."""
    before, after = text[: run[0].start()], text[run[-1].end() :]
    number, position = before.count("\n") + 1, len(before)
    if "\n" in run[0][0] or (text.lstrip().startswith("{") and '":' in before):
        # In JSON laid out one number a line, the lines mean nothing.
        before, after = " ".join(before.split()), " ".join(after.split())
    lines = split_lines(before)
    margin = position - text.rfind("\n", 0, position) - 1
    for match in run:
        breaks = text.count("\n", position, match.start())
        if breaks:
            margin = match.start() - text.rfind("\n", position, match.start()) - 1
        else:
            margin += match.start() - position
        number, position = number + breaks, match.start()
        lines.append(Line(number, _inner(match).replace(" ", space), margin + 1))
    lines += split_lines(after, number + run[-1][0].count("\n"))
    return [line for line in lines if line.text.strip("[]{}(),;\\ \t") or line.text.isspace()]


def _line_at(text: str, position: int) -> Line:
    return Line(text.count("\n", 0, position) + 1, "", position - text.rfind("\n", 0, position) - 1)
