"""Whether `act` prefers the best action, explores, and breaks ties evenly.

A suspicion from calls of `act` alone is confirmed in whole episodes, because some right agents
explore by their counts of visits, or choose again only when they learn.
"""

import time
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mcterm.analysis.agent_check.report import Fault
from mcterm.analysis.agent_check.step_sizes import measure
from mcterm.analysis.agent_check.subject import ACTIONS, END, Subject, Trial

# Rewards for each action. The best is in a new place each time, and may be below 0.
RANKED = [(-9, -6, -1, -12), (1, 9, 4, 2), (-3, -8, -5, 4), (5, -9, 0, -2)]
TIED = [(1, 3), (0, 2), (2, 3), (0, 1, 2, 3)]
GREEDY_SHARE = 0.5
OPTIMISTIC = 1.0  # first values this high make even a greedy agent explore
# Episodes to wait, in all, for an ε that begins at 1 to fall.
WAITS = (1500, 6000, 24_000)
# One that is still wholly random then is given this many, unless the wait so far has been long.
LAST_WAIT, QUICK_SECONDS = 200_000, 3.0

Counts = NDArray[np.int64]


def check_acting(subject: Subject, rule: str | None) -> Iterator[Fault]:
    """`rule` is the one that the agent's updates follow, if they are right."""
    trial, fault = _grown_greedy(subject)
    if fault:
        yield fault
        return
    first_q = subject.trial().q()
    if np.isnan(first_q).all():
        first_q[:] = measure(subject).first_q
    first_q = np.nan_to_num(first_q[:END])
    # Random first values leave no ties to break.
    if (first_q == first_q[0, 0]).all() and (fault := _ties(trial, float(first_q[0, 0]))):
        yield fault
    if not (fault := _exploring(subject, learns_rightly=rule is not None)):
        return
    if fault.name != "never-explores" or first_q.min() < OPTIMISTIC:
        yield fault
    elif rule and rule.endswith("sample average"):
        yield Fault(
            "prior-wiped-out",
            "act never explores, and the optimistic first values are lost at the first return",
            "An average of one return is that return. Use a constant alpha, or an epsilon above 0.",
            fault.seen,
        )


def _choices(trial: Trial, state: int, calls: int) -> Counts:
    return np.bincount([trial.act(state) for _ in range(calls)], minlength=trial.actions)


def _choices_in_episodes(trial: Trial, state: int, episodes: int) -> Counts:
    """Each action is paid its present value, so that the values stay as they are."""
    row, counts = np.nan_to_num(trial.q()[state]).tolist(), np.zeros(trial.actions, np.int64)
    for _ in range(episodes):
        action = trial.act(state)
        trial.finish([(state, action, row[action])], trial.states - 1)
        counts[action] += 1
    return counts


def _teach(trial: Trial, state: int, rewards: Sequence[float], times: int = 1) -> None:
    for _ in range(times):
        for action, reward in enumerate(rewards):
            trial.play([(state, action, reward)], trial.states - 1)


def _seen(trial: Trial, state: int, counts: Counts) -> str:
    values = ", ".join(f"{value:.4g}" for value in np.nan_to_num(trial.q()[state]))
    return (
        f"With q[{state}] = [{values}], {counts.sum()} calls of act({state}) chose the actions "
        f"{counts.tolist()} times."
    )


def _grown_greedy(subject: Subject) -> tuple[Trial, Fault | None]:
    """Train an agent until it mostly takes the best action, if it ever does."""
    trial, taught, shares = subject.trial(), 0, list[float]()
    began = time.process_time()
    for scale, episodes in zip((1, 3, 10, 10), (*WAITS, LAST_WAIT), strict=True):
        for state, rewards in enumerate(RANKED):
            times = (episodes - taught) // (len(RANKED) * ACTIONS)
            _teach(trial, state, [scale * reward for reward in rewards], times)
        taught, q = episodes, np.nan_to_num(trial.q())
        calls = 1500 if shares else 200
        counts = [_choices(trial, state, calls) for state in range(len(RANKED))]
        best = [each[row == row.max()].sum() / calls for each, row in zip(counts, q, strict=False)]
        if min(best) > GREEDY_SHARE:
            return trial, None
        shares.append(float(np.mean(best)))
        if min(best) < 0.12:  # well below what chance would give
            break
        if episodes >= WAITS[-1]:
            if shares[-1] > shares[-2] + 0.025 and min(best) > 0.25:
                return trial, None  # ε is falling, but slowly
            if shares[-1] > 0.3 or time.process_time() - began > QUICK_SECONDS:
                break
    state = int(np.argmin(best))
    if counts[state].argmax() == q[state].argmin() and counts[state].max() > calls / 2:
        title, advice = "it prefers the worst action", "Take the highest value, not the lowest."
    elif min(best) > 0.12:
        title = "it mostly moves at random"
        advice = "Explore when rng.random() < epsilon, with a small epsilon or one that falls."
    else:
        title = "it does not prefer the action with the highest value"
        advice = "Compare all the values in q[state] as they are now. They may all be below 0."
    seen = f"After {taught:,} episodes: {_seen(trial, state, counts[state])}"
    return trial, Fault("not-greedy", f"act is not greedy: {title}", advice, seen)


