"""A grid of characters, made from pairs of pixels."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip

from mcterm.maze.model import Tile
from mcterm.ui.look import Ink, Palette
from mcterm.ui.maze_view.layout import Ints


def codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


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
            above, below = (np.isin(half, (Tile.WALL, Ink.NONE)) for half in (upper, lower))
            solid |= above == below
            marked = (lower >= Tile.START.value) & (lower <= Ink.PREVIEW.value)
            marked &= lower != Ink.WALKED.value
            flip = np.where(solid, marked | (lower == Tile.WALL.value), above)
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

    def write(
        self,
        lines: Ints,
        columns: Ints,
        texts: Sequence[str],
        *,
        ground: ArrayLike | None = None,
    ) -> None:
        """Centre each text on its line and column, and put as much of it as is on the canvas.

        `ground` is one ink or one for each text.
        """
        lengths = np.array([len(text) for text in texts], np.intp)
        owner = np.arange(len(texts)).repeat(lengths)
        lefts = columns - lengths // 2 - (lengths.cumsum() - lengths)
        y, x = lines[owner], lefts[owner] + np.arange(len(owner))
        height, width = self.chars.shape
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        at = y[seen], x[seen]
        if ground is not None:
            self.ground[at] = np.broadcast_to(ground, len(texts))[owner[seen]]
        self.put(at, codes("".join(texts))[seen])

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
