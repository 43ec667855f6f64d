"""Steps until the default is within 1% where moves are random. The same on any machine."""

from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np

import mcterm
from benchmarks import Figure
from mcterm.maze.generate import KINDS, generate
from mcterm.maze.model import Maze, Tile
from mcterm.maze.route import survey
from mcterm.words import brief

SEED = 2027
NAMED: dict[str, dict[str, Any]] = {
    "lake": {},
    "russell": {},
    "racetrack": {},
    "guard": {"slip": 0.2},
    "jumps": {"slip": 0.2},
    "FrozenLake-v1": {},
    "FrozenLake8x8-v1": {},
    "Blackjack-v1": {},
}
# Side, share of the cells that are pits, and slip.
ROOMS = ((12, 0.15, 2 / 3), (61, 0.1, 0.2), (101, 0.0, 0.2))


def figures() -> Iterator[Figure]:
    small = [
        generate(KINDS[number % len(KINDS)], 16, 16, loops=0.1, seed=SEED + number, thin=True)
        for number in range(21)
    ]
    yield "16×16 thin-wall mazes at slip 0.2, median", _steps(small, slip=0.2), ""
    for name, settings in NAMED.items():
        label = f"{name} at slip {settings['slip']}" if settings else name
        yield f"{label}, median", _steps([name] * 9, **settings), ""
    for side, pits, slip in ROOMS:
        label = f"{side}×{side} room, {pits:.0%} pits, slip {slip:.2g}, median"
        yield label, _steps([_room(side, pits, number) for number in range(3)], slip=slip), ""


def _room(side: int, pits: float, number: int) -> Maze:
    random = np.random.default_rng([SEED, number])
    while True:
        tiles = np.where(random.random((side, side)) < pits, Tile.PIT, Tile.FLOOR).astype(np.uint8)
        tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
        if survey(room := Maze(tiles)).trainable:
            return room


def _steps(worlds: list[Any], **settings: float) -> str:
    runs = [mcterm.train(world, seed=SEED + n, **settings) for n, world in enumerate(worlds)]
    solved = sum(run.is_optimal for run in runs)
    return f"{brief(median(run.steps for run in runs))}  ({solved} of {len(runs)} solved)"
