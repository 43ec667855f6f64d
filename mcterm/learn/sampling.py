"""Playing a fixed policy without learning, on dice of its own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling import compiled
from mcterm.learn.dice import roll
from mcterm.learn.simulator import Simulator, first_state, simulate, step
from mcterm.world.table import Floats, Table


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
    world = simulate(chain, np.empty(0, np.int32))
    final_gamma = gamma if final_gamma is None else final_gamma
    _play(world, chain.move.shape[1], gamma, final_gamma, seed, samples)
    return samples._replace(first_walk=samples.first_walk[: samples.lengths[0] + 1])


@compiled
def _play(
    world: Simulator, outcomes: int, gamma: float, final_gamma: float, seed: int, samples: Samples
) -> None:
    for episode in range(len(samples.returns)):
        luck = roll(roll(np.uint64(seed), 1), episode)
        state, length, discount = first_state(world, roll(luck, -2)), 0, 1.0
        while state < world.states and length + 1 < len(samples.first_walk):
            samples.visits[state] += 1
            if episode == 0:
                samples.first_walk[length] = state
            state, reward = step(world, state, 1, outcomes, roll(luck, length))
            if state >= world.states and final_gamma != gamma:
                discount = final_gamma**length
            samples.returns[episode] += discount * reward
            discount = discount * gamma if discount > 1e-300 else 0.0
            length += 1
        samples.lengths[episode], samples.last_states[episode] = length, state
        if episode == 0:
            samples.first_walk[length] = state
