"""Steps until the default learner is optimal. These are counts, the same on any machine."""

from collections.abc import Iterator
from statistics import median

import mcterm
from benchmarks import Figure
from mcterm.maze.generate import KINDS, generate
from mcterm.words import brief

SEED = 2027
LARGE = ((129, 0, "40M"), (129, 0.05, "30M"), (257, 0, "500M"), (257, 0.05, "400M"))


def figures() -> Iterator[Figure]:
    small = [
        generate(KINDS[number % len(KINDS)], 16, 16, loops=0.1, seed=SEED + number, thin=True)
        for number in range(60)
    ]
    yield "16×16 thin-wall mazes, median", _steps(small), "35k"
    yield "the same at slip 0.2, to within 1%, median", _steps(small[:21], slip=0.2), "50M"
    for side, loops, target in (*LARGE, (513, 0.05, "4G")):
        mazes = [generate("depth-first", side, side, loops=loops, seed=SEED + n) for n in range(3)]
        yield f"{side}×{side}{' with loops' * bool(loops)}, median", _steps(mazes), target


def _steps(mazes: list, **settings: float) -> str:
    runs = [mcterm.train(maze, seed=SEED + n, **settings) for n, maze in enumerate(mazes)]
    solved = sum(run.is_optimal for run in runs)
    return f"{brief(median(run.steps for run in runs))}  ({solved} of {len(runs)} solved)"
