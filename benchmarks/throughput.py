"""Steps a second, each timed in turns with plain Python on the same world."""

import time
from collections.abc import Callable, Iterator
from statistics import median

import gymnasium
import numpy as np

import mcterm
from benchmarks import Figure
from benchmarks.yardsticks import ceiling, plain_python
from mcterm.maze.generate import generate
from mcterm.run.run import Run
from mcterm.world.table import Table

MAZE = generate("depth-first", 16, 16, loops=0.1, seed=2027, thin=True)
TEXTBOOK, FRONTIER = {"preset": "textbook"}, {"starts": "frontier"}
CASES = {
    "on foot": (MAZE, {}, 300),
    "frontier starts": (MAZE, FRONTIER, 600),
    "textbook": (MAZE, TEXTBOOK, 300),
    "classic": (MAZE, {"preset": "classic"}, 150),
    "every-visit": (MAZE, TEXTBOOK | {"visits": "every"}, 150),
    "constant step size": (MAZE, {"step_size": 0.1}, 150),
    "batches of 10": (MAZE, {"batch": 10}, 150),
    "exploring starts": (MAZE, {"update": "average", "starts": "exploring"}, 150),
    "ordinary importance sampling": (MAZE, {"importance": "ordinary"}, 150),
    "weighted importance sampling": (MAZE, {"importance": "weighted"}, 150),
    "rollback": (MAZE, TEXTBOOK | {"rollback": True}, 150),
    "Q-learning": (MAZE, {"update": "q-learning"}, 150),
    "SARSA": (MAZE, {"update": "sarsa"}, 150),
    "auto, slip 0.2": (MAZE, {"slip": 0.2}, 150),
    "textbook, slip 0.2": (MAZE, TEXTBOOK | {"slip": 0.2}, 150),
    "auto, guard": ("guard", {}, 150),
    "auto, Blackjack": ("Blackjack-v1", {}, 150),
    "auto, 257×257": (generate("depth-first", 257, 257, loops=0.05, seed=2027), {}, 300),
}
TURNS, SECONDS = 5, 0.4


def figures() -> Iterator[Figure]:
    for name, (world, settings, target) in CASES.items():
        run = mcterm.train(world, seconds=SECONDS, **settings)
        yield name, _against_python(run.task.world.table, lambda run=run: _rate(run)), f"{target}×"
    table = mcterm.open_run(MAZE).task.world.table
    yield "prediction", _against_python(table, _prediction_rate), "150×"
    for robots, name in ((1, "one robot"), (4, "four at once")):
        speed = _against_python(table, lambda robots=robots: ceiling(table, robots))
        yield f"ceiling: no learning, {name}", speed, ""
    run = mcterm.train("CartPole-v1", seconds=SECONDS)
    share = median(_rate(run) / _bare_rate("CartPole-v1") for _ in range(2 * TURNS))
    yield "CartPole, against stepping it with no learner", f"{share:.2f}×", "0.8×"


def _against_python(table: Table, rate: Callable[[], float]) -> str:
    turns = np.array([(rate(), plain_python(table, SECONDS / 2)) for _ in range(TURNS)])
    return f"{median(turns[:, 0] / turns[:, 1]):.0f}×  ({median(turns[:, 0]) / 1e6:.0f}M a second)"


def _rate(run: Run) -> float:
    steps, began = run.steps, time.perf_counter()
    return (run.train(seconds=SECONDS).steps - steps) / (time.perf_counter() - began)


def _prediction_rate() -> float:
    prediction = mcterm.predict(MAZE, "random")
    return prediction.steps / prediction.seconds


def _bare_rate(name: str, steps: int = 20_000) -> float:
    """A rule of thumb keeps the pole up, so that resets are as rare as a learner's."""
    env = gymnasium.make(name)
    seen, began = env.reset(seed=0)[0], time.perf_counter()
    for _ in range(steps):
        seen, _, terminated, truncated, _ = env.step(int(seen.item(3) > 0))
        if terminated or truncated:
            seen = env.reset()[0]
    return steps / (time.perf_counter() - began)
