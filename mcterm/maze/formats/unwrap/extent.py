"""Telling a grid's rows from the title, sizes and remarks around it.

Dropping a row because it holds a typo would be a silent misread, so a line that looks at all like
its neighbours is kept, and the typo is then reported.
"""

import re
from collections import Counter
from collections.abc import Collection

from mcterm.maze.formats.alphabet import FLOORS, MARKERS, WALLS
from mcterm.maze.formats.source import Line, excerpt
from mcterm.maze.formats.unwrap.cells import Row
from mcterm.maze.formats.unwrap.rulers import is_ruler

_WORD = re.compile(r"[^\W\d_]{2,}")
_UNSPEAKABLE = re.compile(r"(.)\1\1|^[^aeiouy]{5,}$")
_NUMBERS = re.compile(r"[\s(\[]*\d{1,4}(?:[\s,;x×()\[\]]+\d{1,4}){0,5}[\s,;)\]]*")
_FENCE = re.compile(r"```\w*|\"\"\"|'''")
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_BANNER = re.compile(r"(\W+) [^\W\d_]{3}[\w ]* \1")
# Letters that stand side by side in a grid without being a word.
_GRID_LETTERS = (set("sfhgcm"), set("wagl"), set("xosge"), set("wosge"))


def is_prose(text: str, legend: set[str] | None = None) -> bool:
    text = text[:500]
    chars = {char.lower() for char in set(text) - (legend or set()) if char.isalpha()}
    if any(chars <= letters for letters in _GRID_LETTERS):
        return False
    return any(map(_is_word, _WORD.findall(text.lower())))


def _is_word(letters: str) -> bool:
    return not letters.isascii() or (len(set(letters)) > 2 and not _UNSPEAKABLE.search(letters))


def numbers_in(text: str) -> list[int]:
    """The numbers on a line such as `13,13`, or none if it holds anything else."""
    return [int(n) for n in re.findall(r"\d+", text)] if _NUMBERS.fullmatch(text[:200]) else []


def grid_rows(rows: list[Row], prose: set[Line], sure: Collection[Row] = ()) -> list[Row]:
    """The rows from the grid's first to its last. `prose` is the lines that hold words."""
    plain = _without_trimmings(rows, prose)
    if not plain:
        return []
    shape = _Shape([row for row in plain if row.line not in prose] or plain)
    fitting = {row for row in plain if shape.fits(row, row.line in prose)}
    kept = [i for i, row in enumerate(rows) if row in fitting or row in sure]
    if not kept:
        return []
    for i in sorted(set(range(kept[0], kept[-1])) - set(kept)):
        line = rows[i].line
        if line in prose:
            cause = "keep one maze in a file, and begin comments with ';'"
            raise line.error(line.indent, f"text inside the grid, {excerpt(line.text)}; {cause}")
    return rows[kept[0] : kept[-1] + 1]


def _without_trimmings(rows: list[Row], prose: set[Line]) -> list[Row]:
    """Drop what can be as wide as a row yet is none: fences, rulers and a title's decoration."""
    texts = [row.line.text.strip() for row in rows]
    if len(rows) > 2 and rows[0].line in prose:
        if _UNDERLINE.fullmatch(texts[1]) and not any(texts[1][0] in text for text in texts[2:]):
            texts[1] = ""
        elif _BANNER.fullmatch(texts[0][:200]) and set(texts[1]) == {texts[0][0]}:
            texts[0] = ""
    return [
        row
        for row, text in zip(rows, texts, strict=True)
        if text and not _FENCE.fullmatch(text) and not is_ruler(text)
    ]


class _Shape:
    """The width and alphabet of the typical row."""

    def __init__(self, rows: list[Row]) -> None:
        rows = [row for row in rows if not numbers_in(row.line.text)] * 2 + rows
        weights: Counter[int] = Counter()
        for row in rows:
            weights[len(row.cells)] += len(row.cells.strip()) * len(row.cells)
        self.length = max(weights, key=lambda length: weights[length])
        typical = [row for row in rows if len(row.cells) == self.length]
        self.width = max(len(row.cells.strip()) for row in typical)
        wordless = [row for row in typical if not numbers_in(row.line.text)] or typical
        self.alphabet = set().union(*(row.cells[:500] for row in wordless))
        if self.alphabet & set("01"):
            self.alphabet |= set("01234")

    def fits(self, row: Row, prose: bool) -> bool:
        cells = row.cells.strip()
        ink = cells[:5000].replace(" ", "")
        if not ink:
            return False
        same_width = len(row.cells) == self.length
        if numbers := numbers_in(row.line.text):
            return self._fits_numbers(cells, numbers, same_width)
        if prose:
            share = sum(char in self.alphabet for char in ink) / len(ink)
            near = abs(len(cells) - self.width) <= max(1, self.width // 4)
            return (near and share >= (0.4 if same_width else 0.5)) or self._holds_a_row(cells)
        known = self.alphabet | set(WALLS[:-1] + FLOORS[0] + MARKERS + "HC~Msg")
        share = sum(char in known for char in ink) / len(ink)
        return share >= 0.5 or (same_width and not _is_heading(row))

    def _fits_numbers(self, cells: str, numbers: list[int], same_width: bool) -> bool:
        familiar = sum(char in self.alphabet and char != " " for char in cells)
        if same_width:
            return familiar > len(cells) / 2 and " " not in cells
        # A row with a cell too few or too many, unless it states the size.
        long_enough = len(cells) >= min(3, self.width - 1)
        return familiar == len(cells) and long_enough and not {self.width} & set(numbers)

    def _holds_a_row(self, cells: str) -> bool:
        """Whether this is a whole row with a remark beside it."""
        mask = "".join("x" if char in self.alphabet else " " for char in cells[:5000])
        return any(
            len(cells[run.start() : run.end()].strip()) >= max(self.width, 3)
            for run in re.finditer("x+", mask)
        )


def _is_heading(row: Row) -> bool:
    """A spreadsheet's column names."""
    return row.cells != row.line.text and len(set(row.cells)) == len(row.cells) > 2
