"""Environments as people write them, sound and faulty."""

import random

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv

from mcterm.world.environment import Environment, environment_of
from mcterm.world.gym_worlds import gym_world


def opened(env, seed=0, **options):
    found = Environment(env, options, seed) if isinstance(env, str) else environment_of(env)
    return gym_world(found, 6)


class Corridor(gym.Env):
    """Five cells, from 0 to a goal at 4. It keeps its state in `at`, and `P` is left to others."""

    observation_space = spaces.Discrete(5)

    def __init__(self, first_action=0):
        self.action_space = spaces.Discrete(2, start=first_action)

    def outcome(self, state, action):
        after = state + 1 if action > self.action_space.start else max(0, state - 1)
        return 1.0, after, -1.0, after == 4

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        return self.at, {}

    def step(self, action):
        assert action in self.action_space
        _, self.at, reward, ends = self.outcome(self.at, action)
        return self.at, reward, ends, False, {}


class Gusty(Corridor):
    """A gust may reverse a move. `source` says where its chance comes from."""

    def __init__(self, source):
        super().__init__()
        self.source = source
        self.rng = {"legacy": np.random.RandomState, "python": random.Random}.get(
            source, np.random.default_rng
        )()

    def reset(self, *, seed=None, options=None):
        if self.source == "np_random" and seed is not None:
            self.np_random = np.random.RandomState(seed)
        self.at = 0
        return self.at, {}

    def step(self, action):
        shared = {"numpy global": np.random, "python global": random}
        rng = self.np_random if self.source == "np_random" else shared.get(self.source, self.rng)
        return super().step(1 - action if rng.random() < 0.3 else action)


def lake(step=None, reset=None, **options):
    """A FrozenLake subclass that keeps its parent's P and overrides what is given."""
    methods = {name: method for name, method in (("step", step), ("reset", reset)) if method}
    return type("Lake", (FrozenLakeEnv,), methods)(**options)
