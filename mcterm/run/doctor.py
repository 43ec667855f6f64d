"""Why a run is failing, with the evidence and a change of settings that helps."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from mcterm.learn.settings import dashed, spelled
from mcterm.learn.table_learner import TableLearner
from mcterm.run.probe import Probe, probe
from mcterm.run.run import Run
from mcterm.run.words import count, figure
from mcterm.world.maze_world import MazeWorld

# How much of a run it takes to call it failing: episodes with no win, episodes and steps for
# each state with some, and sweeps for the methods that work in sweeps.
WINLESS_EPISODES, STUCK_EPISODES, STUCK_STEPS = 300, 3000, 1000
STUCK_SWEEPS = {"best": 5, "rounds": 20}
MANY_STATES = 5000


class Finding(NamedTuple):
    name: str
    title: str
    evidence: str
    advice: str
    fix: Mapping[str, Any]  # settings for a fresh run

    @property
    def flags(self) -> str:
        return " ".join(f"--{dashed(name)}={spelled(value)}" for name, value in self.fix.items())


def diagnose(run: Run) -> list[Finding]:
    """Causes come before symptoms. A healthy run has no findings."""
    if run.task.world is None:
        found = list(_too_many_buckets(run))
    elif not run.task.has_route:
        found = []
    else:
        patient = _Patient(run)
        found = [finding for check in _SET_UP for finding in check(patient)]
        if not found and patient.is_failing:
            found = [finding for check in _TRAINING for finding in check(patient)]
    needed = (
        finding._replace(
            fix={n: v for n, v in finding.fix.items() if getattr(run.settings, n) != v}
        )
        for finding in found
    )
    return [finding for finding in needed if finding.fix]


class _Patient:
    def __init__(self, run: Run) -> None:
        task, showing = run.task, run.showing()
        assert task.world and task.referee and showing and isinstance(run.learner, TableLearner)
        self.run, self.world, self.table, self.settings = (
            run,
            task.world,
            task.world.table,
            task.settings,
        )
        self.learner, self.tally, self.greedy = run.learner, run.learner.tally, showing
        self.best, self.shortest, self.gamma = task.referee.best, task.shortest, task.discount.gamma
        self.is_maze = task.source.maze is not None
        rows = run.log.rows
        self.rows = rows[rows["steps"] > (run.changes[-1].steps if run.changes else 0)]

    @property
    def probe(self) -> Probe:
        return probe(self.run.task)

    @property
    def is_failing(self) -> bool:
        if not len(self.rows):
            return False
        episodes = self.run.episodes - self.rows["episodes"][0]
        if self.settings.starts == "frontier":
            is_late = self.learner.sweeps >= STUCK_SWEEPS[self.settings.update]
        elif self.tally["wins"] == 0:
            is_late = episodes >= WINLESS_EPISODES
        else:
            steps = self.run.steps - self.rows["steps"][0]
            enough = STUCK_STEPS * self.table.states
            is_late = episodes >= STUCK_EPISODES and steps >= min(enough, 5_000_000)
        return bool(is_late and not self.rows["optimal"][-3:].any() and not self.run.is_optimal)

    @property
    def coverage(self) -> float:
        return float(np.mean(self.learner.counts > 0))

    def start_everywhere(self) -> tuple[str, dict[str, Any]]:
        """The cure for most failures to explore."""
        certain = self.table.deterministic
        advice = "Begin episodes all over the world, and " + (
            "keep each pair's best return, so that one lucky route is enough."
            if certain
            else "measure each action afresh in rounds, so that early returns are forgotten."
        )
        fix = {"starts": "frontier", "update": "best" if certain else "rounds", "visits": "auto"}
        plain = {"switch_after": None, "batch": 1, "importance": "off", "rollback": False}
        unlimited = {"epsilon": None, "step_limit": None, "step_limit_routes": None}
        return advice, fix | plain | unlimited


def _wrong_optimum(patient: _Patient) -> Iterator[Finding]:
    best = patient.best
    if not patient.is_maze or (
        best.route.won if patient.table.deterministic else best.success > 0.5
    ):
        return
    physics = patient.world.physics if isinstance(patient.world, MazeWorld) else None
    assert physics is not None and physics.step_reward is not None
    rewards = dict.fromkeys(("step_reward", "goal_reward", "pit_reward", "mud_reward"))
    if not best.route.loops and not best.route.won:
        yield Finding(
            "pit",
            "The rewards make a pit the best choice",
            f"The optimal policy ends in one after {count(best.route.moves, 'move')}, for a return "
            f"of {figure(best.route.earned)}. The goal, {patient.shortest:,} moves away, pays "
            "less.",
            "Let a pit cost more than any route to the goal.",
            {"pit_reward": None} if patient.settings.pit_reward is not None else rewards,
        )
    elif best.route.loops:
        yield Finding(
            "wandering",
            "The rewards make it best never to arrive",
            f"A step pays {figure(physics.step_reward)} and the goal "
            f"{figure(physics.goal_reward)}, so the optimal policy walks in circles.",
            "Make each step cost something.",
            rewards,
        )


def _impossible_limit(patient: _Patient) -> Iterator[Finding]:
    limit = patient.learner.rules.step_limit
    if patient.shortest and limit < patient.shortest:
        yield _limit(patient, f"The nearest goal is {patient.shortest:,} moves away.")


def _tight_limit(patient: _Patient) -> Iterator[Finding]:
    tally, limit = patient.tally, patient.learner.rules.step_limit
    cut = tally["start_cutoffs"] / max(1, tally["start_episodes"])
    # More room helps only where a random walk can arrive at all.
    if cut > 0.9 and patient.probe.success > 0.9 and 4 * limit < patient.probe.mean_length:
        walk = f"A random walk needs {figure(patient.probe.mean_length, 3)} on average."
        yield _limit(patient, f"That ended {cut:.0%} of them. {walk}")


def _limit(patient: _Patient, evidence: str) -> Finding:
    return Finding(
        "limit",
        "The step limit is too short",
        f"Episodes are cut off after {count(patient.learner.rules.step_limit, 'move')}. {evidence}",
        "Give episodes room to finish.",
        {"step_limit": patient.probe.step_limit},
    )


def _vanishing_discount(patient: _Patient) -> Iterator[Finding]:
    if _goal_weight(patient) < 1e-15:
        yield _discount(patient, "That is lost in rounding, so all moves there look the same.")


def _weak_discount(patient: _Patient) -> Iterator[Finding]:
    if _goal_weight(patient) < 0.01 and patient.tally["wins"] and patient.settings.update != "best":
        yield _discount(patient, "That is drowned by the noise in the returns.")


def _goal_weight(patient: _Patient) -> float:
    gamma = max(patient.gamma, patient.settings.final_gamma or 0)
    return float(gamma ** ((patient.shortest or 1) - 1)) if patient.world.can_repeat else 1.0


def _discount(patient: _Patient, consequence: str) -> Finding:
    nines = math.ceil(math.log10(patient.shortest or 1))
    return Finding(
        "gamma",
        "γ is too small for this distance",
        f"The goal is {patient.shortest:,} moves away, so with γ {patient.gamma:g} it counts "
        f"{_goal_weight(patient):.1g} of its worth at the start. {consequence}",
        "Discount less.",
        {"gamma": round(1 - 0.1**nines, nines)},
    )


def _never_arrives(patient: _Patient) -> Iterator[Finding]:
    if patient.tally["wins"] == 0 and patient.table.wins:
        yield Finding(
            "never",
            "The goal is never reached",
            f"None of {patient.run.episodes:,} episodes got there, and {patient.coverage:.0%} of "
            "the state-action pairs have a return. Monte Carlo learns only from returns it has "
            "seen.",
            *patient.start_everywhere(),
        )


def _sparse(patient: _Patient) -> Iterator[Finding]:
    table, share = patient.table, patient.tally["wins"] / patient.run.episodes
    if share < 0.01 and not table.reward[table.next_state < table.states].any():
        advice, fix = patient.start_everywhere()
        yield Finding(
            "sparse",
            "The rewards are too sparse",
            f"Only the end of an episode pays, and {share:.1%} of episodes reach a goal. "
            "The rest have nothing to tell one move from another.",
            f"Make steps cost something. {advice}" if patient.is_maze else advice,
            fix | ({"step_reward": -1.0} if patient.is_maze else {}),
        )


def _flat(patient: _Patient) -> Iterator[Finding]:
    q = patient.learner.q[(patient.learner.counts > 0).all(axis=1)]
    flat = np.ptp(q, axis=1) <= 1e-3 * np.abs(q).max(axis=1, initial=0)
    if len(q) and flat.mean() >= 0.5:
        yield Finding(
            "flat",
            "Q is flat",
            f"In {flat.mean():.0%} of the explored states all actions are within 0.1% of each "
            "other, so the greedy choice among them is noise.",
            *patient.start_everywhere(),
        )


def _too_many_states(patient: _Patient) -> Iterator[Finding]:
    states = patient.table.states
    if states > MANY_STATES and patient.settings.starts == "start" and patient.coverage < 0.5:
        yield Finding(
            "large",
            "The state space is too large for this method",
            f"There are {states:,} states, and episodes from the start have tried "
            f"{patient.coverage:.0%} of the state-action pairs.",
            *patient.start_everywhere(),
        )


def _too_many_buckets(run: Run) -> Iterator[Finding]:
    states, buckets = run.learner.states, run.settings.buckets
    if states > MANY_STATES and buckets > 6 and np.median(run.learner.counts) < 2:
        yield Finding(
            "large",
            "The state space is too large",
            f"{states:,} states have been met, and most pairs have been tried at most once.",
            "Cut each observation into fewer ranges.",
            {"buckets": max(6, buckets // 4)},
        )


def _collapsed(patient: _Patient) -> Iterator[Finding]:
    rows = patient.rows
    good = np.flatnonzero(rows["optimal"])
    if len(good) >= 2 and patient.settings.update in ("constant", "q-learning", "sarsa"):
        step_size = patient.learner.rules.step_size
        yield Finding(
            "collapsed",
            "It collapsed after converging",
            f"The greedy policy was optimal at episode {rows['episodes'][good[-1]]:,.0f}. It now "
            f"returns {figure(patient.greedy.mean_return)} against "
            f"{figure(patient.best.mean_return)}. With α {step_size:g}, a few unlucky episodes can overturn all before them.",
            "Let the step size fall.",
            {"step_size_end": float(f"{step_size / 1000:.1g}")},
        )


def _exploration_died(patient: _Patient) -> Iterator[Finding]:
    rows, epsilon = patient.rows, patient.learner.epsilon
    late = rows["coverage"][rows["steps"] >= patient.run.steps / 2]
    is_still = len(late) > 1 and late[-1] - late[0] < 0.01
    if (
        patient.settings.starts == "start"
        and epsilon <= 0.02
        and is_still
        and patient.tally["wins"]
    ):
        found = patient.probe
        yield Finding(
            "died",
            "Exploration died early",
            f"ε is down to {epsilon:.2g}, and the second half of the run tried almost nothing new: "
            f"coverage stands at {patient.coverage:.0%}.",
            "Explore more, and for longer.",
            {
                "epsilon": 0.5,
                "epsilon_schedule": "exponential",
                "epsilon_episodes": found.epsilon_episodes,
                "epsilon_floor": found.epsilon_floor,
            },
        )


def _stuck(patient: _Patient) -> Iterator[Finding]:
    route, world = patient.greedy.route, patient.world
    if not patient.tally["wins"]:
        return
    if route.loops and (patient.table.deterministic or np.isinf(patient.greedy.moves).any()):
        yield Finding(
            "loops",
            "The greedy policy loops",
            f"It comes back to {world.label(route.states[-1])} after {count(route.moves, 'move')}. "
            "Random moves get training episodes out of the loop, so their returns hide it.",
            *patient.start_everywhere(),
        )
    else:
        yield Finding(
            "settled",
            "It has not found the best policy",
            f"After {patient.run.episodes:,} episodes the greedy policy returns "
            f"{figure(patient.greedy.mean_return)} against {figure(patient.best.mean_return)}. "
            "Actions that did badly early on are seldom tried again.",
            *patient.start_everywhere(),
        )


_Check = Callable[[_Patient], Iterator[Finding]]
_SET_UP: tuple[_Check, ...] = (_wrong_optimum, _impossible_limit, _vanishing_discount)
_TRAINING: tuple[_Check, ...] = (
    _collapsed,
    _never_arrives,
    _sparse,
    _too_many_states,
    _stuck,
    _tight_limit,
    _exploration_died,
    _weak_discount,
    _flat,
)
