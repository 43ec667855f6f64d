"""The maze's colours and glyphs, chosen by hand for each kind of terminal."""

from enum import IntEnum, auto
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from rich.color import Color, ColorSystem, blend_rgb
from rich.style import Style

from mcterm.maze.model import Tile
from mcterm.present.tile_styles import TILE_STYLES

Depth = Literal["truecolor", "256", "16"]


class Ink(IntEnum):
    """What a colour is for. A tile's ink is the tile's own number, and these come after."""

    ROBOT = len(Tile)
    WALKED = auto()  # floor that the robot has been on, and that has no value yet
    TRAIL = auto()
    ROUTE = auto()
    WRONG = auto()
    PALE_WRONG = auto()
    DARK_WRONG = auto()
    CURSOR = auto()
    CURSOR_ON_WALL = auto()
    PREVIEW = auto()
    DIMMED = auto()
    BLACK = auto()
    WHITE = auto()
    NONE = auto()  # The widget's own background.
    HEAT = auto()  # The lowest heat level. The others follow it.


# Even steps of OKLab lightness from violet to yellow, so the order survives colour blindness.
_RAMP = (
    "#4f2588 #4a3695 #4446a0 #3b56a8 #2f65ad #1775af #0084ad #0091aa "
    "#009ea7 #00aca3 #00b89b #36c48f #61cd7e #89d46c #afd857 #d4db40"
)
# Terminals' own conversions merge and reorder levels, so these are picked one by one.
_RAMP_256 = "54 55 25 26 31 37 43 78 113 149 185"
_RAMP_16 = "4 12 6 10 11"
_RAMP_GREYS = "240 241 242 243 244 245 246 247 248 249 250"
_RAMP_4_GREYS = "8 8 7"
# Above this luminance, black text is easier to read than white.
_BRIGHT = 0.3

# fmt: off
_SCHEMES = ("dark",  "light",   "256", "256 light", "16", "greys", "4 greys")
_COLOURS = {
    Ink.ROBOT:          ("#ff2e88", "#ff2e88", "198", "198", "13", "231", "15"),
    Ink.WALKED:         ("#5d6576", "#7c8394", "241", "244", "7",  "239", "8"),
    Ink.TRAIL:          ("#ff9ecb", "#ff9ecb", "218", "218", "5",  "253", "7"),
    Ink.ROUTE:          ("#ffffff", "#ffffff", "231", "231", "15", "231", "15"),
    Ink.WRONG:          ("#ff3b30", "#ff3b30", "196", "196", "9",  "231", "15"),
    Ink.PALE_WRONG:     ("#ffb0a0", "#ffb0a0", "217", "217", "15", "231", "15"),
    Ink.DARK_WRONG:     ("#a80c00", "#a80c00", "124", "124", "0",  "16",  "0"),
    Ink.CURSOR:         ("#e7a6ff", "#d580ff", "219", "177", "13", "255", "15"),
    Ink.CURSOR_ON_WALL: ("#a23be0", "#8a24cc", "129", "92",  "5",  "246", "7"),
    Ink.PREVIEW:        ("#3f7fe0", "#6aa5ff", "33",  "75",  "12", "244", "7"),
    Ink.DIMMED:         ("#2e2229", "#7d7078", "235", "243", "8",  "234", "8"),
    Ink.BLACK:          ("#10131a", "#10131a", "16",  "16",  "0",  "16",  "0"),
    Ink.WHITE:          ("#ffffff", "#ffffff", "231", "231", "15", "231", "15"),
}
# fmt: on


def _parse(code: str) -> Color:
    return Color.from_ansi(int(code)) if code.isdigit() else Color.parse(code)


def _luminance(colour: Color) -> float:
    # Rich's idea of the first sixteen colours is much darker than most terminals'.
    shades = np.array(colour.get_truecolor().normalized)
    if colour.number in range(1, 7):
        shades *= 1.5
    return float(np.dot(shades**2.2, (0.21, 0.72, 0.07)))


