"""The app and the commands, as real processes."""

import asyncio
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import mcterm
from benchmarks import Figure
from mcterm.maze.generate import generate
from mcterm.maze.write import maze_text
from mcterm.run.snapshot import Snapshot
from mcterm.session.opening import playing
from mcterm.ui.app import McTermApp
from tests.pty_tools import Terminal

MCTERM = [sys.executable, "-m", "mcterm"]
EMPTY_APP = """
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self): yield Label("contest")
Empty().run()
"""
SIZE = (160, 50)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        compileall.compile_dir(Path(mcterm.__file__).parent, quiet=1)  # as installing it would
        files = {side: Path(folder, f"{side}.txt") for side in (33, 65, 513)}
        for side, file in files.items():
            file.write_text(maze_text(generate("depth-first", side, side, loops=0.05, seed=2027)))

        numpy = [sys.executable, "-c", "import numpy"]
        for words in (["--help"], ["check", "contest"]):
            ratio = _ratio(lambda words=words: _seconds(MCTERM + words), lambda: _seconds(numpy))
            yield f"mcterm {words[0]}, against importing NumPy", ratio, "≤ 3×"
        app, empty = [*MCTERM, "contest"], [sys.executable, "-c", EMPTY_APP]
        ratio = _ratio(lambda: _first_frame(app), lambda: _first_frame(empty))
        yield "launch to first frame, against an empty Textual app", ratio, "≤ 1.5×"

        train = [*MCTERM, "train", "contest"]
        cold = _seconds(train, NUMBA_CACHE_DIR=f"{folder}/cache")
        warm = _seconds(train, NUMBA_CACHE_DIR=f"{folder}/cache")
        yield "mcterm train contest, first and later", f"{cold:.1f} s, {warm:.1f} s", ""

        large, small = (asyncio.run(_frame_seconds(files[side])) for side in (513, 33))
        frame = f"{large / small:.2f}×  ({large * 1000:.0f} ms)"
        yield "a frame at 513×513, against 33×33", frame, "≤ 2×"
        for side in (65, 513):
            share = median(_app_share(files[side]) for _ in range(3))
            yield f"the app flat out, against headless, {side}×{side}", f"{share:.2f}×", "0.9×"
    yield "compare on two cores, against one", _ratio(_comparing(1), _comparing(2), 3), "1.8×"


def _ratio(this: Callable[[], float], that: Callable[[], float], turns: int = 9) -> str:
    pairs = [(this(), that()) for _ in range(turns)]
    return f"{median(a / b for a, b in pairs):.2f}×  ({median(a for a, _ in pairs):.2f} s)"


def _seconds(command: list[str], **env: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | env)
    return time.perf_counter() - began


def _first_frame(command: list[str]) -> float:
    """Until the title is written. Emulating the screen would be timed too, so it is left out."""
    began = time.perf_counter()
    with Terminal(command, emulated=False) as terminal:
        terminal.wait_until(lambda: b"contest" in terminal.received)
        return time.perf_counter() - began


def _comparing(jobs: int) -> Callable[[], float]:
    def seconds() -> float:
        began = time.perf_counter()
        mcterm.compare("contest", preset="textbook", seeds=20, steps=50_000_000, jobs=jobs)
        return time.perf_counter() - began

    return seconds


async def _frame_seconds(file: Path) -> float:
    """From a new snapshot to the whole screen rendered, as learning spreads over the maze."""
    opening, times = playing(str(file), {}, {}), []
    finish, run = mcterm.train(file).steps, opening.open_run()
    async with McTermApp(opening).run_test(size=SIZE) as pilot:
        session, screen = pilot.app.workspace.session, pilot.app.screen
        session.paused = True
        while not session.views:
            await pilot.pause(0.1)
        for _ in range(40):
            snapshot = Snapshot.of(run.train(steps=finish // 40))
            snapshot.grid("value", 0)  # the worker's part
            view = session.views[0]._replace(snapshot=snapshot, walk=run.learner.last_episode())
            began = time.thread_time()
            screen.draw((view._replace(moves=len(view.walk.actions)),))
            await pilot.pause(0.05)
            screen._compositor.render_strips()
            times.append(time.thread_time() - began)
    return median(times)


def _app_share(file: Path, seconds: float = 8) -> float:
    """How quickly a run goes in the app, against the same steps with no screen."""
    with Terminal([*MCTERM, str(file), "--pace=max"], size=SIZE) as terminal:
        terminal.wait_for("training")
        began = time.perf_counter()
        terminal.run(seconds)
        terminal.send("q")
        in_the_app = time.perf_counter() - began
        terminal.wait_exit()
    saved = max(file.parent.rglob("saved.run"), key=lambda path: path.stat().st_mtime)
    return mcterm.train(file, steps=mcterm.open_run(saved).steps).seconds / in_the_app
