"""The edits and fresh starts that can be taken back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcterm.maze.model import Maze

if TYPE_CHECKING:
    from mcterm.run.run import Run

EDIT = "edit"
# Undo reaches back this many steps, and over runs with this many Q-values in all.
MOST_STEPS, MOST_VALUES = 200, 8_000_000


@dataclass(eq=False)
class Step:
    """What undo or redo goes back to. The worker fills in `run` when it replaces one."""

    what: str
    maze: Maze | None
    run: "Run | None" = None


class Steps:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def record(self, what: str, maze: Maze | None) -> Step:
        kept, values = [Step(what, maze)], 0
        for step in reversed(self.done[-MOST_STEPS:]):
            if values > MOST_VALUES:
                break
            kept.append(step)
            values += step.run.learner.q.size if step.run else 0
        self.done, self.undone = kept[::-1], []
        return kept[0]

    def forget(self, step: Step) -> None:
        self.done = [each for each in self.done if each is not step]