def _ties(trial: Trial, first_q: float) -> Fault | None:
    pinned, strays = [], []
    for state, tied in enumerate(TIED, len(RANKED)):
        if len(tied) < ACTIONS:
            rewards = [first_q if action in tied else first_q - 100 for action in range(ACTIONS)]
            _teach(trial, state, rewards, 40)
        for sample in (_choices, _choices_in_episodes):
            counts = sample(trial, state, 300)
            row = np.nan_to_num(trial.q()[state], nan=first_q)
            among = counts[list(tied)]
            is_tied = tuple(np.flatnonzero(row == row.max())) == tied
            is_uneven = among.max() - among.min() > 5 * np.sqrt(among.max() + among.min())
            is_blind = len(tied) < ACTIONS and among.sum() < 0.58 * counts.sum()
            if not (is_tied and (is_uneven or is_blind)):
                break
        else:
            seen = _seen(trial, state, counts)
            if is_uneven:
                pinned.append((among.argmax() == 0, seen))
            else:
                strays.append(seen)
    # An agent that keeps a random favourite in each state is not pinned to one side.
    if len(pinned) >= len(TIED) - 1 and len({is_first for is_first, _ in pinned}) == 1:
        return Fault(
            "argmax-ties",
            "Ties always go to the same action, as with argmax",
            "That pins the robot to a wall. Choose at random among the best actions.",
            pinned[-1][1],
        )
    if len(strays) == len(TIED) - 1 and _is_greedy_without_ties(trial):
        return Fault(
            "ties-among-all",
            "Ties are broken among all the actions, not only among the best",
            "Choose at random among the actions with the best value, and no others.",
            strays[0],
        )
    return None


def _is_greedy_without_ties(trial: Trial) -> bool:
    return bool(_choices(trial, 1, 300).max() > 200)


def _exploring(subject: Subject, learns_rightly: bool) -> Fault | None:
    """On new agents, before ε can fall, and with values so close that softmax would try them."""
    for actions, best in ((ACTIONS, 1), (6, 2), (2, 0)):
        counts = np.zeros(actions, np.int64)
        for seed in range(60):
            trial = subject.trial(actions=actions, seed=seed)
            rewards = [0.02 if action == best else -0.02 for action in range(actions)]
            _teach(trial, 0, rewards)
            counts += _choices(trial, 0, 100 if seed < 3 else 1000)
            if seed == 3 and learns_rightly:
                counts += _choices_in_episodes(trial, 0, 500)
            # One that has never explored by now does not. One that seldom does gets longer.
            if counts.all() or (seed > 10 and np.count_nonzero(counts) == 1):
                break
        if not counts.all():
            return _not_exploring(trial, counts)
        if actions == 2:
            _choices(trial, 0, 500)  # a random action may be out of range
    return None


def _not_exploring(trial: Trial, counts: Counts) -> Fault:
    if np.count_nonzero(counts) == 1:
        return Fault(
            "never-explores",
            "act never explores: it always takes the action that looks best",
            "With a small chance epsilon, such as 0.1, take a random action.",
            _seen(trial, 0, counts),
        )
    return Fault(
        "unexplored-action",
        f"act never explores action {counts.argmin()} of {trial.actions}",
        "rng.integers(actions) can give each action from 0 to actions - 1.",
        _seen(trial, 0, counts),
    )
