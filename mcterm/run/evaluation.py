"""Trying the greedy policy out, on dice of its own, beside the optimum and a random policy."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.sampling import Samples, sample
from mcterm.referee.marking import TOLERANCE, WIN_TOLERANCE, Showing
from mcterm.referee.routes import Route
from mcterm.referee.values import Policy
from mcterm.run.statistics import Estimate, mean_of, share_of
from mcterm.run.task import ExactTask, Task
from mcterm.words import count, figure
from mcterm.world.model import Ending
from mcterm.world.table import Floats

MOST_EPISODES, MOST_STEPS = 100_000, 4_000_000
STEPPED_EPISODES, STEPPED_STEPS = 100, 30_000


class Score(NamedTuple):
    """Sampled, with 95% intervals. `success` is None where the world has no notion of a win."""

    episodes: int
    success: Estimate | None
    mean_return: Estimate
    length: Estimate


@dataclass(frozen=True, eq=False)
class Evaluation:
    verdict: str
    is_optimal: bool
    walk: NDArray[np.int64]  # the states of one episode, to replay
    # These are None where one route tells all.
    greedy: Score | None = None
    random: Score | None = None
    optimal_return: float | None = None
    optimal_success: float | None = None

    @property
    def certain_steps(self) -> float | None:
        """The moves of the greedy policy, if every episode that was tried won in as many."""
        if not (self.greedy and self.greedy.success and self.greedy.success.value == 1):
            return None
        length = self.greedy.length
        return length.value if length.low == length.high else None

    def table(self) -> list[list[str]]:
        """Rows of text, the first being the headings."""
        if self.greedy is None or self.random is None:
            return []
        rows = [["policy", "success", "mean return", "mean length"]]
        for name, score in (("greedy", self.greedy), ("random", self.random)):
            success = score.success.percent() if score.success else ""
            rows.append([name, success, str(score.mean_return), figure(score.length.value)])
        if self.optimal_return is not None:
            exact = [f"{self.optimal_success:.1%}", figure(self.optimal_return), ""]
            rows.insert(2, ["optimal (exact)", *exact])
        return rows if self.greedy.success else [[row[0], *row[2:]] for row in rows]


def evaluate(task: Task, learner: Learner, showing: Showing | None, seed: int) -> Evaluation:
    if task.exact and showing:
        return _refereed(task.exact, learner, showing, seed)
    return _stepped(task, learner, seed)


def _refereed(task: ExactTask, learner: Learner, showing: Showing, seed: int) -> Evaluation:
    table, is_optimal = task.world.table, task.is_optimal(showing)
    if table.deterministic and task.world.map:
        verdict = _route_verdict(task, showing.route)
        if is_optimal and not verdict.startswith("optimal"):
            verdict = f"optimal: {_why_no_win_is_optimal(task, verdict)}"
        elif verdict.startswith("optimal") and not is_optimal:
            verdict = f"{verdict} from this start, but not from all"
        return Evaluation(verdict, is_optimal, np.array(showing.route.states))

    greedy = play(task, learner.policy, seed)
    random = play(task, table.random_policy, seed)
    got, best = showing.mean_return, task.referee.best.mean_return
    if is_optimal:
        verdict = "optimal" if table.deterministic else "within 1% of optimal"
    elif not task.has_route:
        verdict = "there is no route to a goal"
    elif got >= best - TOLERANCE * abs(best):
        is_behind = showing.success < task.referee.best.success - WIN_TOLERANCE
        lack = "wins less often" if is_behind else "not yet from every cell"
        verdict = f"within 1% of the optimal return, but {lack}"
    elif math.isfinite(got):
        verdict = f"{figure(best - got)} short of the optimal return"
    else:
        verdict = "may wander for ever"
    greedy_score, random_score = (
        Score(
            len(each.returns),
            share_of(table.is_win(each.last_states)) if table.wins else None,
            mean_of(each.returns),
            mean_of(each.lengths),
        )
        for each in (greedy, random)
    )
    ceiling = task.referee.ceiling(task.world.time_limit)
    return Evaluation(verdict, is_optimal, greedy.first_walk, greedy_score, random_score, *ceiling)


def play(task: ExactTask, policy: Policy | Floats, seed: int, limit: int | None = None) -> Samples:
    """As many episodes as fit in a moment. They are cut off at the world's own limit, if any."""
    chain, discount = task.world.table.under(policy), task.discount
    limit = limit or task.world.time_limit or min(max(1000, 20 * chain.states), MOST_STEPS // 10)
    typical = sample(chain, 10, limit, discount.gamma, discount.final_gamma, seed).lengths.mean()
    episodes = int(np.clip(MOST_STEPS / max(typical, limit / 100), 10, MOST_EPISODES))
    return sample(chain, episodes, limit, discount.gamma, discount.final_gamma, seed)


def _why_no_win_is_optimal(task: ExactTask, verdict: str) -> str:
    if task.discount.gamma == 0:
        return "with gamma 0 only the first move counts"
    if not task.world.table.wins and task.referee.best.route.loops:
        return f"earns {figure(task.referee.best.mean_return)}, going round for ever"
    return f"{verdict}, which these rewards make best"


def _route_verdict(task: ExactTask, route: Route) -> str:
    assert task.world.map
    best, last = task.referee.best.route, route.states[-1]
    place = "{},{}".format(*task.world.map.cells([last])[0])
    if route.loops:
        return f"loops at {place}"
    if task.world.ending(last) == Ending.CAUGHT:
        return f"caught by the guard at {place}"
    if task.world.ending(last) == Ending.EXIT:
        return f"took the losing exit at {place}"
    if not route.won:
        return f"fell in a pit at {place}"
    moves, extra = count(route.moves, "move"), route.moves - best.moves
    earns_less = route.earned < best.earned - 1e-12 * abs(best.earned)
    if best.won and extra > 0 and (earns_less or task.discount.gamma < 1):
        return f"{count(extra, 'move')} longer than optimal: {route.moves:,} against {best.moves:,}"
    if earns_less:
        return (
            f"arrives in {moves}, earning {figure(best.earned - route.earned)} less than the best"
        )
    return f"optimal: {moves}"


def greedy_route(task: Task, policy: Policy) -> Route:
    """In a world with no table: one episode, as far as a state that is new or met twice."""
    world: Any = task.world
    seen: set[int] = set()

    def act(state: int | None) -> int | None:
        if state is None or state in seen or state >= len(policy):
            return None
        seen.add(state)
        return int(policy[state])

    trial = world.try_out(act, len(policy), task.settings.seed)
    return Route(trial.states, trial.reward, trial.won, trial.states[-1] in seen and not trial.won)


def _stepped(task: Task, learner: Learner, seed: int) -> Evaluation:
    """In a state that it has never met, the greedy policy moves at random."""
    world: Any = task.world
    dice, policy = np.random.default_rng(seed), learner.policy.tolist()

    def at_random(state: int | None) -> int:
        return int(dice.integers(world.actions))

    def greedily(state: int | None) -> int:
        return at_random(state) if state is None else policy[state]

    def sampled(act: Any) -> tuple[list[Any], Score]:
        trials: list[Any] = []
        moves = 0
        while len(trials) < STEPPED_EPISODES and (len(trials) < 2 or moves < STEPPED_STEPS):
            trials.append(world.try_out(act, task.settings.step_limit, None if trials else seed))
            moves += trials[-1].moves
        _, lengths, rewards, won, _ = zip(*trials, strict=True)
        success = share_of(won) if world.has_goal else None
        return trials, Score(len(trials), success, mean_of(rewards), mean_of(lengths))

    (trials, greedy), (_, random) = sampled(greedily), sampled(at_random)
    verdict = (
        f"earns {figure(greedy.mean_return.value)} undiscounted, "
        f"against {figure(random.mean_return.value)} at random"
    )
    if greedy.success and all(trial.won and trial == trials[0] for trial in trials):
        verdict = f"wins in {count(trials[0].moves, 'move')} and {verdict}"
    elif greedy.success and greedy.success.value:
        verdict = f"wins {greedy.success.value:.0%} of episodes and {verdict}"
    elif greedy.success:
        verdict = f"does not win, and {verdict}"
    walk = np.array(trials[0].states if world.map else [], np.int64)
    return Evaluation(verdict, False, walk, greedy, random)
