"""From a source and its settings to a world, a definite method, a learner and a referee."""

from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcterm.errors import McTermError
from mcterm.learn.learner import Learner
from mcterm.learn.resolving import Kind, resolve
from mcterm.learn.settings import MAX_STEP_LIMIT, PRESETS, Settings, dashed
from mcterm.learn.table_learner import TableLearner
from mcterm.maze.model import Tile
from mcterm.present.scale import steady_scale
from mcterm.referee.marking import Referee, Showing
from mcterm.referee.routes import fewest_moves
from mcterm.referee.values import ALL, Discount, Rows
from mcterm.run.source import Source
from mcterm.world.maze_world import MazeWorld, Physics, maze_world
from mcterm.world.model import World
from mcterm.world.table import Floats, Table

_PHYSICS = [entry.name for entry in fields(Physics)]
# Settings that change what a return is worth, so that old values no longer hold.
_RETURNS = [*_PHYSICS, "gamma", "final_gamma", "shaping"]


@dataclass(frozen=True, eq=False)
class Task:
    """`settings` are resolved. `world` is None for an environment that can only be stepped."""

    source: Source
    settings: Settings
    world: World | None
    shortest: int | None  # the fewest moves to a goal

    @property
    def has_route(self) -> bool:
        return self.shortest is not None or not isinstance(self.world, MazeWorld)

    @property
    def why_no_route(self) -> str:
        has_guards = isinstance(self.world, MazeWorld) and bool(self.world.patrols.size)
        return "No goal can be reached" + " without meeting a guard" * has_guards

    @property
    def discount(self) -> Discount:
        assert self.settings.gamma is not None
        return Discount(self.settings.gamma, self.settings.final_gamma)

    @cached_property
    def referee(self) -> Referee | None:
        return Referee(self.world.table, self.discount) if self.world else None

    @cached_property
    def optimal_steps(self) -> float | None:
        """Of the optimal policy, or the shortest route if the rewards lead that one elsewhere."""
        return (self.referee.best.steps or self.shortest) if self.referee else None

    @cached_property
    def value_range(self) -> tuple[float, float]:
        assert self.referee is not None
        return steady_scale(self.referee.values - (0 if self.potential is None else self.potential))

    @cached_property
    def random_success(self) -> float:
        assert self.referee is not None
        return self.referee.random_success()

    def is_optimal(self, showing: Showing | None) -> bool:
        return bool(
            showing and self.referee and self.has_route and self.referee.is_optimal(showing)
        )

    @cached_property
    def potential(self) -> Floats | None:
        """Φ, which shaping adds to every Q-value's target as −Φ(s)."""
        if not self.settings.shaping:
            return None
        return -self.settings.shaping * self._maze("shaping").distance_to(Tile.GOAL)[0]

    def exact_q(self, states: Rows = ALL) -> Floats:
        """What the learner's Q should come to."""
        assert self.referee is not None
        q = self.referee.q(states)
        return q if self.potential is None else q - self.potential[states, None]

    def has_same_returns(self, other: "Task") -> bool:
        mine, theirs = self.source.maze, other.source.maze
        return (mine and mine.bare()) == (theirs and theirs.bare()) and all(
            getattr(self.settings, name) == getattr(other.settings, name) for name in _RETURNS
        )

    def first_q(self, given: ArrayLike | None = None) -> Floats:
        """Q before any learning: the constant or `given`, in the world's shape, plus the prior."""
        assert self.world is not None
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
        if settings.prior == "goal":
            here, ahead = self._maze("prior").distance_to(Tile.GOAL)
            q += settings.prior_strength * (here[:, None] - ahead)
        elif settings.prior == "safe":
            ahead = self._maze("prior").distance_to(Tile.PIT, Tile.CLIFF)[1]
            q -= settings.prior_strength * np.where(ahead < 0, 0, 1 / (1 + abs(ahead)))
        return q

    def new_learner(self, first_q: Floats | None) -> Learner:
        if self.world is None:
            from mcterm.learn.stepped_learner import SteppedLearner
            from mcterm.world.gym_worlds import make_env
            from mcterm.world.stepped import SteppedWorld

            env = make_env(self.source.name, self.source.options)
            stepped = SteppedWorld(env, self.settings.buckets, self.settings.seed)
            return SteppedLearner(stepped, self.settings)
        assert first_q is not None
        return TableLearner(self.shaped_table, self.settings, first_q, self.place)

    @cached_property
    def shaped_table(self) -> Table:
        """The world as the learner meets it."""
        assert self.world is not None
        table, potential = self.world.table, self.potential
        return table if potential is None else table.shaped(potential, self.discount.gamma)

    @property
    def place(self) -> NDArray[np.int32]:
        assert self.world is not None
        return self.world.place if isinstance(self.world, MazeWorld) else self.world.position

    def _maze(self, setting: str) -> MazeWorld:
        if not isinstance(self.world, MazeWorld):
            raise McTermError(f"{setting} needs a maze, and {self.source.name} is not one")
        return self.world


def make_task(source: Source, settings: Settings, *, has_prior: bool = False) -> Task:
    world = _world(source, settings)
    shortest = fewest_moves(world.table) if world else None
    routes = settings.step_limit_routes
    if settings.step_limit is None and routes and shortest and world and world.can_repeat:
        limit = min(max(1, round(routes * shortest)), MAX_STEP_LIMIT)
        settings = replace(settings, step_limit=limit)
    kind = Kind(None)
    if world is not None:
        table = world.table
        best_move = table.reward.max(initial=-np.inf, where=table.next_state < table.states)
        kind = Kind(table.states, table.deterministic, world.can_repeat and bool(best_move >= 0))
        if settings.gamma == 1 and world.can_repeat and best_move > 0:
            raise McTermError("with gamma 1 and a reward for moving, returns have no limit")
    task = Task(source, resolve(settings, kind, has_prior=has_prior), world, shortest)
    for name, is_set in (("shaping", settings.shaping), ("prior", settings.prior != "none")):
        if is_set:
            task._maze(name)
    return task


def _world(source: Source, settings: Settings) -> World | None:
    physics = {name: getattr(settings, name) for name in _PHYSICS}
    if source.maze is not None:
        return maze_world(source.maze, Physics(**physics))

    from mcterm.world.gym_worlds import make_env, table_world

    for name, value in physics.items():
        if value != getattr(PRESETS[settings.preset], name):
            raise McTermError(
                f"{dashed(name)} is for maze files; Gymnasium sets the rules of {source.name}, "
                "which --env-option can change"
            )
    with closing(make_env(source.name, source.options)) as env:
        return table_world(env)
