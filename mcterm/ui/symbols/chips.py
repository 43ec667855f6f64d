"""Each symbol with its count and its meaning, in rows. One is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from mcterm.maze.formats.source import Symbol
from mcterm.ui.look import PaletteWidget
from mcterm.words import brief

# Of a chip, apart from its symbol.
_WIDTH = 18
_MOST_LINES = 3


def symbol_name(text: str) -> str:
    return "blank" if text == " " else text[:12]


class Chips(PaletteWidget):
    COMPONENT_CLASSES = {"chips--symbol", "chips--chosen", "chips--count", "chips--doubt"}  # noqa: RUF012
    ALLOW_SELECT = False

    @dataclass
    class Chosen(Message):
        index: int

    def __init__(self) -> None:
        super().__init__()
        self._symbols: Sequence[Symbol] = ()
        self._chosen: int | None = None

    def show(self, symbols: Sequence[Symbol], chosen: int | None) -> None:
        is_resized = len(symbols) != len(self._symbols)
        self._symbols, self._chosen = symbols, chosen
        self.refresh(layout=is_resized)

    @property
    def _width(self) -> int:
        return _WIDTH + max((len(symbol_name(each.text)) for each in self._symbols), default=0)

    @property
    def across(self) -> int:
        return max(1, self.size.width // self._width)

    @property
    def _first(self) -> int:
        page = self.across * _MOST_LINES
        return (self._chosen or 0) // page * page

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(_MOST_LINES, -(-len(self._symbols) // max(1, width // self._width)))

    def render_line(self, y: int) -> Strip:
        first = self._first + y * self.across
        shown = range(first, min(first + self.across, len(self._symbols)))
        segments = [segment for index in shown for segment in self._chip(index)]
        return Strip(segments).adjust_cell_length(self.size.width, self.plain_style())

    def _chip(self, index: int) -> list[Segment]:
        symbol, plain = self._symbols[index], self.plain_style()
        is_chosen = index == self._chosen
        name = f"[{symbol_name(symbol.text)}]" if is_chosen else f" {symbol_name(symbol.text)} "
        segments = [
            Segment(name, self.plain_style("chips--chosen" if is_chosen else "chips--symbol")),
            Segment(f" {symbol.tile.noun}", plain)
            if symbol.sure
            else Segment(f" {symbol.tile.noun}?", self.plain_style("chips--doubt")),
            Segment(f" ×{brief(symbol.cells)}", self.plain_style("chips--count")),
        ]
        return Segment.adjust_line_length(segments, self._width, plain)

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        index = self._first + y * self.across + x // self._width
        if 0 <= index < len(self._symbols):
            self.post_message(self.Chosen(index))
