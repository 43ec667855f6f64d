"""White space in a grid: which of it is layout, and which is floor."""

from itertools import count, pairwise, takewhile, zip_longest

from mcterm.maze.formats.alphabet import FLOORS, MARKERS, WALLS
from mcterm.maze.formats.source import Line
from mcterm.maze.formats.unwrap.cells import PRIVATE_USE, Row

_BLOCKS = "█▓"


def dedent(rows: list[Row]) -> list[Row]:
    bare = [row.line.text.lstrip() for row in rows]
    # Rows that match once their indentation is gone were only indented unevenly.
    alike = len({len(text) for text in bare}) == 1 and len(bare[0]) > 2
    alike = alike and (len({text[0] for text in bare}) == 1 or not blank_is_floor(rows))
    margin = min(row.line.indent for row in rows)
    lines = [row.line.cut(row.line.indent if alike else margin) for row in rows]
    return [Row(line, line.text) for line in lines]


def is_spaced(rows: list[Row]) -> bool:
    """Whether a space follows every cell."""
    widest = max(len(row.cells) for row in rows)
    return widest > 2 and not any(row.cells[1::2].strip() for row in rows)


def halved(rows: list[Row]) -> list[Row] | None:
    """The rows of a maze drawn with `██` for each wall, so that its cells look square."""
    if not any(block * 2 in row.cells for row in rows for block in _BLOCKS):
        return None
    narrow = []
    for row in rows:
        pairs = list(zip_longest(row.cells[::2], row.cells[1::2], fillvalue=" "))
        for left, right in set(pairs):
            if left != right and (" " not in (left, right) or {left, right} & set(_BLOCKS)):
                return None
        narrow.append(Row(row.line, "".join(map(max, pairs))))
    return narrow


def blank_is_floor(rows: list[Row]) -> bool:
    """Where spaces are floor, a short row has only lost its trailing spaces."""
    if any(" " in row.cells.strip() for row in rows):
        return True
    has_long_cells = any(ord(max(row.cells, default=" ")) >= PRIVATE_USE for row in rows)
    has_floor = any(char in row.cells for row in rows for char in FLOORS + "0OoFf")
    begins_blank = any(row.cells.strip() and row.cells[0] == " " for row in rows)
    return not has_floor and (begins_blank or not has_long_cells)


def is_walled(rows: list[str]) -> bool:
    """Whether, blank margins apart, a wall runs most of the way round."""
    rows = [row.rstrip() for row in rows if row.strip()]
    if len(rows) < 3:
        return False
    width, margin = max(map(len, rows)), min(len(row) - len(row.lstrip()) for row in rows)
    top, *middle, bottom = (row.ljust(width)[margin:] for row in rows)
    ring = top + bottom + "".join(row[0] + row[-1] for row in middle)
    return sum(cell in WALLS + "1" for cell in ring) >= 0.8 * len(ring)


def with_blank_edges(rows: list[Row], lines: list[Line]) -> list[Row]:
    """With no outer wall, a line of spaces just as wide as the rows is a row of floor."""
    if not blank_is_floor(rows) or is_walled([row.cells for row in rows]):
        return rows
    lengths = {line.number: len(line.text) for line in lines}
    widths = {max(row.line.offset + len(row.line.text) for row in rows)}
    if len(padded := {lengths[row.line.number] for row in rows}) == 1:
        widths |= padded
    wide = {x.number: Row(x, " ") for x in lines if x.text.isspace() and len(x.text) in widths}
    above = takewhile(wide.__contains__, count(rows[0].line.number - 1, -1))
    below = takewhile(wide.__contains__, count(rows[-1].line.number + 1))
    return [*(wide[n] for n in sorted(above)), *rows, *(wide[n] for n in below)]


def blank_sides(rows: list[Row], lines: list[Line]) -> tuple[int, int]:
    """How many spaces are to the left and to the right of a rectangle with no outer wall."""
    lengths = {line.number: len(line.text) for line in lines}
    widths = {lengths[row.line.number] for row in rows}
    cells, left = [row.cells for row in rows], rows[0].line.offset
    has_other_floor = any(char in row for row in cells for char in FLOORS)
    # More than one space at the left is indentation.
    if len(widths) > 1 or left > 1 or has_other_floor or is_walled(cells):
        return 0, 0
    return left, widths.pop() - left - max(map(len, cells))


def with_blank_rows(rows: list[Row], lines: list[Line]) -> list[Row]:
    """Blank lines mean nothing, unless they separate two mazes or may be a row of floor."""
    gaps = [(a, b) for a, b in pairwise(rows) if b.line.number > a.line.number + 1]
    if not gaps or len(gaps) == len(rows) - 1 > 1:
        return rows
    blanks = {line.number: line for line in lines if not line.text.strip()}
    width, extra = max(len(row.cells) for row in rows), []
    may_be_floor = _may_have_blank_rows(rows)
    middle = _between_pairs_of_ends(rows)
    for above, below in gaps:
        between = [blanks[n] for n in range(above.line.number, below.line.number) if n in blanks]
        inner = above != rows[0] and below != rows[-1]
        bordered = inner and _is_border(above) and _is_border(below)
        if between and (bordered or (not may_be_floor and above.line.number in middle)):
            raise below.line.error(0, "a second maze begins here; keep one maze in a file")
        for line in between if may_be_floor else ():
            if len(line.text) < above.line.offset + width:
                raise line.error(0, "this blank line may be a row; fill it with '.' or remove it")
            extra.append(Row(line, " "))
    return sorted(rows + extra, key=lambda row: row.line.number) if extra else rows


def _may_have_blank_rows(rows: list[Row]) -> bool:
    walled = sum(row.cells[0] in WALLS + "1" for row in rows) >= max(3, 0.7 * len(rows))
    return blank_is_floor(rows) and not walled


def _between_pairs_of_ends(rows: list[Row]) -> range:
    """The numbers of the lines that have a start and a goal both up to them and after them."""
    places = [[row.line.number for row in rows if mark in row.cells] for mark in MARKERS + "23"]
    places = [numbers for numbers in places if numbers]
    if len(places) < 2:
        return range(0)
    return range(max(numbers[0] for numbers in places), min(numbers[-1] for numbers in places))


def _is_border(row: Row) -> bool:
    """Whether the row is wall from end to end, but for one gap at most."""
    return max(map(row.cells.count, WALLS + "1")) >= max(3, len(row.cells) - 1)