class Palette:
    """Colours by ink number, with tables that whole arrays of inks can be looked up in."""

    def __init__(self, depth: Depth, *, dark: bool, grey: bool, ascii_only: bool) -> None:
        if grey:
            scheme, ramp = ("4 greys", _RAMP_4_GREYS) if depth == "16" else ("greys", _RAMP_GREYS)
        elif depth == "truecolor":
            scheme, ramp = "dark" if dark else "light", _RAMP
        elif depth == "256":
            scheme, ramp = "256" if dark else "256 light", _RAMP_256
        else:
            scheme, ramp = "16", _RAMP_16
        heat = [_parse(code) for code in ramp.split()]
        rows = [*(TILE_STYLES[tile][2:] for tile in Tile), *_COLOURS.values()]
        named = [_parse(codes[_SCHEMES.index(scheme)]) for codes in rows]

        self.ascii_only = ascii_only
        self.grey = grey
        # Where colour alone cannot tell things apart, they get a glyph at every zoom.
        self.poor = grey or ascii_only or depth == "16"
        self.levels = len(heat)
        self.glyphs: dict[int, str] = {
            tile: style.ascii if ascii_only else style.glyph
            for tile, style in TILE_STYLES.items()
            if style.glyph
        } | {Ink.ROBOT: "@" if ascii_only else "●"}
        self.colours = [*named, Color.default(), *heat]

        # What each ink turns into under something that lets it show through: the trail, the route,
        # an arrow or a marker, and the four values of a cell.
        self.trodden = np.arange(256, dtype=np.uint8)
        self.routed = np.full(256, Ink.ROUTE, np.uint8)
        self.marked = self.trodden.copy()
        self.shaded = np.full(256, Tile.FLOOR, np.uint8)
        if depth != "16" and not grey:
            system = ColorSystem.TRUECOLOR if depth == "truecolor" else ColorSystem.EIGHT_BIT

            def tint(table: NDArray[np.uint8], ink: int, over: Ink, share: float) -> None:
                table[ink] = len(self.colours)
                below, above = (self.colours[each].get_truecolor() for each in (ink, over))
                blend = blend_rgb(below, above, share)
                self.colours.append(Color.from_triplet(blend).downgrade(system))

            levels = range(Ink.HEAT, Ink.HEAT + self.levels)
            for ink in (*levels, Ink.WALKED):
                tint(self.trodden, ink, Ink.TRAIL, 0.3)
                tint(self.routed, ink, Ink.WHITE, 0.75)
                tint(self.shaded, ink, Ink.BLACK, 0.7)
            for ink in (*Tile, Ink.WALKED, *levels):
                is_bright = _luminance(self.colours[ink]) > _BRIGHT and ink != Tile.GOAL
                tint(self.marked, ink, Ink.BLACK if is_bright else Ink.WHITE, 0.5)

        # The ink that is legible on each ink.
        luminance = np.array([_luminance(colour) for colour in self.colours])
        self.text_on = np.where(luminance > _BRIGHT, Ink.BLACK, Ink.WHITE).astype(np.uint8)
        # The same for the lines of the route and the trail, which keep their colour where they can.
        self.route_on = self.text_on if self.poor else np.full_like(self.text_on, Ink.ROUTE)
        self.wrong_on = np.where(luminance > _BRIGHT, Ink.DARK_WRONG, Ink.PALE_WRONG)
        pale = (luminance < _BRIGHT) & (depth != "16")
        self.trail_on = self.text_on if grey else np.where(pale, Ink.TRAIL, Ink.ROBOT)

        # The character that fills an area of each ink.
        self.texture = np.full(len(self.colours), ord(" "), np.uint32)
        if self.poor:
            self.texture[Ink.DIMMED] = ord("/")
        if grey:
            self.texture[Ink.WALKED] = ord(".")
        if scheme == "4 greys":
            self.texture[Ink.HEAT : Ink.HEAT + 2] = ord("░"), ord("▒")

        self._styles: dict[tuple[int, int], Style] = {}

    def heat_inks(self, values: NDArray[Any], scale: tuple[float, float]) -> NDArray[np.uint8]:
        """Values beyond the scale take the colour of its nearer end."""
        low, high = scale
        with np.errstate(over="ignore"):
            levels = (values - low) * (self.levels / (high - low or 1))
        return np.asarray(np.clip(levels, 0, self.levels - 1).astype(np.uint8) + Ink.HEAT.value)

    def style(self, text: int, ground: int) -> Style:
        """The style of `text` ink on `ground` ink."""
        if (text, ground) not in self._styles:
            self._styles[text, ground] = Style(
                color=None if text == Ink.NONE else self.colours[text],
                bgcolor=None if ground == Ink.NONE else self.colours[ground],
            )
        return self._styles[text, ground]


@cache
def palette(depth: Depth, *, dark: bool, grey: bool = False, ascii_only: bool = False) -> Palette:
    return Palette(depth, dark=dark, grey=grey, ascii_only=ascii_only)
