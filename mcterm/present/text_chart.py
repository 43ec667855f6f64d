"""Line charts made of braille dots, for the app and for plain output alike."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.words import brief

Floats = NDArray[np.float64]
Row = list[tuple[str, str]]  # pieces of text, each with the name of its style

AXIS = 6  # columns for the labels on the left
# The bit of each dot in a braille character, by row and column.
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BLANK_BRAILLE = 0x2800


class Line(NamedTuple):
    x: Floats  # rising
    y: Floats  # NaN where there is none
    style: str = "data"
    band: tuple[Floats, Floats] | None = None  # its low and high edge, styled "<style>-band"
    symbol: str | None = None  # drawn in place of dots, where there is no colour to tell lines by


def text_chart(
    lines: Sequence[Line],
    width: int,
    height: int,
    *,
    unit: str = "steps",
    log_x: bool = True,
    best: float | None = None,
    marks: Sequence[float] = (),
    limits: tuple[float, float] | None = None,
) -> list[Row]:
    """`height` rows, the last being the x axis, or none if there is nothing to draw.

    `best` is a level line, and `marks` are upright ones. Values beyond `limits` are left out.
    Besides the lines' own, the styles are "faint", "best" and "mark".
    """
    values = np.concatenate([line.y[np.isfinite(line.y)] for line in lines] or [np.empty(0)]).round(
        9
    )
    if not len(values):
        return []
    columns, rows = width - AXIS - 1, max(1, height - 1)
    extremes = [values.min(), values.max(), *([] if best is None else [best])]
    low, high = limits or (min(extremes), max(extremes))
    first = max(1 if log_x else 0, min(line.x[0] for line in lines if len(line.x)))
    last = max(first + 1, *(line.x[-1] for line in lines if len(line.x)))

    def across(x: Floats) -> Floats:
        if log_x:
            share = np.log(np.maximum(x, first) / first) / np.log(last / first)
        else:
            share = (x - first) / (last - first)
        return np.asarray(share * (2 * columns - 1))

    def down(y: Floats) -> Floats:
        share = (high - y) / (high - low) if high > low else np.full_like(y, 0.5)
        return np.asarray(share * (4 * rows - 1))

    cells = [[(" ", "faint")] * columns for _ in range(rows)]
    for line in lines:
        if line.band is not None:
            top, bottom = down(line.band[1]), down(line.band[0])
            for row, column in _shaded(across(line.x), top, bottom, rows):
                cells[row][column] = ("░", f"{line.style}-band")
    if best is not None and low <= best <= high:
        cells[int(np.rint(down(np.array(best, float)))) // 4] = [("╌", "best")] * columns
    for column in np.rint(across(np.array(marks, float))).clip(0, 2 * columns - 1) // 2:
        for row_of_cells in cells:
            row_of_cells[int(column)] = ("┊", "mark")
    claims = defaultdict(list)
    for line in lines:
        for row, column, char in braille(across(line.x), down(line.y.round(9)), rows, columns):
            claims[row, column].append((line.symbol or char, line.style))
    # A character has one colour, so lines that run together take turns.
    for (row, column), sharing in claims.items():
        cells[row][column] = sharing[column % len(sharing)]

    labels = {rows - 1: brief(low), 0: brief(high)}
    if rows >= 9 and high > low:
        middle = rows // 2
        labels[middle] = brief(high - (high - low) * (4 * middle + 1.5) / (4 * rows - 1))
    drawn = [
        [(f"{labels.get(row, '')[:AXIS]:>{AXIS}}│", "faint"), *runs(row_of_cells)]
        for row, row_of_cells in enumerate(cells)
    ]
    left, right = brief(first), f"{brief(last)} {unit}"
    if len(left) + len(right) >= columns:
        left = ""
    return [*drawn, [(" " * (AXIS + 1) + left + right.rjust(columns - len(left)), "faint")]]


def runs(cells: Row) -> Row:
    """Neighbours of one style, joined."""
    return [
        ("".join(char for char, _ in run), style) for style, run in groupby(cells, itemgetter(1))
    ]


def braille(x: Floats, y: Floats, rows: int, columns: int) -> list[tuple[int, int, str]]:
    """The row, column and character of each part of a line through points given in dots."""
    dots, known = np.zeros((rows, columns), np.intp), np.isfinite(y)
    if known.any():
        x, y = x[known], y[known]
        # Many points to a dot, so that a steep line has no gaps.
        fine = np.union1d(x, np.arange(x[0], x[-1], 1 / (4 * rows)))
        right, below = np.rint([fine, np.interp(fine, x, y).clip(-1, 4 * rows)]).astype(np.intp)
        inside = (below >= 0) & (below < 4 * rows)
        right, below = right[inside], below[inside]
        np.bitwise_or.at(dots, (below // 4, right // 2), _DOTS[below % 4, right % 2])
    return [(r, c, chr(_BLANK_BRAILLE + dots[r, c])) for r, c in np.argwhere(dots).tolist()]


def _shaded(x: Floats, top: Floats, bottom: Floats, rows: int) -> list[tuple[int, int]]:
    """The row and column of each character whose middle lies in a band."""
    known = np.isfinite(top) & np.isfinite(bottom)
    if not known.any():
        return []
    x = x[known]
    columns = np.arange(np.rint(x[0]) // 2, np.rint(x[-1]) // 2 + 1, dtype=np.intp)
    top, bottom = (np.interp(2 * columns + 0.5, x, edge[known]) for edge in (top, bottom))
    middles = 4 * np.arange(rows)[:, None] + 1.5
    inside = np.argwhere((top <= middles) & (middles <= bottom))
    return [(row, int(columns[index])) for row, index in inside.tolist()]
