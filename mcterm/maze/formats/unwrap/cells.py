"""Cutting the lines of a grid into cells, whatever separates them."""

import re
from typing import NamedTuple

from mcterm.maze.formats.alphabet import FLOORS
from mcterm.maze.formats.source import Line
from mcterm.maze.model import MAX_SIDE

_NUMBER = r"(?:[-+−]\d{1,4}|255|1000?|(?!00|01)\d{1,2})(?:\.\d*+(?:e[-+]\d+)?)?"
_CELL = rf"(?:{_NUMBER}|\S)"
# Ones among blanks, as in `11 1`, are walls side by side.
_SPACED_NUMBERS = re.compile(rf"(?=.*\d)(?![1 ]*11[1 ]*$)(?:{_CELL} ++){{1,30}}+{_CELL}(?: |$)")
# A number as programs and spreadsheets write it, though not with zeros in front.
_WRITTEN = re.compile(r"[-+−]?(?:0|[1-9]\d{0,8})(?:\.\d*|,\d\d?)?(?:[eE][-+]?\d\d?)?")
PRIVATE_USE = 0xF0000
_MOST_TOKENS = 0xFFF0


class Row(NamedTuple):
    line: Line
    # One character a cell.
    cells: str


def separator_of(sample: list[Line]) -> str:
    """What separates the cells, or nothing if each is one character."""
    heads = [(line.text.strip()[:1000], len(line.text)) for line in sample]
    half = sum(weight for _, weight in heads) / 2
    # With decimal commas, a line holds two of these.
    for char in sorted(",;\t", key=lambda char: -sum(head.count(char) for head, _ in heads)):
        if sum(weight for head, weight in heads if char in head) > half:
            return char
    spaced = sum(weight for head, weight in heads if _SPACED_NUMBERS.match(head))
    return " " if spaced > half or _is_in_columns([head for head, _ in heads]) else ""


def _is_in_columns(texts: list[str]) -> bool:
    """Whether short cells stand several spaces apart, with a symbol of their own for floor."""
    rows = [text.split() for text in texts if not text.replace(" ", "").isdigit()]
    cells = {cell for row in rows for cell in row}
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 3:
        return False
    is_wide = 2 * sum("  " in text for text in texts) > len(rows)
    return is_wide and max(map(len, cells)) < 3 and not cells.isdisjoint(FLOORS + "0OoFf")


class Cutter:
    """Turns lines into rows. A cell such as `-1` becomes one private-use character."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self._chars: dict[str, str] = {}
        self._long: dict[str, str] = {}

    def row(self, line: Line) -> Row:
        if not self.separator:
            return Row(line, line.text)
        tokens = line.text.split(self.separator.strip(" ") or None, 2 * MAX_SIDE)
        for token in set(tokens) - self._chars.keys():
            self._chars[token] = self._char(token)
        cells = "".join(map(self._chars.__getitem__, tokens))
        if len(self._chars) > _MOST_TOKENS:
            self._chars.clear()
        return Row(line, cells.rstrip())

    def symbols(self, chars: list[str]) -> list[str]:
        """What these cells say in the file."""
        tokens = {char: token for token, char in self._long.items()}
        return [tokens.get(char, char) for char in chars]

    def index(self, row: Row, col: int) -> int:
        """Where a cell begins in its line."""
        if not self.separator:
            return col
        rest = row.line.text.split(self.separator.strip(" ") or None, col)
        return len(row.line.text) - (len(rest[col].lstrip()) if col < len(rest) else 0)

    def _char(self, token: str) -> str:
        token = token.strip()
        if len(token) > 1 and token[0] == token[-1] and token[0] in "\"'":
            token = token[1:-1].strip()
        if _WRITTEN.fullmatch(token):
            token = f"{float(token.replace('−', '-').replace(',', '.')) + 0:.10g}"
        token = token or " "
        if len(token) == 1:
            return token
        if len(self._long) == _MOST_TOKENS:
            return self._long.get(token, "\ufffd")
        return self._long.setdefault(token, chr(PRIVATE_USE + len(self._long)))
