"""Learning from an episode once it is over (Sutton & Barto, chapter 5)."""

import math

from mcterm.learn.compiling.plain import at, inlined
from mcterm.learn.memory import LOST, TERMINATED, Episode, Memory, Record
from mcterm.learn.method import (
    EVERY,
    FIRST,
    LAST,
    ON_POLICY,
    ORDINARY,
    WEIGHTED,
    Hyperparameters,
    Method,
)
from mcterm.learn.policy import PAIR, chance_of, improve
from mcterm.learn.rules import new_value
from mcterm.learn.totals import Log, count_episode

# Rollback judges an episode against about this many before it, once it has seen a few.
USUAL_EPISODES, FIRST_JUDGED = 100, 10
# First and every visits are compared on all the early episodes, and then on a sample.
COMPARE_ALL, COMPARE_EVERY = 4096, 509


@inlined
def learn(
    method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode, log: Log, won: bool
) -> None:
    """Update Q from `episode`, and count it.

    A truncated episode is not a finished one. Its return is what it earned plus the limit penalty,
    which some rules use and others ignore.
    """
    robot, totals = episode.robot, log.totals[0]
    finished = robot.ending == TERMINATED
    usable = moves_with_returns(method, hyper, robot) > 0
    if method.rolls_back:
        rollback = memory.rollback[0]
        rollback.dropped = is_outlier(rollback, whole_return(method, hyper, episode)[0])
        totals.rollbacks += rollback.dropped
        usable &= not rollback.dropped
    is_sampled = totals.episodes < COMPARE_ALL or totals.episodes % COMPARE_EVERY == 0
    if is_sampled and usable and len(memory.by_visits):
        compare_visits(method, hyper, memory, episode)
    if is_sampled or not usable:
        for move in range(robot.length):
            memory.walked[at(episode.pairs[at(move)] // method.actions)] = True

    earned = reward = 0.0
    if usable and not method.bootstraps:
        if method.importance != ON_POLICY:
            weigh_by_importance(method, memory, episode)
        # Two calls, so that the compiler makes one loop with no trace in it.
        if len(episode.trace):
            earned, reward = learn_from_returns(method, hyper, memory, episode, True)
        else:
            earned, reward = learn_from_returns(method, hyper, memory, episode, False)
    elif robot.from_start:
        earned, reward = whole_return(method, hyper, episode)
    totals.stalls += robot.stalls
    if method.bootstraps:
        totals.backups += hyper.planning_steps * robot.length
    count_episode(log, robot.from_start, robot.length, earned, reward, won, finished)


@inlined
def moves_with_returns(method: Method, hyper: Hyperparameters, robot: Record) -> int:
    """How many of the episode's moves, from the first, have a return that the rule can use.

    Far enough before a cut, the discount has made the rest of the episode count for nothing.
    """
    if robot.ending == TERMINATED:
        return int(robot.length)
    # Weighted by importance, only the moves just before the cut would count.
    if robot.ending == LOST or method.importance == WEIGHTED:
        return 0
    return int(max(0, robot.length - hyper.horizon) if method.needs_the_end else robot.length)


@inlined
def learn_from_returns(
    method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode, traced: bool
) -> tuple[float, float]:
    """Walk back from the end, moving Q(Sₜ, Aₜ) towards the return Gₜ.

    Returns G₀ and the plain sum of the rewards.
    """
    if method.visits in (FIRST, LAST):
        mark_counted_visits(memory, episode, method.visits)
    sampled, total, final = 0.0, 0.0, final_reward(hyper, episode)
    usable_moves = moves_with_returns(method, hyper, episode.robot)
    carried = 0.0, 0.0
    for move in range(episode.robot.length - 1, -1, -1):
        if method.discounts and not (method.has_final_gamma or method.only_rises):
            sampled, carried = step_back_sooner(hyper, episode.rewards[at(move)], sampled, carried)
        else:
            sampled, final = step_back(method, hyper, episode, move, sampled, final)
        total += episode.rewards[at(move)]
        pair = episode.pairs[at(move)]
        before = memory.q[pair]
        counted = counts(memory, pair, move, method.visits)
        if method.needs_the_end and method.discounts:
            counted &= move < usable_moves
        if counted:
            ratio = 1.0 if method.importance == ON_POLICY else episode.ratios[at(move)]
            update(method, hyper, memory, pair, sampled, ratio, episode.step_size)
        if traced:
            trace(memory, episode, move, sampled, before if counted else math.nan)
    return sampled, total if method.discounts or method.has_final_gamma else sampled


@inlined
def step_back(
    method: Method, hyper: Hyperparameters, episode: Episode, move: int, later: float, final: float
) -> tuple[float, float]:
    """Gₜ = Rₜ₊₁ + γGₜ₊₁, from `later`, which is Gₜ₊₁.

    `final` is the part of it that comes from the episode's end, and may have its own γ.
    """
    if method.discounts:
        later *= hyper.gamma
    if method.has_final_gamma and move < episode.robot.length - 1:
        later += (hyper.final_gamma - hyper.gamma) * final
        final *= hyper.final_gamma
    return episode.rewards[at(move)] + later, final


@inlined
def step_back_sooner(
    hyper: Hyperparameters, reward: float, later: float, carried: tuple[float, float]
) -> tuple[float, tuple[float, float]]:
    """The same, as Gₜ = Rₜ₊₁ + γRₜ₊₂ + γ²Gₜ₊₂, so that the processor need not wait for Gₜ₊₁.

    `carried` is Rₜ₊₂ and Gₜ₊₂. It rounds differently, which a best return would mistake for a gain.
    """
    gamma = hyper.gamma
    return reward + gamma * carried[0] + gamma * gamma * carried[1], (reward, later)


@inlined
def final_reward(hyper: Hyperparameters, episode: Episode) -> float:
    if episode.robot.ending == TERMINATED:
        return float(episode.rewards[at(episode.robot.length - 1)])
    return hyper.limit_penalty


@inlined
def whole_return(method: Method, hyper: Hyperparameters, episode: Episode) -> tuple[float, float]:
    """G₀ and the plain sum of the rewards."""
    sampled, total, final = 0.0, 0.0, final_reward(hyper, episode)
    for move in range(episode.robot.length - 1, -1, -1):
        sampled, final = step_back(method, hyper, episode, move, sampled, final)
        total += episode.rewards[at(move)]
    return sampled, total


@inlined
def update(
    method: Method,
    hyper: Hyperparameters,
    memory: Memory,
    pair: int,
    target: float,
    ratio: float,
    step_size: float,
) -> None:
    """Fold one target into Q by the method's rule, and make the policy greedy again.

    Ordinary importance sampling averages ρG (equation 5.5), and weighted counts G ρ times (5.8).
    """
    weight = 1.0
    if method.importance == ORDINARY:
        target *= ratio
    elif method.importance == WEIGHTED:
        weight = ratio
        if weight == 0:
            return
    elif method.batches:
        memory.pending[pair, 0] += target
        memory.pending[pair, 1] += 1
        weight = memory.pending[pair, 1]
        if weight < hyper.batch:
            return
        target = memory.pending[pair, 0] / weight
        memory.pending[pair, 0] = memory.pending[pair, 1] = 0

    old, count = memory.q[pair], memory.count[pair]
    memory.count[pair] = count + weight
    if method.only_rises and target <= old and count > 0:
        return  # the usual case, which is quicker to see here
    share = weight / (count + weight + hyper.prior_weight)
    new = new_value(method.update, old, target, count == 0, share, step_size)
    if new != old or count == 0:
        memory.q[pair] = new
        if not method.fixed_policy:
            improve(method, memory, pair // method.actions)


@inlined
def mark_counted_visits(memory: Memory, episode: Episode, visits: int) -> None:
    """The mark written last is the one that stays, so first visits are marked going backwards."""
    last = episode.robot.length - 1
    for index in range(last + 1):
        move = last - index if visits == FIRST else index
        memory.counted_at[episode.pairs[at(move)]] = move


@inlined
def counts(memory: Memory, pair: int, move: int, visits: int) -> bool:
    return bool(visits == EVERY or memory.counted_at[pair] == move)


@inlined
def weigh_by_importance(method: Method, memory: Memory, episode: Episode) -> None:
    """ρ for each move: how much likelier the greedy policy was to make all the later ones."""
    ratio = 1.0
    for move in range(episode.robot.length - 1, -1, -1):
        episode.ratios[at(move)] = ratio
        if ratio and move:
            pair = episode.pairs[at(move)]
            state = pair // method.actions
            if pair == memory.greedy[state] & PAIR:
                # Long episodes would overflow; by then one episode outweighs all others anyway.
                ratio = min(ratio / chance_of(method, memory, state, pair, episode.epsilon), 1e100)
            else:
                ratio = 0.0


@inlined
def is_outlier(rollback: Record, earned: float) -> bool:
    """Whether a return is two deviations below the recent mean, which it then joins."""
    gap = earned - rollback.usual_return
    is_low = rollback.judged >= FIRST_JUDGED and gap < -2 * math.sqrt(rollback.variance) - 1e-9
    rollback.judged += 1
    share = 1 / min(rollback.judged, USUAL_EPISODES)
    rollback.usual_return += share * gap
    rollback.variance = (1 - share) * (rollback.variance + share * gap * gap)
    return bool(is_low)


@inlined
def compare_visits(
    method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode
) -> None:
    """Average the same returns both ways, first-visit and every-visit, beside the real Q."""
    mark_counted_visits(memory, episode, FIRST)
    sampled, final = 0.0, final_reward(hyper, episode)
    for move in range(episode.robot.length - 1, -1, -1):
        sampled, final = step_back(method, hyper, episode, move, sampled, final)
        pair = episode.pairs[at(move)]
        for visits in (FIRST, EVERY):
            if counts(memory, pair, move, visits):
                memory.by_visits[pair, visits, 0] += sampled
                memory.by_visits[pair, visits, 1] += 1


@inlined
def trace(memory: Memory, episode: Episode, move: int, target: float, before: float) -> None:
    """`before` is NaN for a visit that did not count."""
    pair, rows = episode.pairs[at(move)], episode.trace
    rows[move, 0], rows[move, 1] = target, before
    rows[move, 2], rows[move, 3] = memory.q[pair], memory.count[pair]
