"""Files that would pass for a grid of digits, but are something else."""

import re

from mcterm.maze.formats.source import Line, filled
from mcterm.maze.formats.unwrap.extent import numbers_in

_ASSIGNMENT = re.compile(r" *+[A-Za-z_]\w*+ *+= *+\S[^=]*")


def refuse_lists(lines: list[Line]) -> None:
    solid = filled(lines)
    if len(solid) > 1 and all(_ASSIGNMENT.fullmatch(line.text[:200]) for line in solid):
        raise solid[0].error(0, "this is a list of settings, not a grid")
    numbers = {line: numbers_in(line.text) for line in solid}
    edges = {line: ends for line, ends in numbers.items() if len(ends) == 4}
    if len(edges) < 3 or any(abs(a - c) + abs(b - d) != 1 for a, b, c, d in edges.values()):
        return
    counted = [len(edges)] in numbers.values() and [4] not in numbers.values()
    if counted or max(map(max, edges.values())) > 4:
        first = next(iter(edges))
        raise first.error(0, "this is a list of pairs of neighbouring cells, not a grid")
