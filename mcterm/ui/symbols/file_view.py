"""The file as it is, to hold against the maze."""

import re

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mcterm.errors import printable
from mcterm.maze.read import is_picture, shown_as_text
from mcterm.ui.look import PaletteWidget

_MOST_LINES, _MOST_COLUMNS = 1000, 1000


class TextView(ScrollView, can_focus=False):
    COMPONENT_CLASSES = {"textview--marked"}  # noqa: RUF012

    def __init__(self, text: str) -> None:
        super().__init__(id="file")
        lines = text.split("\n", _MOST_LINES)[:_MOST_LINES]
        self._lines = [printable(line[:_MOST_COLUMNS].rstrip("\r").expandtabs(4)) for line in lines]
        self._marked = re.compile("(?!)")
        self.virtual_size = Size(max(map(len, self._lines)), len(self._lines))

    def mark(self, symbol: str) -> None:
        """Pick out a symbol wherever it stands."""
        whole = rf"(?<![\w.-]){re.escape(symbol)}(?![\w.])"
        single = rf"(?<!-){symbol}" if symbol.isdigit() else re.escape(symbol)
        self._marked = re.compile(f"({whole if len(symbol) > 1 else single})" if symbol else "(?!)")
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        line = self._lines[top + y] if top + y < len(self._lines) else ""
        styles = self.rich_style, self.get_component_rich_style("textview--marked")
        pieces = [Segment(text, styles[i % 2]) for i, text in enumerate(self._marked.split(line))]
        return Strip(pieces).crop_extend(left, left + self.size.width, self.rich_style)


class PictureView(PaletteWidget):
    """Two pixels to a character."""

    def __init__(self, data: bytes) -> None:
        from mcterm.maze.formats.pictures.colours import load_image

        super().__init__(id="file")
        self._image = load_image(data)
        self._image.thumbnail((600, 600))
        self._pixels = np.zeros((0, 0, 3), np.uint8)

    def mark(self, symbol: str) -> None:
        """A colour needs no picking out."""

    def on_resize(self) -> None:
        from PIL import ImageOps

        room = max(1, self.size.width), max(1, 2 * self.size.height)
        # Shrinking makes thin walls faint.
        small = ImageOps.autocontrast(ImageOps.contain(self._image, room), preserve_tone=True)
        self._pixels = np.asarray(small)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        pairs = self._pixels[2 * y : 2 * y + 2].transpose(1, 0, 2).tolist()
        segments = [
            Segment("▀", Style.from_color(Color.from_rgb(*pair[0]), Color.from_rgb(*pair[-1])))
            for pair in pairs
            if pair
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self.plain_style())


def file_view(data: bytes) -> TextView | PictureView:
    return PictureView(data) if is_picture(data) else TextView(shown_as_text(data))
