"""Trying the greedy policy out beside the optimum and a random policy. Training is not touched."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.sampling import Samples, sample
from mcterm.maze.tiles import Ending
from mcterm.referee.marking import TOLERANCE, WIN_TOLERANCE, Showing
from mcterm.referee.routes import Route
from mcterm.referee.values import Policy, best_within, winning
from mcterm.run.statistics import Estimate, mean_of, share_of
from mcterm.run.task import ExactTask, Task
from mcterm.words import count, figure
from mcterm.world.table import Floats

if TYPE_CHECKING:  # which would load Gymnasium
    from mcterm.world.stepped import SteppedWorld, Trial

MOST_EPISODES, MOST_STEPS = 100_000, 4_000_000
STEPPED_EPISODES, STEPPED_STEPS = 100, 30_000


class Score(NamedTuple):
    """Sampled, with 95% intervals. `success` is None where the world has no notion of a win."""

    episodes: int
    success: Estimate | None
    mean_return: Estimate
    length: Estimate


class Exact(NamedTuple):
    mean_return: float
    success: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    verdict: str
    is_optimal: bool
    walk: NDArray[np.int64]  # the states of one episode, to replay
    # These are None where one route tells all.
    greedy: Score | None = None
    random: Score | None = None
    optimal: Exact | None = None  # the optimal policy, under the same limit
    # The best return and the best success within the world's time limit, of any policy.
    ceiling: Exact | None = None
    cut_off_at: int | None = None  # the limit on moves, if it ended any episode of note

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
        heading = f"up to {self.cut_off_at:,} moves" if self.cut_off_at else "policy"
        rows = [[heading, "success", "mean return", "mean length"], _row("greedy", self.greedy)]
        exact = {"optimal (exact)": self.optimal, "best in that time": self.ceiling}
        for name, found in exact.items():
            row = [name, f"{found.success:.1%}", figure(found.mean_return), ""] if found else []
            if row and row[1:] != rows[-1][1:]:
                rows.append(row)
        rows.append(_row("random", self.random))
        return rows if self.greedy.success else [[row[0], *row[2:]] for row in rows]


def evaluate(task: Task, learner: Learner, showing: Showing | None, seed: int) -> Evaluation:
    if task.exact and showing:
        return _refereed(task.exact, learner, showing, seed)
    return _stepped(task, learner, seed)


def _row(name: str, score: Score) -> list[str]:
    success = score.success.percent() if score.success else ""
    return [name, success, str(score.mean_return), figure(score.length.value)]


def _refereed(task: ExactTask, learner: Learner, showing: Showing, seed: int) -> Evaluation:
    table, referee, is_optimal = task.world.table, task.referee, task.is_optimal(showing)
    if table.deterministic and task.world.map:
        verdict, limit = _route_verdict(task, showing.route, is_optimal), task.world.time_limit
        if limit and showing.route.won and showing.route.moves > limit:
            verdict += f", but an episode is cut off after {limit:,}"
        return Evaluation(verdict, is_optimal, np.array(showing.route.states))

    # Room for nearly every episode of the optimal policy, however careful it has to be.
    typical = float(referee.best.moves @ table.start_chance)
    patience = _usual_limit(table.states, typical if math.isfinite(typical) else 0)
    limit = task.world.time_limit or patience
    greedy = play(task, learner.policy, seed, limit)
    random = play(task, table.random_policy, seed, limit)
    scores = (
        Score(
            len(each.returns),
            share_of(table.is_win(each.last_states)) if table.wins else None,
            mean_of(each.returns),
            mean_of(each.lengths),
        )
        for each in (greedy, random)
    )
    optimal, ceiling = Exact(*referee.ceiling(None)), Exact(*referee.ceiling(task.world.time_limit))
    if optimal != ceiling:
        chain, gamma = table.under(referee.policy), task.discount.gamma
        optimal = Exact(best_within(chain, gamma, limit), best_within(winning(chain), 1, limit))
    is_cut = (greedy.last_states < table.states).any() or optimal.success < ceiling.success - 1e-4
    return Evaluation(
        _verdict(task, showing, is_optimal),
        is_optimal,
        greedy.first_walk,
        next(scores),
        next(scores),
        optimal,
        ceiling,
        limit if is_cut else None,
    )


def play(task: ExactTask, policy: Policy | Floats, seed: int, limit: int | None = None) -> Samples:
    """As many episodes as fit in a moment. They are cut off at the world's own limit, if any."""
    chain, discount = task.world.table.under(policy), task.discount
    limit = limit or task.world.time_limit or _usual_limit(chain.states, 0)
    typical = sample(chain, 10, limit, discount.gamma, discount.final_gamma, seed).lengths.mean()
    episodes = int(np.clip(MOST_STEPS / max(typical, limit / 100), 10, MOST_EPISODES))
    return sample(chain, episodes, limit, discount.gamma, discount.final_gamma, seed)


