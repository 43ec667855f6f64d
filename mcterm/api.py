"""The Python API. Keyword arguments that are not named here are settings."""

import os
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from mcterm.analysis import comparison, prediction
from mcterm.analysis.doctor import Finding, diagnose
from mcterm.analysis.rivals import MANY, combinations, rivals_of
from mcterm.errors import McTermError
from mcterm.learn.user_agent.settings import without_method
from mcterm.maze.model import Maze
from mcterm.present.comparisons import Comparison
from mcterm.present.exporting import export
from mcterm.present.predictions import Prediction, Predictions
from mcterm.run import run as core
from mcterm.run.source import (
    READING_OPTIONS,
    Source,
    is_maze_itself,
    open_source,
    refuse_reading_options,
    source_of_environment,
    source_of_maze,
)
from mcterm.storage.runfile import is_run_file, read_header
from mcterm.storage.saving import load_run, save_run
from mcterm.words import count

# A path, a name, a Maze, a Gymnasium environment, or a maze as text, rows or an array.
WorldName = Any
MAX_PREDICTIONS = 12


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
        """Write a "picture" as .png or .gif, or "q", "history" or "episodes" as .npy or .csv."""
        export(self, what, Path(path), force=force)

    def _repr_png_(self) -> bytes | None:
        """For notebooks."""
        if not find_spec("matplotlib"):
            return None
        from mcterm.present.pictures import still

        return still(self, dpi=80)


def open_run(world: WorldName, **options: Any) -> Run:
    """A run that has not begun, or a saved one as it stood, with any settings given changed."""
    initial_q = options.pop("initial_q") if isinstance(options.get("initial_q"), MANY) else None
    # An agent's memory is not saved, so to name one starts afresh on the saved run's world.
    if "agent" in options or not isinstance(world, str | os.PathLike) or not is_run_file(world):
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
    episodes: int | Sequence[int] | None = None,
    state: Any = None,
    seeds: int = 1,
    **options: Any,
) -> Any:
    """Estimate V. A callable policy maps a state to an action, or to a probability for each.

    It returns a Prediction, or Predictions if `episodes` or any setting is a list.
    """
    source, chosen = _opened(world, options)
    if chosen.get("agent"):
        raise McTermError("predict measures a fixed policy, and an agent learns one")
    if isinstance(chosen.get("initial_q"), np.ndarray):
        raise McTermError("initial-q must be a number here, not an array")
    has_budgets = isinstance(episodes, MANY)
    budgets: Any = episodes if has_budgets else [episodes]
    rivals, found = combinations(source, chosen), Predictions()
    if not 1 <= len(rivals) * len(budgets) <= MAX_PREDICTIONS:
        raise McTermError(f"the lists must make 1 to {MAX_PREDICTIONS} predictions")
    for rival, budget in product(rivals, budgets):
        made = prediction.predict(source, rival.settings, policy, budget, state, seeds)
        words = rival.label, count(made.episodes, "episode") if has_budgets else ""
        described = policy if isinstance(policy, str) else "given"
        label = ", ".join(filter(None, words))
        found.append(Prediction(**vars(made), name=source.name, policy=described, label=label))
    return found if has_budgets or rivals[0].values else found[0]


def compare(
    world: WorldName,
    *,
    seeds: int = 10,
    steps: int | None = None,
    episodes: int | None = None,
    smooth: int = 1,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Comparison:
    """Give a list for each setting to vary. With none, the presets are compared."""
    source, chosen = _opened(world, options)
    standings = comparison.compare(
        source, rivals_of(source, chosen), seeds,
        steps=steps, episodes=episodes, smooth=smooth, jobs=jobs, progress=progress,
    )  # fmt: skip
    return Comparison(source.name, standings, smooth)


def _opened(world: WorldName, options: Mapping[str, Any]) -> tuple[Source, dict[str, Any]]:
    if isinstance(world, Maze):
        return Source("maze", world), _opened_again(options)
    if hasattr(world, "reset"):
        return source_of_environment(world), _opened_again(options)
    reading = {name: options[name] for name in READING_OPTIONS if name in options}
    chosen = {name: value for name, value in options.items() if name not in reading}
    if is_maze_itself(world):
        return source_of_maze(world, **reading), chosen
    if not isinstance(world, str | os.PathLike):
        raise McTermError(
            "a world is a path, a name, an environment, or a maze as text, rows or an array, "
            f"not {type(world).__name__}"
        )
    if is_run_file(world):
        header = read_header(Path(world))
        saved = header.source.choices(header.settings)
        if options.get("agent"):
            saved = without_method(saved)
        return header.source, saved | _opened_again(options)
    return open_source(os.fspath(world), **reading), chosen


def _opened_again(options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings among `options`, for a world that has been read already."""
    refuse_reading_options(options)
    return {name: value for name, value in options.items() if name not in READING_OPTIONS}
