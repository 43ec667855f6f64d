"""The Python API. Keyword arguments that are not named here are settings."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mcterm.analysis import comparison, prediction
from mcterm.analysis.doctor import Finding, diagnose
from mcterm.errors import McTermError
from mcterm.maze.model import Maze
from mcterm.present.exporting import export
from mcterm.run import run as core
from mcterm.run.source import (
    READING_OPTIONS,
    Source,
    open_source,
    refuse_reading_options,
    source_of_environment,
)
from mcterm.storage.runfile import is_run_file, read_header
from mcterm.storage.saving import load_run, save_run

WorldName = str | os.PathLike[str] | Maze
_MANY = (list, tuple, range, np.ndarray)


class Run(core.Run):
    """A run, with what the rest of the program can do for it."""

    def diagnose(self) -> list[Finding]:
        """Why it is failing. The finding to act on comes first."""
        return diagnose(self)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Without `force`, only an earlier save of this same run is replaced."""
        save_run(self, path, force=force)

    def export(
        self, path: str | os.PathLike[str], what: str = "picture", *, force: bool = False
    ) -> None:
        """Write a "picture" as .png or .gif, or "q" or "history" as .npy or .csv."""
        export(self, what, Path(path), force=force)


def open_run(world: WorldName, **options: Any) -> Run:
    """A run that has not begun, or a saved one as it stood, with any settings given changed."""
    initial_q = options.pop("initial_q") if isinstance(options.get("initial_q"), _MANY) else None
    if not isinstance(world, str | os.PathLike) or not is_run_file(world):
        source, chosen = _opened(world, options)
        return Run(source, source.settings(chosen), initial_q)
    if initial_q is not None:
        raise McTermError("initial-q cannot change once a run has begun")
    run = load_run(world, Run)
    run.retune(run.settings.changed(_opened_again(options)))
    return run


def train(
    world: WorldName,
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    **options: Any,
) -> Run:
    """Train until the greedy policy is optimal, or for exactly the budget given."""
    return open_run(world, **options).train(episodes, seconds, steps)


def predict(
    world: WorldName,
    policy: prediction.PolicyChoice = "random",
    *,
    episodes: int | None = None,
    **options: Any,
) -> prediction.Prediction:
    """Estimate V. A callable policy maps a state to an action, or to a probability for each."""
    source, chosen = _opened(world, options)
    return prediction.predict(source, source.settings(chosen), policy, episodes)


def compare(
    world: WorldName,
    *,
    seeds: int = 10,
    steps: int | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> list[comparison.Standing]:
    """Give a list for each setting to vary. With none, the presets are compared."""
    source, chosen = _opened(world, options)
    grid: Mapping[str, Sequence[Any]] = {
        name: list(values) for name, values in chosen.items() if isinstance(values, _MANY)
    }
    if not grid:
        grid = {
            "preset": [chosen["preset"]] if "preset" in chosen else ["auto", "textbook", "classic"]
        }
    return comparison.compare(source, chosen, grid, seeds, steps, jobs, progress)


def _opened(world: WorldName, options: Mapping[str, Any]) -> tuple[Source, dict[str, Any]]:
    if isinstance(world, Maze):
        return Source("maze", world), _opened_again(options)
    if hasattr(world, "reset"):
        return source_of_environment(world), _opened_again(options)
    if not isinstance(world, str | os.PathLike):
        raise McTermError(f"a world is a path, a name or a Maze, not {type(world).__name__}")
    if is_run_file(world):
        header = read_header(Path(world))
        return header.source, header.source.choices(header.settings) | _opened_again(options)
    reading = {name: options[name] for name in READING_OPTIONS if name in options}
    chosen = {name: value for name, value in options.items() if name not in reading}
    return open_source(os.fspath(world), **reading), chosen


def _opened_again(options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings among `options`, for a world that has been read already."""
    refuse_reading_options(options)
    return {name: value for name, value in options.items() if name not in READING_OPTIONS}
