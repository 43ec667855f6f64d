"""Monte Carlo prediction: estimating V for a fixed policy, beside its exact values."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.analysis.bands import Averager, Band
from mcterm.errors import McTermError
from mcterm.learn.learner import Learner
from mcterm.learn.making import make_learner
from mcterm.learn.method import NEVER
from mcterm.learn.settings import MAX_STEP_LIMIT, Settings
from mcterm.referee.values import Policy, expected_moves, policy_values
from mcterm.run.run import check_budget
from mcterm.run.setting_up import make_task
from mcterm.run.source import Source
from mcterm.run.task import ExactTask
from mcterm.world.model import TableWorld
from mcterm.world.table import Floats

PolicyChoice = str | Callable[[Any], Any] | NDArray[Any]

DEFAULT_STEPS = 50_000_000
BATCH_STEPS = 5_000_000
# For the error of one state.
STATE_EPISODES, POINTS, MAX_SEEDS = 10_000, 81, 100_000
_MEASURING = ("average", "constant", "q-learning", "sarsa")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """The arrays are in the world's shape, with NaN where there is no value."""

    world: TableWorld
    settings: Settings
    values: Floats
    exact: Floats
    visits: Floats
    episodes: int
    steps: int
    cut_off: int
    seconds: float
    # With a chosen state: its label, and its squared error against episodes, over the seeds.
    state: Any = None
    seeds: int = 1
    squared_error: Band | None = None

    @property
    def errors(self) -> Floats:
        with np.errstate(invalid="ignore"):
            errors = self.values - self.exact
        return errors[np.isfinite(errors)]

    @property
    def error(self) -> float:
        """Root mean square over the states that have an estimate."""
        return float(np.sqrt(np.mean(self.errors**2))) if self.errors.size else np.nan

    def at_start(self, values: Floats) -> float:
        """Where the episodes of the task begin, or at the chosen state."""
        if self.state is not None:
            return float(values[self.state])
        table = self.world.table
        return float(self.world.gather(values)[table.starts] @ table.start_chance)


def predict(
    source: Source,
    settings: Settings,
    policy: PolicyChoice,
    episodes: int | None = None,
    state: Any = None,
    seeds: int = 1,
) -> Prediction:
    """With importance sampling, episodes follow the policy ε-softly, and ε is 1 unless set.

    With a `state`, every episode begins there. All but the error come from the first seed.
    """
    check_budget("episodes", episodes)
    if not (isinstance(seeds, int | np.integer) and 1 <= seeds <= MAX_SEEDS):
        raise McTermError(f"seeds must be from 1 to {MAX_SEEDS:,}, not {seeds!r}")
    if seeds > 1 and state is None:
        raise McTermError("seeds average the error of one state, so choose a state")
    task = _task(source, settings, "exploring" if state is None else "start")
    world, is_off_policy = task.world, settings.importance != "off"
    table, chosen = world.table, _tabulated(task, policy)
    exact = policy_values(table, chosen, task.discount)
    if state is not None:
        first = _state_called(world, state)
        table = replace(table, starts=np.array([first], np.uint32), start_chance=np.ones(1))
    if task.discount.gamma == 1:
        only_from_the_start = task.settings.starts == "start" and not is_off_policy
        _refuse_endless(replace(world, table=table), chosen, only_from_the_start)
    if not is_off_policy:
        table, target = table.under(chosen), np.zeros(table.states, np.intp)
    elif chosen.ndim == 1:
        target = chosen.astype(np.intp)
    else:
        raise McTermError("importance sampling needs a policy with one action for each state")

    def new_learner(seed: int) -> Learner:
        settings = task.settings.changed({"seed": task.settings.seed + seed})
        return make_learner(table, settings, place=task.place, target=target)

    learner, rows, began = new_learner(0), np.arange(table.states), time.perf_counter()
    band = None
    if state is None:
        _train(learner, episodes)
        values = learner.q[rows, target]
    else:
        points = np.unique(np.geomspace(1, episodes or STATE_EPISODES, POINTS).round().astype(int))
        errors = Averager(points)
        for seed in reversed(range(seeds)):
            each = new_learner(seed) if seed else learner
            estimates = _estimates(each, points, first, target[first], world.can_repeat)
            errors.add((estimates - exact[first]) ** 2)
        values, band = learner.q[rows, target], errors.band()
        values[first], band = estimates[-1], band._replace(low=np.maximum(band.low, 0))
    visits = learner.counts[rows, target]
    return Prediction(
        world=world,
        settings=task.settings,
        values=world.arrange(np.where(visits > 0, values, np.nan)),
        exact=world.arrange(exact),
        visits=world.arrange(visits, 0),
        episodes=learner.episodes,
        steps=learner.steps,
        cut_off=learner.totals.cutoffs,
        seconds=time.perf_counter() - began,
        state=None if state is None else world.label(first),
        seeds=seeds,
        squared_error=band,
    )


