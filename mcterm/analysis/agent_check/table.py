"""Faults in the table of values itself, which would hide any rule."""

import time

import numpy as np

from mcterm.analysis.agent_check.report import Example, Fault
from mcterm.analysis.agent_check.subject import STATES, Script, Subject

# Primes, so that the last state is not folded on to itself by a round number.
LARGE_WORLDS = (5003, 100_003)
QUICK_SECONDS = 0.02


def check_table(subject: Subject) -> Fault | None:
    if fault := _stays_or_rounds(subject) or _forgets(subject) or _spreads(subject, STATES):
        return fault
    for states in LARGE_WORLDS:
        began = time.process_time()
        if fault := _spreads(subject, states):
            return fault
        if time.process_time() - began > QUICK_SECONDS:
            break
    return None


def _stays_or_rounds(subject: Subject) -> Fault | None:
    # Large rewards would overflow a plain softmax, but with a small α integers need them to move.
    for scale in (1, 1000):
        moves = [(0, 0, 1.0037), (1, 1, 2.0061), (0, 0, 0.5013), (2, 2, 3.0029)]
        episode = [(state, action, scale * reward) for state, action, reward in moves]
        values = np.array(subject.transcript(Script(0.9, [episode, episode[1:]])).values)
        learned = values[-1][np.isfinite(values[-1]) & (values[-1] != values[0])]
        if (learned % 1).any():
            return None
    if not (learned.any() or (np.nan_to_num(values[0]).any() and len(learned))):
        return Fault(
            "never-learns",
            "Q never changes",
            "Store the new value in self.q[state][action], and not in a copy or a local name.",
            example=_one_move(subject, 4.0),
        )
    return Fault(
        "integer-q",
        "Q holds integers, so every value is rounded",
        "Begin with floats, as in np.zeros((states, actions)) or 0.0, and divide with /.",
        example=_one_move(subject, 0.5),
    )


def _one_move(subject: Subject, reward: float) -> Example:
    episodes = [[(0, 0, reward)]]
    got = subject.transcript(Script(1, episodes)).values[1][0][0]
    return Example(1, episodes, 0, 0, reward, got, "The rule for comparison is a sample average.")


def _forgets(subject: Subject) -> Fault | None:
    episodes = [[(0, 0, 4.0)], [(1, 0, 4.0)]]
    values = np.nan_to_num(subject.transcript(Script(1, episodes)).values)
    first, learned, last = values[:, 0, 0].tolist()
    if learned == first or last != first:
        return None
    return Fault(
        "table-reset",
        "Q is reset for each episode, so what was learned before is lost",
        "Make q once, in __init__.",
        example=Example(1, episodes, 0, 0, learned, last, "The second is in another state."),
    )


def _spreads(subject: Subject, states: int) -> Fault | None:
    """Whether learning about one pair changes another, or only another."""
    trial, state, action = subject.trial(1, states), states - 2, 1
    episodes = [[(0, 0, 0.0)], [(state, action, 4.0)]]
    if not np.isnan(trial.q()[0, 0]):
        del episodes[0]  # it is there to make a table that is filled as it goes show a second row
    for episode in episodes:
        before = trial.q()
        trial.play(episode, states - 1)
    after = trial.q()
    is_new = np.isnan(before) & np.isfinite(after)
    is_new[state] = False
    changed = (np.abs(after - before) > 1e-6) | is_new & (after != 0)
    changed[state, action] = changed[states - 1] = False
    if not changed.any():
        return None
    other, other_action = map(int, np.argwhere(changed)[0])
    numbers = float(np.nan_to_num(before[other, other_action])), float(after[other, other_action])
    example = Example(1, episodes, other, other_action, *numbers, f"There are {states} states.")
    if other == state:
        return Fault(
            "whole-row-updated",
            "Learning about one action changes the other actions of that state",
            "Update q[state][action], not q[state].",
            example=example,
        )
    if other == 0 and after[0, action] == after[state, action]:
        return Fault(
            "aliased-rows",
            "The rows of q are aliased: all the states share one row",
            "[[0.0] * actions] * states is one list many times. "
            "Use [[0.0] * actions for _ in range(states)].",
            example=example,
        )
    return Fault(
        "folded-states",
        "State ids are folded together: learning about one state changes another",
        "Index q by the state itself, with no modulo, hash or division, and then by the action.",
        example=example,
    )
