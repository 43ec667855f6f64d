"""Memory, and how the work around training grows with the maze."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import mcterm
from benchmarks import Figure
from mcterm.maze.edit import History, line, paint
from mcterm.maze.generate import generate
from mcterm.maze.load import load_maze
from mcterm.maze.model import Maze, Tile
from mcterm.maze.route import survey
from mcterm.maze.write import maze_text
from mcterm.referee.marking import Referee
from mcterm.referee.values import Discount
from mcterm.run.maze_rules import open_maze
from mcterm.run.setting_up import make_task
from mcterm.world.rewards import Physics

# The larger has ten times the cells.
SIDES = (257, 813)
PEAK = """
import sys
from mcterm.cli.main import main
main()
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""


def figures() -> Iterator[Figure]:
    small, large = (generate("depth-first", side, side, loops=0.05, seed=2027) for side in SIDES)
    with tempfile.TemporaryDirectory() as folder:
        huge = generate("depth-first", 1025, 1025, loops=0.05, seed=2027)
        file, states = Path(folder, "huge.txt"), int((huge.tiles != Tile.WALL).sum())
        file.write_text(maze_text(huge))
        for flag in ("--preset=auto", "--preset=textbook", "--slip=0.2"):
            _, bare, full = (_peak_bytes(world, flag) for world in ("dyna", "dyna", str(file)))
            yield f"peak bytes a state, 1025×1025 {flag}", f"{(full - bare) / states:.0f}", "≤ 200"

    run = mcterm.train("contest", steps=10**7)
    tracemalloc.start()
    run.train(steps=10**9)
    yield (
        "growth over a billion steps",
        f"{tracemalloc.get_traced_memory()[0] / 1000:.0f} kB",
        "flat",
    )
    tracemalloc.stop()

    with tempfile.TemporaryDirectory() as folder:
        for (name, few), (_, many) in zip(_jobs(small, folder), _jobs(large, folder), strict=True):
            times = f"{many / few:.1f}×  ({many * 1000:.0f} ms)"
            yield f"{name}, at ten times the cells", times, "about 10×"

    for name, world, settings in (
        ("813×813", large, {}),
        ("257×257", small, {}),
        ("65×65, slip 0.2", "loops65", {"slip": 0.2}),
        ("16×16, slip 0.2", "contest", {"slip": 0.2}),
        ("16×16", "contest", {}),
    ):
        yield f"the referee's share of a run, {name}", _referee_share(world, settings), "< 10%"

    room = open_maze(_room_with_pits(513), Physics(slip=0.2), None).table
    began = time.process_time()
    Referee(room, Discount())
    seconds = time.process_time() - began
    yield "the referee, 513×513 with 10% pits at slip 0.2", f"{seconds:.1f} s", ""


def _room_with_pits(side: int) -> Maze:
    is_pit = np.random.default_rng(0).random((side, side)) < 0.1
    is_pit[:2, :2] = is_pit[-2:, -2:] = False
    tiles = np.where(is_pit, Tile.PIT, Tile.FLOOR).astype(np.uint8)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
    return Maze(tiles)


def _peak_bytes(*arguments: str) -> int:
    """Resident, as Linux counts it."""
    command = [sys.executable, "-c", PEAK, "train", *arguments, "--steps=200M"]
    return 1024 * int(subprocess.run(command, capture_output=True, check=True).stderr)


def _jobs(maze: Maze, folder: str) -> Iterator[tuple[str, float]]:
    file, run = Path(folder, f"{maze.tiles.size}.txt"), mcterm.train(maze, steps=10**8)
    file.write_text(maze_text(maze))
    saved = file.with_suffix(".run")

    def edit() -> None:
        edited = paint(maze, line((3, 3), (3, 9)), Tile.WALL)
        History(maze).change(edited)
        survey(edited)

    yield "loading a maze", _least(lambda: load_maze(str(file)))
    yield "refereeing", _least(lambda: make_task(run.task.source, run.settings).referee)
    yield "saving a run", _least(lambda: run.save(saved))
    yield "opening a run", _least(lambda: mcterm.open_run(saved))
    yield "an edit, with its feedback", _least(edit)


def _least(job: Callable[[], object], turns: int = 3) -> float:
    times = []
    for _ in range(turns):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def _referee_share(world: Maze | str, settings: dict[str, float]) -> str:
    """A run to the optimum, from opening it, against the same steps with nobody marking them."""
    mcterm.train(world, steps=1, **settings)
    began = time.perf_counter()
    run = mcterm.train(world, **settings)
    marked = time.perf_counter() - began
    learner = mcterm.open_run(world, **settings).learner
    alone = _least(lambda: learner.train(run.steps), 1)
    return f"{1 - alone / marked:.0%}  (of {marked * 1000:,.0f} ms)"
