"""A grid of characters, made from pairs of pixels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip

from mcterm.ui.look import Ink, Palette
from mcterm.ui.maze_view.layout import Ints


def codes(text: str) -> NDArray[np.uint32]:
    return np.array([ord(char) for char in text], np.uint32)


class Canvas:
    """Characters as code points, each with a text ink and a ground ink."""

    def __init__(self, pixels: NDArray[np.uint8], palette: Palette) -> None:
        self.palette = palette
        upper, lower = pixels[::2], pixels[1::2]
        # The background can only be a ground.
        flip, solid = lower == Ink.NONE.value, upper == lower
        if palette.ascii_only:
            # There are no half blocks. A wall becomes a mark on the floor beside it, and of any
            # other pair the one that says more fills the character.
            above, below = (np.isin(half, (Ink.WALL, Ink.NONE)) for half in (upper, lower))
            solid |= above == below
            marked = (lower >= Ink.START.value) & (lower <= Ink.PREVIEW.value)
            flip = np.where(solid, marked | (lower == Ink.WALL.value), above)
        halves = codes('_"' if palette.ascii_only else "▄▀")
        self.ground = np.where(flip, lower, upper)
        self.text = np.where(flip, upper, lower)
        self.chars = np.where(flip, halves[1], halves[0])
        np.copyto(self.chars, palette.texture.take(self.ground), where=solid)
        np.copyto(self.text, palette.text_on.take(self.ground), where=solid)
        # A blank has no text colour to send, or to differ in.
        self.text[self.chars == ord(" ")] = Ink.NONE

    def put(
        self,
        at: tuple[Ints, ...],
        chars: ArrayLike,
        *,
        text: ArrayLike | None = None,
        ground: ArrayLike | None = None,
    ) -> None:
        """Set characters. They keep their ground, and are legible on it, unless told otherwise."""
        if ground is not None:
            self.ground[at] = ground
        self.chars[at] = chars
        self.text[at] = self.palette.text_on[self.ground[at]] if text is None else text

    def write(self, line: int, column: int, text: str) -> None:
        """Put as much of `text` as is on the canvas."""
        height, width = self.chars.shape
        columns = column + np.arange(len(text))
        seen = (columns >= 0) & (columns < width) & (0 <= line < height)
        self.put((np.full(seen.sum(), line), columns[seen]), codes(text)[seen])

    def paste(self, other: "Canvas", left: int, top: int) -> None:
        height, width = other.chars.shape
        area = np.s_[top : top + height, left : left + width]
        self.chars[area], self.text[area], self.ground[area] = other.chars, other.text, other.ground

    def changes(self, old: "Canvas") -> Iterator[Region]:
        """The lines that differ from a canvas of the same size."""
        differs = (self.chars != old.chars) | (self.text != old.text) | (self.ground != old.ground)
        for line in np.flatnonzero(differs.any(axis=1)).tolist():
            yield Region(0, line, differs.shape[1], 1)

    def strip(self, line: int, plain: Style) -> Strip:
        chars = self.chars[line].astype("<u4").tobytes().decode("utf-32-le")
        text, ground = self.text[line], self.ground[line]
        cuts = np.flatnonzero((text[1:] != text[:-1]) | (ground[1:] != ground[:-1])) + 1
        texts, grounds, style = text.tolist(), ground.tolist(), self.palette.style
        segments = [
            Segment(chars[begin:end], style(texts[begin], grounds[begin]))
            for begin, end in pairwise([0, *cuts.tolist(), len(chars)])
        ]
        for index in np.flatnonzero(ground[np.append(0, cuts)] == Ink.NONE.value).tolist():
            segments[index] = Segment(
                segments[index].text, plain.background_style + segments[index].style
            )
        return Strip(segments, len(chars))
