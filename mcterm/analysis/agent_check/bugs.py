"""The known ways to get an update wrong. Each form of a bug is a change to a right rule."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

from mcterm.analysis.agent_check.report import Episode
from mcterm.analysis.agent_check.rules import (
    Rewards,
    first_visit,
    first_visits,
    one_over,
    returns,
    worst_ahead,
)


class Bug(NamedTuple):
    name: str
    title: str
    advice: str
    forms: list[dict[str, Any]]  # fields of `Rule`


def _returns(*functions: Callable[[Rewards, float], list[float]]) -> list[dict[str, Any]]:
    return [{"returns": function} for function in functions]


def _discounted(rewards: Rewards, gamma: float) -> list[float]:
    return [gamma**t * reward for t, reward in enumerate(rewards)]


def _states(episode: Episode) -> list[int]:
    return [state for state, _, _ in episode]


BACKWARDS = "Walk from the last move to the first, with G = reward + gamma * G."
AVERAGE = "Add 1 to n[state][action], and then q += (G - q) / n[state][action]."
TARGET = "The target is reward + gamma * (the next state's value), or just reward if terminated."

OWN_GAMMA = Bug(
    "fixed-gamma",
    "It uses a gamma of its own, not the one that it is given",
    "Keep the gamma that __init__ receives, and discount with that.",
    [{"gamma": gamma} for gamma in (0.9, 0.99, 0.95, 0.98, 0.999, 0.8, 0.5)],
)
SKIPS_FIRST = Bug(
    "skips-first-move",
    "The first move of an episode is never learned from",
    "Check the ends of the loop: range(len(episode) - 1, -1, -1) includes move 0.",
    [{"span": slice(1, None)}],
)
WRONG_FORMULA = Bug(
    "wrong-step",
    "Q does not move towards the target by a share of the difference",
    "The update is q += alpha * (target - q). For an average, alpha is 1 / n.",
    [
        {"fold": lambda u: u.old + u.alpha * u.target},
        {"fold": lambda u: u.alpha * (u.target - u.old)},
        {"fold": lambda u: u.alpha * u.target},
        {"fold": lambda u: u.alpha * (u.target + u.old)},
        {"fold": lambda u: u.old + u.alpha * (u.target + u.old)},
        {"fold": lambda u: u.old + u.target - u.alpha * u.old},
        {"fold": lambda u: u.target - u.alpha * u.old},
        {"fold": lambda u: u.old + u.alpha * (u.target - u.gamma * u.old)},
    ],
)
WRONG_SIGN = Bug(
    "wrong-sign",
    "Q moves away from the target, because a sign is wrong",
    "Rewards and later values are added, and the update is q += alpha * (target - q).",
    [
        {"fold": lambda u: u.old - u.alpha * (u.target - u.old)},
        {"fold": lambda u: u.old + u.alpha * (-u.target - u.old)},
        {"target": lambda reward, gamma, later: reward - gamma * later},
    ],
)

MONTE_CARLO = [
    Bug(
        "last-visit",
        "It learns from the last visit of a pair, not the first",
        'A "seen" set that is filled while walking backwards finds last visits. Find the first '
        "visit of each (state, action) in a forward pass.",
        [{"visits": lambda episode: first_visit(episode[::-1])[::-1]}],
    ),
    Bug(
        "visits-by-state",
        "Visits are keyed by the state, not by the (state, action) pair",
        "Another action in the same state is another visit. Remember (state, action).",
        [{"visits": lambda episode: first_visits(_states(episode))}],
    ),
    Bug(
        "last-visit-by-state",
        "It learns from the last visit, and visits are keyed by the state, not by the pair",
        "Find the first visit of each (state, action) in a forward pass.",
        [{"visits": lambda episode: first_visits(_states(episode)[::-1])[::-1]}],
    ),
    Bug(
        "wrong-visit-test",
        "The test for a first visit is wrong",
        "Move t is a first visit if its (state, action) is in none of the moves before t.",
        [
            {"visits": first_visits},
            {"visits": lambda episode: first_visits([action for _, action, _ in episode])},
            {"visits": lambda episode: [not first for first in first_visit(episode)]},
        ],
    ),
    Bug(
        "stops-at-repeat",
        "The loop stops at the first repeated visit, so the rest of the episode is lost",
        "Skip a repeated visit with continue, not with break or return.",
        [
            {"visits": lambda episode: list(accumulate(first_visit(episode), min))},
            {"visits": lambda episode: list(accumulate(first_visit(episode[::-1]), min))[::-1]},
            {"visits": lambda episode: list(accumulate(first_visit(episode)[::-1], min))[::-1]},
        ],
    ),
    Bug(
        "missing-gamma",
        "Gamma is missing: returns are not discounted",
        BACKWARDS,
        [{"gamma": 1.0}],
    ),
    Bug(
        "misplaced-gamma",
        "Gamma is misplaced: it discounts the move's own reward, as in G = gamma * (G + reward)",
        BACKWARDS,
        _returns(
            lambda rewards, gamma: [gamma * g for g in returns(rewards, gamma)],
            lambda rewards, gamma: [gamma * g for g in returns(rewards, 1)],
        ),
    ),
    Bug(
        "wrong-gamma-power",
        "Gamma is misplaced: rewards are discounted by the wrong power of it",
        f"A reward k moves after this one is worth gamma ** k of itself. {BACKWARDS}",
        _returns(
            lambda rewards, gamma: returns(_discounted(rewards, gamma), 1),
            lambda rewards, gamma: returns(_discounted(rewards[::-1], gamma)[::-1], 1),
            lambda rewards, gamma: returns(rewards, gamma**2),
            lambda rewards, gamma: [
                reward + gamma * sum(rewards[t + 1 :]) for t, reward in enumerate(rewards)
            ],
            lambda rewards, gamma: returns(rewards, 1 - gamma),
        ),
    ),
    Bug(
        "return-added-twice",
        "The later return is added twice, as in G += reward + gamma * G",
        f"Use = and not +=. {BACKWARDS}",
        _returns(lambda rewards, gamma: returns(rewards, 1 + gamma)),
    ),
    OWN_GAMMA,
    Bug(
        "forward-returns",
        "Returns are summed forwards: a move gets the rewards before it, not those after it",
        BACKWARDS,
        _returns(
            lambda rewards, gamma: returns(rewards[::-1], gamma)[::-1],
            lambda rewards, gamma: list(accumulate(_discounted(rewards, gamma))),
        ),
    ),
    Bug(
        "reversed-returns",
        "The returns are in reverse order: the first move gets the last move's return",
        "A list that is built while walking backwards must be reversed before it is used.",
        _returns(lambda rewards, gamma: returns(rewards, gamma)[::-1]),
    ),
    Bug(
        "whole-episode-return",
        "Every move gets the return of the whole episode",
        f"A move's return has only the rewards from that move on. {BACKWARDS}",
        _returns(lambda rewards, gamma: returns(rewards, gamma)[:1] * len(rewards)),
    ),
    Bug(
        "reward-not-return",
        "It learns from a single reward, not from the return",
        BACKWARDS,
        _returns(
            lambda rewards, gamma: list(rewards),
            lambda rewards, gamma: [rewards[-1]] * len(rewards),
            lambda rewards, gamma: returns([0.0] * (len(rewards) - 1) + [rewards[-1]], gamma),
        ),
    ),
    Bug(
        "rewards-off-by-one",
        "Rewards are off by one: a move is given its neighbour's return",
        "The reward in (state, action, reward) is for that move. Add it to G before the update.",
        _returns(
            lambda rewards, gamma: returns([*rewards[1:], 0.0], gamma),
            lambda rewards, gamma: [gamma * g for g in returns([*rewards[1:], 0.0], gamma)],
            lambda rewards, gamma: returns([*rewards[1:], rewards[-1]], gamma),
            lambda rewards, gamma: returns([0.0, *rewards[:-1]], gamma),
            lambda rewards, gamma: returns([0.0, *rewards], gamma)[:-1],
            lambda rewards, gamma: returns([rewards[-1], *rewards[:-1]], gamma),
            lambda rewards, gamma: returns([rewards[0], *rewards[:-1]], gamma),
        ),
    ),
    Bug(
        "skipped-rewards",
        "The reward of a repeated visit is left out of the return",
        "Update G at every move, before the test for a first visit.",
        [{"drops_repeated_rewards": True}],
    ),
    Bug(
        "return-not-reset",
        "G is not reset: the return of one episode is carried into the next",
        "Set G = 0 at the beginning of learn.",
        [{"keeps": "return"}],
    ),
    Bug(
        "visits-not-reset",
        "The set of visited pairs is not reset, so each pair is learned from only once",
        "Make a new, empty set for each episode.",
        [{"keeps": "visits"}],
    ),
    Bug(
        "episode-not-reset",
        "The list of moves is not reset, so old episodes are joined to the new one",
        "Empty the list when an episode is over.",
        [{"keeps": "moves"}],
    ),
    SKIPS_FIRST,
    Bug(
        "skips-last-move",
        "The loop is off by one: the last move of an episode is never learned from",
        "The last item of the episode is a move like any other, and has the final reward.",
        [
            {"span": slice(-1)},
            {"span": slice(-1), "returns": lambda r, gamma: returns([*r[:-1], 0.0], gamma)},
        ],
    ),
    Bug(
        "one-move-only",
        "Only one move of each episode is learned from",
        "Check the indentation: the update belongs inside the loop, and return after it.",
        [{"span": slice(1)}, {"span": slice(-1, None)}],
    ),
    Bug(
        "counts-reset",
        "Q is only the latest return, as if the counts were reset for each episode",
        f"Make the counts once, in __init__. {AVERAGE}",
        [
            {"step_size": lambda _: 1.0},
            {"step_size": one_over, "clock": "pair in episode"},
        ],
    ),
    Bug(
        "shared-counts",
        "The average is divided by a count that other pairs share",
        f"Each (state, action) needs a count of its own. {AVERAGE}",
        [
            {"step_size": one_over, "clock": clock, "sums_by": sums_by}
            for clock in ("state", "action", "episode", "update")
            for sums_by in ("", "pair")
        ],
    ),
    Bug(
        "shared-returns",
        "Several pairs share one list of returns (the lists are aliased)",
        "[[]] * n is n names for one list. Use [[] for _ in range(n)].",
        [
            {"step_size": one_over, "clock": clock, "sums_by": clock}
            for clock in ("state", "action", "update")
        ],
    ),
    Bug(
        "counts-every-visit",
        "The count grows at every visit, but only first visits are added to the average",
        "Move the count inside the test for a first visit.",
        [{"step_size": one_over, "clock": "visit", "sums_by": by} for by in ("", "pair")],
    ),
    Bug(
        "count-off-by-one",
        "The count is off by one, so Q is not the average of the returns",
        f"Counts begin at 0. {AVERAGE}",
        [
            {"step_size": lambda count: 1 / (count + 1)},
            {"step_size": lambda count: 1 / max(1, count - 1)},
            {"step_size": lambda count: 1 / max(1, count - 1), "sums_by": "pair"},
        ],
    ),
    Bug(
        "sum-not-average",
        "Q is the sum of the returns, not their average",
        AVERAGE,
        [{"fold": lambda u: u.old + u.target}],
    ),
    WRONG_SIGN,
    WRONG_FORMULA,
]

MEAN_AHEAD = Bug(
    "mean-next-value",
    "The next state's value is the mean of its actions, though the agent does not act at random",
    "Q-learning uses max(q[next_state]). SARSA uses q[next_state][next_action].",
    [{"ahead": lambda ahead: sum(ahead.row) / len(ahead.row)}],
)

TEMPORAL_DIFFERENCE = [
    Bug(
        "bootstraps-past-terminal",
        "It bootstraps past a terminal state: the next value is added when the episode has ended",
        TARGET,
        [{"at_end": "bootstrap"}],
    ),
    Bug("missing-gamma", "Gamma is missing: values are not discounted", TARGET, [{"gamma": 1.0}]),
    Bug(
        "misplaced-gamma",
        "Gamma is misplaced: it discounts the move's own reward",
        TARGET,
        [
            {"target": target, "plain_at_end": plain}
            for target in (
                lambda reward, gamma, later: gamma * (reward + later),
                lambda reward, gamma, later: gamma * reward + later,
            )
            for plain in (False, True)
        ],
    ),
    OWN_GAMMA,
    Bug(
        "reward-not-return",
        "It learns from the reward alone, without the next state's value",
        TARGET,
        [{"gamma": 0.0}],
    ),
    Bug(
        "terminated-inverted",
        "The test of terminated is the wrong way round",
        TARGET,
        [{"at_end": "invert"}],
    ),
    Bug(
        "skips-last-move",
        "The reward of the move that ends the episode is never learned",
        TARGET,
        [{"span": slice(-1)}, {"at_end": "nothing"}],
    ),
    Bug(
        "overwrites-at-end",
        "At the end of an episode, Q is set to the reward and not moved towards it",
        "The last reward may be random too. Use q += alpha * (reward - q).",
        [{"at_end": "overwrite"}],
    ),
    Bug(
        "wrong-next-state",
        "It bootstraps from the state that it left, not from the next state",
        TARGET,
        [{"ahead": lambda ahead: max(ahead.own_row)}],
    ),
    Bug(
        "wrong-next-value",
        "It takes the wrong value from the next state",
        "Q-learning uses max(q[next_state]). SARSA uses q[next_state][next_action].",
        [
            {"ahead": worst_ahead},
            {"ahead": lambda ahead: ahead.row[ahead.own_action]},
            {"ahead": lambda ahead: max(0.0, *ahead.row)},
            {"ahead": lambda ahead: sum(ahead.row)},
            {"ahead": lambda ahead: max(map(max, ahead.table))},
        ],
    ),
    Bug(
        "argmax-for-max",
        "It uses argmax, the number of the best action, where it needs max, that action's value",
        TARGET,
        [{"ahead": lambda ahead: ahead.row.index(max(ahead.row))}],
    ),
    MEAN_AHEAD,
    SKIPS_FIRST,
    WRONG_SIGN,
    WRONG_FORMULA,
]
