"""A world, a definite method for it, and what is known of the right answer."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcterm.errors import McTermError
from mcterm.learn.learner import Learner
from mcterm.learn.settings import Settings
from mcterm.referee.marking import Referee, Showing
from mcterm.referee.values import Discount
from mcterm.run.scale import steady_scale
from mcterm.run.source import Source
from mcterm.world.model import TableWorld, World
from mcterm.world.table import ALL, Floats, Rows, Table

# The referee solves a world of this many states in less time than a frame takes.
QUICK_STATES = 2000
# In a slippery maze this small every arrow can be seen, so every one has to be good.
SMALL_MAZE_CELLS = 100


class Optimum(NamedTuple):
    """How the optimal policy does, with no time limit."""

    steps: float | None  # of its route, or of the shortest if the rewards lead it elsewhere
    mean_steps: float | None  # over all the starts
    mean_return: float
    success: float
    value_range: tuple[float, float]  # round bounds of its values, for a heatmap


@dataclass(frozen=True, eq=False)
class Task:
    """By itself, a task whose answer nobody knows. `settings` are resolved."""

    source: Source
    settings: Settings
    world: World
    shortest: int | None = None  # the fewest moves to a goal

    @property
    def exact(self) -> "ExactTask | None":
        """The same task, if it can be solved exactly."""
        return None

    @property
    def referee(self) -> Referee | None:
        return None

    @property
    def optimum(self) -> Optimum | None:
        return None

    @property
    def is_solved(self) -> bool:
        """Whether `referee` and `optimum` would answer at once. Asking sets the referee to work."""
        return True

    @property
    def has_route(self) -> bool:
        return True

    @property
    def why_no_route(self) -> str:
        map = self.world.map
        return (
            f"No goal can be reached{' without meeting a guard' if map and map.guards(0) else ''}"
        )

    @property
    def discount(self) -> Discount:
        assert self.settings.gamma is not None
        return Discount(self.settings.gamma, self.settings.final_gamma)

    @property
    def optimal_steps(self) -> float | None:
        return self.optimum.steps if self.optimum else None

    def is_optimal(self, showing: Showing | None) -> bool:
        return bool(
            showing and self.referee and self.has_route and self.referee.is_optimal(showing)
        )

    def first_q(self, given: ArrayLike | None = None) -> Floats | None:
        """Q before any learning, if the states are known by then."""
        if given is not None:
            name = self.source.name
            raise McTermError(f"{name} has no fixed set of states for an initial_q array")
        return None


@dataclass(frozen=True, eq=False)
class ExactTask(Task):
    world: TableWorld
    potential: Floats | None = None  # Φ, which shaping adds to every Q-value's target as −Φ(s)
    lean: Floats | None = None  # what the prior adds to the first Q
    _solution: "list[Future[tuple[Referee, Optimum]]]" = field(default_factory=list)

    @property
    def exact(self) -> "ExactTask":
        return self

    @property
    def referee(self) -> Referee:
        return self._solving().result()[0]

    @property
    def optimum(self) -> Optimum:
        return self._solving().result()[1]

    @property
    def is_solved(self) -> bool:
        return self._solving().done()

    @property
    def has_route(self) -> bool:
        """Whether a goal can be reached, if the world is a maze that has one."""
        map = self.world.map
        return self.shortest is not None or map is None or not map.maze.goals

    @cached_property
    def random_success(self) -> float:
        return self.referee.random_success()

    def showing(self, learner: Learner) -> Showing:
        """The referee's view of the greedy policy. It is good until the next training."""
        return self.referee.showing(learner.greedy_action, lambda: learner.policy)

    def exact_q(self, states: Rows = ALL) -> Floats:
        """What the learner's Q should come to."""
        q = self.referee.q(states)
        return q if self.potential is None else q - self.potential[states, None]

    def first_q(self, given: ArrayLike | None = None) -> Floats:
        """The constant or `given`, in the world's shape, plus the prior."""
        world, settings = self.world, self.settings
        q = np.full((world.table.states, world.table.actions), settings.initial_q)
        if given is not None:
            shape = (*world.shape, world.table.actions)
            try:
                q[:] = world.gather(np.broadcast_to(np.asarray(given, float), shape))
            except (TypeError, ValueError):
                raise McTermError(f"initial_q must be a number or fit the shape {shape}") from None
            q[np.isnan(q)] = settings.initial_q
            if not np.isfinite(q).all():
                raise McTermError("initial_q must be finite")
        return q if self.lean is None else q + self.lean

    @cached_property
    def shaped_table(self) -> Table:
        """The world as the learner meets it."""
        table, potential = self.world.table, self.potential
        return table if potential is None else table.shaped(potential, self.discount.gamma)

    @property
    def place(self) -> NDArray[np.int32]:
        return self.world.map.place if self.world.map else self.world.position

    def share_solution(self, other: "ExactTask") -> None:
        """`other` has the same returns, so its referee will do."""
        self._solution[:] = other._solution

    def _solving(self) -> "Future[tuple[Referee, Optimum]]":
        if not self._solution:
            self._solution.append(Future())
            if self.world.table.states <= QUICK_STATES:
                self._solve()
            else:  # An executor's thread would be waited for at exit.
                threading.Thread(target=self._solve, daemon=True).start()
        return self._solution[0]

    def _solve(self) -> None:
        try:
            table = self.world.table
            is_small = np.count_nonzero(np.bincount(self.place[: table.states])) <= SMALL_MAZE_CELLS
            referee = Referee(table, self.discount, every_state=bool(self.world.map and is_small))
            best, shift = referee.best, 0 if self.potential is None else self.potential
            bounds = steady_scale(referee.values - shift)
            optimum = Optimum(
                best.steps or self.shortest, best.mean_steps, best.mean_return, best.success, bounds
            )
        except BaseException as error:  # whoever asks for the answer gets it
            self._solution[0].set_exception(error)
        else:
            self._solution[0].set_result((referee, optimum))
