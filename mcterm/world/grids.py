"""Environments whose states are the cells of a grid, which are drawn as mazes."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mcterm.maze.model import MAX_SIDE, MOVES, Cell, Maze, Tile
from mcterm.world.environment import Env, Environment
from mcterm.world.maps import Map
from mcterm.world.observations import Key
from mcterm.world.stepped import SteppedWorld

_TILES = {"S": Tile.START, "G": Tile.GOAL, "H": Tile.PIT, "C": Tile.CLIFF}
_TILES |= dict.fromkeys("#WX", Tile.WALL)
_MOVES_WATCHED = 2000


class Grid(NamedTuple):
    shape: tuple[int, int]
    tiles: NDArray[np.uint8] | None  # None where the environment gives only a size


def grid_of(env: Env) -> Grid | None:
    """It must have `desc`, `shape`, or `nrow` and `ncol`, and show its cell as an observation."""
    game = env.unwrapped
    try:
        rows = [_letters(row) for row in getattr(game, "desc", ())]
        tiles = np.array([[_TILES.get(letter, Tile.FLOOR) for letter in row] for row in rows])
    except (TypeError, ValueError):
        tiles = np.empty(0)
    sizes = getattr(game, "nrow", None), getattr(game, "ncol", None)
    shapes: list[Any] = [tiles.shape, getattr(game, "shape", None), sizes]
    for shape in shapes:
        if _is_size(shape) and _shows_a_cell(env.observation_space, *shape):
            size = int(shape[0]), int(shape[1])
            return Grid(size, tiles.astype(np.uint8) if size == tiles.shape else None)
    return None


def _letters(row: Any) -> list[str]:
    letters = row.decode() if isinstance(row, bytes) else row
    return [each.decode() if isinstance(each, bytes) else str(each) for each in letters]


def _is_size(shape: Any) -> bool:
    is_pair = isinstance(shape, tuple | list) and len(shape) == 2
    return is_pair and all(isinstance(n, int | np.integer) and 0 < n <= MAX_SIDE for n in shape)


def _shows_a_cell(space: spaces.Space[Any], rows: int, cols: int) -> bool:
    """As `row * cols + col`, or as (row, col)."""
    return space in (
        spaces.Discrete(rows * cols),
        spaces.MultiDiscrete([rows, cols]),
        spaces.Tuple([spaces.Discrete(rows), spaces.Discrete(cols)]),
    ) or (
        isinstance(space, spaces.Box)
        and np.issubdtype(space.dtype, np.integer)
        and (space.low.tolist(), space.high.tolist()) == ([0, 0], [rows - 1, cols - 1])
    )


def directions_of(
    moves: Iterable[tuple[int, int, int, float]], actions: int, cols: int
) -> tuple[int, ...]:
    """Which of MOVES each action aims for, or none if the actions are not the four moves.

    Each of `moves` is an action, the cell before, the cell after and a weight.
    """
    went = np.zeros((actions, len(MOVES)))
    for action, before, after, weight in moves:
        way = after // cols - before // cols, after % cols - before % cols
        if way in MOVES:
            went[action, MOVES.index(way)] += weight
    # A slip goes to either side, so only the aim is not cancelled by its opposite.
    shares = went / went.sum(axis=0).clip(1e-9)
    aims = tuple((shares - np.roll(shares, 2, axis=1)).argmax(axis=1).tolist())
    return aims if sorted(aims) == [0, 1, 2, 3] and went.any(axis=1).all() else ()


class SteppedMap(SteppedWorld, Map):
    """States are numbered as they are met. Where a trial ends may be no state, and is given a
    negative number, which indexes `place` from its end."""

    directions: tuple[int, ...] = ()

    def __init__(self, environment: Environment, buckets: int, notes: tuple[str, ...] = ()) -> None:
        super().__init__(environment, buckets, notes)
        self._listing = threading.Lock()  # a screen reads while the learner adds states
        self._ends: dict[tuple[int, int], int] = {}
        self._forget_states()

    def place_of(self, key: Key) -> int:
        return int(key[0] if len(key) == 1 else key[0] * self.maze.cols + key[1])

    @property
    def place(self) -> NDArray[np.int32]:
        return np.asarray(self._listed()[0])

    def state_at(self, cell: Cell, variant: int = 0) -> int | None:
        states = len(self.numbers)
        place, variants = self._listed()[:, :states]
        here = np.flatnonzero(place == cell[0] * self.maze.cols + cell[1])
        if not len(here):
            return None
        return int(here[np.argmax(self._likeness(variants[here], variant))])

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().restore(arrays)
        self._forget_states()

    def _variant_of_key(self, key: Key) -> int:
        return 0

    def _likeness(self, variants: NDArray[np.int32], wanted: int) -> NDArray[Any]:
        return np.asarray(variants == wanted)

    def _last_state(self, observation: Any) -> list[int]:
        key = self.key(observation)
        if key in self.numbers:
            return [self.numbers[key]]
        with self._listing:
            return [self._ends.setdefault(self._place_and_variant(key), -1 - len(self._ends))]

    def _place_and_variant(self, key: Key) -> tuple[int, int]:
        return self.place_of(key) % self.maze.tiles.size, self._variant_of_key(key)

    def _forget_states(self) -> None:
        self._known = self._with_ends = np.empty((2, 0), np.int32)

    def _listed(self) -> NDArray[np.int32]:
        """The place and the variant of each state."""
        with self._listing:
            if self._with_ends.shape[1] != len(self.numbers) + len(self._ends):
                new = list(self.numbers)[self._known.shape[1] :]
                self._known = _joined(self._known, list(map(self._place_and_variant, new)))
                self._with_ends = _joined(self._known, list(reversed(self._ends)))
            return self._with_ends


def _joined(rows: NDArray[np.int32], pairs: list[tuple[int, int]]) -> NDArray[np.int32]:
    return np.hstack([rows, np.array(pairs, np.int32).reshape(-1, 2).T])


class SteppedGrid(SteppedMap):
    def __init__(
        self, environment: Environment, buckets: int, grid: Grid, notes: tuple[str, ...] = ()
    ) -> None:
        super().__init__(environment, buckets, notes)
        tiles = np.zeros(grid.shape, np.uint8) if grid.tiles is None else grid.tiles.copy()
        self.maze = Maze(tiles, title=environment.title)
        starts, moves = self._watch()
        tiles[tiles == Tile.START] = Tile.FLOOR
        if len(starts) <= max(1, tiles.size // 4):  # starting anywhere is no place to mark
            tiles.flat[[start for start in starts if tiles.flat[start] == Tile.FLOOR]] = Tile.START
        self.directions = directions_of(moves, self.actions, self.maze.cols)
        self.has_goal = Tile.GOAL in tiles

    def is_win(self, observation: Any, reward: float) -> bool:
        cell = self.place_of(self.key(observation))
        return bool(self.maze.tiles.flat[cell % self.maze.tiles.size] == Tile.GOAL)

    def _watch(self) -> tuple[set[int], list[tuple[int, int, int, float]]]:
        """Where it starts and how it moves, from a random walk on the spare copy."""
        env, seed, cells = self._spare, self.environment.seed, self.maze.tiles.size
        with self.environment.seeded():
            here = self.place_of(self.key(env.reset(seed=seed)[0]))
            starts, moves = {here % cells}, []
            for action in np.random.default_rng(seed).integers(self.actions, size=_MOVES_WATCHED):
                observation, _, terminated, truncated, _ = env.step(int(action))
                before, here = here, self.place_of(self.key(observation))
                moves.append((int(action), before, here, 1.0))
                if terminated or truncated:
                    here = self.place_of(self.key(env.reset()[0]))
                    starts.add(here % cells)
        return starts, moves
