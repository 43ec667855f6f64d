"""How the greedy policy stands, as far as that can be told."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcterm.learn.learner import Learner
from mcterm.referee.routes import Route
from mcterm.run.evaluation import greedy_route
from mcterm.run.task import ExactTask, Task

# Where moves are random each figure takes a linear solve, so a larger world gets only its return.
MEASURED_IN_FULL = 3000


class Greedy(NamedTuple):
    """A figure is NaN where it is not known."""

    route: Route | None = None
    path: Sequence[int] = ()  # the states of the route to draw
    mean_return: float = np.nan
    steps: float = np.nan  # the moves that it takes to win, or their mean
    success: float = np.nan
    is_optimal: bool = False


def judge(task: Task, exact: ExactTask | None, learner: Learner, *, solve: bool = True) -> Greedy:
    """Without `solve`, only what one walk can tell."""
    if exact is None:
        return _tried(task, learner) if task.world.map and not task.exact else Greedy()
    table, showing = exact.world.table, exact.showing(learner)
    route = showing.route
    if not (solve or table.deterministic):
        return Greedy(route, route.states if route.won else ())
    found = Greedy(route, (), showing.mean_return, is_optimal=exact.is_optimal(showing))
    if table.deterministic or table.states <= MEASURED_IN_FULL:
        found = found._replace(steps=showing.mean_steps or np.nan, success=showing.success)
    # Where moves slip, the route of a policy that is still lost says nothing.
    if exact.world.map and (found.is_optimal or route.won or table.deterministic):
        found = found._replace(path=showing.path)
    return found


def _tried(task: Task, learner: Learner) -> Greedy:
    if not learner.episodes:
        return Greedy()
    route = greedy_route(task, learner.policy)
    return Greedy(route, route.states, steps=route.moves if route.won else np.nan)
