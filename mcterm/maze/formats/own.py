"""Format 2's grid, and a grid of any format joined with the rules in its `;` lines."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.comments import Comments
from mcterm.maze.formats.rule_lines import MAX_REWARD, Place, number
from mcterm.maze.formats.source import Line
from mcterm.maze.model import ARROWS, Cell, Jump, Maze, wall_bits
from mcterm.maze.tiles import LETTERS, PLAIN_TILES, Tile

_FIXED: dict[str, tuple[Tile, float]] = {
    **{tile.symbol: (tile, 0) for tile in (*PLAIN_TILES, Tile.JUMP)},
    **dict.fromkeys(("", " ", "_", "0"), (Tile.FLOOR, 0)),
    **dict.fromkeys("Xx", (Tile.WALL, 0)),
    **{arrow: (Tile.ONE_WAY, move) for move, arrow in enumerate(ARROWS)},
    **{letter: (Tile.KEY, index) for index, letter in enumerate(LETTERS)},
    **{letter.upper(): (Tile.DOOR, index) for index, letter in enumerate(LETTERS)},
}
# A bare `.5` could be floor and an exit with no space between them.
_NUMBER = r"[-+−]?(?:\d+(?:\.\d+)?|(?<=[-+−(])\.\d+)(?:e[-+]?\d+)?"
_EXIT, _BONUS = re.compile(_NUMBER), re.compile(rf"\(({_NUMBER})\)")
_ONE_CELL = re.compile(rf".|{_EXIT.pattern}|{_BONUS.pattern}")
_POSTS = re.compile(r"([o+])([- ]+)\1[-o+ ]*")
_LONGEST_LABEL = 30

Labels = NDArray[np.str_]
# Makes the error for a cell, from its cause.
Blame = Callable[[Cell, str], McTermError]


def read_format_2(lines: list[Line], comments: Comments) -> Maze:
    lines = [line for line in lines if not line.text.startswith("```")]
    if not (solid := source.filled(lines)):
        raise McTermError("the file holds no maze")
    margin = min(line.indent for line in solid)
    walls = None
    if posts := _POSTS.fullmatch(solid[0].text[margin:]):
        drawn = [line for line in lines if solid[0].number <= line.number <= solid[-1].number]
        labels, walls, blame = _thin([line.cut(margin) for line in drawn], len(posts[2]) + 1)
    else:
        labels, blame = _block([line.cut(margin) for line in solid])

    jump_letters = {end for _, jump in comments.jumps for end in jump[:2]}
    texts, which = np.unique(labels, return_inverse=True)
    meanings = []
    for text in texts.tolist():
        try:
            tile, value = _meaning(text)
        except McTermError as error:
            raise blame(source.first_true(labels == text), str(error)) from None
        is_jump = text in jump_letters and tile in (Tile.KEY, Tile.DOOR)
        meanings.append((Tile.FLOOR, 0.0) if is_jump else (tile, value))
    tiles, numbers = np.transpose(meanings)[:, which.reshape(labels.shape)]
    maze = with_rules(tiles.astype(np.uint8), walls, numbers, comments, lines, labels)
    if (unexplained := (tiles == Tile.JUMP) & (maze.tiles != Tile.JUMP)).any():
        row, col = source.first_true(unexplained)
        raise blame((row, col), f"say where this jump leads: '; jump: {row},{col} to ROW,COL'")
    return maze


def version_hint(lines: list[Line], comments: Comments) -> str:
    """Words to add to a complaint about a grid of format 1, if format 2 can read it."""
    try:
        is_format_2 = read_format_2(lines, comments).has_new_tiles
    except McTermError:
        return ""
    return (
        "; for numbers, arrows and keys, begin the file with '; mcterm maze 2'"
        if is_format_2
        else ""
    )


def _meaning(text: str) -> tuple[Tile, float]:
    if text in _FIXED:
        return _FIXED[text]
    if _EXIT.fullmatch(text):
        return Tile.EXIT, number("a payoff", text, MAX_REWARD)
    if bonus := _BONUS.fullmatch(text):
        return Tile.BONUS, number("a cell's reward", bonus[1], MAX_REWARD)
    if len(text) == 1 and text.isascii() and text.isalpha():
        raise McTermError(f"{text!r} is not a tile; a key or a jump is one of {' '.join(LETTERS)}")
    raise McTermError(f"{text!r} is not a tile, an exit such as +1, or a cost such as (-3)")


def _block(rows: list[Line]) -> tuple[Labels, Blame]:
    source.check_size(len(rows), 0)
    has_numbers = any(re.search(r"\d", row.text) for row in rows)
    is_spaced = has_numbers or (
        all(len(word) == 1 for row in rows for word in row.text.split())
        and len({len(row.text.split()) for row in rows}) == 1
    )
    cells = [row.text.split() if is_spaced else row.text for row in rows]
    lengths = [len(row) for row in cells]
    source.check_size(0, max(lengths))

    def blame(cell: Cell, cause: str) -> McTermError:
        line = rows[cell[0]]
        starts = [word.start() for word in re.finditer(r"\S+" if is_spaced else ".", line.text)]
        return line.error([*starts, len(line.text)][min(cell[1], len(starts))], cause)

    for row, words in enumerate(cells if has_numbers else ()):
        if len(words) == 1 and not _ONE_CELL.fullmatch(words[0]):
            raise blame((row, 0), "in a grid with numbers, put spaces between the cells")
        if len(longest := max(words, key=len)) > _LONGEST_LABEL:
            raise blame((row, words.index(longest)), "this is too long for one cell")
    # Where spaces are the floor, a short row has only lost its trailing spaces.
    if len(set(lengths)) > 1 and (is_spaced or not any(" " in row for row in cells)):
        usual = max(dict.fromkeys(lengths), key=lengths.count)
        odd = next(row for row, length in enumerate(lengths) if length != usual)
        raise blame((odd, usual), source.uneven(lengths[odd], f"others have {usual}"))
    if is_spaced:
        return np.array(cells), blame
    return source.canvas_of([row.text for row in rows]).view("U1"), blame


def _thin(lines: list[Line], pitch: int) -> tuple[Labels, NDArray[np.uint8], Blame]:
    if len(lines) % 2 == 0 or len(lines) < 3:
        raise lines[-1].error(0, "the maze has no bottom edge; the file seems cut short")
    width = len(lines[0].text.rstrip())
    source.check_size(len(lines) // 2, width // pitch)
    for line in lines:
        if len(line.text.rstrip()) > width or (width - 1) % pitch or pitch > _LONGEST_LABEL:
            raise line.error(width - 1, "this does not line up with the posts")
    chars = source.canvas_of([line.text[:width].ljust(width) for line in lines]).view("U1")
    across, upright = chars[::2, 1::pitch] == "-", chars[1::2, ::pitch] == "|"
    expected = chars.copy()
    expected[::2, :-1] = np.where(across, "-", " ").repeat(pitch, axis=1)
    expected[::2, ::pitch], expected[1::2, ::pitch] = chars[0, 0], np.where(upright, "|", " ")
    if (stray := chars != expected).any():
        y, x = source.first_true(stray)
        raise lines[y].error(x, "this does not line up with the posts")
    insides = chars[1::2, :-1].reshape(len(upright), -1, pitch)[..., 1:].copy()

    def blame(cell: Cell, cause: str) -> McTermError:
        return lines[2 * cell[0] + 1].error(pitch * cell[1] + pitch // 2, cause)

    labels = np.strings.strip(insides.view(f"U{pitch - 1}")[..., 0])
    return labels, wall_bits(across, upright), blame


def with_rules(
    tiles: NDArray[np.uint8],
    walls: NDArray[np.uint8] | None,
    numbers: NDArray[np.float64] | None,
    comments: Comments,
    lines: list[Line],
    labels: Labels | None = None,
) -> Maze:
    """The maze that a grid and its `;` lines describe. `lines` are those of the grid."""
    rows, cols = tiles.shape
    for name, length, noun in (("wind_up", cols, "columns"), ("wind_right", rows, "rows")):
        if name in comments.rules and (given := len(comments.rules[name])) != length:
            cause = f"the wind needs a number for each of the {length} {noun}, and has {given}"
            raise McTermError(f"line {comments.lines[name]}: {cause}")
    line_numbers = [line.number for line in source.filled(lines)]
    line_numbers = line_numbers if walls is None else line_numbers[1::2]
    where = comments.lines | (dict(enumerate(line_numbers)) if len(line_numbers) == rows else {})

    tiles, jumps = tiles.copy(), {}
    for line, (cell, to, reward) in comments.jumps:
        try:
            landing, *others = _cells(to, tiles, labels)
            if others:
                raise McTermError(f"a jump lands on one cell, but the grid has several {to!r}")
            for each in _cells(cell, tiles, labels):
                if each in jumps or tiles[each] not in (Tile.FLOOR, Tile.JUMP):
                    holder = Tile(tiles[each]).noun
                    raise McTermError(f"{each[0]},{each[1]} cannot be a jump and a {holder} too")
                tiles[each], jumps[each] = Tile.JUMP, Jump(landing, reward)
        except McTermError as error:
            raise McTermError(f"line {line}: {error}") from None
    names = {} if labels is None else {cell: str(labels[cell]) for cell in jumps}
    return Maze(
        tiles, walls, comments.title, tuple(comments.remarks), comments.settings,
        " ".join(comments.about), numbers, jumps, **comments.rules, jump_names=names, lines=where,
    )  # fmt: skip


def _cells(place: Place, tiles: NDArray[np.uint8], labels: Labels | None) -> list[Cell]:
    if isinstance(place, str):
        if labels is None:
            raise McTermError("letters for jumps need '; mcterm maze 2' as the first line")
        if place not in labels:
            raise McTermError(f"the grid has no {place!r}")
        cells = [(row, col) for row, col in np.argwhere(labels == place).tolist()]
    elif place[0] < tiles.shape[0] and place[1] < tiles.shape[1]:
        cells = [place]
    else:
        last = f"{tiles.shape[0] - 1},{tiles.shape[1] - 1}"
        raise McTermError(f"{place[0]},{place[1]} is off the grid, which runs from 0,0 to {last}")
    if tiles[cells[0]] == Tile.WALL:
        raise McTermError(f"a jump cannot use {cells[0][0]},{cells[0][1]}, which is a wall")
    return cells
