"""Compact line art: `_` is the wall below a cell and `|` the wall beside it, one line a row."""

import re

import numpy as np

from mcterm.maze.formats import source
from mcterm.maze.formats.source import Found, Line
from mcterm.maze.model import wall_bits

_ROOF = re.compile(r"[\s.]*_[_ .]*")


def read_underscore(lines: list[Line]) -> Found | None:
    lines = source.filled(lines)
    barred = [i for i, line in enumerate(lines) if "|" in line.text]
    if not barred or not barred[0] or not _ROOF.fullmatch(lines[barred[0] - 1].text):
        return None
    first, last = barred[0] - 1, barred[-1]
    while last + 1 < len(lines) and _ROOF.fullmatch(lines[last + 1].text):
        last += 1
    margin = min(line.text.index("|") for line in lines[first : last + 1] if "|" in line.text)
    body = [line.cut(min(margin, line.indent)) for line in lines[first : last + 1]]
    source.check_size(len(body) - 1, max(len(line.text) for line in body) // 4)

    canvas = source.canvas_of([line.text for line in body])
    bars, floors = canvas == ord("|"), canvas == ord("_")
    columns = np.flatnonzero(bars.any(axis=0))
    spacing = int(np.gcd.reduce(columns))
    pitch = spacing if 2 <= spacing <= 4 else 2
    on_grid = np.arange(canvas.shape[1]) % pitch == 0
    stray = ~np.where(
        bars, on_grid, floors | (canvas == ord(" ")) | (on_grid & (canvas == ord(".")))
    )
    stray[:, columns[-1] + 1 :] |= canvas[:, columns[-1] + 1 :] != ord(" ")
    if stray.any() or len(columns) < 2:
        row, col = source.first_true(stray)
        raise body[row].error(col, f"unexpected {chr(canvas[row, col])!r} among '_' and '|' walls")
    inside = floors[:, : columns[-1]].reshape(len(body), -1, pitch)[..., 1:]
    across = inside.all(axis=2)
    if (broken := inside.any(axis=2) & ~across).any():
        row, col = source.first_true(broken)
        raise body[row].error(col * pitch + 1, "this wall is only partly drawn")
    if len(body) > 3 and not across[1:-1:2].any() and across[2:-1:2].any():
        raise body[1].error(0, "cells drawn with '_' must be one line high")
    walls = wall_bits(across, bars[1:, : columns[-1] + 1 : pitch])
    source.check_size(*walls.shape)
    return Found("underscore", np.zeros_like(walls), walls, aside=lines[:first] + lines[last + 1 :])
