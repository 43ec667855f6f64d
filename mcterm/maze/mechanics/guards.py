"""Guards, who pace to and fro. Meeting one, or swapping cells with one, ends the episode."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from mcterm.maze.mechanics.moves import Axis, Moves, Nodes
from mcterm.maze.model import DOWN, LEFT, RIGHT, UP, Maze
from mcterm.maze.tiles import Ending, Tile

_WALKABLE = (Tile.FLOOR, Tile.MUD, Tile.GUARD, Tile.BONUS)


@dataclass(frozen=True, eq=False)
class Phase(Axis):
    """Counts moves until all guards are back as they began, so it holds each one's heading too."""

    patrols: Nodes = field(kw_only=True)  # the cell of each [phase, guard]

    def guard_cells(self, value: int) -> list[int]:
        return [int(cell) for cell in self.patrols[value]]


def applies(maze: Maze) -> bool:
    return Tile.GUARD.value in maze.tiles


def describe(maze: Maze) -> str:
    return "Meeting a guard ends the episode."


def rewrite(moves: Moves) -> Moves:
    patrols = _patrols(moves)
    phases, cells = len(patrols), moves.maze.tiles.size
    here, there = moves.cell(moves.nodes)[:, None].astype(np.int64), moves.cell(moves.after)
    timed = moves.with_axis(Phase("phase", phases, is_clock=True, patrols=patrols))
    after: Nodes = np.empty((len(here), phases, there.shape[1]), np.int32)
    for phase, now in enumerate(patrols):
        next_phase = (phase + 1) % phases
        then = patrols[next_phase]
        swapped = np.isin(here * cells + there, then.astype(np.int64) * cells + now)
        caught = np.isin(there, then) | swapped
        after[:, phase] = (moves.after + caught * len(here)) * phases + next_phase

    after = after.reshape(timed.after.shape)
    is_caught = after >= len(after)
    return replace(
        timed,
        after=after,
        ending=np.append(timed.ending, np.full(len(after), Ending.CAUGHT, np.uint8)),
        pays_as=np.where(is_caught, np.uint8(Tile.PIT), timed.pays_as),
        pays_extra=None if timed.pays_extra is None else timed.pays_extra * ~is_caught,
    )


def _patrols(moves: Moves) -> Nodes:
    """A guard walks the longer straight run through its cell, right or down first."""
    maze = moves.maze
    tiles, neighbours = maze.tiles.ravel(), maze.neighbours()
    beats: list[list[int]] = []
    phases = 1

    def run(cell: int, move: int) -> list[int]:
        cells = []
        while (ahead := int(neighbours[cell, move])) != cell and tiles[ahead] in _WALKABLE:
            cells.append(cell := ahead)
        return cells

    for home in np.flatnonzero(tiles == Tile.GUARD.value).tolist():
        across = run(home, LEFT), run(home, RIGHT)
        along = run(home, UP), run(home, DOWN)
        behind, ahead = max(across, along, key=lambda runs: len(runs[0]) + len(runs[1]))
        line = [*reversed(behind), home, *ahead]
        beat = line + line[-2:0:-1]
        beats.append(beat[len(behind) :] + beat[: len(behind)])
        phases = math.lcm(phases, len(beat))
        cause = f"the guards' patrols take {phases:,} moves or more to repeat"
        remedy = "use fewer guards, or corridors of equal length"
        moves.check_room(phases, maze.where(divmod(home, maze.cols)) + cause, remedy)
    return np.array([np.resize(beat, phases) for beat in beats], np.int32).T
