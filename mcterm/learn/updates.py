"""Learning from a finished episode: the Monte Carlo updates (Sutton & Barto, chapter 5)."""

import numpy as np

from mcterm.learn.compiling import at, inlined
from mcterm.learn.memory import Episode, Memory
from mcterm.learn.method import (
    AVERAGE,
    BEST,
    EVERY,
    FIRST,
    LAST,
    ON_POLICY,
    OPENING,
    ORDINARY,
    ROUNDS,
    WEIGHTED,
    Method,
    Rules,
)
from mcterm.learn.policy import PAIR, chance_of, improve


@inlined
def learn_from_returns(
    method: Method,
    rules: Rules,
    memory: Memory,
    episode: Episode,
    final_reward: float,
    step_size: float,
    traced: bool,
) -> float:
    """Walk back from the end, moving Q(Sₜ, Aₜ) towards the return Gₜ. Returns G₀.

    The policy follows each change at once, except in rounds, which wait for all their samples.
    With `traced`, the numbers of each update are written down.
    """
    if method.visits in (FIRST, LAST):
        mark_counted_visits(memory, episode, method.visits)
    sampled = 0.0
    for move in range(episode.length - 1, -1, -1):
        sampled, final_reward = step_back(method, rules, episode, move, sampled, final_reward)
        pair = episode.pairs[at(move)]
        before = memory.q[pair]
        counted = counts(memory, pair, move, method.visits)
        if counted:
            ratio = 1.0 if method.importance == ON_POLICY else episode.ratios[at(move)]
            changed = update(method, rules, memory, pair, sampled, ratio, step_size)
            if changed and method.update != ROUNDS and not method.fixed_policy:
                improve(method, memory, pair // method.actions)
        if traced:
            record(memory, episode, move, sampled, before if counted else np.nan)
    return sampled


@inlined
def step_back(
    method: Method, rules: Rules, episode: Episode, move: int, later: float, final_reward: float
) -> tuple[float, float]:
    """Gₜ = Rₜ₊₁ + γGₜ₊₁, from `later`, which is Gₜ₊₁.

    `final_reward` is the part of it that comes from the episode's end, and may have its own γ.
    """
    if method.discounts:
        later *= rules.gamma
    if method.has_final_gamma and move < episode.length - 1:
        later += (rules.final_gamma - rules.gamma) * final_reward
        final_reward *= rules.final_gamma
    return episode.rewards[at(move)] + later, final_reward


@inlined
def whole_return(method: Method, rules: Rules, episode: Episode, final_reward: float) -> float:
    sampled = 0.0
    for move in range(episode.length - 1, -1, -1):
        sampled, final_reward = step_back(method, rules, episode, move, sampled, final_reward)
    return sampled


@inlined
def update(
    method: Method,
    rules: Rules,
    memory: Memory,
    pair: int,
    sampled: float,
    ratio: float,
    step_size: float,
) -> bool:
    """Fold one return into Q. Returns whether the greedy policy might have changed.

    best       Q ← max(Q, G)            (episodic control, Blundell et al. 2016)
    constant   Q ← Q + α(G − Q)
    average    Q ← Q + (G − Q) / N      where N starts at the prior's weight
    ordinary   the average of ρG        (equation 5.5)
    weighted   the average of G, each counting ρ times (equation 5.8)
    """
    if method.update == BEST:
        seen = memory.count[pair]
        memory.count[pair] = seen + 1
        if sampled <= memory.q[pair] and seen > 0:
            return False
        memory.q[pair] = sampled
        return True

    weight = 1.0
    if method.importance == ORDINARY:
        sampled *= ratio
    elif method.importance == WEIGHTED:
        weight = ratio
        if weight == 0:
            return False
    elif method.batches:
        memory.pending[pair, 0] += sampled
        memory.pending[pair, 1] += 1
        weight = memory.pending[pair, 1]
        if weight < rules.batch:
            return False
        sampled = memory.pending[pair, 0] / weight
        memory.pending[pair, 0] = memory.pending[pair, 1] = 0

    memory.count[pair] += weight
    if method.update in (AVERAGE, ROUNDS):
        step_size = weight / (memory.count[pair] + rules.prior_weight)
    memory.q[pair] += step_size * (sampled - memory.q[pair])
    return True


@inlined
def mark_counted_visits(memory: Memory, episode: Episode, visits: int) -> None:
    """The mark written last is the one that stays, so first visits are marked going backwards."""
    last = episode.length - 1
    for index in range(last + 1):
        move = last - index if visits == FIRST else index
        memory.counted_at[episode.pairs[at(move)]] = move


@inlined
def counts(memory: Memory, pair: int, move: int, visits: int) -> bool:
    if visits == OPENING:
        return move == 0
    return bool(visits == EVERY or memory.counted_at[pair] == move)


@inlined
def weigh_by_importance(method: Method, memory: Memory, episode: Episode, epsilon: float) -> None:
    """ρ for each move: how much likelier the greedy policy was to make all the later ones."""
    ratio = 1.0
    for move in range(episode.length - 1, -1, -1):
        episode.ratios[at(move)] = ratio
        if ratio and move:
            pair = episode.pairs[at(move)]
            state = pair // method.actions
            is_greedy = pair == memory.greedy[state] & PAIR
            ratio = ratio / chance_of(method, memory, state, pair, epsilon) if is_greedy else 0.0
            # Long episodes would overflow; by then one episode outweighs all others anyway.
            ratio = min(ratio, 1e100)


@inlined
def compare_visits(
    method: Method, rules: Rules, memory: Memory, episode: Episode, final_reward: float
) -> None:
    """Average the same returns both ways, first-visit and every-visit, beside the real Q."""
    mark_counted_visits(memory, episode, FIRST)
    sampled = 0.0
    for move in range(episode.length - 1, -1, -1):
        sampled, final_reward = step_back(method, rules, episode, move, sampled, final_reward)
        pair = episode.pairs[at(move)]
        for visits in range(2):
            if counts(memory, pair, move, visits):
                memory.by_visits[pair, visits, 0] += sampled
                memory.by_visits[pair, visits, 1] += 1


@inlined
def record(memory: Memory, episode: Episode, move: int, target: float, before: float) -> None:
    """`before` is NaN for a visit that did not count."""
    pair, row = episode.pairs[at(move)], episode.trace[at(move)]
    row[0], row[1], row[2], row[3] = target, before, memory.q[pair], memory.count[pair]
