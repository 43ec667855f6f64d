"""The table of moves that mechanics rewrite, and the axes that they add to the state."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.model import MOVE_NAMES, MOVES, Cell, Maze
from mcterm.maze.tiles import Ending, Tile

MAX_STATES = 2048 * 2048
MAX_MOVES = 40_000_000

Nodes = NDArray[np.integer[Any]]
# The move of each [action, outcome], and the chance of each outcome.
Outcomes = tuple[NDArray[np.intp], list[float]]


@dataclass(frozen=True, eq=False)
class Axis:
    """Something besides the robot's cell that the state has to hold."""

    name: str
    size: int
    first: int = 0  # its value when an episode begins
    splits_heatmap: bool = False  # whether each value has a heatmap of its own
    is_clock: bool = False  # whether every move adds one to it, round and round

    def label(self, value: int) -> str:
        return f"{self.name} {value}"

    def guard_cells(self, value: int) -> list[int]:
        return []

    def maze_at(self, maze: Maze, value: int) -> Maze:
        """The maze as it should be drawn then."""
        return maze


def sideways(slip: float) -> Outcomes:
    """Each action goes straight on, or with chance `slip` to one side or the other."""
    turns, chances = ([-1, 0, 1], [slip / 2, 1 - slip, slip / 2]) if slip else ([0], [1.0])
    return (np.arange(len(MOVES))[:, None] + turns) % len(MOVES), chances


@dataclass(frozen=True, eq=False)
class Moves:
    """A *node* is `cell * variants + variant`, where the variant holds a value of each axis.

    Nodes past the last of those have no moves. They are copies that end the episode.
    """

    maze: Maze
    after: Nodes  # [node, move]
    ending: NDArray[np.uint8]  # [node]
    starts: Nodes
    pays_as: NDArray[np.uint8]  # [node, move] the tile whose reward setting the move earns
    pays_extra: NDArray[np.float64] | None = None  # [node, move]
    axes: tuple[Axis, ...] = ()
    outcomes: Callable[[float], Outcomes] = sideways
    action_names: tuple[str, ...] = MOVE_NAMES
    aims: tuple[Cell, ...] = MOVES  # the way that each action pushes, as (down, right)

    @classmethod
    def walking(cls, maze: Maze) -> "Moves":
        starts, after = np.flatnonzero(maze.tiles == Tile.START.value), maze.neighbours()
        unpaid = cls(maze, after, maze.endings().ravel(), starts, np.empty(0, np.uint8))
        return unpaid.leading_to(after)

    @property
    def variants(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    @property
    def nodes(self) -> Nodes:
        return np.arange(len(self.after), dtype=np.int32)

    @property
    def is_live(self) -> NDArray[np.bool_]:
        return np.asarray(self.ending == Ending.NONE.value)

    @property
    def is_goal(self) -> NDArray[np.bool_]:
        return np.asarray(self.ending == Ending.GOAL.value)

    def cell(self, nodes: Nodes) -> Nodes:
        return nodes % len(self.after) // self.variants

    def moved(self, nodes: Nodes, cells: Nodes | int) -> Nodes:
        """The same variants in other cells."""
        return cells * self.variants + nodes % self.variants

    def by_node(self, by_cell: NDArray[Any]) -> NDArray[Any]:
        """Spread an array of shape (rows, cols, ...) over the nodes."""
        return by_cell.reshape(-1, *by_cell.shape[2:]).repeat(self.variants, axis=0)

    def has_tile(self, tile: Tile) -> NDArray[np.bool_]:
        return self.by_node(self.maze.tiles == tile.value)

    def entry_rewards(self) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        """What entering each node pays: as which tile, and how much extra."""
        tiles, numbers = self.maze.tiles, self.maze.numbers
        pays_own = np.array([tile.reward is None for tile in Tile])[tiles]
        own = np.where(pays_own, 0.0 if numbers is None else numbers, 0.0)
        return self.by_node(tiles), self.by_node(own)

    def all_extra(self) -> NDArray[np.float64]:
        """A copy of `pays_extra`, with zeros for None."""
        return np.zeros(self.after.shape) if self.pays_extra is None else self.pays_extra.copy()

    def leading_to(self, after: Nodes, blocked: NDArray[np.bool_] | None = None) -> "Moves":
        """With other moves, each paid by the cell where it ends."""
        pays_as, extra = self.by_node(self.maze.tiles)[after], None
        if self.maze.numbers is not None:
            extra = self.entry_rewards()[1][after]
        if "wall_reward" in self.maze.settings:
            blocked = after == np.arange(len(after))[:, None] if blocked is None else blocked
            pays_as[blocked] = Tile.WALL
            if extra is not None:
                extra[blocked] = 0
        return replace(self, after=after, pays_as=pays_as, pays_extra=extra)

    def with_axis(self, axis: Axis) -> "Moves":
        """With one more axis, whose value no move changes yet."""
        size = axis.size
        after = self.after[:, None] * size + np.arange(size, dtype=np.int32)[:, None]
        return replace(
            self,
            after=after.reshape(-1, self.after.shape[1]),
            ending=self.ending.repeat(size),
            starts=self.starts * size + axis.first,
            pays_as=self.pays_as.repeat(size, axis=0),
            pays_extra=None if self.pays_extra is None else self.pays_extra.repeat(size, axis=0),
            axes=(*self.axes, axis),
        )

    def check_room(self, size: int, cause: str, remedy: str, width: int = 0) -> None:
        """Refuse an axis of this size, with `width` moves from each node, if that is too much."""
        states = len(self.after) * size
        if states > MAX_STATES:
            raise McTermError(f"{cause}, which makes over {MAX_STATES:,} states; {remedy}")
        if states * (width or self.after.shape[1]) > MAX_MOVES:
            raise McTermError(f"{cause}, which makes over {MAX_MOVES:,} moves; {remedy}")
