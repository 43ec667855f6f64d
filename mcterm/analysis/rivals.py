"""Who takes part in a comparison, from choices that may be lists."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mcterm.errors import McTermError
from mcterm.learn.settings import SPECS, Settings, dashed, spelled
from mcterm.learn.user_agent.settings import without_method
from mcterm.run.source import Source

MANY = (list, tuple, range, np.ndarray)
MOST_RIVALS = 100_000


class Rival(NamedTuple):
    values: dict[str, Any]  # of the settings that tell it from the others
    settings: Settings

    @property
    def label(self) -> str:
        values = self.values.items()
        return ", ".join(v if n == "preset" else f"{dashed(n)} {spelled(v)}" for n, v in values)


def combinations(source: Source, chosen: Mapping[str, Any]) -> list[Rival]:
    """One for each way to pick from the lists among `chosen`."""
    grid = {name: list(values) for name, values in chosen.items() if isinstance(values, MANY)}
    if (total := math.prod(map(len, grid.values()))) > MOST_RIVALS:
        raise McTermError(f"the lists make {total:,} combinations, and {MOST_RIVALS:,} is the most")
    picks = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    every = (source.settings({**chosen, **pick}) for pick in picks)
    return [Rival({name: getattr(each, name) for name in grid}, each) for each in every]


def rivals_of(source: Source, chosen: Mapping[str, Any]) -> list[Rival]:
    """With no list, the presets. A user's agents meet each other, and any method that is chosen.

    One agent alone meets `auto` and `textbook`.
    """
    chosen = dict(chosen)
    given = chosen.pop("agent", None)
    if isinstance(chosen.get("seed"), MANY):
        raise McTermError("give one --seed to begin from, and the number of them with --seeds")
    if given is None:
        if not any(isinstance(values, MANY) for values in chosen.values()):
            presets = ["auto", "textbook", "classic"]
            chosen["preset"] = [chosen["preset"]] if "preset" in chosen else presets
        return combinations(source, chosen)

    listed = list(given) if isinstance(given, MANY) else [given]
    agents = [agent for agent in listed if agent is not None]
    task = without_method({name: value for name, value in chosen.items() if name in SPECS})
    if isinstance(task.get("preset"), MANY):
        del task["preset"]
    method = {
        name: value if isinstance(value, MANY) else [value]
        for name, value in chosen.items()
        if name not in task or name == "preset"
    }
    if not method and (len(agents) < len(listed) or len(agents) == 1):
        method = {"preset": ["auto", "textbook"] if listed == agents else ["auto"]}
    built_in = combinations(source, chosen | method) if method else []
    return combinations(source, {"agent": agents, **task}) + built_in
