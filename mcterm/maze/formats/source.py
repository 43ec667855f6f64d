"""What every reader takes and gives: numbered lines in, tiles and notes out."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import MAX_SIDE, Tile
from mcterm.words import count

Mask = NDArray[np.bool_]

# Room for the tallest thin-wall maze, double spaced, with notes around it.
MAX_LINES = 10 * MAX_SIDE


class Line(NamedTuple):
    number: int
    text: str
    # How many characters of the file's line come before `text`.
    offset: int = 0

    def error(self, index: int, cause: str) -> McTermError:
        return McTermError(f"{self.place(index)}: {cause}")

    def place(self, index: int) -> str:
        return f"line {self.number}, column {self.offset + index + 1}"

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def cut(self, margin: int) -> "Line":
        return Line(self.number, self.text[margin:], self.offset + margin)


class Symbol(NamedTuple):
    """A character, a cell of several characters, or a colour, and how it is read."""

    text: str
    cells: int
    tile: Tile
    # If not, `tile` only stands in until the user says.
    sure: bool


@dataclass
class Found:
    format: str
    tiles: NDArray[np.uint8]
    walls: NDArray[np.uint8] | None = None
    notes: list[str] = field(default_factory=list)
    # The reward of each exit or bonus.
    numbers: NDArray[np.float64] | None = None
    # Lines above and below the maze that are no part of it.
    aside: list[Line] = field(default_factory=list)
    # Whether the maze is drawn as we would write it.
    ours: bool = False
    # Whether the format itself says where any start and goal are, so that none is looked for.
    says_ends: bool = False
    symbols: list[Symbol] = field(default_factory=list)
    # Where and why the symbols that are not sure are in doubt.
    doubt: str = ""

    def question(self, symbols: Collection[str], why: str) -> None:
        """Put `symbols` in doubt."""
        self.doubt = why
        self.symbols = [s._replace(sure=s.sure and s.text not in symbols) for s in self.symbols]


def split_lines(text: str, first: int = 1) -> list[Line]:
    if text.count("\n") > MAX_LINES:
        raise too_large(f"more than {MAX_LINES:,} lines")
    return [Line(number, line) for number, line in enumerate(text.split("\n"), first)]


def filled(lines: list[Line]) -> list[Line]:
    """The lines that hold something, without their trailing spaces."""
    return [line._replace(text=text) for line in lines if (text := line.text.rstrip())]


def check_size(rows: int, cols: int) -> None:
    if max(rows, cols) > MAX_SIDE:
        raise too_large(f"more than {MAX_SIDE} {'rows' if rows > MAX_SIDE else 'columns'}")


def too_large(what: str) -> McTermError:
    return McTermError(f"too large: {what}; the limit is {MAX_SIDE}x{MAX_SIDE} cells")


def canvas_of(texts: list[str], fill: str = " ") -> NDArray[np.uint32]:
    """The lines' code points as a rectangle."""
    width = max(1, *map(len, texts))
    padded = np.array([text.ljust(width, fill) for text in texts], f"U{width}")
    return padded.view(np.uint32).reshape(len(texts), width)


def look_up(canvas: NDArray[np.uint32], values: dict[str, int]) -> NDArray[np.uint8]:
    """Each character's value, or 0 if it has none."""
    table = np.zeros(0x110000, np.uint8)
    table[[ord(char) for char in values]] = list(values.values())
    return table[canvas]


def ring(shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """The cells on the edge of a grid."""
    edge = np.ones(shape, bool)
    edge[1:-1, 1:-1] = False
    return edge


def first_true(mask: NDArray[np.bool_]) -> tuple[int, int]:
    return divmod(int(mask.argmax()), int(mask.shape[1]))


def uneven(cells: int, expected: str) -> str:
    return f"this row has {count(cells, 'cell')} where {expected}"


def excerpt(text: str) -> str:
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")
