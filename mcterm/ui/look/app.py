"""The base class that gives an app our themes and fits it to the terminal."""

import codecs
import os
import sys
from collections.abc import Sequence
from typing import Any, TypeVar

from textual.app import App
from textual.filter import LineFilter
from textual.theme import Theme

from mcterm.ui.look.ascii_only import ASCII_ONLY
from mcterm.ui.look.palette import Depth, Palette, palette
from mcterm.ui.look.wide_glyphs import glyphs_may_be_wide

Result = TypeVar("Result")

# The backgrounds are nearly neutral, so that 256-colour terminals get greys and not navy.
DARK = Theme(
    name="mcterm-dark",
    primary="#4fb8c9",
    secondary="#8f7be8",
    accent="#ffb454",
    success="#7bd88f",
    warning="#ffb454",
    error="#ff6b7d",
    foreground="#e0e1e3",
    background="#191a20",
    surface="#202228",
    panel="#2a2d36",
    dark=True,
)
LIGHT = Theme(
    name="mcterm-light",
    primary="#0b6f85",
    secondary="#5b3fc0",
    accent="#a85400",
    success="#1c7a3d",
    warning="#a85400",
    error="#c21f3a",
    foreground="#1f2430",
    background="#fafafb",
    surface="#f0f1f3",
    panel="#e3e5e9",
    dark=False,
)

# SSH passes on TERM but not COLORTERM, and these names do not say how many colours they have.
_TRUE_COLOUR_TERMINALS = ("alacritty", "foot", "wezterm", "xterm-ghostty", "xterm-kitty")


def _stream_is_utf8() -> bool:
    # Textual draws on standard error.
    return sys.__stderr__ is None or codecs.lookup(sys.__stderr__.encoding).name == "utf-8"


class LookApp(App[Result]):
    """Inherit from this in place of `App`; there is nothing else to call.

    It registers the themes `DARK` (the default) and `LIGHT`, and `action_toggle_dark` swaps them.
    When the terminal's stream is not UTF-8, its glyphs are wide or MCTERM_ASCII is set,
    `ascii_only` is true and all that any widget draws is turned into ASCII of the same width.
    Widgets that draw in the maze's colours inherit `PaletteWidget` and ask `palette_of(self.app)`.
    """

    def __init__(self, **options: Any) -> None:
        if os.environ.get("TERM") in _TRUE_COLOUR_TERMINALS:
            os.environ.setdefault("COLORTERM", "truecolor")
        self.ascii_only = bool(
            os.environ.get("MCTERM_ASCII") or not _stream_is_utf8() or glyphs_may_be_wide()
        )
        super().__init__(**options)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, ASCII_ONLY] if self.ascii_only else filters

    def action_toggle_dark(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name


def palette_of(app: App[Any]) -> Palette:
    """The palette that suits the app's terminal and current theme."""
    depths: dict[str | None, Depth] = {"truecolor": "truecolor", "256": "256"}
    return palette(
        depths.get(app.console.color_system, "16"),
        dark=app.current_theme.dark,
        grey=app.no_color,
        ascii_only=isinstance(app, LookApp) and app.ascii_only,
    )
