"""MovingAI benchmark maps: a header, the word `map`, then the terrain."""

import re

from mcterm.maze.formats import source
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.model import Tile

_SIDE = re.compile(r"(?:map)?(height|width)[\s=:]+(\d{1,9})", re.IGNORECASE)
_TERRAIN = dict.fromkeys("@OTW", Tile.WALL) | dict.fromkeys(".GS", Tile.FLOOR)


def read_movingai(lines: list[Line], legend: Legend) -> Found | None:
    lines = [line.cut(line.indent) for line in source.filled(lines)]
    head = next((i for i, x in enumerate(lines[:20]) if x.text.lower() in ("map", "mapdata")), 0)
    sides = {m[1].lower(): int(m[2]) for line in lines[:head] if (m := _SIDE.fullmatch(line.text))}
    if len(sides) < 2:
        return None
    rows, cols = sides["height"], sides["width"]
    source.check_size(rows, cols)
    body, rest = lines[head + 1 :][:rows], lines[head + 1 + rows :]
    for line in body:
        if len(line.text) != cols:
            cause = source.uneven(len(line.text), f"the header says width {cols}")
            raise line.error(min(cols, len(line.text)), cause)
    if not body or len(body) < rows or (rest and set(rest[0].text) <= _TERRAIN.keys()):
        cause = f"{len(body) + len(rest)} rows follow, but the header says height {rows}"
        raise lines[head].error(0, cause)

    canvas = source.canvas_of([line.text for line in body])
    grid = SymbolGrid.of_canvas(canvas, lambda row, col: body[row].place(col))
    found = grid.read("movingai", _TERRAIN, legend)
    found.aside, found.says_ends = rest, True
    return found
