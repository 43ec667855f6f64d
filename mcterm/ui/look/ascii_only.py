"""Stand-ins for every character that a terminal without UTF-8 cannot show."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_GROUPS = {
    "-": "─━═╌╍┄┅┈┉╴╶╸╺╼╾▔−–—‐▄",
    "|": "│┃║╎╏┆┇┊┋╵╷╹╻▏▎▍▌▋▊▉▐▕",
    "_": "▁",
    ".": "·…░▂▃",
    ":": "▒",
    "=": "▅≡",
    "#": "█▇▓■",
    "*": "★☆•◆▆",
    '"': "▀“”",
    "'": "‘’",
    "^": "↑▲▴⇧⇑⇡⇈↗↖",
    ">": "→⇒⇢⇉▶▸►❯›»≥",
    "v": "↓⇓⇣⇊↘↙▼▾✓✔",
    "<": "←⇐⇠⇇◀◂◄‹«≤⏎↵",
    "o": "●◎○◉◦°",
    "x": "×✕✗✘╳",
    "~": "≈∞",
    "+": "±",
    "/": "╱÷",
    "\\": "╲",
    "!": "⚠≠",
    "a": "α",
    "d": "δ",
    "D": "Δ",
    "e": "ε",
    "g": "γ",
    "l": "λ",
    "p": "π",
    "r": "ρ",
    "s": "σ",
    "S": "Σ",
    "u": "μµ",
    " ": "\u2800🔎",
}
_STAND_INS = {char: plain for plain, chars in _GROUPS.items() for char in chars}


@lru_cache(4096)
def _stand_in(char: str) -> str:
    """ASCII of the same width as `char`, so that nothing on the line moves."""
    base = unicodedata.normalize("NFKD", char)[0]
    if char in _STAND_INS:
        plain = _STAND_INS[char]
    elif base.isascii():
        plain = base
    elif "\u2500" <= char <= "\u259f":  # Corners, junctions and quadrants.
        plain = "+"
    elif "\u2800" <= char <= "\u28ff":  # Braille, as charts use.
        plain = "."
    else:
        plain = "?"
    return plain * cell_len(char)


def to_ascii(text: str) -> str:
    if text.isascii():
        return text
    width = cell_len(text)
    return "".join(map(_stand_in, text))[:width].ljust(width)


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


ASCII_ONLY = AsciiOnly()
