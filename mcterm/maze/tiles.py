"""Every kind of tile: its symbol, the reward for entering it, and whether that ends the episode."""

from enum import IntEnum
from string import ascii_lowercase


class Ending(IntEnum):
    """How an episode ended. GOAL alone is a success."""

    NONE = 0
    GOAL = 1
    PIT = 2
    CAUGHT = 3
    OTHER = 4
    EXIT = 5  # an exit that is no success
    TRAPPED = 6


class Tile(IntEnum):
    """A tile's number, its symbol, the setting that gives its reward, and its ending.

    With no such setting, the cell's own number in `Maze.numbers` is the reward.
    """

    FLOOR = 0, "."
    WALL = 1, "#", "wall_reward"
    START = 2, "S"
    GOAL = 3, "G", "goal_reward", Ending.GOAL
    PIT = 4, "H", "pit_reward", Ending.PIT
    CLIFF = 5, "C", "cliff_reward"
    MUD = 6, "~", "mud_reward"
    GUARD = 7, "M"
    EXIT = 8, "+", None, Ending.EXIT
    BONUS = 9, "$", None
    JUMP = 10, "J"
    ONE_WAY = 11, ">"
    KEY = 12, "a"
    DOOR = 13, "A"

    symbol: str
    reward: str | None
    ending: Ending

    def __new__(
        cls,
        number: int,
        symbol: str = "",
        reward: str | None = "step_reward",
        ending: Ending = Ending.NONE,
    ) -> "Tile":
        tile = int.__new__(cls, number)
        tile._value_ = number
        tile.symbol, tile.reward, tile.ending = symbol, reward, ending
        return tile

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", "-")


# The tiles of format 1, which a symbol describes in full.
PLAIN_TILES = tuple(tile for tile in Tile if tile < Tile.EXIT)
SYMBOLS = "".join(tile.symbol for tile in PLAIN_TILES)
# These have a number in `Maze.numbers`: a reward, an index of MOVES, or an index of LETTERS.
NUMBERED_TILES = (Tile.EXIT, Tile.BONUS, Tile.ONE_WAY, Tile.KEY, Tile.DOOR)
# What keys, doors and jumps may be called. The others are tiles, an arrow, a post and a wall.
LETTERS = "".join(c for c in ascii_lowercase if c.upper() not in f"{SYMBOLS}{Tile.JUMP.symbol}VOX")
