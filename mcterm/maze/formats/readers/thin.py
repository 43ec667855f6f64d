"""Thin-wall drawings: micromouse `o---o`, `+--+` and box drawing."""

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import alphabet, source
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.readers.frame import BAR, DASH, DOWN, POST, Frame, find_frame
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.model import MOVES, Tile, wall_bits

# Arrows in a gap of the border, indexed by the move they point along.
_ARROWS = ("^↑⇧⬆", ">→⇨➡", "v↓⇩⬇", "<←⇦⬅")
_PLAIN = {" ": Tile.FLOOR, ".": Tile.FLOOR, "·": Tile.FLOOR, "#": Tile.WALL, "█": Tile.WALL}


def read_thin(lines: list[Line], legend: Legend, *, exact: bool = False) -> Found | None:
    frame = find_frame(lines)
    if not frame:
        return None
    across, upright = _walls(frame)
    if not exact and across[0].all() and np.count_nonzero(np.diff(across[-1])) > 4:
        raise frame.error(-1, 0, "the bottom edge is full of gaps; the file seems cut short")
    walls = wall_bits(across, upright)
    name = "micromouse" if frame.post == "o" else "thin-wall"
    found = Found(name, np.zeros_like(walls), walls, aside=frame.aside)
    found.ours = frame.post == "o" and frame.pitch == 4
    _read_markers(frame, found, legend, exact)
    if frame.post != "o" and across.all() and upright.all() and found.tiles.any():
        found.format, found.walls = "table", None
        found.notes.append("every cell is boxed in, so the lines are a table's and not walls")
    return found


def _walls(frame: Frame) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    strokes, pitch = frame.strokes, frame.pitch
    step = 1 if frame.half else 2
    allowed = np.zeros(strokes.shape, np.uint8)
    allowed[::step] = DASH
    allowed[:, ::pitch] = BAR | DOWN
    allowed[::step, ::pitch] = DASH | BAR | DOWN | POST
    if (stray := strokes & ~allowed > 0).any():
        raise frame.error(*source.first_true(stray), "this does not line up with the posts")
    edge = strokes[::step, -1] > 0
    if frame.post and not edge.all() and edge.mean() > 0.6:
        y = step * int(edge.argmin())
        if len(frame.lines[y].text) < strokes.shape[1] - pitch or frame.post == "o":
            raise frame.error(y, len(frame.lines[y].text), "this line ends too soon")

    dashes = (strokes[::step, :-1] == DASH).reshape(len(edge), -1, pitch)
    across, some = dashes[..., 1].copy(), dashes[..., 1].copy()
    for offset in range(2, pitch):
        across &= dashes[..., offset]
        some |= dashes[..., offset]
    if (some != across).any():
        row, col = source.first_true(some != across)
        raise frame.error(step * row, col * pitch + 1, "this wall is only partly drawn")
    if frame.half:
        return across, strokes[:-1, ::pitch] & DOWN > 0
    return across, strokes[1::2, ::pitch] & BAR > 0


def _read_markers(frame: Frame, found: Found, legend: Legend, exact: bool) -> None:
    ys, xs = np.nonzero((frame.strokes == 0) & (frame.canvas != ord(" ")))
    if not ys.size:
        return
    codes = frame.canvas[ys, xs]
    height, width = frame.canvas.shape
    # The move that leads out of the maze from each mark on its border, or -1.
    sides = [ys == 0, xs == width - 1, ys == height - 1, xs == 0]
    outward = np.select(sides, range(len(MOVES)), -1)
    heading = source.look_up(codes, {a: m + 1 for m, arrows in enumerate(_ARROWS) for a in arrows})
    is_arrow = (outward >= 0) & (heading > 0) & ((heading + outward) % 2 == 1)

    def place(index: int) -> str:
        return frame.lines[int(ys[index])].place(int(xs[index]))

    tiles = np.where(heading - 1 == outward, Tile.GOAL, Tile.START).astype(np.uint8)
    written = np.flatnonzero(~is_arrow)
    marks = SymbolGrid.of_canvas(codes[None, written], lambda _, col: place(written[col]))
    known = alphabet.OURS if exact else _PLAIN | alphabet.markers(marks.counts)
    unsure = set() if exact else alphabet.contested(marks.counts, known, legend)
    read = marks.read(found.format, known, legend, unsure)
    tiles[written], found.symbols, found.doubt = read.tiles[0], read.symbols, read.doubt
    in_cell = (ys % 2 == 1) & (xs % frame.pitch > 0) & (not frame.half)
    at_gap = (outward >= 0) & ((ys % 2 == 1) != (xs % frame.pitch > 0)) & (not frame.half)
    misplaced = ~(in_cell | (at_gap & (tiles != Tile.WALL))) & (tiles != Tile.FLOOR)

    def fail(where: NDArray[np.bool_], cause: str) -> Exception:
        first = int(where.argmax())
        return McTermError(f"{place(first)}: {chr(codes[first])!r} {cause}")

    if misplaced.any():
        raise fail(misplaced, "is on a wall, not in a cell")
    marked = tiles != Tile.FLOOR
    rows = np.minimum(ys // 2, found.tiles.shape[0] - 1)
    cols = np.minimum(xs // frame.pitch, found.tiles.shape[1] - 1)
    found.tiles[rows[marked], cols[marked]] = tiles[marked]
    if read.numbers is not None:
        numbers, found.numbers = np.zeros(len(codes)), np.zeros(found.tiles.shape)
        numbers[written] = read.numbers[0]
        found.numbers[rows[marked], cols[marked]] = numbers[marked]
    if (clash := marked & (found.tiles[rows, cols] != tiles)).any():
        raise fail(clash, "shares its cell with another marker")

    if is_arrow.any():
        found.notes.append("arrows in the border mark the way in and the way out")
    if not all(symbol.text == symbol.tile.symbol for symbol in read.symbols):
        found.notes += read.notes
    found.ours = found.ours and not found.notes and bool(in_cell.all())
