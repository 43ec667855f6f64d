"""Resolved settings in the form that compiled code reads: a `Method` and its `Rules`."""

import math
from typing import NamedTuple

from mcterm.learn.compiling import inlined
from mcterm.learn.settings import Settings

UPDATES = ("average", "constant", "best", "rounds", "q-learning", "sarsa")
AVERAGE, CONSTANT, BEST, ROUNDS, Q_LEARNING, SARSA = range(len(UPDATES))
VISITS = ("first", "every", "last", "opening")
FIRST, EVERY, LAST, OPENING = range(len(VISITS))
STARTS = ("start", "exploring", "frontier")
START, EXPLORING, FRONTIER = range(len(STARTS))
IMPORTANCE = ("off", "ordinary", "weighted")
ON_POLICY, ORDINARY, WEIGHTED = range(len(IMPORTANCE))

NEVER = 2**62


class Method(NamedTuple):
    """The choices. The learner is compiled for each method, so what is off costs nothing."""

    actions: int
    outcomes: int  # of each action: 1 where moves are certain
    update: int
    visits: int
    starts: int
    importance: int
    explores: bool
    discounts: bool
    has_final_gamma: bool
    batches: bool
    rolls_back: bool
    watches_stalls: bool
    fixed_policy: bool  # for prediction, which measures a policy and never changes it


class Rules(NamedTuple):
    """The numbers, which can change from one episode to the next."""

    seed: int
    step_size: float
    step_size_end: float
    step_size_episodes: int
    batch: int
    epsilon: float
    epsilon_floor: float
    epsilon_decay: float  # the logarithm of what ε is multiplied by, every so many episodes
    epsilon_every: int
    gamma: float
    final_gamma: float
    step_limit: int
    limit_penalty: float
    stall_moves: int
    stall_ends: bool
    prior_weight: float


def method_for(settings: Settings, actions: int, outcomes: int, fixed_policy: bool) -> Method:
    return Method(
        actions=actions,
        outcomes=outcomes,
        update=UPDATES.index(settings.update),
        visits=OPENING if settings.update == "rounds" else VISITS.index(settings.visits),
        starts=STARTS.index(settings.starts),
        importance=IMPORTANCE.index(settings.importance),
        explores=bool(settings.epsilon),
        discounts=settings.gamma != 1,
        has_final_gamma=settings.final_gamma is not None,
        batches=settings.batch > 1,
        rolls_back=settings.rollback,
        watches_stalls=settings.stall_moves > 0,
        fixed_policy=fixed_policy,
    )


def rules_for(settings: Settings) -> Rules:
    assert settings.epsilon is not None and settings.gamma is not None, "settings are resolved"
    assert settings.step_size and settings.step_limit and settings.prior_weight is not None
    decay, every = {
        "constant": (0.0, 1),
        "exponential": (-1 / settings.epsilon_episodes, 1),
        "stepped": (math.log(max(settings.epsilon_factor, 1e-300)), settings.epsilon_episodes),
    }[settings.epsilon_schedule]
    step_size_end = settings.step_size_end
    return Rules(
        seed=settings.seed,
        step_size=settings.step_size,
        step_size_end=settings.step_size if step_size_end is None else step_size_end,
        step_size_episodes=settings.step_size_episodes,
        batch=settings.batch,
        epsilon=settings.epsilon,
        epsilon_floor=min(settings.epsilon_floor, settings.epsilon),
        epsilon_decay=decay,
        epsilon_every=every,
        gamma=settings.gamma,
        final_gamma=settings.gamma if settings.final_gamma is None else settings.final_gamma,
        step_limit=settings.step_limit,
        limit_penalty=settings.limit_penalty,
        stall_moves=settings.stall_moves,
        stall_ends=settings.stall_ends,
        prior_weight=settings.prior_weight,
    )


@inlined
def epsilon_at(rules: Rules, episode: int, after_rollback: bool) -> float:
    epsilon = rules.epsilon
    if rules.epsilon_decay:
        exponent = episode // rules.epsilon_every * rules.epsilon_decay
        # Far enough down, exp is both zero and slow.
        epsilon = max(rules.epsilon_floor, epsilon * math.exp(exponent) if exponent > -50 else 0.0)
    return min(1.0, 1.5 * epsilon) if after_rollback else epsilon


@inlined
def step_size_at(rules: Rules, episode: int) -> float:
    if episode >= rules.step_size_episodes:
        return rules.step_size_end
    fallen = episode / rules.step_size_episodes
    return rules.step_size + fallen * (rules.step_size_end - rules.step_size)
