"""Keys and doors. A door is a wall until the robot has stepped on the key with its letter."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.labels import jump_letters
from mcterm.maze.mechanics.moves import Axis, Moves
from mcterm.maze.model import Maze
from mcterm.maze.tiles import LETTERS, Tile


@dataclass(frozen=True, eq=False)
class KeysInHand(Axis):
    """Bit n of its value is set once the robot has the key of the nth letter."""

    letters: str = ""

    def label(self, value: int) -> str:
        held = [letter for bit, letter in enumerate(self.letters) if value >> bit & 1]
        return f"{'keys' if len(held) > 1 else 'key'} {' '.join(held)}" if held else "no key"

    def maze_at(self, maze: Maze, value: int) -> Maze:
        is_gone = (_bits(maze, Tile.KEY) | _bits(maze, Tile.DOOR)) & value > 0
        tiles = np.where(is_gone, np.uint8(Tile.FLOOR), maze.tiles)
        return replace(maze, tiles=tiles, jump_names=jump_letters(maze))


def applies(maze: Maze) -> bool:
    return bool(maze.key_letters)


def describe(maze: Maze) -> str:
    first, *others = list(maze.key_letters)
    more = "".join(f", {letter} opens {letter.upper()}" for letter in others)
    return f"Key {first} opens door {first.upper()}{more}."


def rewrite(moves: Moves) -> Moves:
    maze, letters = moves.maze, moves.maze.key_letters
    keys, doors = _bits(maze, Tile.KEY), _bits(maze, Tile.DOOR)
    for row, col in np.argwhere(doors & ~np.bitwise_or.reduce(keys, axis=None))[:1].tolist():
        letter = LETTERS[int(maze.number((row, col)))]
        door = f"the door {letter.upper()} at {row},{col}"
        raise McTermError(f"{maze.where((row, col))}{door} has no key {letter}")
    size = 2 ** len(letters)
    cause = f"{len(letters)} keys can be held in {size:,} ways"
    moves.check_room(size, maze.where(maze.find(Tile.KEY)[-1]) + cause, "use fewer keys")

    moves = moves.with_axis(KeysInHand("keys", size, splits_heatmap=True, letters=letters))
    here, after = moves.nodes[:, None], moves.after
    is_locked = moves.by_node(doors)[after] & ~(here % size) > 0
    return moves.leading_to(np.where(is_locked, here, after | moves.by_node(keys)[after]))


def _bits(maze: Maze, tile: Tile) -> NDArray[np.int32]:
    """The bit of each cell's letter where it holds this tile, and 0 elsewhere."""
    bits = np.zeros(maze.tiles.shape, np.int32)
    for bit, letter in enumerate(maze.key_letters):
        bits[(maze.tiles == tile.value) & (maze.numbers == LETTERS.index(letter))] = 1 << bit
    return bits
