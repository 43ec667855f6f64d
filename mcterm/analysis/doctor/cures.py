"""Findings and fixes that more than one check leads to."""

import math
from typing import Any

from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import Patient
from mcterm.learn.settings import Settings
from mcterm.words import count

# Every part of a method, left to mcterm. The task itself, with its rewards and γ, is not touched.
_DEFAULT_METHOD = {
    name: getattr(Settings(), name)
    for name in (
        *("update", "starts", "visits", "switch_after", "step_size", "step_size_end", "batch"),
        *("importance", "rollback", "prior_weight", "epsilon", "epsilon_schedule"),
        *("step_limit", "step_limit_routes"),
    )
}


def default_method(patient: Patient) -> tuple[str, dict[str, Any]]:
    """The advice and the fix for most failures to explore."""
    advice = (
        "Walk back to each move that is worth trying, and keep each pair's best return, so that "
        "one lucky route is enough."
        if patient.table.deterministic
        else "Begin episodes all over the world, and measure each action afresh in rounds, so "
        "that early returns are forgotten."
    )
    return advice, dict(_DEFAULT_METHOD)


def short_limit(patient: Patient, evidence: str) -> Finding:
    limit = count(patient.step_limit, "move")
    return Finding(
        "limit",
        "The step limit is too short",
        f"Episodes are cut off after {limit}. {evidence}",
        "Give episodes room to finish.",
        {"step_limit": patient.probe.step_limit},
    )


def small_discount(patient: Patient, consequence: str) -> Finding:
    return Finding(
        "gamma",
        "γ is too small for this distance",
        f"The goal is {count(patient.shortest or 1, 'move')} away, so with γ {patient.gamma:g} it "
        f"counts {patient.goal_weight:.1g} of its worth at the start. {consequence}",
        "Discount less.",
        {"gamma": far_sighted_gamma(patient)},
    )


def far_sighted_gamma(patient: Patient) -> float:
    """0.9, 0.99, 0.999 and so on: the first whose horizon takes in the shortest route."""
    nines = max(1, math.ceil(math.log10(patient.shortest or 1)))
    return round(1 - 0.1**nines, nines)
