"""`--legend`: what the user says a file's symbols mean."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from mcterm.errors import McTermError
from mcterm.maze.model import Cell
from mcterm.maze.tiles import PLAIN_TILES, Tile

Meanings = dict[str, Tile]

# These take the symbol itself, which has to be a number, as their reward.
PAYING = (Tile.EXIT, Tile.BONUS)
NAMEABLE = (*PLAIN_TILES, *PAYING, Tile.KEY, Tile.DOOR)
_NAMES = "|".join(tile.noun for tile in NAMEABLE)
_ENTRY = re.compile(rf"({_NAMES})=(.+?)(?:(?:, *| +)(?=[a-z]{{3,}}=)|$)", re.IGNORECASE)


class ReadingOptions(NamedTuple):
    legend: str | None = None
    start: Cell | None = None
    goal: Cell | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}

    @property
    def flags(self) -> str:
        """As they are typed after a command."""
        ends = {"start": self.start, "goal": self.goal}
        words = [f"--legend {shlex.quote(self.legend)}"] if self.legend else []
        return " ".join(words + [f"--{end} {at[0]},{at[1]}" for end, at in ends.items() if at])


class Legend:
    """Such as `wall=#*,floor=.,start=A`: a tile's name, then its characters or one whole cell."""

    def __init__(
        self, text: str | None = None, start: Cell | None = None, goal: Cell | None = None
    ) -> None:
        """`start` and `goal` are cells that the user gave in place of the file's own."""
        self.start, self.goal = start, goal
        self.entries: list[tuple[str, Tile]] = []
        position = 0
        while text and position < len(text):
            entry = _ENTRY.match(text, position)
            if not entry:
                raise McTermError(
                    f"cannot follow --legend at {text[position:]!r}: write it like "
                    f"'wall=#*,floor=.', using {_NAMES.replace('|', ', ')}"
                )
            self.entries.append((entry[2], Tile[entry[1].upper()]))
            position = entry.end()

    @property
    def ends(self) -> dict[Tile, Cell]:
        given = {Tile.START: self.start, Tile.GOAL: self.goal}
        return {tile: cell for tile, cell in given.items() if cell}

    @property
    def characters(self) -> set[str]:
        return {char for value, _ in self.entries for char in value}

    def meanings(self, symbols: Collection[str]) -> Meanings:
        meanings: Meanings = {}
        for value, tile in self.entries:
            for symbol in [value] if value in symbols else value:
                if meanings.setdefault(symbol, tile) != tile and symbol in symbols:
                    raise McTermError(f"--legend gives {symbol!r} two meanings")
        return meanings


def legend_text(meanings: Mapping[str, Tile]) -> str:
    return ",".join(f"{tile.noun}={symbol}" for symbol, tile in meanings.items())


def form(symbols: Sequence[str]) -> str:
    """A legend for the user to complete. It does not work as it stands, so it cannot mislead."""
    return ",".join(f"?={symbol}" for symbol in symbols)


def describe(meanings: Mapping[str, Tile]) -> str:
    """Such as "legend: floor '.', wall '#', start 'A'"."""
    parts = (
        f"{tile.noun} {' '.join(map(repr, symbols))}"
        for tile in Tile
        if (symbols := sorted(s for s in meanings if meanings[s] == tile))
    )
    return "legend: " + ", ".join(parts)
