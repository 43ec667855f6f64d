"""Rules whose values depend on the agent's own choices, and so need experiments of their own."""

import math
import random
from itertools import compress

import numpy as np

from mcterm.analysis.agent_check.report import Fault, Report
from mcterm.analysis.agent_check.rules import Rule, every_visit, first_visit, returns
from mcterm.analysis.agent_check.subject import ACTIONS, Subject, Transcript, Trial

A, B = 0, 1
GAMMA = 0.5
LARGEST_BATCH = 1000  # episodes


def recognise(subject: Subject, transcripts: list[Transcript]) -> str | None:
    if all(map(_is_off_policy, transcripts)):
        return "off-policy Monte Carlo, weighted importance sampling"
    if subject.chooses and _reaches_optimal_values(subject):
        return "a variant of Q-learning: it reaches the optimal values"
    return None


def recognise_batches(subject: Subject) -> str | None:
    """An agent that keeps its returns, and puts their averages in Q only now and then."""
    rng, trial = random.Random(0), subject.trial(GAMMA)
    names = {"first-visit": first_visit, "every-visit": every_visit}
    sums, counts = np.zeros((2, len(names), 2, ACTIONS))
    fits, q, batches = np.ones(len(names), np.bool_), trial.q()[:2], 0
    for _ in range(2 * LARGEST_BATCH):
        moves = [(rng.randrange(2), rng.randrange(ACTIONS), rng.randint(-9, 9)) for _ in range(4)]
        episode = trial.play(moves)
        targets = returns([reward for _, _, reward in episode], GAMMA)
        for index, visits in enumerate(names.values()):
            for (state, action, _), target in compress(
                zip(episode, targets, strict=True), visits(episode)
            ):
                sums[index, state, action] += target
                counts[index, state, action] += 1
        before, q = q, trial.q()[:2]
        if not np.array_equal(before, q, equal_nan=True):
            is_right = np.isclose(q, sums / counts.clip(1), rtol=1e-4, atol=1e-5) | (counts == 0)
            fits &= is_right.all(axis=(1, 2))
            if (batches := batches + 1) == 20:
                break
    name = next(compress(names, fits), None) if batches else None
    return name and f"{name} Monte Carlo, sample average, in batches"


def tell_bootstraps_apart(subject: Subject, rule: Rule) -> Report | None:
    """Q-learning and SARSA differ only after a move that explores, so wait for some.

    The reward is chosen so that Q stays as it is if the next state's best value is used.
    """
    outcomes: list[tuple[bool, bool]] = []  # whether it explored, and whether Q changed
    for seed in range(30):
        trial = _with_values(subject, seed)
        for _ in range(50):
            q = trial.q()
            reward = float(q[A, 0] - GAMMA * q[B].max())
            trial.act(A)
            trial.observe((A, 0, reward), B, False)
            action = trial.act(B)
            trial.finish([(A, 0, reward), (B, action, float(q[B, action]))])
            has_changed = abs(trial.q()[A, 0] - q[A, 0]) > 2e-6 * np.abs(q[:2, :]).max()
            outcomes.append((q[B, action] < q[B].max(), has_changed))
        if sum(explored for explored, _ in outcomes) >= 8:
            break
    step = rule.name.partition(", ")[2]
    changes = [changed for _, changed in outcomes]
    if not any(changes):
        return None if rule.lowest_ahead else Report(f"Q-learning, {step}", [])
    if all(explored == changed for explored, changed in outcomes):
        return None if rule.lowest_ahead else Report(f"SARSA, {step}", [])
    if (all(changes[:5]) and np.mean(changes) > 0.9) or all(changes[:20]):
        return Report(f"Expected SARSA, {step}", [])
    wrong = sum(explored != changed for explored, changed in outcomes)
    fault = Fault(
        "next-action-not-taken",
        "SARSA learns from one next action, and then takes another",
        "Keep the action that observe chose for next_state, and return it from the next act.",
        f"In {wrong} of {len(outcomes)} episodes of two moves, the value in the first update was "
        "not that of the action which act then returned.",
    )
    return Report(None, [fault])


def begins_at_random(subject: Subject) -> bool:
    trial = _with_values(subject, 0)
    best = trial.q()[B].argmax()
    return sum(trial.act(B) == best for _ in range(100)) < 50


def _with_values(subject: Subject, seed: int) -> Trial:
    trial = subject.trial(GAMMA, seed=seed)
    for state in (A, B):
        for action, reward in enumerate((1, 3, -1, 2)):
            trial.play([(state, action, reward)])
    return trial


def _is_off_policy(transcript: Transcript) -> bool:
    """Q moves towards the return, back to the latest move that was not greedy, and no further."""
    updated: set[tuple[int, int]] = set()
    for index, episode in enumerate(transcript.script.episodes):
        before, after = np.nan_to_num(transcript.values[index : index + 2])
        if len({state for state, _, _ in episode}) < len(episode):
            updated |= {move[:2] for move in episode}
            continue
        targets = returns([reward for _, _, reward in episode], transcript.script.gamma)
        is_reached: bool | None = True  # None after a tie, which may go either way
        for (state, action, _), target in zip(episode[::-1], targets[::-1], strict=True):
            old, new, row = before[state, action], after[state, action], after[state]
            arrives = math.isclose(new, target, rel_tol=1e-4, abs_tol=1e-6)
            approaches = (state, action) in updated and min(old, target) < new < max(old, target)
            if new == old and not is_reached:
                is_reached = False
            elif is_reached is False or not (arrives or approaches):
                return False
            else:
                updated.add((state, action))
                is_reached = False if new < row.max() else (row == new).sum() == 1 or None
    return True


def _reaches_optimal_values(subject: Subject) -> bool:
    """As Dyna-Q and double Q-learning do, in a small world where every move is tried."""
    rng, states = random.Random(0), 3
    leads_to = np.array([[1, 2, 0, 1], [2, 0, 1, 0], [0, 1, 2, 2]])
    reward = np.array([[-1, -2, -4, -7], [-3, -1, -2, 5], [-6, -8, -5, -9]], float)
    ends = np.arange(ACTIONS) == ACTIONS - 1
    optimal = np.zeros((states, ACTIONS))
    for _ in range(50):
        optimal = reward + GAMMA * optimal.max(axis=1)[leads_to] * ~ends
    trial = subject.trial(GAMMA)
    for _ in range(20):
        for _ in range(100):
            state, episode = rng.randrange(states), []
            while True:
                trial.act(state)
                action = rng.randrange(ACTIONS)
                episode.append((state, action, float(reward[state, action])))
                state = int(leads_to[state, action])
                if ends[action]:
                    break
                trial.observe(episode[-1], state, False)
            trial.finish(episode, state)
        if np.allclose(trial.q()[:states], optimal, atol=0.02):
            return True
    return False
