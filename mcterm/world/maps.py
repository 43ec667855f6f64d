"""States laid out on the cells of a maze, so that a world can be drawn as one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import MOVES, Cell, Maze, Tile
from mcterm.maze.tiles import Ending
from mcterm.world.table import Floats

States = Sequence[int] | NDArray[np.integer[Any]]


class Map:
    """Several states can share a cell. Their *variant* tells them apart: the guards' phase, a
    velocity, the keys in hand. Variants of one *sheet* share a heatmap, which shows their best.
    """

    maze: Maze
    # Which of MOVES each action aims for. Empty where actions are not moves, as on a racetrack.
    directions: tuple[int, ...]
    accelerations: tuple[Cell, ...] = ()  # there, what each action adds to the velocity

    @property
    def aims(self) -> tuple[Cell, ...]:
        """The way that each action pushes, as (down, right)."""
        return self.accelerations or tuple(MOVES[direction] for direction in self.directions)

    @property
    def action_arrows(self) -> str:
        return "".join("↖↑↗←·→↙↓↘"[3 * down + right + 4] for down, right in self.aims)

    @property
    def has_choice(self) -> NDArray[np.bool_]:
        """By cell. On a jump or an exit, all actions do the same, so none deserves an arrow."""
        is_open = ~np.isin(self.maze.tiles, (Tile.JUMP, Tile.WALL))
        return np.asarray(is_open & (self.maze.endings() == Ending.NONE.value))

    @property
    def place(self) -> NDArray[np.int32]:
        """The cell of each state, as `row * cols + col`."""
        raise NotImplementedError

    @property
    def variant(self) -> NDArray[np.int32] | None:
        """Of each state. None where a cell is a state."""
        return None

    def sheet_of(self, variant: Any) -> Any:
        """Works on a number or on an array of them."""
        return variant * 0

    def variant_of(self, state: int) -> int:
        return 0 if self.variant is None else int(self.variant[state])

    def variant_name(self, variant: int) -> str:
        return ""

    def state_at(self, cell: Cell, variant: int = 0) -> int | None:
        """The state in `cell`, if the robot can choose a move there."""
        raise NotImplementedError

    def cells(self, states: States) -> NDArray[np.int32]:
        return np.stack(np.divmod(self.place[np.asarray(states, np.intp)], self.maze.cols), axis=-1)

    def guards(self, state: int) -> list[Cell]:
        return []

    def maze_in(self, variant: int) -> Maze:
        """The maze as it stands then, as with a key taken or a door open."""
        return self.maze

    def by_cell(
        self,
        by_state: NDArray[np.floating[Any]],
        variant: int | None = None,
        *,
        exact: bool = False,
    ) -> NDArray[np.floating[Any]]:
        """Each cell's highest value over the sheet of `variant`, or over all states with none.

        With `exact`, only that variant counts. A cell with no value is NaN.
        """
        place, tail = self.place[: len(by_state)], by_state.shape[1:]
        grid = np.full((self.maze.tiles.size, *tail), np.nan, by_state.dtype)
        if self.variant is None:
            grid[place] = by_state
        else:
            if variant is not None:
                own = self.variant[: len(by_state)]
                shown = own == variant if exact else self.sheet_of(own) == self.sheet_of(variant)
                place, by_state = place[shown], by_state[shown]
            np.fmax.at(grid, place, by_state)
        return grid.reshape(*self.maze.tiles.shape, *tail)

    def distance_to(self, states: int, *tiles: Tile) -> tuple[Floats, Floats]:
        """Taxicab distance to the nearest such tile from the first `states`, and one move on.

        It ignores walls, so it is a hint that anyone could read off the picture, not an answer.
        """
        from scipy.ndimage import distance_transform_cdt  # the first frame does not wait for it

        away = np.pad(~np.isin(self.maze.tiles, tiles), 1, constant_values=True)
        distance = np.asarray(distance_transform_cdt(away, metric="taxicab"), float)
        rows, cols = self.cells(np.arange(states)).T + 1
        ahead = [distance[rows + down, cols + right] for down, right in self.aims]
        return distance[rows, cols], np.stack(ahead, axis=1)
