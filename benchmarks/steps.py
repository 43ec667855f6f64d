"""Steps until the default learner is optimal. These are counts, the same on any machine."""

from collections.abc import Iterator
from importlib.util import find_spec
from statistics import median

import mcterm
from benchmarks import Figure
from mcterm.maze.generate import KINDS, generate
from mcterm.words import brief

SEED = 2027
LARGE = ((257, 0, "500k"), (1025, 0, "5M"), (129, 0.05, "2M"), (257, 0.05, "15M"), (513, 0.05, ""))
MINIGRID = ("DoorKey-8x8", "FourRooms", "LavaCrossingS11N5", "KeyCorridorS3R3", "MultiRoom-N6")
MINIGRID_SEEDS, MINIGRID_STEPS = 10, 300_000


def figures() -> Iterator[Figure]:
    small = [
        generate(KINDS[number % len(KINDS)], 16, 16, loops=0.1, seed=SEED + number, thin=True)
        for number in range(60)
    ]
    yield "16×16 thin-wall mazes, median", _steps(small), "5k"
    yield "the same with frontier starts", _steps(small, starts="frontier"), ""
    yield "the same by Q-learning, α 1", _steps(small, update="q-learning", step_size=1), ""
    for side, loops, target in LARGE:
        mazes = [generate("depth-first", side, side, loops=loops, seed=SEED + n) for n in range(3)]
        yield f"{side}×{side}{' with loops' if loops else ''}, median", _steps(mazes), target
    for name in MINIGRID if find_spec("minigrid") else ():
        steps = [_first_win(name, SEED + number) for number in range(MINIGRID_SEEDS)]
        figure = f"{brief(median(steps))}  (most {brief(max(steps))})"
        yield f"MiniGrid {name}, first win, median", figure, brief(MINIGRID_STEPS)


def _steps(mazes: list, **settings: object) -> str:
    runs = [mcterm.train(maze, seed=SEED + n, **settings) for n, maze in enumerate(mazes)]
    solved = sum(run.is_optimal for run in runs)
    return f"{brief(median(run.steps for run in runs))}  ({solved} of {len(runs)} solved)"


def _first_win(name: str, seed: int) -> int:
    learner = mcterm.open_run(f"minigrid:MiniGrid-{name}-v0", seed=seed).learner
    while not learner.totals.wins and learner.steps < 3 * MINIGRID_STEPS:
        learner.train(until_episodes=learner.episodes + 1)
    return learner.steps
