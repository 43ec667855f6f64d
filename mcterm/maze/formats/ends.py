"""Finding the start and goal of a maze that does not mark them in its cells."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.formats.unwrap.extent import numbers_in
from mcterm.maze.model import Cell, Maze, Tile

_START = r"\b(?:start|entry|entrance|source)"
_GOAL = r"\b(?:goal|end|exit|finish|target|dest)"
_GAP, _AXIS = r"[^\w-]{1,12}", r"(x|y|row|r|column|col|c)[^\w-]{0,12}"
# Such as `start: 1,3`, `start_pos = [1, 3]` or `start: x=1, y=3`.
_PAIR = rf"[a-z_]{{0,9}}{_GAP}(?:{_AXIS})?(\d{{1,4}}){_GAP}(?:{_AXIS})?(\d{{1,4}})\b"
_XY, _ROW_COLUMN = "x,y", "row,column"
_LABEL = re.compile(r"\W*(?:(s|start|entry|entrance|in)|[gef]|goal|end|exit|finish|out)\W*", re.I)


def place_ends(found: Found) -> None:
    """Use coordinates given beside the grid or, failing those, two gaps in its border."""
    if found.says_ends or np.isin(found.tiles, (Tile.START, Tile.GOAL, Tile.EXIT)).any():
        return
    if stated := _stated_ends(found):
        _place_stated(found, *stated)
        return
    gaps = border_gaps(found.tiles, found.walls)
    if len(gaps) == 2 and not set(gaps[0]) & set(gaps[1]):
        labels = [m for line in found.aside if (m := _LABEL.fullmatch(line.text[:2000]))]
        if [bool(label[1]) for label in labels] == [False, True]:
            # The words beside the gaps put the goal first.
            gaps.reverse()
        for gap, tile in zip(gaps, (Tile.START, Tile.GOAL), strict=True):
            for cell in gap:
                found.tiles[cell] = tile
        found.notes.append("no markers, so the two gaps in the border are the start and the goal")


def border_gaps(tiles: NDArray[np.uint8], walls: NDArray[np.uint8] | None) -> list[list[Cell]]:
    """The cells of each unbroken opening, all in reading order."""
    rows, cols = tiles.shape
    if walls is None and min(rows, cols) < 3:
        return []
    # Clockwise, each cell with the wall bit on its outer side.
    ring = [((0, col), 1) for col in range(cols)]
    ring += [((row, cols - 1), 2) for row in range(rows)]
    ring += [((rows - 1, col), 4) for col in reversed(range(cols))]
    ring += [((row, 0), 8) for row in reversed(range(rows))]
    is_open = [
        bool(tiles[cell] == Tile.FLOOR and (walls is None or not walls[cell] & side))
        for cell, side in ring
    ]
    edge = dict(
        zip(ring if walls is not None else [cell for cell, _ in ring], is_open, strict=True)
    )
    if 3 * sum(edge.values()) > len(edge):
        # Open edges, and not gaps in a border.
        return []
    closed = is_open.index(False)
    runs = groupby(range(closed - len(ring), closed), key=is_open.__getitem__)
    gaps = sorted(sorted({ring[i][0] for i in run}) for opening, run in runs if opening)
    corners = {(row, col) for row in (0, rows - 1) for col in (0, cols - 1)}
    return [] if any(len(corners & set(gap)) > 1 for gap in gaps) else gaps


def check_stated_size(found: Found) -> None:
    """A header that gets one side right and the other wrong means that the file was cut short."""
    rows, cols = found.tiles.shape
    line = next((line for line in found.aside if numbers_in(line.text)), None)
    size = numbers_in(line.text) if line and found.walls is None else []
    if line and len(size) == 2 and cols in size and sum(size) - cols > rows:
        cause = f"this says {size[0]} by {size[1]}, but the grid has {rows} rows of {cols}"
        raise line.error(line.indent, cause)


def _stated_ends(found: Found) -> tuple[Line, list[str], list[int]] | None:
    """The line to blame, the orders that the coordinates may be in, and the four of them."""
    start, goal = (_named_point(found.aside, name) for name in (_START, _GOAL))
    if start and goal:
        orders = [order for order in start[1] if order in goal[1]]
        return start[0], orders, start[2] + goal[2]
    lines = [line for line in found.aside if numbers_in(line.text)]
    # Column numbers, as a data frame writes them.
    heading = [[*range(first, first + found.tiles.shape[1])] for first in (0, 1)]
    lines = [line for line in lines if numbers_in(line.text) not in heading]
    numbers = [number for line in lines for number in numbers_in(line.text)]
    only_size_and_start = len(numbers) == 4 and sorted(numbers[:2]) == sorted(found.tiles.shape)
    if len(numbers) in (4, 5, 6) and not only_size_and_start:
        return lines[0], _orders_for_size(found, numbers[:-4]), numbers[-4:]
    return None


def _named_point(lines: list[Line], name: str) -> tuple[Line, list[str], list[int]] | None:
    for line in lines:
        if match := re.search(name + _PAIR, line.text[:2000].lower()):
            first, a, second, b = match.groups()
            if not (first or second):
                return line, [_XY, _ROW_COLUMN], [int(a), int(b)]
            axes = (first or " ")[0] + (second or " ")[0]
            orders = {"xy": [_XY], "yx": [_XY], "rc": [_ROW_COLUMN], "cr": [_ROW_COLUMN]}
            point = [int(b), int(a)] if axes in ("yx", "cr") else [int(a), int(b)]
            return line, orders.get(axes, []), point
    return None


def _orders_for_size(found: Found, size: list[int]) -> list[str]:
    """A file gives its points in the same order as its size."""
    rows, cols = found.tiles.shape
    if rows == cols or size not in ([rows, cols], [cols, rows]):
        return [_XY, _ROW_COLUMN]
    return [_ROW_COLUMN if size == [rows, cols] else _XY]


def _place_stated(found: Found, line: Line, orders: list[str], ends: list[int]) -> None:
    rows, cols = found.tiles.shape
    a, b, c, d = ends
    readings = {_XY: ((b, a), (d, c)), _ROW_COLUMN: ((a, b), (c, d))}
    possible = {
        cells: order
        for order, cells in readings.items()
        if order in orders
        and cells[0] != cells[1]
        and all(r < rows and c < cols and found.tiles[r, c] == Tile.FLOOR for r, c in cells)
    }
    if len(possible) != 1:
        cause = f"cannot tell which cells {a},{b} and {c},{d} are"
        raise line.error(line.indent, f"{cause}; give --start ROW,COL and --goal ROW,COL")
    [((start, goal), order)] = possible.items()
    found.tiles[start], found.tiles[goal] = Tile.START, Tile.GOAL
    found.notes.append(f"the start {a},{b} and the goal {c},{d} are read as {order}, from 0")


def with_ends(maze: Maze, legend: Legend) -> Maze:
    ends = legend.ends
    if not ends:
        return maze
    tiles = maze.tiles.copy()
    for tile in ends:
        tiles[tiles == tile] = Tile.FLOOR
    for tile, (row, col) in ends.items():
        option = f"--{tile.name.lower()} {row},{col}"
        if not (0 <= row < maze.rows and 0 <= col < maze.cols):
            last = f"{maze.rows - 1},{maze.cols - 1}"
            raise McTermError(f"{option} is off the grid, which runs from 0,0 to {last}")
        if tiles[row, col] == Tile.WALL:
            raise McTermError(f"{option} is on a wall")
        if tiles[row, col] in (Tile.START, Tile.GOAL):
            raise McTermError(f"{option} makes the start and the goal the same cell")
        tiles[row, col] = tile
    return replace(maze, tiles=tiles)
