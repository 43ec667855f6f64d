"""`--legend`: what the user says a file's characters mean, and the one we suggest."""

import re
import shlex
from collections.abc import Collection, Mapping

from mcterm.errors import McTermError
from mcterm.maze.tiles import PLAIN_TILES, Tile

Meanings = dict[str, Tile]

_NAMES = "|".join(tile.noun for tile in PLAIN_TILES)
_ENTRY = re.compile(rf"({_NAMES})=(.+?)(?:(?:, *| +)(?=[a-z]{{3,}}=)|$)", re.IGNORECASE)
# With more unexplained symbols than this, a file is something other than a maze.
MOST_UNKNOWN = 8


class Legend:
    """Such as `wall=#*,floor=.,start=A`: a tile's name, then its characters or one whole cell."""

    def __init__(self, text: str | None = None) -> None:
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
    def characters(self) -> set[str]:
        return {char for value, _ in self.entries for char in value}

    def meanings(self, symbols: Collection[str]) -> Meanings:
        meanings: Meanings = {}
        for value, tile in self.entries:
            for symbol in [value] if value in symbols else value:
                if meanings.setdefault(symbol, tile) != tile and symbol in symbols:
                    raise McTermError(f"--legend gives {symbol!r} two meanings")
        return meanings

    def option(self, extra: Meanings) -> str:
        """This legend and `extra` as an argument to paste into a shell."""
        entries = [*self.entries, *extra.items()]
        return "--legend " + shlex.quote(",".join(f"{t.name.lower()}={s}" for s, t in entries))

    def puzzle(self, symbol: str, guesses: Meanings) -> str:
        """What to say of a symbol with no sure meaning. `guesses` covers every such symbol."""
        if symbol == "\ufffd":
            return "this is not UTF-8 text; save the file as UTF-8"
        if symbol == "\t":
            return "a tab has no fixed width; use spaces"
        shown = "a blank cell" if symbol == " " else repr(symbol[:20])
        if len(guesses) > MOST_UNKNOWN or not all(map(_can_be_named, guesses)):
            return f"unexpected {shown}; this is not a maze in a known format"
        return f"cannot tell what {shown} means; say so, for example with {self.option(guesses)}"


def _can_be_named(symbol: str) -> bool:
    if len(symbol) > 1:
        return bool(re.fullmatch(r"[\w.+-]{2,8}", symbol))
    return symbol.isprintable() and symbol != "\ufffd"


def describe(meanings: Mapping[str, Tile]) -> str:
    """Such as "legend: floor '.', wall '#', start 'A'"."""
    parts = (
        f"{tile.name.lower()} {' '.join(map(repr, symbols))}"
        for tile in Tile
        if (symbols := sorted(s for s in meanings if meanings[s] == tile))
    )
    return "legend: " + ", ".join(parts)
