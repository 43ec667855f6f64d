"""A row of figures for each episode that began at a start."""

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.memory import record_type
from mcterm.run.task import Task

EPISODE = record_type("episode steps length success", real="return reward")


def episode_rows(task: Task, learner: Learner) -> NDArray[np.void]:
    """The latest few thousand. `return` is discounted, and `reward` is the plain sum."""
    recent = learner.recent
    rows = np.zeros(len(recent), EPISODE)
    rows[:] = recent[["episodes", "steps", "length", "won", "earned", "reward"]]
    if task.exact and task.exact.potential is not None:
        # Shaping moves every whole return by the same amount, which is no part of the task.
        table = task.exact.world.table
        rows["return"] += task.exact.potential[table.starts] @ table.start_chance
        rows["reward"] = rows["return"] if task.discount.gamma == 1 else np.nan
    return rows
