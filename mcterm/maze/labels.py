"""What stands for each cell, in a file and in a picture."""

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import ARROWS, Cell, Maze
from mcterm.maze.tiles import LETTERS, Tile


def number_text(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0).removesuffix(".0")


def tile_label(tile: Tile, number: float) -> str:
    """Such as `S`, `+1` for an exit, `(-3)` for a cost, `>`, or `b` and `B` for a key and door."""
    signed = number_text(number) if number < 0 else f"+{number_text(number)}"
    match tile:
        case Tile.EXIT:
            return signed
        case Tile.BONUS:
            return f"({signed})"
        case Tile.ONE_WAY:
            return ARROWS[int(number)]
        case Tile.KEY:
            return LETTERS[int(number)]
        case Tile.DOOR:
            return LETTERS[int(number)].upper()
    return tile.symbol


def jump_letters(maze: Maze) -> dict[Cell, str]:
    """A capital for each jump while letters last, and its small letter where it lands on floor."""
    spare = [letter for letter in LETTERS if letter not in maze.key_letters]
    letters: dict[Cell, str] = {}
    for cell in sorted(maze.jumps, key=lambda cell: cell not in maze.jump_names):
        if not spare:
            break
        wanted = maze.jump_names.get(cell, "").lower()
        letter = spare.pop(spare.index(wanted) if wanted in spare else 0)
        letters[cell] = letter.upper()
        if maze.tiles[landing := maze.jumps[cell].to] == Tile.FLOOR:
            letters.setdefault(landing, letter)
    return letters


def labels(maze: Maze) -> NDArray[np.str_]:
    """Each cell as it is written in format 2."""
    texts = [tile.symbol for tile in Tile]
    index = maze.tiles.astype(np.int32)
    if maze.numbers is not None:
        for tile in map(Tile, np.unique(maze.tiles).tolist()):
            numbers, which = np.unique(maze.numbers[maze.tiles == tile], return_inverse=True)
            index[maze.tiles == tile] = len(texts) + which
            texts += [tile_label(tile, number) for number in numbers.tolist()]
    for cell, letter in jump_letters(maze).items():
        index[cell] = len(texts)
        texts.append(letter)
    return np.array(texts)[index]


def symbols(maze: Maze) -> NDArray[np.uint32]:
    """The code point of one character for each cell. An exit shows only its sign."""
    if not maze.has_new_tiles:
        return np.array([ord(tile.symbol) for tile in Tile], np.uint32)[maze.tiles]
    codes = labels(maze).astype("U1").view(np.uint32)
    codes[maze.tiles == Tile.BONUS] = ord(Tile.BONUS.symbol)
    return codes
