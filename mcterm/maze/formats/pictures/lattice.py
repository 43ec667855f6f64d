"""From a mask of wall pixels to cells: find the outer wall, then the spacing of what it holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mcterm.maze.formats.pictures.outline import outline
from mcterm.maze.formats.source import Mask
from mcterm.maze.model import MAX_SIDE, wall_bits

Floats = NDArray[np.float64]

# The share of wall edges that must lie on the lattice. Letters and arrows make up the rest.
_EXPLAINED = 0.92


@dataclass
class Lattice:
    # Which cells are filled with the wall's colour.
    solid: Mask
    walls: NDArray[np.uint8] | None
    # The pixel at the centre of each row and of each column.
    ys: Floats
    xs: Floats
    # In pixels: an inner wall, a corridor, and the thickest side of the outer wall.
    wall: float
    corridor: float
    rim: float


class _Axis(NamedTuple):
    """The picture from left to right, or from top to bottom."""

    # The first pixel inside the outer wall, and how many there are.
    first: int
    length: int
    rims: tuple[int, int]
    # Where walls begin and end, counted from `first`, and on how many lines they do.
    edges: NDArray[np.intp]
    begins: Mask
    weights: NDArray[np.intp]
    # The usual length of a run of wall, and of a run of floor.
    wall: float
    floor: float


class _Bands(NamedTuple):
    """Strips of the picture, each a line of cells or of walls."""

    centres: Floats
    # How far to each side of the centre it is safe to look.
    reaches: Floats


def find_lattice(mask: Mask, *, walled: bool = True) -> Lattice | None:
    """Without `walled`, the whole picture is taken for a grid of blocks."""
    box = outline(mask) if walled else np.s_[0:, 0:]
    top, left = box[0].start, box[1].start
    if min(mask[box].shape) < 3:
        return None

    def axes(walls: Mask) -> tuple[_Axis, _Axis] | None:
        down, across = _measure(walls[box].T, top, walled), _measure(walls[box], left, walled)
        return (down, across) if down and across else None

    # Letters and arrows would spoil the spacing, and they do not touch the long walls.
    for walls in (_long_pieces(mask, len(mask[box]) // 2), mask) if walled else ():
        if (measured := axes(walls)) and (lattice := _thin(mask, *measured)):
            return lattice
    return _blocks(mask, *measured) if (measured := axes(mask)) else None


def _long_pieces(mask: Mask, length: int) -> Mask:
    pieces, count = ndimage.label(mask)
    if count > MAX_SIDE**2 // 100:
        return mask
    extents = [max(s.stop - s.start for s in box) for box in ndimage.find_objects(pieces)]
    return np.take(np.array([0, *extents]) > length, pieces)


def _measure(inside: Mask, offset: int, walled: bool) -> _Axis | None:
    if len(inside) > 1500:
        inside = inside[np.random.default_rng(0).integers(len(inside), size=1500)]
    before, after = (_rim(inside), _rim(inside[:, ::-1])) if walled else (0, 0)
    inner = inside[:, before : inside.shape[1] - after]
    if (walled and not (before and after)) or inner.shape[1] < 2:
        return None
    change = np.diff(inner.astype(np.int8), axis=1)
    begins, ends = (change > 0).sum(axis=0), (change < 0).sum(axis=0)
    weights = np.concatenate([begins, ends])
    if not weights.any():
        return None
    used = np.flatnonzero(weights)
    edges, is_begin = used % len(begins) + 1, used < len(begins)
    runs = _usual_run(inner, whole=False), _usual_run(~inner, whole=True)
    return _Axis(
        offset + before, inner.shape[1], (before, after), edges, is_begin, weights[used], *runs
    )


def _rim(inside: Mask) -> int:
    """How thick the outer wall is at the left, or 0 if there is none."""
    depths = inside.argmin(axis=1)
    if inside[:, 0].mean() < 0.5 or not depths.any():
        return 0
    return int(np.percentile(depths[depths > 0], 15, method="lower"))


def _usual_run(mask: Mask, *, whole: bool) -> float:
    """Without `whole`, runs that touch the edge do not count."""
    steps = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    begins, ends = np.nonzero(steps > 0)[1], np.nonzero(steps < 0)[1]
    inner = (begins > 0) & (ends < mask.shape[1])
    lengths = (ends - begins)[inner if inner.any() and not whole else slice(None)]
    # Anti-aliasing makes one width come out as two.
    commonest = np.bincount(lengths).argmax()
    return float(lengths[abs(lengths - commonest) <= 1].mean())


def _fits(axis: _Axis, pitch: float, wall: float, slack: float) -> bool:
    off = (axis.edges + wall * axis.begins + pitch / 2) % pitch - pitch / 2
    return bool(axis.weights[abs(off) <= slack].sum() >= _EXPLAINED * axis.weights.sum())


def _thin_pitch(axis: _Axis) -> float | None:
    """The widest spacing of alternating walls and corridors that explains the edges."""
    span = axis.length + axis.wall
    for cells in range(2, int(span / (axis.wall + 0.9)) + 1):
        pitch = span / cells
        if _fits(axis, pitch, axis.wall, max(0.51, min(0.2 * pitch, 1.25 + 0.02 * pitch))):
            return pitch
    return None


def _block_size(axis: _Axis) -> float:
    for cells in range(2, axis.length):
        size = axis.length / cells
        if size >= 2 and _fits(axis, size, 0, min(0.3 * size, 1.25 + 0.04 * size)):
            return size
    return 1


def _thin(mask: Mask, down: _Axis, across: _Axis) -> Lattice | None:
    tall, wide = _thin_pitch(down), _thin_pitch(across)
    if not (tall and wide):
        return None
    rows, cols = _alternating(down, tall), _alternating(across, wide)
    samples = _look(mask, rows, cols)
    fill = samples.mean(axis=(1, 3), dtype=np.float32)
    fill[::2] = samples[::2].any(axis=1).mean(axis=2, dtype=np.float32)
    fill[:, ::2] = samples[:, :, ::2].any(axis=3).mean(axis=1, dtype=np.float32)
    # Walls that stop short of a corner mean that these are blocks.
    inner = np.concatenate([fill[2:-1:2, 1::2].ravel(), fill[1::2, 2:-1:2].ravel()])
    if np.count_nonzero((inner > 0.1) & (inner < 0.9)) > inner.size // 50:
        return None
    # So does anything but a few letters inside the cells.
    cells = fill[1::2, 1::2]
    if np.count_nonzero((cells > 0) & (cells < 1)) > 2 + cells.size // 50:
        return None
    filled, corridor = fill > 0.7, wide - across.wall
    sizes = across.wall, corridor, max(down.rims + across.rims)
    if abs(corridor - across.wall) <= 0.12 * wide:
        return Lattice(filled, None, rows.centres, cols.centres, *sizes)
    walls = wall_bits(filled[::2, 1::2], filled[1::2, ::2])
    return Lattice(filled[1::2, 1::2], walls, rows.centres[1::2], cols.centres[1::2], *sizes)


def _alternating(axis: _Axis, pitch: float) -> _Bands:
    """Alternating walls and corridors, from one side of the outer wall to the other."""
    cells, corridor = round((axis.length + axis.wall) / pitch), pitch - axis.wall
    centres = axis.first - axis.wall / 2 + np.arange(2 * cells + 1) * pitch / 2
    centres[0] = axis.first - min(axis.rims[0], axis.wall) / 2
    centres[-1] = axis.first + axis.length + min(axis.rims[1], axis.wall) / 2
    # A hairline may lie a pixel to either side of its place.
    reaches = np.full(len(centres), float(corridor >= 5 and axis.wall < 3))
    reaches[1::2] = max(0, min(0.35 * corridor, corridor / 2 - 1.5))
    return _Bands(centres, reaches)


def _blocks(mask: Mask, down: _Axis, across: _Axis) -> Lattice | None:
    tall, wide = _block_size(down), _block_size(across)
    size = min(tall, wide)
    # Blocks are square, though one way there may be no edge between some of them.
    tall, wide = (each / round(each / size) for each in (tall, wide))
    # Any drawing at all is a grid of pixels, but then its corridors are many blocks wide.
    if size < 4 and min(down.floor, across.floor) > 3.5 * size and max(mask.shape) > 64 * size:
        return None
    rows, cols = _strips(down, tall), _strips(across, wide)
    fill = _look(mask, rows, cols).mean(axis=(1, 3), dtype=np.float32)
    rim = max(down.rims + across.rims)
    return Lattice(fill > 0.7, None, rows.centres, cols.centres, size, size, rim)


def _strips(axis: _Axis, size: float) -> _Bands:
    """Lines of blocks. A rim that is much thinner than a block only frames them."""
    centres = list(axis.first + (np.arange(round(axis.length / size)) + 0.5) * size)
    widths = [size] * len(centres)
    before, after = (min(rim, size) for rim in axis.rims)
    if before > 0.4 * size:
        centres, widths = [axis.first - before / 2, *centres], [before, *widths]
    if after > 0.4 * size:
        centres, widths = [*centres, axis.first + axis.length + after / 2], [*widths, after]
    return _Bands(np.array(centres), np.maximum(0, 0.35 * np.array(widths) - 1))


def _look(mask: Mask, rows: _Bands, cols: _Bands) -> Mask:
    """Pixels from where the bands cross, with shape (rows, samples, columns, samples)."""
    spread = (
        np.linspace(-1, 1, 5) if len(rows.centres) * len(cols.centres) < MAX_SIDE * 500 else [0]
    )
    ys, xs = (
        (bands.centres[:, None] + bands.reaches[:, None] * spread).astype(np.intp).clip(0, size - 1)
        for bands, size in zip((rows, cols), mask.shape, strict=True)
    )
    return np.reshape(mask[np.ix_(ys.ravel(), xs.ravel())], ys.shape + xs.shape)
