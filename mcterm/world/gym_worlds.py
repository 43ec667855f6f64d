"""Opening a Gymnasium environment: as a table if it keeps to one, and otherwise to be stepped."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, blackjack
from numpy.typing import NDArray

from mcterm.maze.model import MOVE_NAMES, Cell, Maze, Tile
from mcterm.maze.tiles import Ending
from mcterm.world.agreement import check_agreement, is_unchanged
from mcterm.world.blackjack import DECK, blackjack_world
from mcterm.world.environment import Environment, Guarded, action_names, render_modes, time_limit
from mcterm.world.grids import Grid, SteppedGrid, directions_of, grid_of
from mcterm.world.maps import Map
from mcterm.world.minigrid import MiniGridWorld, is_minigrid
from mcterm.world.model import TableWorld, World
from mcterm.world.published import Published, UnusableTableError, read_published
from mcterm.world.stepped import SteppedWorld

# Which way their actions aim, for a map too small to show it.
_KNOWN_DIRECTIONS = {FrozenLakeEnv: (3, 2, 1, 0), CliffWalkingEnv: (0, 1, 2, 3)}


@dataclass(frozen=True, eq=False, kw_only=True)
class GridWorld(TableWorld, Map):
    """A published table whose observations are the cells of a grid."""

    maze: Maze
    directions: tuple[int, ...]

    @property
    def axes(self) -> tuple[str, ...]:
        return "row", "col"

    @property
    def place(self) -> NDArray[np.int32]:
        return self.position

    def state_at(self, cell: Cell, variant: int = 0) -> int | None:
        state = int(self.numbers[cell])
        return state if state >= 0 else None


def gym_world(environment: Environment, buckets: int, had_table: bool | None = None) -> World:
    """A saved run says by `had_table` how its world was opened, which must be so again."""
    notes: tuple[str, ...] = ()
    if environment.options.get("render_mode") == "human":
        notes += ("render_mode human is not used in training; press e in the app to watch.",)
    with closing(environment.open()) as env, environment.seeded():
        modes = render_modes(env, environment.options.get("render_mode"))
        environment = replace(environment, render_modes=modes)
        if is_minigrid(env):
            return MiniGridWorld(environment, buckets, notes)
        grid = grid_of(env)
        try:
            world = _table_world(env, environment.title, grid, must=bool(had_table))
        except UnusableTableError as error:
            world = None
            notes += (f"It is stepped, with no exact answer, because {error}.",)
    if world and had_table is not False:
        return replace(world, environment=environment, notes=(*notes, *world.notes))
    if grid:
        return SteppedGrid(environment, buckets, grid, notes)
    return SteppedWorld(environment, buckets, notes)


def _table_world(env: Guarded, title: str, grid: Grid | None, *, must: bool) -> TableWorld | None:
    game: Any = env.unwrapped
    limit = time_limit(env)
    if isinstance(game, BlackjackEnv):
        # A small change in the dealer's rule could not be told from luck, so none is allowed.
        if not (is_unchanged(env, BlackjackEnv, "_get_obs") and sorted(blackjack.deck) == DECK):
            raise UnusableTableError("it changes the rules of Gymnasium's Blackjack")
        return blackjack_world(natural=game.natural, sab=game.sab)
    if type(game).__module__ == "mcterm.env" and is_unchanged(env, type(game)):
        return replace(game.world, time_limit=limit, gamma=game.gamma)  # type: ignore[no-any-return]
    if getattr(game, "P", None) is None:
        return None

    published, notes = read_published(env), []
    is_standard = any(is_unchanged(env, kind) for kind in (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv))
    # A fickle passenger's change of mind is not in Taxi's table.
    if not is_standard or getattr(game, "fickle_passenger", False):
        try:
            limit = check_agreement(env, published) or limit
        except UnusableTableError as error:
            if not must:
                raise
            notes.append(f"This run learned from P, but {error}. A new run would step it.")
    world = _grid_world(env, published, grid, title) if grid else _plain_world(env, published)
    return replace(world, time_limit=limit, notes=tuple(notes))


def _plain_world(env: Guarded, published: Published) -> TableWorld:
    table, position, endings = published.table(None)
    return TableWorld(table, published.start_chance.shape, position, endings, action_names(env))


def _grid_world(env: Guarded, published: Published, grid: Grid, title: str) -> GridWorld:
    game, tiles = env.unwrapped, grid.tiles
    if isinstance(game, CliffWalkingEnv):
        tiles = np.zeros(grid.shape, np.uint8)
        tiles[-1, 1:] = *[Tile.CLIFF] * (grid.shape[1] - 2), Tile.GOAL
    by_tile = None
    if tiles is not None and (Tile.GOAL in tiles or isinstance(game, FrozenLakeEnv)):
        by_tile = np.where(tiles.ravel() == Tile.GOAL, Ending.GOAL, Ending.PIT).astype(np.uint8)
    table, position, endings = published.table(by_tile)

    if tiles is None:
        tiles = np.full(grid.shape, Tile.WALL, np.uint8)
        tiles.flat[position[table.states :]] = np.where(endings == Ending.GOAL, Tile.GOAL, Tile.PIT)
        tiles.flat[position[: table.states]] = Tile.FLOOR
    tiles = np.where(tiles == Tile.START, np.uint8(Tile.FLOOR), tiles)
    if len(table.starts) <= max(1, table.states // 2):  # starting anywhere is no place to mark
        tiles.flat[position[table.starts]] = Tile.START

    moves = (
        (action, state, after, chance)
        for state, row in published.rows.items()
        for action, outcomes in enumerate(row)
        for chance, after, _, _ in outcomes
    )
    directions = _KNOWN_DIRECTIONS.get(type(game)) or directions_of(
        moves, env.actions, grid.shape[1]
    )
    names = tuple(MOVE_NAMES[way] for way in directions) or action_names(env)
    maze = Maze(tiles, title=title)
    return GridWorld(table, grid.shape, position, endings, names, maze=maze, directions=directions)
