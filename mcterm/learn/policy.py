"""Choosing an action.

`memory.greedy[state]` holds the state's best pair, so that most moves cost one look-up. It is the
greedy policy that the referee marks, the replay follows and the route shows: among equals it holds
the first. Training instead breaks ties evenly, which is what the TIED flag is for.
"""

import numpy as np

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import Memory
from mcterm.learn.method import Method
from mcterm.learn.randomness import happens, pick, random_bits

TIED = 1 << 30
UNKNOWN = 1 << 31  # no return has been seen from this state, so its best pair is a guess
PAIR = TIED - 1


@inlined
def epsilon_greedy(method: Method, memory: Memory, state: int, epsilon: float, bits: int) -> int:
    """Any action with chance ε, and otherwise one of the best. Returns the pair."""
    if method.explores and happens(bits, epsilon):
        return state * method.actions + pick(random_bits(bits, 0), method.actions)
    greedy = signed(memory.greedy[at(state)])
    if greedy < TIED:
        return greedy
    if not greedy & TIED:
        return greedy & PAIR
    # Counted out with no branch, since a processor cannot guess which tie will win.
    chosen = first = state * method.actions
    skip = pick(random_bits(bits, 0), count_best(method, memory, state))
    for action in range(method.actions - 1):
        skip -= is_best(method, memory, state, first + action)
        chosen += skip >= 0
    return chosen


@inlined
def least_tried(method: Method, memory: Memory, state: int) -> int:
    least = state * method.actions
    for pair in range(least, least + method.actions):
        if memory.count[pair] < memory.count[least]:
            least = pair
    return least


@inlined
def chance_of(method: Method, memory: Memory, state: int, pair: int, epsilon: float) -> float:
    """The probability that `epsilon_greedy` returns `pair`."""
    if not is_best(method, memory, state, pair):
        return epsilon / method.actions
    return epsilon / method.actions + (1 - epsilon) / count_best(method, memory, state)


@inlined
def is_best(method: Method, memory: Memory, state: int, pair: int) -> bool:
    greedy = memory.greedy[at(state)]
    best = greedy & PAIR
    eligible = (greedy >= UNKNOWN) | is_candidate(method, memory, pair)
    ties = (greedy & TIED > 0) & (pair > best) & (memory.q[at(pair)] == memory.q[at(best)])
    return bool((pair == best) | (ties & eligible))


@inlined
def count_best(method: Method, memory: Memory, state: int) -> int:
    ties = 0
    for action in range(method.actions):
        ties += is_best(method, memory, state, state * method.actions + action)
    return ties


@inlined
def is_candidate(method: Method, memory: Memory, pair: int) -> bool:
    return bool(method.trusts_first_values or memory.count[at(pair)] > 0)


@inlined
def improve(method: Method, memory: Memory, state: int) -> None:
    """Make the policy greedy in `state`."""
    first = state * method.actions
    known = False
    for action in range(method.actions):
        known |= is_candidate(method, memory, first + action)
    best, best_value = first, -np.inf
    for action in range(method.actions):
        pair = first + action
        value = memory.q[at(pair)] if not known or is_candidate(method, memory, pair) else -np.inf
        if value > best_value:
            best, best_value = pair, value
        elif value == best_value:
            best |= TIED
    memory.greedy[at(state)] = best if known else best | UNKNOWN


@inlined
def is_unknown(memory: Memory, state: int) -> bool:
    return bool(memory.greedy[at(state)] >= UNKNOWN)


@inlined
def value_of(memory: Memory, state: int) -> float:
    if is_unknown(memory, state):
        return -np.inf
    return float(memory.q[at(memory.greedy[at(state)] & PAIR)])
