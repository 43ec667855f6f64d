"""Playing a fixed policy without learning, on random numbers of its own."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.kernels import kernel
from mcterm.learn.compiling.plain import inlined
from mcterm.learn.randomness import EVALUATION, START_DRAW, draw_many, random_bits, random_state_of
from mcterm.learn.simulator import Simulator, first_state, simulate, step, step_many
from mcterm.world.table import Floats, Table

STEPS_A_CALL = 20_000
# From this many episodes NumPy is quick enough, and nothing need be compiled.
MANY_EPISODES = 500


class Samples(NamedTuple):
    returns: Floats  # [episode]
    lengths: NDArray[np.int64]  # [episode]
    last_states: NDArray[np.int64]  # [episode]
    visits: NDArray[np.int64]  # [state]
    first_walk: NDArray[np.int64]  # the states of the first episode


def sample(
    chain: Table, episodes: int, limit: int, gamma: float, final_gamma: float | None, seed: int
) -> Samples:
    """Episodes of `table.under(policy)`, each cut off after `limit` moves."""
    samples = Samples(
        np.zeros(episodes),
        np.zeros(episodes, np.int64),
        np.zeros(episodes, np.int64),
        np.zeros(chain.states, np.int64),
        np.zeros(limit + 1, np.int64),
    )
    gammas = float(gamma), float(gamma if final_gamma is None else final_gamma)
    arguments = simulate(chain, np.empty(0, np.int32)), chain.move.shape[1], *gammas, seed, samples
    if episodes >= MANY_EPISODES:
        _play_together(*arguments)
    else:
        play, played = kernel(_play, None, *arguments, 0), 0
        while played < episodes:
            played = play(*arguments, played)
    return samples._replace(first_walk=samples.first_walk[: samples.lengths[0] + 1])


@inlined
def _play(
    _: None,
    world: Simulator,
    outcomes: int,
    gamma: float,
    final_gamma: float,
    seed: int,
    samples: Samples,
    episode: int,
) -> int:
    """Play some episodes from number `episode` on, and return the number of the next."""
    steps = 0
    while episode < len(samples.returns) and steps < STEPS_A_CALL:
        random_state = random_state_of(seed, EVALUATION, episode)
        state, length, discount = first_state(world, random_bits(random_state, START_DRAW)), 0, 1.0
        while state < world.states and length + 1 < len(samples.first_walk):
            samples.visits[state] += 1
            if episode == 0:
                samples.first_walk[length] = state
            state, reward = step(world, state, 1, outcomes, random_bits(random_state, length))
            if state >= world.states and final_gamma != gamma:
                discount = final_gamma ** float(length)
            samples.returns[episode] += discount * reward
            discount = discount * gamma if discount > 1e-300 else 0.0
            length += 1
        samples.lengths[episode], samples.last_states[episode] = length, state
        if episode == 0:
            samples.first_walk[length] = state
        episode, steps = episode + 1, steps + length
    return episode


def _play_together(
    world: Simulator, outcomes: int, gamma: float, final_gamma: float, seed: int, samples: Samples
) -> None:
    """The same episodes as `_play`, each move made in all of them at once."""
    episodes = np.arange(len(samples.returns))
    random_states: Any = random_state_of(seed, EVALUATION, episodes.astype(np.uint64))  # type: ignore[arg-type]
    bits = random_bits(random_states, START_DRAW)
    states = draw_many(world.start_aliases, 0, len(world.start_aliases) // 3, bits)
    samples.first_walk[0], discount = states[0], 1.0
    for move in range(len(samples.first_walk) - 1):
        np.add.at(samples.visits, states, 1)
        states, rewards = step_many(world, states, outcomes, random_bits(random_states, move))
        goes_on = states < world.states
        last_discount = discount if final_gamma == gamma else final_gamma ** float(move)
        samples.returns[episodes] += np.where(goes_on, discount, last_discount) * rewards
        samples.lengths[episodes], samples.last_states[episodes] = move + 1, states
        if episodes[0] == 0:
            samples.first_walk[move + 1] = states[0]
        discount = discount * gamma if discount > 1e-300 else 0.0
        episodes, states, random_states = episodes[goes_on], states[goes_on], random_states[goes_on]
        if not len(episodes):
            return
