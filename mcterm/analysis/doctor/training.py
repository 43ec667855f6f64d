"""Faults that show in how training goes. They are looked for only in a run that is failing."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcterm.analysis.doctor.cures import default_method, short_limit, small_discount
from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import STEP_SIZED, Patient
from mcterm.learn.resolving import TEMPORAL_DIFFERENCE
from mcterm.run.run import Run
from mcterm.words import count, figure

MANY_STATES = 5000


def collapsed(patient: Patient) -> Iterator[Finding]:
    if not patient.has_collapsed:
        return
    episode = patient.rows["episodes"][patient.rows["optimal"] > 0][-1]
    yield Finding(
        "collapsed",
        "It collapsed after converging",
        f"The greedy policy was optimal at episode {episode:,.0f}. It now "
        f"{_against_the_best(patient)}. {_why_not_best(patient)}",
        *_steadier(patient),
    )


def _steadier(patient: Patient) -> tuple[str, dict[str, Any]]:
    # Whole returns are so noisy that a falling step size would only freeze the policy as it is.
    if patient.settings.update in TEMPORAL_DIFFERENCE and patient.settings.step_size_end is None:
        step_size = patient.settings.step_size or 0.0
        return "Let the step size fall.", {"step_size_end": float(f"{step_size / 1000:.1g}")}
    return default_method(patient)


def never_arrives(patient: Patient) -> Iterator[Finding]:
    if patient.totals.wins == 0 and patient.table.wins:
        yield Finding(
            "never",
            "The goal is never reached",
            f"None of {patient.run.episodes:,} episodes got there, and only {patient.coverage:.0%} "
            "of the state-action pairs have been tried. Monte Carlo learns only from returns that "
            "it has seen.",
            *default_method(patient),
        )


def sparse(patient: Patient) -> Iterator[Finding]:
    share = patient.totals.wins / patient.run.episodes
    if share < 0.01 and patient.table.wins and patient.steps_pay_nothing:
        advice, fix = default_method(patient)
        yield Finding(
            "sparse",
            "The rewards are too sparse",
            f"Only the end of an episode pays, and {share:.1%} of episodes reach a goal. "
            "The rest have nothing to tell one move from another.",
            f"Make steps cost something. {advice}" if patient.is_maze else advice,
            fix | ({"step_reward": -1.0} if patient.is_maze else {}),
        )


def too_many_states(patient: Patient) -> Iterator[Finding]:
    states = patient.table.states
    if states > MANY_STATES and patient.settings.starts == "start" and patient.coverage < 0.5:
        yield Finding(
            "large",
            "The state space is too large for this method",
            f"There are {states:,} states, and episodes from the start have tried "
            f"{patient.coverage:.0%} of the state-action pairs.",
            *default_method(patient),
        )


def too_many_buckets(run: Run) -> Iterator[Finding]:
    """The one check for an environment with no table, and so no referee."""
    states, buckets = run.learner.states, run.settings.buckets
    if states > MANY_STATES and buckets > 6 and np.median(run.learner.counts) < 2:
        yield Finding(
            "large",
            "The state space is too large",
            f"{states:,} states have been met, and most pairs have been tried at most once.",
            "Cut each observation into fewer ranges.",
            {"buckets": 6},
        )


def stuck(patient: Patient) -> Iterator[Finding]:
    route, greedy = patient.greedy.route, patient.greedy
    if not patient.totals.wins and patient.table.wins:
        return
    if route.loops and (patient.table.deterministic or np.isinf(greedy.moves).any()):
        place = str(patient.world.label(route.states[-1])).strip("()").replace(" ", "")
        why = "Random moves get training episodes out of the loop, so their returns hide it."
        yield Finding(
            "loops",
            "The greedy policy loops",
            f"It comes back to {place} after {count(route.moves, 'move')}. "
            + (why if patient.learner.epsilon else "With ε 0, nothing else is ever tried there."),
            *default_method(patient),
        )
    elif not patient.has_collapsed:
        so_far = f"After {patient.run.episodes:,} episodes the greedy policy "
        so_far += _against_the_best(patient)
        if patient.step_size_stays and not patient.table.deterministic:
            evidence = f"{so_far}. {_why_not_best(patient)}"
            yield Finding("noisy", "Its step size keeps Q moving", evidence, *_steadier(patient))
            return
        if patient.is_settled:
            name, title = "settled", "It has settled for less than the best"
            evidence = f"{so_far}. More training will not mend that. {_why_settled(patient)}"
        else:
            name, title = "slow", "It is learning very slowly"
            evidence = f"{so_far}. It may still get there. {_why_not_best(patient)}"
        yield Finding(name, title, evidence, *default_method(patient))


def tight_limit(patient: Patient) -> Iterator[Finding]:
    totals, limit = patient.totals, patient.step_limit
    cut = totals.start_cutoffs / max(1, totals.start_episodes)
    # More room helps only where a random walk can arrive at all.
    if cut > 0.9 and patient.probe.success > 0.9 and 4 * limit < patient.probe.mean_length:
        walk = f"A random walk needs {figure(patient.probe.mean_length, 3)} on average."
        yield short_limit(patient, f"That ended {cut:.0%} of them. {walk}")


def exploration_died(patient: Patient) -> Iterator[Finding]:
    rows, epsilon = patient.rows, patient.learner.epsilon
    late = rows["coverage"][rows["steps"] >= patient.run.work / 2]
    is_still = len(late) > 1 and late[-1] - late[0] < 0.01
    has_died = patient.settings.starts == "start" and epsilon <= 0.02 and is_still
    if has_died and patient.totals.wins and _chance_can_win(patient):
        yield Finding(
            "died",
            "Exploration died early",
            f"ε is down to {epsilon:.2g}, and the second half of the run tried almost nothing new: "
            f"coverage stands at {patient.coverage:.0%}.",
            "Explore more, and for longer.",
            {
                "epsilon": 0.5,
                "epsilon_schedule": "exponential",
                "epsilon_episodes": patient.probe.epsilon_episodes,
                "epsilon_floor": patient.probe.epsilon_floor,
            },
        )


def _chance_can_win(patient: Patient) -> bool:
    """Whether random moves reach the goal in time often enough for more of them to help."""
    walk = patient.probe
    return bool(walk.success > 0.05 and walk.mean_length < patient.step_limit)


def weak_discount(patient: Patient) -> Iterator[Finding]:
    if patient.goal_weight < 0.01 and patient.totals.wins and patient.settings.update != "best":
        yield small_discount(patient, "That is drowned by the noise in the returns.")


def flat(patient: Patient) -> Iterator[Finding]:
    q = patient.learner.q[(patient.learner.counts > 0).all(axis=1)]
    is_flat = np.ptp(q, axis=1) <= 1e-3 * np.abs(q).max(axis=1, initial=0)
    if len(q) and is_flat.mean() >= 0.5:
        yield Finding(
            "flat",
            "Q is flat",
            f"In {is_flat.mean():.0%} of the explored states all actions are within 0.1% of each "
            "other, so the greedy choice among them is noise.",
            *default_method(patient),
        )


def _why_settled(patient: Patient) -> str:
    if patient.learner.epsilon and patient.settings.update != "best":
        return f"With ε {patient.learner.epsilon:.2g}, random moves make another route the best."
    return _why_not_best(patient)


def _why_not_best(patient: Patient) -> str:
    if patient.settings.update == "best" and not patient.table.deterministic:
        return "Moves are random here, so a best return is only the luckiest one."
    if patient.settings.update in STEP_SIZED:
        return f"With α {patient.settings.step_size:g}, Q follows the luck of late episodes."
    return "Actions that did badly early on are seldom tried again."


def _against_the_best(patient: Patient) -> str:
    got, best = patient.greedy.mean_return, patient.best.mean_return
    return f"returns {figure(got)}, against {figure(best)} at best"


CHECKS = (
    collapsed,
    never_arrives,
    sparse,
    too_many_states,
    stuck,
    tight_limit,
    exploration_died,
    weak_discount,
    flat,
)
