"""A maze, its rewards and its slip, turned into a table."""

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_cdt

from mcterm.errors import McTermError
from mcterm.maze.model import MOVES, Cell, Maze, Tile
from mcterm.maze.route import survey
from mcterm.world.guards import patrols
from mcterm.world.maps import Map
from mcterm.world.model import Ending, TableWorld, number_states
from mcterm.world.table import Floats, Table

MOVE_NAMES = ("up", "right", "down", "left")


@dataclass(frozen=True)
class Physics:
    """Each reward is for a whole move: entering mud pays `mud_reward` instead of `step_reward`.

    None stands for a default that keeps the shortest safe route the best one.
    """

    slip: float | None = None
    step_reward: float | None = None
    goal_reward: float | None = None
    pit_reward: float | None = None
    cliff_reward: float | None = None
    mud_reward: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class MazeWorld(TableWorld, Map):
    """A world that can be drawn as a maze. Its shape is (rows, cols), then the guards' phase."""

    maze: Maze
    physics: Physics | None = None  # None where Gymnasium sets the rules
    directions: tuple[int, ...] = (0, 1, 2, 3)
    patrols: NDArray[np.int32] = field(default_factory=lambda: np.empty((1, 0), np.int32))

    @property
    def axes(self) -> tuple[str, ...]:
        return ("row", "col", "phase")[: len(self.shape)]

    @property
    def rules(self) -> dict[str, Any]:
        return asdict(self.physics) if self.physics else {}

    @property
    def phases(self) -> int:
        return len(self.patrols)

    @cached_property
    def place(self) -> NDArray[np.int32]:
        return self.position // self.phases if self.phases > 1 else self.position

    @cached_property
    def variant(self) -> NDArray[np.int32] | None:
        return self.position % self.phases if self.phases > 1 else None

    def variant_name(self, variant: int) -> str:
        return f"phase {variant}" if self.phases > 1 else ""

    def phase(self, state: int) -> int:
        return int(self.position[state]) % self.phases

    def guards(self, state: int) -> list[Cell]:
        return [divmod(cell, self.maze.cols) for cell in self.patrols[self.phase(state)].tolist()]

    def state_at(self, cell: Cell, variant: int = 0) -> int | None:
        state = int(self.numbers[(*cell, variant)[: len(self.shape)]])
        return state if state >= 0 else None


def maze_world(maze: Maze, physics: Physics | None = None) -> MazeWorld:
    """Build the table. With no `physics`, the maze's own settings apply."""
    physics = physics or Physics(**maze.settings)
    tiles = maze.tiles.ravel()
    for tile, name in ((Tile.START, "start"), (Tile.GOAL, "goal")):
        if tile not in tiles:
            raise McTermError(f"the maze has no {name}; give one with --{name} ROW,COL")
    after = maze.neighbours()
    guards = patrols(maze, after)
    phases = len(guards)
    entered = tiles[after]
    starts = np.flatnonzero(tiles == Tile.START)
    if len(starts) > 1:
        # An episode from there could never end, and would make every policy's return −∞.
        starts = np.setdiff1d(starts, survey(maze).stranded, assume_unique=True)
    if Tile.CLIFF in tiles:
        falls = entered == Tile.CLIFF
        after[falls] = _nearest_start(maze, starts)[after[falls]]
    ending = np.zeros_like(tiles)
    ending[tiles == Tile.GOAL], ending[tiles == Tile.PIT] = Ending.GOAL, Ending.PIT
    if guards.size:
        after, ending = _add_guards(after, ending, guards)

    nodes, number, live = number_states(after, ending, starts * phases)
    position = nodes % np.int32(tiles.size * phases)
    next_state = number[after[nodes[:live]]]
    entered = entered[position[:live] // phases]
    endings = ending[nodes[live:]]
    if guards.size:
        entered[ending[nodes][next_state] == Ending.CAUGHT] = Tile.PIT

    physics = _with_defaults(physics, tiles[position[:live] // phases], len(starts))
    move, chance = _outcomes(physics.slip or 0.0)
    table = Table(
        next_state=next_state,
        reward=_tile_rewards(physics)[entered],
        move=move,
        chance=chance,
        starts=number[starts * phases],
        start_chance=np.full(len(starts), 1 / len(starts)),
        wins=int((endings == Ending.GOAL).sum()),
        phase=position[:live] % np.int32(phases) if phases > 1 else None,
    )
    shape = (maze.rows, maze.cols, phases) if guards.size else (maze.rows, maze.cols)
    return MazeWorld(
        table, shape, position, endings, MOVE_NAMES, maze=maze, physics=physics, patrols=guards
    )


def _nearest_start(maze: Maze, starts: NDArray[np.intp]) -> NDArray[np.int32]:
    away = np.ones(maze.tiles.shape, bool)
    away.flat[starts] = False
    rows, cols = distance_transform_cdt(
        away, metric="taxicab", return_distances=False, return_indices=True
    )
    return np.ravel(rows * maze.cols + cols)


def _add_guards(
    after: NDArray[np.int32], ending: NDArray[np.uint8], guards: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Make a node of each cell and phase, and after those, one for being caught at each."""
    cells, phases = len(after), len(guards)
    here = np.arange(cells)[:, None]
    timed = np.empty((cells, phases, after.shape[1]), np.int32)
    for phase, now in enumerate(guards):
        next_phase = (phase + 1) % phases
        then = guards[next_phase]
        swapped = np.isin(here * cells + after, then.astype(np.int64) * cells + now)
        caught = np.isin(after, then) | swapped
        timed[:, phase] = (after + caught * cells) * phases + next_phase
    captures = np.full(cells * phases, Ending.CAUGHT, np.uint8)
    return timed.reshape(cells * phases, -1), np.concatenate([ending.repeat(phases), captures])


def _with_defaults(physics: Physics, tile_of_state: NDArray[np.uint8], starts: int) -> Physics:
    def given(value: float | None, default: float) -> float:
        return default if value is None else value

    slip = given(physics.slip, 0.0)
    step = given(physics.step_reward, -1.0)
    mud = given(physics.mud_reward, 5 * step if step < 0 else -1.0)
    # No route enters a state twice, so a pit that costs more than all of them never tempts.
    in_mud = int((tile_of_state == Tile.MUD).sum())
    dearest_route = abs(step) * (len(tile_of_state) - in_mud + 1) + abs(mud) * in_mud
    goal = given(physics.goal_reward, step if step < 0 else 1.0)
    pit = -max(100.0, math.ceil((dearest_route - min(goal, 0)) / max(1 - slip, 0.1) ** 2))
    # A fall can land on another start, which must not be a short cut.
    cliff = given(physics.cliff_reward, -100.0 if starts == 1 else pit)
    return Physics(slip, step, goal, given(physics.pit_reward, pit), cliff, mud)


def _tile_rewards(physics: Physics) -> Floats:
    special = {
        Tile.GOAL: physics.goal_reward,
        Tile.PIT: physics.pit_reward,
        Tile.CLIFF: physics.cliff_reward,
        Tile.MUD: physics.mud_reward,
    }
    return np.array([special.get(tile, physics.step_reward) for tile in Tile], float)


def _outcomes(slip: float) -> tuple[NDArray[np.intp], Floats]:
    """Each action goes straight on, or with chance `slip` to one side or the other."""
    turns, odds = ([-1, 0, 1], [slip / 2, 1 - slip, slip / 2]) if slip else ([0], [1.0])
    move = (np.arange(len(MOVES))[:, None] + turns) % len(MOVES)
    return move, np.tile(odds, (1, len(MOVES), 1))
