"""From a source and the settings as chosen to a task, and from a task to its learner."""

from dataclasses import fields, replace

import numpy as np

from mcterm.errors import McTermError
from mcterm.learn.learner import Learner
from mcterm.learn.making import make_learner
from mcterm.learn.resolving import Kind, resolve, stepped_kind
from mcterm.learn.settings import MAX_STEP_LIMIT, PRESETS, Settings, dashed
from mcterm.learn.user_agent.learner import SteppedAgentLearner, TableAgentLearner
from mcterm.learn.user_agent.settings import settings_with_agent
from mcterm.maze.model import Tile
from mcterm.referee.optimum import returns_have_no_limit
from mcterm.referee.routes import fewest_moves
from mcterm.run.maze_rules import open_maze
from mcterm.run.source import Source
from mcterm.run.task import ExactTask, Task
from mcterm.world.model import TableWorld, World
from mcterm.world.rewards import Physics
from mcterm.world.table import Floats

PHYSICS = [entry.name for entry in fields(Physics)]
# Settings that change what a return is worth, so that old values no longer hold.
_RETURNS = [*PHYSICS, "gamma", "final_gamma", "shaping"]


def make_task(
    source: Source, settings: Settings, *, has_prior: bool = False, before: Task | None = None
) -> Task:
    """Whatever still holds of the task `before` is not worked out again."""
    if settings.agent:
        settings = settings_with_agent(settings, has_prior=has_prior)
    world = _open_world(source, settings, before)
    if settings.gamma is None:
        settings = replace(settings, gamma=world.gamma)
    for name, is_set in (("shaping", settings.shaping), ("prior", settings.prior != "none")):
        if is_set and not (world.map and world.table):
            raise McTermError(f"{name} needs a maze, and {source.name} is not one")
    if not isinstance(world, TableWorld):
        return Task(source, resolve(settings, stepped_kind(world, settings)), world)  # type: ignore[arg-type]
    table, shortest = world.table, fewest_moves(world.table)
    routes = settings.step_limit_routes
    if settings.step_limit is None and routes and shortest and world.can_repeat:
        limit = min(max(1, round(routes * shortest)), MAX_STEP_LIMIT)
        settings = replace(settings, step_limit=limit)
    best_move = table.reward.max(initial=-np.inf, where=table.next_state < table.states)
    if settings.gamma == 1 and world.can_repeat and returns_have_no_limit(table):
        where = source.maze.where("gamma") if source.maze else ""
        cause = "with gamma 1 and a reward for going round in circles, returns have no limit"
        raise McTermError(f"{where}{cause}; set gamma below 1")
    kind = Kind(table.states, table.deterministic, world.can_repeat and bool(best_move >= 0))
    settings = resolve(settings, kind, has_prior=has_prior)
    task = ExactTask(source, settings, world, shortest, *_hints(world, settings))
    if before and before.exact and have_same_returns(task, before):
        task.share_solution(before.exact)
    return task


def have_same_returns(one: Task, other: Task) -> bool:
    return _have_same_layout(one.source, other.source) and all(
        getattr(one.settings, name) == getattr(other.settings, name) for name in _RETURNS
    )


def new_learner(task: Task, first_q: Floats | None) -> Learner:
    if task.settings.agent and task.exact:
        return TableAgentLearner(task.exact.world, task.exact.shaped_table, task.settings, first_q)  # type: ignore[arg-type]
    if task.settings.agent:
        return SteppedAgentLearner(task.world, task.settings)  # type: ignore[arg-type]
    if task.exact is None:
        return make_learner(task.world, task.settings)  # type: ignore[arg-type]
    return make_learner(task.exact.shaped_table, task.settings, first_q, task.exact.place)


def _open_world(source: Source, settings: Settings, before: Task | None) -> World:
    physics = {name: getattr(settings, name) for name in PHYSICS}
    if source.maze is not None:
        world = open_maze(source.maze, Physics(**physics), settings.gamma)
        # A limit in the file is part of the task. Any other only shapes the training.
        is_limited = "step_limit" in source.maze.settings
        return replace(world, time_limit=settings.step_limit) if is_limited else world
    for name, value in physics.items():
        if value != getattr(PRESETS[settings.preset], name):
            raise McTermError(
                f"{dashed(name)} is for maze files; Gymnasium sets the rules of {source.name}, "
                "which --env-option can change"
            )
    if before and before.source == source:
        return before.world
    from mcterm.world.environment import Environment
    from mcterm.world.gym_worlds import gym_world

    environment = Environment(source.name, source.options, settings.seed, source.env)
    return gym_world(environment, settings.buckets, source.had_table)


def _have_same_layout(one: Source, other: Source) -> bool:
    return (one.maze and one.maze.bare()) == (other.maze and other.maze.bare())


def _hints(world: TableWorld, settings: Settings) -> tuple[Floats | None, Floats | None]:
    """The shaping potential and the prior's lean, which anyone could read off the picture."""
    potential = lean = None
    if world.map is None:
        return potential, lean
    distance_to, states = world.map.distance_to, world.table.states
    if settings.shaping:
        potential = -settings.shaping * distance_to(states, Tile.GOAL)[0]
    if settings.prior == "goal":
        here, ahead = distance_to(states, Tile.GOAL)
        lean = settings.prior_strength * (here[:, None] - ahead)
    elif settings.prior == "safe":
        ahead = distance_to(states, Tile.PIT, Tile.CLIFF)[1]
        lean = -settings.prior_strength * np.where(ahead < 0, 0, 1 / (1 + abs(ahead)))
    return potential, lean
