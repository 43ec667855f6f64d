"""One update in words, with the learner's own numbers."""

import math

from mcterm.learn.memory import CUT_OFF, LOST, STALLED, TERMINATED, Played
from mcterm.learn.rules import UPDATES
from mcterm.learn.settings import Settings
from mcterm.words import figure

_ENDINGS = {
    TERMINATED: "The episode is over",
    CUT_OFF: "The episode was cut off",
    STALLED: "The robot stalled, which cut the episode off",
    LOST: "The robot got lost among unknown states, and gave up",
}


def after_the_episode(settings: Settings, played: Played) -> str:
    assert played.trace is not None
    ending = _ENDINGS[played.ending]
    if UPDATES[settings.update].keeps_model:
        return f"{ending}. Dyna-Q updated after each move, and then from moves that it remembered."
    if settings.agent:
        return f"{ending}. Now the true returns can be set beside what your agent did to Q."
    if UPDATES[settings.update].bootstraps:
        return f"{ending}. A TD method did not wait for that: it updated after each move."
    if not math.isnan(played.trace[0, 0]):
        return f"{ending}. Only now are the returns known. They flow back from the last move."
    if played.ending != TERMINATED:
        return f"{ending}. It did not finish, so this method learns nothing from it."
    return f"{ending}. Rollback dropped it, so nothing changes."


def after_the_update(played: Played) -> str:
    has_counted, is_news = played.counted_updates()
    if played.note:
        return played.note
    if has_counted and not is_news:
        return "Nothing changed: all this was learned already. Reset the run to see it learn."
    return "That is the whole update. n plays another episode."


def explain(settings: Settings, played: Played, move: int) -> tuple[str, str]:
    """How the move's target came about, and what it did to Q."""
    assert played.trace is not None
    target, before, after, count = played.trace[move].tolist()
    if math.isnan(target):
        return after_the_episode(settings, played), ""
    reward, g = figure(played.rewards[move]), figure(target)
    if future := UPDATES[settings.update].future:
        origin = f"target = R + γ·{future} = {g}, where R = {reward}"
    elif move == len(played.actions) - 1:
        origin = f"G = R = {g}, since nothing follows the last move"
    elif settings.final_gamma is not None:
        origin = f"G = {g}: R = {reward}, plus the later steps and the ending, each with its own γ"
    else:
        later = _term(played.trace[move + 1, 0])
        origin = f"G = R + γ·G′ = {reward} + {figure(settings.gamma)} × {later} = {g}"
    return origin, _effect(settings, target, before, after, count)


def _effect(settings: Settings, target: float, before: float, after: float, count: float) -> str:
    rule = UPDATES[settings.update]
    g, old, new = figure(target), figure(before), figure(after)
    if settings.agent:
        if math.isnan(before):
            return "This move was also made here earlier. Its change to Q is shown at that visit."
        return f"In this episode your agent moved Q from {old} to {new}."
    if math.isnan(before):
        when = "again later" if settings.visits == "last" else "earlier"
        return f"Not counted: this move was also made here {when}, and that visit counts."
    if count == 1 and not rule.trusts_first_values:
        return f"The first return for this move, so Q = G = {new}"
    if settings.importance != "off":
        return f"G is weighted by how likely the greedy policy was to go on so: Q {old} → {new}"
    if settings.batch > 1:
        waits = f"G waits until its batch of {settings.batch} is full."
        return (
            waits if after == before else f"The batch is full, and its mean moves Q {old} → {new}"
        )
    step_size = (after - before) / (target - before) if target != before else settings.step_size
    worked = rule.worked.format(
        old=old,
        target=g,
        gap=f"({g} − {_term(before)})",
        count=figure(count + (settings.prior_weight or 0)),
        step_size=figure(step_size, 3),
    )
    return f"{rule.equation} = {worked} = {new}"


def _term(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)
