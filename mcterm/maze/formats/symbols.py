"""A rectangle of symbols, whether from text, an array or a picture, and reading it as tiles."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import rule_lines, source
from mcterm.maze.formats.legend import PAYING, Legend, Meanings, describe
from mcterm.maze.formats.source import Found, Symbol
from mcterm.maze.tiles import LETTERS, Tile

# With more unexplained symbols than this, a file is something other than a maze.
MOST_UNKNOWN = 12
_NUMBER = re.compile(r"-?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:e[-+]\d\d)?")


@dataclass
class SymbolGrid:
    # Each cell's position in `symbols`.
    index: NDArray[np.integer]
    symbols: list[str]
    # Where the cell at a row and column is in the file, in words.
    place: Callable[[int, int], str] = "row {}, column {}".format

    @classmethod
    def of_canvas(
        cls,
        canvas: NDArray[np.uint32],
        place: Callable[[int, int], str],
        spell: Callable[[list[str]], list[str]] = list,
    ) -> "SymbolGrid":
        """`spell` gives the symbols that the canvas's characters stand for."""
        present = np.bincount(canvas.ravel()) > 0
        chars = [chr(code) for code in np.flatnonzero(present)]
        return cls((present.cumsum(dtype=np.int32) - 1)[canvas], spell(chars), place)

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.index.ravel(), minlength=len(self.symbols))
        return {s: cells for s, cells in zip(self.symbols, counts.tolist(), strict=True) if cells}

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The symbols that are numbers, with their values."""
        return {symbol: float(symbol) for symbol in self.counts if _NUMBER.fullmatch(symbol)}

    def values(self, table: Mapping[str, float]) -> NDArray[np.float64]:
        """Each cell's entry in `table`, or 0 if it has none."""
        return np.take(np.array([table.get(each, 0) for each in self.symbols], float), self.index)

    def where(self, symbols: Collection[str]) -> NDArray[np.bool_]:
        return np.take(np.array([each in symbols for each in self.symbols], bool), self.index)

    def read(
        self, family: str, usual: Meanings, legend: Legend, unsure: Collection[str] = ()
    ) -> Found:
        """The legend comes before the `usual` meanings. A symbol in neither is floor for now."""
        told = legend.meanings(self.counts)
        meanings = {s: told.get(s, usual.get(s, Tile.FLOOR)) for s in self.counts}
        doubts = {s for s in self.counts if s not in told and (s in unsure or s not in usual)}
        doubt = self._doubt(doubts, doubts - usual.keys()) if doubts else ""
        table = np.array([meanings.get(symbol, 0) for symbol in self.symbols], np.uint8)
        commonest = sorted(self.counts.items(), key=lambda item: -item[1])
        symbols = [Symbol(s, cells, meanings[s], s not in doubts) for s, cells in commonest]
        notes = [describe(meanings)]
        tiles, numbers = table[self.index], self._numbers(meanings)
        return Found(family, tiles, notes=notes, numbers=numbers, symbols=symbols, doubt=doubt)

    def _numbers(self, meanings: Meanings) -> NDArray[np.float64] | None:
        """Rewards, and which key opens a door: the one with its letter, or else the first."""
        keys = sorted({symbol.lower() for symbol, tile in meanings.items() if tile == Tile.KEY})
        if len(keys) > len(LETTERS):
            raise McTermError(f"a maze can have at most {len(LETTERS)} keys")
        numbers: dict[str, float] = {}
        for symbol, tile in meanings.items():
            if tile in (Tile.KEY, Tile.DOOR):
                numbers[symbol] = keys.index(symbol.lower()) if symbol.lower() in keys else 0
            elif tile in PAYING:
                if symbol not in self.numbers:
                    raise McTermError(f"{spoken(symbol)} is no number, so it cannot be a reward")
                numbers[symbol] = rule_lines.number("a reward", symbol, rule_lines.MAX_REWARD)
        return self.values(numbers) if numbers else None

    def _doubt(self, doubts: set[str], unknown: set[str]) -> str:
        unusable = {symbol for symbol in unknown if not _can_be_named(symbol)}
        row, col = source.first_true(self.where(unusable or unknown or doubts))
        symbol, place = self.symbols[self.index[row, col]], self.place(row, col)
        if not unusable and len(unknown) <= MOST_UNKNOWN:
            return f"{place}: cannot tell what {spoken(symbol)} means"
        causes = {
            "\ufffd": "this is not UTF-8 text; save the file as UTF-8",
            "\t": "a tab has no fixed width; use spaces",
        }
        other = f"unexpected {spoken(symbol)}; this is not a maze in a known format"
        raise McTermError(f"{place}: {causes.get(symbol, other)}")


def spoken(symbol: str) -> str:
    return "a blank cell" if symbol == " " else repr(symbol[:20])


def _can_be_named(symbol: str) -> bool:
    if len(symbol) > 1:
        return bool(re.fullmatch(r"[\w.+-]{2,12}", symbol))
    return symbol.isprintable() and symbol != "\ufffd"
