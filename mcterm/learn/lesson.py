"""What is made of an episode once it is over, wherever it was played."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.baselines import bootstraps, learn_and_choose, learn_from_move
from mcterm.learn.compiling import compiled, inlined
from mcterm.learn.dice import roll
from mcterm.learn.memory import LOST, RECENT_EPISODES, TERMINATED, Episode, Memory, Record
from mcterm.learn.method import BEST, ON_POLICY, ROUNDS, WEIGHTED, Method, Rules, step_size_at
from mcterm.learn.updates import (
    compare_visits,
    learn_from_returns,
    weigh_by_importance,
    whole_return,
)

# Rollback judges an episode against about this many before it, once it has seen a few.
USUAL_EPISODES, FIRST_JUDGED = 100, 10
# First and every visits are compared on all the early episodes, and then on a sample.
COMPARE_ALL, COMPARE_EVERY = 4096, 509


@inlined
def learn(
    method: Method,
    rules: Rules,
    memory: Memory,
    episode: Episode,
    robot: Record,
    tally: Record,
    recent: NDArray[np.int64],
    won: bool,
    epsilon: float,
    step_size: float,
) -> None:
    """Update Q from `episode`, and count it.

    A truncated episode is not a finished one. Its return is what it earned plus the limit
    penalty, which the averaging methods use. The TD baselines bootstrap. Best return ignores it,
    and so does weighted importance sampling, where only the moves just before the cut would count.
    """
    last = episode.length - 1
    finished = robot.ending == TERMINATED
    final_reward = episode.rewards[last] if finished else rules.limit_penalty
    if not finished:
        episode.rewards[last] += rules.limit_penalty

    needs_the_end = method.update == BEST or method.importance == WEIGHTED
    usable = finished or not (needs_the_end or robot.ending == LOST)
    if method.update == ROUNDS:
        usable &= not robot.from_start
    if method.rolls_back:
        tally.rolled_back = is_outlier(tally, whole_return(method, rules, episode, final_reward))
        tally.rollbacks += tally.rolled_back
        usable &= not tally.rolled_back
    is_sampled = tally.episodes < COMPARE_ALL or tally.episodes % COMPARE_EVERY == 0
    if is_sampled and usable and len(memory.by_visits):
        compare_visits(method, rules, memory, episode, final_reward)

    if bootstraps(method) and finished:
        learn_from_move(method, rules, memory, episode, last, 0.0, step_size)
    elif bootstraps(method):
        luck = roll(np.uint64(robot.luck), last)
        learn_and_choose(
            method, rules, memory, episode, last, robot.state, epsilon, step_size, luck
        )
    if usable and not bootstraps(method):
        if method.importance != ON_POLICY:
            weigh_by_importance(method, memory, episode, epsilon)
        # Two calls, so that the compiler makes one loop with no trace in it.
        lesson = method, rules, memory, episode, final_reward, step_size
        if len(episode.trace):
            earned = learn_from_returns(*lesson, True)
        else:
            earned = learn_from_returns(*lesson, False)
    else:
        earned = whole_return(method, rules, episode, final_reward) if robot.from_start else 0.0

    tally.episodes += 1
    tally.steps += last + 1
    tally.wins += won
    tally.cutoffs += not finished
    tally.stalls += robot.stalls
    if robot.from_start:
        recent[tally.start_episodes % RECENT_EPISODES] = last + 1
        tally.start_episodes += 1
        tally.start_steps += last + 1
        tally.start_wins += won
        tally.start_cutoffs += not finished
        tally.start_return += earned


@inlined
def is_outlier(tally: Record, earned: float) -> bool:
    """Whether a return is two deviations below the recent mean, which it then joins."""
    gap = earned - tally.usual_return
    is_low = tally.judged >= FIRST_JUDGED and gap < -2 * math.sqrt(tally.return_variance) - 1e-9
    tally.judged += 1
    share = 1 / min(tally.judged, USUAL_EPISODES)
    tally.usual_return += share * gap
    tally.return_variance = (1 - share) * (tally.return_variance + share * gap * gap)
    return bool(is_low)


@cache
def teacher(method: Method) -> Callable[..., None]:
    """`learn`, compiled for episodes that were played in Python."""

    def teach(
        rules: Rules,
        memory: Memory,
        episode: Episode,
        robots: NDArray[np.void],
        tallies: NDArray[np.void],
        recent: NDArray[np.int64],
        won: bool,
        epsilon: float,
    ) -> None:
        robot, tally = robots[0], tallies[0]
        step_size = step_size_at(rules, tally["episodes"])
        learn(method, rules, memory, episode, robot, tally, recent, won, epsilon, step_size)

    return compiled(teach)
