"""Opening a run of format 1. The learner's own arrays are mapped in `learn/format_1.py`.

It holds its settings as they were chosen, and "auto" has come to mean something else since. So
what "auto" meant to that run is written into its settings.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.settings import Settings
from mcterm.run.source import Source

_HISTORY = (
    *("steps", "episodes", "length", "return", "success", "greedy_return", "optimal"),
    *("coverage", "error", "gap", "epsilon"),
    *("start_episodes", "start_steps", "start_return", "start_wins"),
)
_EMPTY_ARRAY_BYTES = 128


def settings(source: Source, chosen: Settings, sizes: Mapping[str, int]) -> Settings:
    """`sizes` are the bytes in each member of the file, which tell how the run was learning."""
    meant: dict[str, Any] = {}
    if sizes.get("queue.npy", 0) > _EMPTY_ARRAY_BYTES:
        meant["starts"] = "frontier"
    elif "keys.npy" in sizes:  # an environment that was stepped
        meant["starts"] = "start"
        if chosen.update == "auto":
            has_step_size = chosen.step_size is not None or chosen.step_size_end is not None
            meant["update"] = "constant" if has_step_size else "average"
            if chosen.epsilon is None and chosen.epsilon_schedule == "constant":
                meant |= {"epsilon": 0.5, "epsilon_schedule": "exponential"}
    if source.maze and chosen.slip and chosen.pit_reward is None:
        from mcterm.run.maze_rules import open_maze
        from mcterm.world.maze_world import maze_world
        from mcterm.world.rewards import Physics

        # The default pit has since come to cost more on some ice.
        physics = Physics.of(asdict(chosen))
        earlier = maze_world(source.maze, physics).rules
        if open_maze(source.maze, physics, chosen.gamma).rules != earlier:
            meant["pit_reward"] = earlier["pit_reward"]
    return chosen.changed(meant)


def history(rows: NDArray[Any], row: np.dtype[np.void]) -> NDArray[Any]:
    """The columns that format 1 lacks are unknown. Rows of any other form are left alone."""
    if rows.dtype != np.dtype([(name, "<f8") for name in _HISTORY]):
        return rows
    upgraded = np.full(rows.shape, np.nan, row)
    for name in _HISTORY:
        upgraded[name] = rows[name]
    upgraded["start_win_steps"] = 0
    return upgraded
