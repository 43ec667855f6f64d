"""A maze: tiles on a grid, with optional thin walls between them, and the rules of its task."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.tiles import LETTERS, NUMBERED_TILES, Ending
from mcterm.maze.tiles import SYMBOLS as SYMBOLS
from mcterm.maze.tiles import Tile as Tile

Cell = tuple[int, int]

# Up, right, down, left: the order of actions everywhere. Move m is blocked by wall bit 1 << m.
MOVES: tuple[Cell, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1))
UP, RIGHT, DOWN, LEFT = range(4)
MOVE_NAMES = ("up", "right", "down", "left")
ARROWS = "^>v<"

# What a maze file may set. The run's settings give these names their meaning and range.
FORMAT_1_SETTINGS = (
    "slip", "step_reward", "goal_reward", "pit_reward", "cliff_reward", "mud_reward",
)  # fmt: skip
FILE_SETTINGS = (*FORMAT_1_SETTINGS, "wall_reward", "textbook_exits", "gamma", "step_limit")

# The most rows, and the most columns, that a maze may have.
MAX_SIDE = 2049
MAX_WIND = 9


class Jump(NamedTuple):
    to: Cell
    reward: float | None = None  # None pays as a step into that cell would


@dataclass(frozen=True, eq=False)
class Maze:
    """An immutable maze. Edits return a new one, and a rule that has lost its cell is dropped."""

    tiles: NDArray[np.uint8]
    # Thin walls as bits (north 1, east 2, south 4, west 8), set in the cells on both sides of a
    # wall. None in a block maze. The outer edge always blocks.
    walls: NDArray[np.uint8] | None = None
    title: str = ""
    comments: tuple[str, ...] = ()
    settings: Mapping[str, float] = field(default_factory=dict)
    about: str = ""  # what it teaches and what to try
    # The number of each cell that holds one of NUMBERED_TILES, and 0 elsewhere. None if none does.
    numbers: NDArray[np.float64] | None = None
    jumps: Mapping[Cell, Jump] = field(default_factory=dict)  # from each JUMP tile
    # Cells that the wind adds to a move, in each column and in each row. Empty where it is calm.
    wind_up: tuple[int, ...] = ()
    wind_right: tuple[int, ...] = ()
    racetrack: tuple[int, ...] = ()  # the MOVES that a car may drive along; empty for a robot
    # The letters that its file gave to jumps, which are kept where they are still free.
    jump_names: Mapping[Cell, str] = field(default_factory=dict)
    # The line of the file that gave each row and each named rule, for messages.
    lines: Mapping[int | str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        tidy: dict[str, object] = {
            "wind_up": _fitted(self.wind_up, self.cols),
            "wind_right": _fitted(self.wind_right, self.rows),
            "racetrack": tuple(sorted(set(self.racetrack))),
            "numbers": None,
            "jumps": {},
        }
        tidy_tiles = self._tidy_tiles() if self.has_new_tiles else {}
        for name, value in {**tidy, **tidy_tiles}.items():
            object.__setattr__(self, name, value)

    def _tidy_tiles(self) -> dict[str, object]:
        jumps = {
            cell: jump
            for cell, jump in sorted(self.jumps.items())
            if self.holds(cell) and self.tiles[cell] == Tile.JUMP
            if self.holds(jump.to) and self.tiles[jump.to] != Tile.WALL
        }
        tiles = np.where(self.tiles == Tile.JUMP.value, np.uint8(Tile.FLOOR), self.tiles)
        for cell in jumps:
            tiles[cell] = Tile.JUMP
        numbered = np.isin(tiles, NUMBERED_TILES)
        numbers = np.where(numbered, 0.0 if self.numbers is None else self.numbers, 0.0)
        return {"tiles": tiles, "jumps": jumps, "numbers": numbers if numbered.any() else None}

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
        """The cells that end an episode with success."""
        return [(row, col) for row, col in np.argwhere(self.endings() == Ending.GOAL).tolist()]

    @property
    def has_new_tiles(self) -> bool:
        return bool(self.tiles.max(initial=0) >= Tile.EXIT)

    @property
    def version(self) -> int:
        """The oldest version of our format that can hold it."""
        has_new_settings = bool(self.settings.keys() - FORMAT_1_SETTINGS)
        return 2 if self.has_new_tiles or has_new_settings or self.is_windy or self.racetrack else 1

    @property
    def is_windy(self) -> bool:
        return bool(self.wind_up or self.wind_right)

    @property
    def needs_goal(self) -> bool:
        """With a discount, a task can go on for ever."""
        return self.settings.get("gamma", 1) == 1

    @property
    def has_ends(self) -> bool:
        """Whether it has a start, and a goal if it needs one."""
        has_goal = bool((self.endings() == Ending.GOAL.value).any())
        return Tile.START.value in self.tiles and (has_goal or not self.needs_goal)

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def endings(self) -> NDArray[np.uint8]:
        """The Ending of each cell. An exit that pays 0 or more counts as a goal, and where that
        leaves no goal, the exits that pay most do."""
        endings = np.array([tile.ending for tile in Tile], np.uint8)[self.tiles]
        if self.numbers is not None and (is_exit := self.tiles == Tile.EXIT.value).any():
            least = 0 if Tile.GOAL.value in self.tiles else min(0, self.numbers[is_exit].max())
            endings[is_exit & (self.numbers >= least)] = Ending.GOAL
        return endings

    def wind(self) -> NDArray[np.int32]:
        """The cells down and the cells right that the wind adds, shape (rows, cols, 2)."""
        wind = np.zeros((self.rows, self.cols, 2), np.int32)
        wind[..., 0] -= np.array(self.wind_up or [0], np.int32)
        wind[..., 1] += np.array(self.wind_right or [0], np.int32)[:, None]
        return wind

    def number(self, cell: Cell) -> float:
        return 0.0 if self.numbers is None else float(self.numbers[cell])

    @cached_property
    def key_letters(self) -> str:
        """The letters that its keys and doors have."""
        if self.numbers is None:
            return ""
        used = np.unique(self.numbers[np.isin(self.tiles, (Tile.KEY, Tile.DOOR))])
        return "".join(LETTERS[int(index)] for index in used)

    def where(self, rule: Cell | str) -> str:
        """Such as "line 3: ", to begin a message about a cell or a named rule."""
        line = self.lines.get(rule if isinstance(rule, str) else rule[0])
        return f"line {line}: " if line else ""

    def find(self, tile: Tile) -> list[Cell]:
        """The cells that hold `tile`, in reading order."""
        return [(row, col) for row, col in np.argwhere(self.tiles == tile).tolist()]

    def bare(self) -> "Maze":
        """Without the words, which make no difference to a robot."""
        return replace(self, title="", comments=(), about="")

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
            and np.array_equal(np.asarray(self.numbers), np.asarray(other.numbers))
            and dict(self.settings) == dict(other.settings)
            and all(getattr(self, name) == getattr(other, name) for name in _PLAIN_FIELDS)
        )


_PLAIN_FIELDS = ("title", "comments", "about", "jumps", "wind_up", "wind_right", "racetrack")


def _fitted(wind: tuple[int, ...], length: int) -> tuple[int, ...]:
    fitted = tuple(map(int, wind[:length]))
    return fitted + (0,) * (length - len(fitted)) if any(fitted) else ()


def wall_bits(across: NDArray[np.bool_], upright: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """`Maze.walls` from the walls above each row and left of each column, far edges included."""
    north, east = across[:-1].astype(np.uint8), upright[:, 1:].astype(np.uint8)
    south, west = across[1:].astype(np.uint8), upright[:, :-1].astype(np.uint8)
    return np.asarray(north | east << 1 | south << 2 | west << 3, np.uint8)


def wall_lines(walls: NDArray[np.uint8]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The inverse of `wall_bits`: shapes (rows + 1, cols) and (rows, cols + 1)."""
    return np.vstack([walls & 1, walls[-1:] & 4]) > 0, np.hstack([walls & 8, walls[:, -1:] & 2]) > 0
