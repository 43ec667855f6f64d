"""Q-learning and SARSA. They bootstrap, so they are not Monte Carlo: they are here to compare."""

from collections.abc import Callable
from functools import cache

from mcterm.learn.compiling import at, compiled, inlined
from mcterm.learn.dice import Luck
from mcterm.learn.memory import Episode, Memory
from mcterm.learn.method import Q_LEARNING, SARSA, Method, Rules, step_size_at
from mcterm.learn.policy import choose, improve, value_of
from mcterm.learn.updates import record, update


@inlined
def bootstraps(method: Method) -> bool:
    return method.update in (Q_LEARNING, SARSA)


@inlined
def learn_and_choose(
    method: Method,
    rules: Rules,
    memory: Memory,
    episode: Episode,
    move: int,
    state: int,
    epsilon: float,
    step_size: float,
    luck: Luck,
) -> int:
    """Learn from `move`, which led to `state`, and return the next pair."""
    if method.update == Q_LEARNING:
        learn_from_move(method, rules, memory, episode, move, value_of(memory, state), step_size)
    pair = choose(method, memory, state, epsilon, luck)
    if method.update == SARSA:
        learn_from_move(method, rules, memory, episode, move, memory.q[at(pair)], step_size)
    return pair


@inlined
def learn_from_move(
    method: Method,
    rules: Rules,
    memory: Memory,
    episode: Episode,
    move: int,
    future: float,
    step_size: float,
) -> None:
    """Q(S, A) ← Q(S, A) + α(R + γ·future − Q(S, A)).

    The future is max Q(S′, ·) for Q-learning, Q(S′, A′) for SARSA, and 0 after the last state.
    """
    pair = episode.pairs[at(move)]
    before, target = memory.q[pair], episode.rewards[at(move)] + rules.gamma * future
    update(method, rules, memory, pair, target, 1.0, step_size)
    improve(method, memory, pair // method.actions)
    if len(episode.trace):
        record(memory, episode, move, target, before)


@cache
def mover(method: Method) -> Callable[..., None]:
    """The update for one move, compiled for episodes that are played in Python."""

    def learn(
        rules: Rules,
        memory: Memory,
        episode: Episode,
        move: int,
        state: int,
        next_pair: int,
        number: int,
    ) -> None:
        future = memory.q[next_pair] if method.update == SARSA else value_of(memory, state)
        learn_from_move(method, rules, memory, episode, move, future, step_size_at(rules, number))

    return compiled(learn)
