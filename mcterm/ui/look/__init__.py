"""Colours, themes and glyphs, for rich and poor terminals alike."""

from mcterm.ui.look.app import DARK, LIGHT, LookApp, palette_of
from mcterm.ui.look.palette import Ink, Palette
from mcterm.ui.look.widget import PaletteWidget

__all__ = ["DARK", "LIGHT", "Ink", "LookApp", "Palette", "PaletteWidget", "palette_of"]
