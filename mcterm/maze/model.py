"""A maze: tiles on a grid, with optional thin walls between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]

# Up, right, down, left: the order of actions everywhere. Move m is blocked by wall bit 1 << m.
MOVES: tuple[Cell, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1))
ARROWS = "^>v<"

# What a maze file may set. The run's settings give these names their meaning and range.
FILE_SETTINGS = ("slip", "step_reward", "goal_reward", "pit_reward", "cliff_reward", "mud_reward")

# The most rows, and the most columns, that a maze may have.
MAX_SIDE = 2049


class Tile(IntEnum):
    FLOOR = 0
    WALL = 1
    START = 2
    GOAL = 3
    PIT = 4
    CLIFF = 5
    MUD = 6
    GUARD = 7


# Each tile's character in our own format, indexed by Tile.
SYMBOLS = ".#SGHC~M"


@dataclass(frozen=True, eq=False)
class Maze:
    """An immutable maze. Edits return a new one."""

    tiles: NDArray[np.uint8]
    # Thin walls as bits (north 1, east 2, south 4, west 8), set in the cells on both sides of a
    # wall. None in a block maze. The outer edge always blocks.
    walls: NDArray[np.uint8] | None = None
    title: str = ""
    comments: tuple[str, ...] = ()
    settings: Mapping[str, float] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return int(self.tiles.shape[0])

    @property
    def cols(self) -> int:
        return int(self.tiles.shape[1])

    @property
    def starts(self) -> list[Cell]:
        return self.find(Tile.START)

    @property
    def goals(self) -> list[Cell]:
        return self.find(Tile.GOAL)

    def find(self, tile: Tile) -> list[Cell]:
        """The cells that hold `tile`, in reading order."""
        return [(row, col) for row, col in np.argwhere(self.tiles == tile).tolist()]

    def bare(self) -> "Maze":
        """Without the words, which make no difference to a robot."""
        return replace(self, title="", comments=())

    def neighbours(self) -> NDArray[np.int32]:
        """Where each move leads from each cell, shape (rows * cols, 4).

        Cells are numbered `row * cols + col`. A blocked move leads to the cell it began in.
        """
        here = np.arange(self.tiles.size, dtype=np.int32).reshape(self.tiles.shape)
        enterable = np.pad(self.tiles != Tile.WALL, 1)
        table = np.empty((self.rows, self.cols, len(MOVES)), np.int32)
        for move, (down, right) in enumerate(MOVES):
            free = enterable[1 + down :, 1 + right :][: self.rows, : self.cols]
            if self.walls is not None:
                free = free & (self.walls & (1 << move) == 0)
            table[..., move] = np.where(free, here + (down * self.cols + right), here)
        return table.reshape(-1, len(MOVES))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Maze)
            and np.array_equal(self.tiles, other.tiles)
            and np.array_equal(np.asarray(self.walls), np.asarray(other.walls))
            and (self.title, self.comments) == (other.title, other.comments)
            and dict(self.settings) == dict(other.settings)
        )


def wall_bits(across: NDArray[np.bool_], upright: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """`Maze.walls` from the walls above each row and left of each column, far edges included."""
    north, east = across[:-1].astype(np.uint8), upright[:, 1:].astype(np.uint8)
    south, west = across[1:].astype(np.uint8), upright[:, :-1].astype(np.uint8)
    return np.asarray(north | east << 1 | south << 2 | west << 3, np.uint8)


def wall_lines(walls: NDArray[np.uint8]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The inverse of `wall_bits`: shapes (rows + 1, cols) and (rows, cols + 1)."""
    return np.vstack([walls & 1, walls[-1:] & 4]) > 0, np.hstack([walls & 8, walls[:, -1:] & 2]) > 0