def _usual_limit(states: int, typical_moves: float) -> int:
    return int(min(max(1000, 20 * states, 20 * round(typical_moves, -1)), MOST_STEPS // 10))


def _why_no_win_is_optimal(task: ExactTask, route: Route, place: str) -> str:
    if task.discount.gamma == 0:
        return "with gamma 0 only the first move counts"
    if route.loops and not task.world.table.wins:
        return f"earns {figure(route.earned)}, going round for ever"
    how = "never ends" if route.loops else f"ends at {place} without a win"
    return f"it {how}, which these rewards make best"


def _verdict(task: ExactTask, showing: Showing, is_optimal: bool) -> str:
    best, table = task.referee.best, task.world.table
    gap = best.mean_return - showing.mean_return
    if is_optimal:
        return "optimal" if table.deterministic else "within 1% of optimal"
    if not task.has_route:
        return "there is no route to a goal"
    if not math.isfinite(showing.mean_return):
        return "may wander for ever"
    if gap > (1e-9 if table.deterministic else TOLERANCE) * abs(best.mean_return) + 1e-12:
        return f"{figure(gap)} short of the optimal return"
    if showing.success < best.success - WIN_TOLERANCE:
        return f"wins {showing.success:.1%} of episodes, against {best.success:.1%} at best"
    if task.discount.gamma < 1 and (showing.moves > 1.05 * best.moves).any():
        return "earns nearly the best return, but takes longer than it need"
    return "within 1% of optimal from the start, but not from every cell"


def _route_verdict(task: ExactTask, route: Route, is_optimal: bool) -> str:
    assert task.world.map
    best, last = task.referee.best.route, route.states[-1]
    place = "{},{}".format(*task.world.map.cells([last])[0])
    if is_optimal and not route.won:
        return f"optimal: {_why_no_win_is_optimal(task, route, place)}"
    if route.loops and not task.world.table.wins:
        return f"{figure(best.earned - route.earned)} short of the optimal return"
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
    if is_optimal:
        return f"optimal: {moves}"
    if best.won and extra > 0 and (earns_less or task.discount.gamma < 1):
        return f"{count(extra, 'move')} longer than optimal: {route.moves:,} against {best.moves:,}"
    if earns_less:
        return (
            f"arrives in {moves}, earning {figure(best.earned - route.earned)} less than the best"
        )
    return f"optimal: {moves} from this start, but not from all"


def greedy_route(task: Task, policy: Policy) -> Route:
    """In a world with no table: one episode, as far as a state that is new or met twice."""
    world = cast("SteppedWorld", task.world)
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
    world = cast("SteppedWorld", task.world)
    generator, policy = np.random.default_rng(seed), learner.policy.tolist()
    limit = task.settings.step_limit or STEPPED_STEPS

    def at_random(state: int | None) -> int:
        return int(generator.integers(world.actions))

    def greedily(state: int | None) -> int:
        return at_random(state) if state is None else policy[state]

    def sampled(act: Callable[[int | None], int]) -> "tuple[list[Trial], Score]":
        trials: list[Trial] = []
        moves = 0
        while len(trials) < STEPPED_EPISODES and (len(trials) < 2 or moves < STEPPED_STEPS):
            trials.append(world.try_out(act, limit, None if trials else seed))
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
        verdict = f"wins in {count(trials[0].moves, 'move')}, earning {figure(trials[0].reward)}"
    elif greedy.success and greedy.success.value:
        verdict = f"wins {greedy.success.value:.0%} of episodes and {verdict}"
    elif greedy.success:
        verdict = f"does not win, and {verdict}"
    walk = np.array(trials[0].states if world.map else [], np.int64)
    return Evaluation(verdict, False, walk, greedy, random)
