"""Where in a picture the maze is, apart from titles, frames, colour bars and grid lines."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from mcterm.maze.formats.source import Mask

Box = tuple[slice, slice]


def outline(mask: Mask) -> Box:
    """The box round the outer wall. It is empty if there is none."""
    box = _long_lines(mask, np.s_[0 : mask.shape[0], 0 : mask.shape[1]])
    if min(mask[box].shape) < 3:
        return box
    return _inside_frame(mask, _without_side_bar(mask, box))


def over_grid_lines(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]] | None:
    """If lines are ruled between the cells, the row and the column to show in place of each."""
    box = outline(mask)
    if not mask[box].size:
        return None
    sources = []
    for inside, span, size in zip((mask[box], mask[box].T), box, mask.shape, strict=True):
        # No wall or corridor of a maze runs right across it.
        begins, ends = _runs(inside.all(axis=1) | ~inside.any(axis=1))
        inner = (begins > 0) & (ends < len(inside))
        begins, ends = begins[inner], ends[inner]
        steps = np.diff(begins + ends) / 2
        if len(steps) < 2 or np.ptp(steps) > 2 or 4 * (ends - begins).max() > steps.min():
            return None
        source = np.arange(size)
        for begin, end in zip(begins + span.start, ends + span.start, strict=True):
            middle = (begin + end) // 2
            source[begin:middle], source[middle:end] = begin - 1, end
        sources.append(source)
    return sources[0], sources[1]


def _long_lines(mask: Mask, within: Box) -> Box:
    """The box of the outermost long lines that meet. Titles and arrows lie outside it."""
    part = mask[within]
    # The strokes of letters are too short to count.
    stroke = min(9, 1 + min(part.shape) // 12)
    per_row = np.count_nonzero(ndimage.minimum_filter1d(part, stroke, axis=1), axis=1)
    per_col = np.count_nonzero(part, axis=0)
    rows, cols = per_row >= 0.5 * per_row.max(), per_col >= 0.5 * per_col.max()
    rows &= part[:, np.flatnonzero(cols)[[0, -1]]].any(axis=1)
    if not rows.any():
        return np.s_[0:0, 0:0]
    top, bottom = np.flatnonzero(rows)[[0, -1]] + within[0].start
    left, right = np.flatnonzero(cols)[[0, -1]] + within[1].start
    return np.s_[top : bottom + 1, left : right + 1]


def _without_side_bar(mask: Mask, box: Box) -> Box:
    rows, cols = box
    begins, ends = _runs(mask[box].any(axis=0))
    widest = (ends - begins).argmax()
    left, right = cols.start + begins[widest], cols.start + ends[widest]
    if len(begins) == 1 or right - left < 0.8 * (cols.stop - cols.start):
        return box
    part = _long_lines(mask, np.s_[rows, left:right])
    return part if _is_walled(mask[part]) else box


def _inside_frame(mask: Mask, box: Box) -> Box:
    """A plot's axes are a thin line that runs round the maze without touching it."""
    rows, cols = box
    line = 2 + min(mask[box].shape) // 150
    within = np.s_[rows.start + line : rows.stop - line, cols.start + line : cols.stop - line]
    part = mask[within]
    if min(part.shape) < 20 * line or any(side.any() for side in _sides(part)):
        return box
    if any(side.mean() < 0.98 for side in _sides(mask[box])):
        return box  # It has a way in, so it is the outer wall.
    inner = _long_lines(mask, within)
    is_large = max(np.divide(mask[inner].shape, part.shape)) > 0.7
    return inner if is_large and _is_walled(mask[inner]) else box


def _is_walled(part: Mask) -> bool:
    return bool(part.size) and all(side.mean() > 0.7 for side in _sides(part))


def _sides(part: Mask) -> tuple[Mask, ...]:
    return part[0], part[-1], part[:, 0], part[:, -1]


def _runs(line: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of True begins, and where it ends."""
    changes = np.flatnonzero(np.diff(line, prepend=False, append=False))
    return changes[::2], changes[1::2]
