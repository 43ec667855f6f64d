"""What the learner's speed is measured against."""

import random
import time
from bisect import bisect

import numpy as np
from numba import njit

from mcterm.world.table import Table


def plain_python(table: Table, seconds: float) -> float:
    """Steps a second of first-visit ε-greedy Monte Carlo control, with dicts and lists."""
    rng, actions, states = random.Random(0), range(table.actions), table.states
    after, paid, moves = table.next_state.tolist(), table.reward.tolist(), table.move.tolist()
    bounds = np.broadcast_to(table.chance.cumsum(axis=2), (states, *table.move.shape)).tolist()
    starts, start_bounds = table.starts.tolist(), table.start_chance.cumsum().tolist()
    is_certain = table.deterministic
    q, visits, steps, began = {}, {}, 0, time.perf_counter()
    while time.perf_counter() < began + seconds:
        state = starts[bisect(start_bounds, rng.random() * start_bounds[-1])]
        pairs, rewards, first_at = [], [], {}
        while state < states and len(pairs) < 1000:
            if rng.random() < 0.1:
                move = action = rng.choice(actions)
            else:
                values = [q.get((state, action), 0.0) for action in actions]
                top = max(values)
                move = action = rng.choice([each for each in actions if values[each] == top])
            if not is_certain:
                ends = bounds[state][action]
                move = moves[action][bisect(ends, rng.random() * ends[-1])]
            first_at.setdefault((state, action), len(pairs))
            pairs.append((state, action))
            rewards.append(paid[state][move])
            state = after[state][move]
        sampled = 0.0
        for moment in reversed(range(len(pairs))):
            sampled, pair = rewards[moment] + 0.99 * sampled, pairs[moment]
            if first_at[pair] == moment:
                visits[pair] = visits.get(pair, 0) + 1
                old = q.get(pair, 0.0)
                q[pair] = old + (sampled - old) / visits[pair]
        steps += len(pairs)
    return steps / (time.perf_counter() - began)


def ceiling(table: Table, robots: int, steps: int = 100_000_000) -> float:
    """Steps a second of compiled robots that follow the table at random, and learn nothing."""
    after = np.where(table.next_state < table.states, table.next_state, table.starts[0])
    after = (after * table.actions).astype(np.uint32).ravel()
    actions = np.random.default_rng(0).integers(table.actions, size=(4096, robots), dtype=np.uint32)
    follow = _follow_one if robots == 1 else _follow_four
    follow(after, actions, 1)
    rounds, began = steps // actions.size, time.perf_counter()
    follow(after, actions, rounds)
    return rounds * actions.size / (time.perf_counter() - began)


@njit
def _follow_one(after, actions, rounds):
    row = after[0]
    for _ in range(rounds):
        for move in range(len(actions)):
            row = after[np.uint32(row + actions[move, 0])]
    return row


@njit
def _follow_four(after, actions, rounds):
    a = b = c = d = after[0]
    for _ in range(rounds):
        for move in range(len(actions)):
            a, b = after[np.uint32(a + actions[move, 0])], after[np.uint32(b + actions[move, 1])]
            c, d = after[np.uint32(c + actions[move, 2])], after[np.uint32(d + actions[move, 3])]
    return a + b + c + d
