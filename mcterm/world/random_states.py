"""The random states of an environment, wherever its author keeps them."""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.random import Generator, RandomState, bit_generator

RandomSource = Generator | RandomState | random.Random

# What `np.random.rand` and its like draw from.
_NUMPY_GLOBAL: RandomState = np.random.mtrand._rand
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Within it, global and unseeded generators follow `seed`.

    `gymnasium.make` takes no seed, and some constructors draw a map at random.
    """
    numpy_module: Any = bit_generator
    with _ONE_AT_A_TIME:
        python_state, numpy_state = random.getstate(), _NUMPY_GLOBAL.get_state()
        entropy, numpy_module.randbits = numpy_module.randbits, random.Random(seed).getrandbits
        seed_globals(seed)
        try:
            yield
        finally:
            numpy_module.randbits = entropy
            random.setstate(python_state)
            _NUMPY_GLOBAL.set_state(numpy_state)


def seed_globals(seed: int) -> None:
    random.seed(seed)
    _NUMPY_GLOBAL.seed(seed % 2**32)


def global_states() -> str:
    """It differs after anything has drawn from Python's or NumPy's global generator."""
    return _as_json([random.getstate(), _state_of(_NUMPY_GLOBAL)])


def layers(env: gym.Env[Any, Any]) -> Iterator[gym.Env[Any, Any]]:
    """Each wrapper from the outside in, and then the environment itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env


def seed_python_generators(env: gym.Env[Any, Any], seed: int) -> None:
    """`random.Random()` takes its seed from the system, where `seeded` cannot reach."""
    for name, source in _sources(env).items():
        if isinstance(source, random.Random):
            source.seed(f"{seed} {name}")


def own_states(env: gym.Env[Any, Any]) -> str:
    """The states of the generators that it holds, as JSON."""
    return _as_json({name: _state_of(source) for name, source in _sources(env).items()})


def restore_own_states(env: gym.Env[Any, Any], states: str) -> None:
    saved, sources = json.loads(states), _sources(env)
    for name in saved.keys() & sources.keys():
        source, state = sources[name], saved[name]
        if isinstance(source, Generator):
            source.bit_generator.state = state
        elif isinstance(source, RandomState):
            source.set_state(state)
        else:
            source.setstate((state[0], tuple(state[1]), state[2]))


def _sources(env: gym.Env[Any, Any]) -> dict[str, RandomSource]:
    return {
        f"{type(layer).__name__}.{name}": value
        for layer in layers(env)
        for name, value in vars(layer).items()
        if isinstance(value, RandomSource)
    }


def _state_of(source: RandomSource) -> Any:
    if isinstance(source, Generator):
        return source.bit_generator.state
    return source.get_state(legacy=False) if isinstance(source, RandomState) else source.getstate()


def _as_json(states: object) -> str:
    return json.dumps(states, default=np.ndarray.tolist)
