from itertools import pairwise

import numpy as np
import pytest
from rich.terminal_theme import TerminalTheme

from mcterm.maze.model import Tile
from mcterm.run.scale import steady_scale
from mcterm.ui.look import Ink
from mcterm.ui.look.ascii_only import to_ascii
from mcterm.ui.look.palette import palette

_COLOURS = "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
_COLOURS += "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
_SIXTEEN = [tuple(bytes.fromhex(code)) for code in _COLOURS.split()]
XTERM = TerminalTheme(_SIXTEEN[0], _SIXTEEN[7], _SIXTEEN[:8], _SIXTEEN[8:])


def luminance(colour):
    shades = np.array(colour.get_truecolor(XTERM).normalized)
    linear = np.where(shades <= 0.04045, shades / 12.92, ((shades + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.fixture(params=[(d, g) for d in ("truecolor", "256", "16") for g in (False, True)], ids=str)
def palettes(request):
    depth, grey = request.param
    return [palette(depth, dark=dark, grey=grey) for dark in (True, False)]


def test_the_ramp_rises_in_brightness(palettes):
    for each in palettes:

        def brightness(ink, each=each):
            cover = {" ": 0, "░": 0.25, "▒": 0.5}[chr(each.texture[ink])]
            ground, text = (luminance(each.colours[i]) for i in (ink, each.text_on[ink]))
            return ground + cover * (text - ground)

        ramp = [brightness(Ink.HEAT + level) for level in range(each.levels)]
        assert len(ramp) >= 3
        assert all(low < high for low, high in pairwise(ramp))


def test_glyphs_stand_out_from_every_ground(palettes):
    for each in palettes:
        for ink in (*each.glyphs, *range(Ink.HEAT, Ink.HEAT + each.levels)):
            dark, light = sorted(luminance(each.colours[i]) for i in (ink, each.text_on[ink]))
            assert (light + 0.05) / (dark + 0.05) > 2.8, ink


def test_unvisited_cells_look_like_no_heat_level(palettes):
    for each in palettes:
        looks = [(colour.name, each.texture[ink]) for ink, colour in enumerate(each.colours)]
        assert looks[Tile.FLOOR] not in looks[Ink.HEAT : Ink.HEAT + each.levels]


def test_ascii_stand_ins_keep_the_width():
    assert to_ascii("ε → café ╭─╮ 迷") == "e > cafe +-+ ??"


def test_the_scale_is_round_and_holds_still():
    assert steady_scale(np.linspace(-57, -1, 50)) == (-60, 0)
    assert steady_scale(np.linspace(-48, -3, 50), (-60, 0)) == (-60, 0)
    assert steady_scale(np.linspace(-19, -1, 50), (-60, 0)) == (-20, 0)


def test_the_scale_ignores_outliers_and_unvisited_cells():
    assert steady_scale(np.append(np.linspace(-57, -1, 50), [-1e6, np.nan])) == (-60, 0)
    assert steady_scale(np.full(3, np.nan)) == (0, 1)
