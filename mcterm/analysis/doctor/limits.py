"""Why a method that tries everything has still not solved a world by its limit."""

import numpy as np

from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import Patient
from mcterm.words import brief, figure


def out_of_reach(patient: Patient) -> Finding:
    """The same method would only fail again, so the fix is another."""
    run, greedy, best = patient.run, patient.greedy, patient.best
    so_far = (
        f"After {brief(run.work)} {run.learner.work_unit}s the greedy policy returns "
        f"{figure(greedy.mean_return)}, against {figure(best.mean_return)} at best."
    )
    is_planning = not patient.totals.steps
    return Finding(
        "hopeless",
        "This world is too hard for this method" if is_planning else "Sampling is too slow here",
        f"{so_far} {_cause(patient)}",
        "Plan with the world's own rules. That is not Monte Carlo, and it takes no samples.",
        {"update": "policy-iteration" if is_planning else "value-iteration", "starts": "auto"},
    )


def _cause(patient: Patient) -> str:
    table, best = patient.table, patient.best
    moves = float(best.moves @ table.start_chance)
    if not table.deterministic and 0 < best.success < 0.05:
        return f"Even the optimal policy wins only {best.success:.2%} of its episodes."
    if np.isfinite(moves) and moves > patient.step_limit / 2:
        return (
            f"The optimal policy takes {figure(moves, 3)} moves on average, and episodes are cut "
            f"off after {patient.step_limit:,}."
        )
    fall, typical = -float(table.reward.min()), abs(best.mean_return)
    if not table.deterministic and fall > 1000 * typical > 0:
        return (
            f"One fall costs {figure(fall / typical, 2)} times the optimal return, so very rare "
            "falls decide which move is best, and they are seldom sampled."
        )
    if table.deterministic:
        return f"There are {table.states:,} states, and {patient.coverage:.0%} of pairs are tried."
    wrong = patient.task.referee.disagreements(patient.learner.policy)
    if not wrong.any():
        return f"There are {table.states:,} states, and each needs many returns."
    q = patient.task.referee.q(np.flatnonzero(wrong))
    with np.errstate(invalid="ignore"):
        loss = np.nanmedian(q.max(axis=1) - q[np.arange(len(q)), patient.learner.policy[wrong]])
    return (
        f"It is wrong in {wrong.sum():,} of {table.states:,} states, typically by "
        f"{figure(float(loss), 2)}. That is too little to see in returns that chance moves so much."
    )
