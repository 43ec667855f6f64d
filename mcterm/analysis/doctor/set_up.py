"""Faults in how the task is set, which no amount of training cures."""

from collections.abc import Iterator

from mcterm.analysis.doctor.cures import far_sighted_gamma, short_limit, small_discount
from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import Patient
from mcterm.words import count, figure

_USUAL_REWARDS = dict.fromkeys(f"{name}_reward" for name in ("step", "goal", "pit", "cliff", "mud"))


def wrong_optimum(patient: Patient) -> Iterator[Finding]:
    referee, rules = patient.task.referee, patient.world.rules
    if not (rules and referee.gives_up):
        return
    if not referee.prefers_dying:
        paid = {"a fall": patient.settings.cliff_reward, "mud": patient.settings.mud_reward}
        more = "".join(f", {what} {figure(pay)}" for what, pay in paid.items() if pay is not None)
        yield Finding(
            "wandering",
            "The rewards make it best never to arrive",
            f"A step pays {figure(rules['step_reward'])}{more} and the goal "
            f"{figure(rules['goal_reward'])}, so the optimal policy walks in circles.",
            "Make each step cost something, and the goal no more than a step.",
            _USUAL_REWARDS,
        )
    else:
        yield Finding(
            "pit",
            "The rewards make a pit the best choice",
            _why_a_pit_is_best(patient),
            "Let a pit cost more than any route to the goal.",
            {"pit_reward": None} if patient.settings.pit_reward is not None else _USUAL_REWARDS,
        )


def _why_a_pit_is_best(patient: Patient) -> str:
    best, route = patient.best, patient.best.route
    if patient.table.deterministic:
        return (
            f"The optimal policy ends in one after {count(route.moves, 'move')}, for a return of "
            f"{figure(route.earned)}. The goal, {count(patient.shortest or 1, 'move')} away, "
            "pays less."
        )
    return (
        f"The optimal policy wins {best.success:.1%} of its episodes, where "
        f"{patient.task.referee.best_success:.1%} is possible: dying early costs less than going "
        "carefully."
    )


def impossible_limit(patient: Patient) -> Iterator[Finding]:
    if patient.shortest and patient.step_limit < patient.shortest:
        yield short_limit(patient, f"The nearest goal is {patient.shortest:,} moves away.")


def vanishing_discount(patient: Patient) -> Iterator[Finding]:
    # With no step costs to be added to, it is lost only where floats run out.
    weight = patient.goal_weight
    if weight < 1e-300 or (weight < 1e-15 and not patient.steps_pay_nothing):
        yield small_discount(patient, "That is lost in rounding, so all moves there look the same.")


def no_hurry(patient: Patient) -> Iterator[Finding]:
    """This is a fair way to ask for the best chance of success, so it has to do harm first."""
    is_undiscounted = patient.gamma == 1 and patient.world.can_repeat
    if is_undiscounted and patient.is_failing and patient.steps_pay_nothing:
        yield Finding(
            "flat",
            "Q is flat",
            "Steps cost nothing and γ is 1, so a detour is worth as much as the direct way, and "
            "so is walking into a wall.",
            "Discount, so that arriving sooner is worth more.",
            {"gamma": far_sighted_gamma(patient)},
        )


CHECKS = (wrong_optimum, impossible_limit, vanishing_discount, no_hurry)
