"""A maze, its rewards and its slip, turned into a table."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.mechanics import moves_of, starts
from mcterm.maze.mechanics.moves import Axis
from mcterm.maze.model import MOVES, Cell, Maze
from mcterm.maze.tiles import Ending, Tile
from mcterm.world.maps import Map
from mcterm.world.model import TableWorld, number_states
from mcterm.world.rewards import Physics
from mcterm.world.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class MazeWorld(TableWorld, Map):
    """A world that can be drawn as a maze. Its shape is (rows, cols), then its `variant_axes`."""

    maze: Maze
    physics: Physics | None = None  # None where Gymnasium sets the rules
    directions: tuple[int, ...] = (0, 1, 2, 3)
    accelerations: tuple[Cell, ...] = ()
    variant_axes: tuple[Axis, ...] = ()

    @property
    def axes(self) -> tuple[str, ...]:
        return ("row", "col", *(axis.name for axis in self.variant_axes))

    @property
    def rules(self) -> dict[str, Any]:
        return self.physics.given if self.physics else {}

    @property
    def variants(self) -> int:
        return math.prod(self.shape[2:])

    @cached_property
    def place(self) -> NDArray[np.int32]:
        return self.position // self.variants if self.variant_axes else self.position

    @cached_property
    def variant(self) -> NDArray[np.int32] | None:
        return self.position % self.variants if self.variant_axes else None

    def sheet_of(self, variant: Any) -> Any:
        sheet = variant * 0
        for axis, value in self._values(variant):
            if axis.splits_heatmap:
                sheet = sheet * axis.size + value
        return sheet

    def variant_name(self, variant: int) -> str:
        return ", ".join(axis.label(int(value)) for axis, value in self._values(variant))

    def guards(self, state: int) -> list[Cell]:
        values = self._values(self.variant_of(state))
        return [
            divmod(cell, self.maze.cols) for axis, at in values for cell in axis.guard_cells(at)
        ]

    def maze_in(self, variant: int) -> Maze:
        sheet = int(self.sheet_of(variant))
        if sheet not in self._sheets:
            maze = self.maze
            for axis, value in self._values(variant):
                maze = axis.maze_at(maze, int(value))
            self._sheets[sheet] = maze
        return self._sheets[sheet]

    def state_at(self, cell: Cell, variant: int = 0) -> int | None:
        state = int(self.numbers[cell].flat[variant % self.variants])
        return state if state >= 0 else None

    def states_in(self, other: TableWorld) -> NDArray[np.int32]:
        states = np.full(self.table.states, -1, np.int32)
        if not isinstance(other, MazeWorld) or self.action_names != other.action_names:
            return states
        rows, cols, *values = np.unravel_index(self.live_position, self.shape)
        mine = {axis.name: (axis, at) for axis, at in zip(self.variant_axes, values, strict=True)}
        index = [rows, cols]
        for theirs in other.variant_axes:
            axis, at = mine.get(theirs.name, (theirs, np.full_like(rows, theirs.first)))
            by_label = {theirs.label(value): value for value in range(theirs.size)}
            alike = [by_label.get(axis.label(n), n % theirs.size) for n in range(axis.size)]
            index.append(np.array(alike)[at])
        inside = (rows < other.maze.rows) & (cols < other.maze.cols)
        states[inside] = other.numbers[tuple(each[inside] for each in index)]
        return states

    @cached_property
    def _sheets(self) -> dict[int, Maze]:
        return {0: self.maze}

    def _values(self, variant: Any) -> list[tuple[Axis, Any]]:
        values = np.unravel_index(variant, self.shape[2:]) if self.variant_axes else ()
        return list(zip(self.variant_axes, values, strict=True))


def maze_world(maze: Maze, physics: Physics | None = None, gamma: float | None = None) -> MazeWorld:
    """Build the table. With no `physics` or no `gamma`, the maze's own settings apply."""
    physics = physics or Physics.of(maze.settings)
    gamma = maze.settings.get("gamma", 1) if gamma is None else gamma
    ruled = replace(maze, settings={**physics.given, "gamma": gamma})
    if not ruled.has_ends:
        name = "goal" if Tile.START.value in maze.tiles else "start"
        endless = ", or set gamma below 1 for a task that never ends" if name == "goal" else ""
        raise McTermError(f"the maze has no {name}; give one with --{name} ROW,COL{endless}")
    moves = moves_of(ruled)
    # A start that only guards cut off keeps its states, since saved runs depend on their numbers.
    nodes, number, live = number_states(moves.after, moves.ending, moves.starts)
    kept_starts = starts.with_a_route(moves)
    position, endings = nodes % np.int32(len(moves.after)), moves.ending[nodes[live:]]

    extra = None if moves.pays_extra is None else moves.pays_extra[nodes[:live]]
    extra_cost = 0.0 if extra is None else -float(extra.min(axis=1, initial=0).sum())
    tile_of_state = maze.tiles.ravel()[moves.cell(nodes[:live])]
    physics = physics.with_defaults(tile_of_state, extra_cost, len(moves.starts))
    reward = physics.by_tile()[moves.pays_as[nodes[:live]]]
    move, chance = moves.outcomes(physics.slip or 0.0)
    clock = moves.axes[-1].size if moves.axes and moves.axes[-1].is_clock else 1
    table = Table(
        next_state=number[moves.after[nodes[:live]]],
        reward=reward if extra is None else reward + extra,
        move=move,
        chance=np.tile(chance, (1, len(move), 1)),
        starts=number[kept_starts],
        start_chance=np.full(len(kept_starts), 1 / len(kept_starts)),
        wins=int((endings == Ending.GOAL).sum()),
        phase=position[:live] % np.int32(clock) if clock > 1 else None,
    )
    left_out = starts.left_out(moves, kept_starts)
    return MazeWorld(
        table,
        (*maze.tiles.shape, *(axis.size for axis in moves.axes)),
        position,
        endings,
        moves.action_names,
        notes=(f"{starts.why_left_out(left_out)}, so it is left out",) if left_out else (),
        maze=maze,
        physics=physics,
        directions=tuple(range(len(MOVES))) if moves.aims == MOVES else (),
        accelerations=() if moves.aims == MOVES else moves.aims,
        variant_axes=moves.axes,
    )