def _task(source: Source, settings: Settings, starts: str) -> ExactTask:
    defaults = {
        "update": "constant" if settings.step_size else "average",
        "starts": starts,
        "epsilon": 0.0 if settings.importance == "off" else 1.0,
    }
    unset = {n: v for n, v in defaults.items() if getattr(settings, n) in ("auto", None)}
    if source.maze is None and make_task(source, Settings(seed=settings.seed)).exact is None:
        raise McTermError(f"{source.name} publishes no table, so there are no exact values")
    task = make_task(source, settings.changed(unset)).exact
    assert task is not None
    if task.settings.update not in _MEASURING:
        raise McTermError(f"update {task.settings.update} improves a policy and cannot measure one")
    if settings.shaping or settings.prior != "none":
        raise McTermError("shaping and priors steer a learner, and a fixed policy ignores them")
    if starts == "start" and task.settings.starts != "start":
        raise McTermError("with a chosen state every episode begins there, so leave starts unset")
    if settings.step_limit is None and not settings.step_limit_routes:
        # A cut-off episode would bias the estimate, so none is cut while its return can still move.
        horizon = 40 / (1 - task.discount.gamma) if task.discount.gamma < 1 else np.inf
        limit = int(min(max(horizon * 25, 1000), MAX_STEP_LIMIT))
        task = replace(task, settings=replace(task.settings, step_limit=limit))
    return task


def _train(learner: Learner, episodes: int | None) -> None:
    """In batches, so that Ctrl-C is heard."""
    last_step, last_episode = (DEFAULT_STEPS, NEVER) if episodes is None else (NEVER, int(episodes))
    while learner.steps < last_step and learner.episodes < last_episode:
        learner.train(min(learner.steps + BATCH_STEPS, last_step), last_episode)


def _estimates(
    learner: Learner, points: NDArray[np.int64], state: int, action: int, can_repeat: bool
) -> Floats:
    """V of the state where every episode begins, after each number of episodes."""
    settings, estimates = learner.settings, []
    # The learner averages over the episodes that open with the policy's action. Sutton and Barto's
    # equation 5.5 averages over all, and weighs the opening too. Both are unbiased.
    weighs_opening = (settings.importance, settings.update) == ("ordinary", "average")
    for episodes in points.tolist():
        _train(learner, episodes)
        estimate = learner.q[state, action]
        if weighs_opening and not can_repeat:
            chance = 1 - learner.epsilon + learner.epsilon / learner.actions
            estimate *= learner.counts[state, action] / (chance * episodes)
        estimates.append(estimate)
    return np.array(estimates)


def _state_called(world: TableWorld, label: Any) -> int:
    """`label` is "start", or the state's index in the world's shape."""
    if isinstance(label, str) and label == "start":
        if len(world.table.starts) > 1:
            raise McTermError(f"this world has several starts; give one as {','.join(world.axes)}")
        return int(world.table.starts[0])
    index = np.atleast_1d(label)
    if index.dtype.kind not in "iub" or index.shape != (len(world.shape),):
        raise McTermError(f"a state here is {','.join(world.axes)} or start, not {label!r}")
    inside = ((index >= 0) & (index < world.shape)).all()
    state = int(world.numbers[tuple(index.astype(int))]) if inside else -1
    if state < 0:
        raise McTermError(f"no move is ever chosen in the state {','.join(map(str, index))}")
    return state


def _refuse_endless(world: TableWorld, policy: Policy | Floats, only_from_the_start: bool) -> None:
    """Undiscounted, an episode that never ends has no return, and would use up the budget."""
    table = world.table
    begun = table.starts if only_from_the_start else np.arange(table.states)
    endless = begun[np.isinf(expected_moves(table.under(policy))[begun])]
    if len(endless):
        other_way = "" if np.isin(table.starts, endless).any() else ", or starts set to start"
        raise McTermError(
            f"from {world.label(int(endless[0]))} this policy may never end an episode, "
            f"so it needs a gamma below 1{other_way}"
        )


def _tabulated(task: ExactTask, policy: PolicyChoice) -> Policy | Floats:
    world, actions = task.world, task.world.table.actions
    if callable(policy):
        return _called(world, policy)
    if not isinstance(policy, str):
        array = np.asarray(policy)
        if array.shape not in (world.shape, (*world.shape, actions)):
            raise McTermError(f"a policy array needs the shape {world.shape}, not {array.shape}")
        return _called(world, array.__getitem__)
    if policy == "random":
        return world.table.random_policy
    if policy == "optimal":
        return task.referee.policy.astype(np.intp)
    if (own := world.policy_called(policy)) is not None:
        return own
    raise McTermError(
        f"the policy must be random, optimal, or stick-N for Blackjack, not {policy!r}"
    )


def _called(world: TableWorld, policy: Callable[[Any], Any]) -> Policy | Floats:
    """Ask the callable about every state, once for the answer and again to see that it holds."""
    actions = world.table.actions
    answers = []
    for state in range(world.table.states):
        label = world.label(state)
        given = policy(label)
        answer = _chances(given, actions)
        if answer is None:
            raise McTermError(
                f"for {label} the policy gave {given!r}, which is neither an action "
                f"below {actions} nor {actions} probabilities"
            )
        if not np.array_equal(given, policy(label)):
            raise McTermError(
                f"the policy gave two answers for {label}; for a random choice, "
                "return a probability for each action"
            )
        answers.append(answer)
    chances = np.array(answers)
    return chances.argmax(axis=1) if (chances.max(axis=1) == 1).all() else chances


def _chances(given: Any, actions: int) -> Floats | None:
    try:
        answer = np.asarray(given, float)
    except (TypeError, ValueError):
        return None
    if answer.ndim == 0 and answer in range(actions):
        answer = np.eye(actions)[int(answer)]
    if answer.shape != (actions,) or answer.min() < 0 or not abs(answer.sum() - 1) < 1e-6:
        return None
    return np.asarray(answer / answer.sum())
