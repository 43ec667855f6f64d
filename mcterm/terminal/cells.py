"""Styled text as terminal cells, and cells as few bytes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color, ColorSystem
from rich.style import Style

# Text, then the SGR codes of its attributes, colour and background. The columns that a wide
# character spills into have no text. A blank has no colour, so it never costs a change of one.
Cell = tuple[str, str, str | None, str]
BLANK: Cell = (" ", "", None, "49")
PLAIN = "\x1b[m"

_ATTRIBUTES = {"bold": 1, "dim": 2, "italic": 3, "underline": 4, "reverse": 7, "strike": 9}
# Latin, Greek, arrows, box lines, blocks, shapes and braille: one column in every terminal.
_NARROW = re.compile(
    "[ -~\xa0-\xac\xae-\u02ff\u0370-\u03ff\u2190-\u22ff\u2500-\u25fc★\u2800-\u28ff]*"
)
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")
# Runs of blanks longer than this are cheaper to erase than to write.
_WORTH_ERASING = 10


@lru_cache(4096)
def _codes(style: Style, system: ColorSystem) -> tuple[str, str, str]:
    colour, ground = (
        (each or Color.default()).downgrade(system) for each in (style.color, style.bgcolor)
    )
    return (
        ";".join(str(code) for name, code in _ATTRIBUTES.items() if getattr(style, name)),
        ";".join(colour.get_ansi_codes()),
        ";".join(ground.get_ansi_codes(foreground=False)),
    )


def _columns(text: str) -> Sequence[str]:
    if _NARROW.fullmatch(text):
        return text
    text = _CONTROLS.sub("", text)
    glyphs: list[str] = []
    for char in text:
        if glyphs and (not cell_len(char) or cell_len(glyphs[-1] + char) == cell_len(glyphs[-1])):
            glyphs[-1] += char
        else:
            glyphs.append(char)
    return ["" if spill else glyph for glyph in glyphs for spill in range(cell_len(glyph))]


@lru_cache(16384)
def cells_of(text: str, style: Style | None, system: ColorSystem) -> tuple[Cell, ...]:
    attributes, colour, ground = _codes(style or Style.null(), system)
    return tuple(
        (char, attributes, colour if attributes or char != " " else None, ground)
        for char in _columns(text)
    )


def move_to(x: int, y: int) -> str:
    return f"\x1b[{y + 1};{x + 1}H"


class Pen:
    """Follows the terminal's style from PLAIN on, so as to send only the parts of it that change.

    `erases` says that the terminal fills erased cells with the current background.
    """

    def __init__(self, *, erases: bool) -> None:
        self._erases = erases
        self._style = ("", "39", "49")

    def redraw(self, old: list[Cell], new: list[Cell], left: int, right: int, y: int) -> str:
        """What turns columns `left` to `right` of line `y` from `old` into `new`."""
        out: list[str] = []
        attributes, colour, ground = self._style
        cursor, done = None, 0
        for x in [x for x in range(left, right) if old[x] != new[x]]:
            if x < done:
                continue
            while x and not new[x][0]:
                x -= 1
            if cursor is None:
                out.append(move_to(x, y))
            elif x > cursor:
                out.append("\x1b[C" if x == cursor + 1 else f"\x1b[{x - cursor}C")

            char, new_attributes, new_colour, new_ground = cell = new[x]
            codes = []
            if new_attributes != attributes:
                codes = [f"0;{new_attributes}" if new_attributes else "0"]
                attributes, colour, ground = new_attributes, "39", "49"
            if new_colour and new_colour != colour:
                codes.append(colour := new_colour)
            if new_ground != ground:
                codes.append(ground := new_ground)
            if codes:
                out.append(f"\x1b[{';'.join(codes)}m")

            done = x + 1
            if new_colour is None and self._erases and done < right and new[done] == cell:
                while done < right and new[done] == cell:
                    done += 1
                while old[done - 1] == cell and done > x + 1:
                    done -= 1
                erased = done - x > _WORTH_ERASING
                out.append(f"\x1b[{done - x}X" if erased else " " * (done - x))
                cursor = x if erased else done
            else:
                out.append(char)
                while done < len(new) and not new[done][0]:
                    done += 1
                # Terminals disagree on how far other characters move the cursor.
                cursor = done if char.isascii() or _NARROW.fullmatch(char) else None
        self._style = attributes, colour, ground
        return "".join(out)
