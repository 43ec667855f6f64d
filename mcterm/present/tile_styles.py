"""How each tile looks, in the app and in pictures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.labels import jump_letters, tile_label
from mcterm.maze.model import Cell, Maze
from mcterm.maze.tiles import Ending, Tile


class TileStyle(NamedTuple):
    """A colour for each kind of terminal. Pictures use `light`. Numbers are terminal colours."""

    glyph: str
    ascii: str
    dark: str
    light: str
    dark_256: str
    light_256: str
    of_16: str
    grey: str
    of_4_greys: str


# fmt: off
TILE_STYLES = {
    Tile.FLOOR:   TileStyle("",  "",  "#30353f", "#b9bdc6", "237", "250", "8",  "236", "8"),
    Tile.WALL:    TileStyle("",  "",  "#07090d", "#1f2430", "16",  "234", "0",  "16",  "0"),
    Tile.START:   TileStyle("S", "S", "#4df3ff", "#4df3ff", "51",  "51",  "14", "254", "15"),
    Tile.GOAL:    TileStyle("★", "G", "#ff9d1f", "#ff9d1f", "214", "214", "3",  "231", "15"),
    Tile.PIT:     TileStyle("×", "H", "#8f1a28", "#b81f2d", "88",  "124", "1",  "234", "0"),
    Tile.CLIFF:   TileStyle("▾", "C", "#7a2a1c", "#7a2a1c", "52",  "88",  "1",  "234", "0"),
    Tile.MUD:     TileStyle("≈", "~", "#8a6642", "#a67c52", "94",  "137", "2",  "238", "8"),
    Tile.GUARD:   TileStyle("M", "M", "#f01414", "#f01414", "196", "196", "9",  "254", "15"),
    Tile.EXIT:    TileStyle("+", "+", "#ff9d1f", "#ff9d1f", "214", "214", "3",  "231", "15"),
    Tile.BONUS:   TileStyle("$", "$", "#e8d9a8", "#e8d9a8", "187", "187", "2",  "238", "8"),
    Tile.JUMP:    TileStyle("J", "J", "#a843d8", "#a843d8", "128", "128", "5",  "238", "8"),
    Tile.ONE_WAY: TileStyle("⇒", ">", "#c3cbe0", "#e6eaf5", "146", "189", "7",  "238", "8"),
    Tile.KEY:     TileStyle("a", "a", "#fff7c2", "#fff7c2", "230", "230", "15", "254", "15"),
    Tile.DOOR:    TileStyle("A", "A", "#b35410", "#b35410", "130", "130", "1",  "238", "8"),
}
# fmt: on

_ONE_WAY_SIGNS = "⇑⇒⇓⇐"
# For each of MOVES, a wind of one cell and a stronger one.
WIND_SIGNS = ("⇡⇈", "⇢⇉", "⇣⇊", "⇠⇇")


class MazeLook:
    """What to draw in each cell of a maze."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        # An exit looks like a goal or a pit, and a cell that costs extra looks like mud.
        self.tiles: NDArray[np.uint8] = maze.tiles
        if maze.numbers is not None:
            ends = np.where(maze.endings() == Ending.GOAL.value, Tile.GOAL, Tile.PIT)
            tiles = np.where(maze.tiles == Tile.EXIT.value, ends, maze.tiles).astype(np.uint8)
            tiles[(tiles == Tile.BONUS.value) & (maze.numbers < 0)] = Tile.MUD
            self.tiles = tiles
        self.kinds = [tile for tile in Tile if tile.value in maze.tiles]
        self.letters = jump_letters(maze)

    def sign(self, cell: Cell) -> str:
        """What it has in place of its tile's glyph, if anything: a reward, a letter or an arrow."""
        tile, number = Tile(self.maze.tiles[cell]), self.maze.number(cell)
        if tile == Tile.ONE_WAY:
            return _ONE_WAY_SIGNS[int(number)]
        if tile in (Tile.EXIT, Tile.BONUS, Tile.KEY, Tile.DOOR):
            return tile_label(tile, float(f"{number:.4g}")).strip("()")
        return self.letters.get(cell, "")

    def wind_sign(self, cell: Cell) -> str:
        up = self.maze.wind_up[cell[1]] if self.maze.wind_up else 0
        right = self.maze.wind_right[cell[0]] if self.maze.wind_right else 0
        return "".join(
            WIND_SIGNS[ways[strength < 0]][abs(strength) > 1]
            for strength, ways in ((up, (0, 2)), (right, (1, 3)))
            if strength
        )
