"""Learning Gymnasium's environments, and playing the real ones with what was learned."""

import gymnasium as gym
import numpy as np
import pytest

import mcterm
from tests.world.making import TAXI


def real_returns(name, act, episodes, **options):
    env, returns = gym.make(name, **options), np.zeros(episodes)
    env.reset(seed=0)
    for episode in range(episodes):
        observation, over = env.reset()[0], False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(act(observation))
            returns[episode] += reward
            over = terminated or truncated
    return returns


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_blackjack_ends_within_a_thousandth_of_the_optimal_return(seed):
    run = mcterm.train("Blackjack-v1", seed=seed)
    assert run.showing().mean_return == pytest.approx(-0.04311, abs=0.001)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_slippery_frozen_lake_8x8_ends_within_two_per_cent(seed):
    run = mcterm.train("FrozenLake8x8-v1", seed=seed)
    assert run.showing().mean_return == pytest.approx(0.414640, rel=0.02)


@pytest.mark.slow
def test_the_policy_wins_as_often_on_the_real_frozen_lake():
    policy = mcterm.train("FrozenLake-v1").policy.ravel().tolist()
    assert real_returns("FrozenLake-v1", policy.__getitem__, 500).mean() == pytest.approx(
        0.74, abs=0.08
    )


def test_the_policy_walks_the_real_cliff():
    policy = mcterm.train("CliffWalking-v1").policy.ravel().tolist()
    assert real_returns("CliffWalking-v1", policy.__getitem__, 1).tolist() == [-13]


@pytest.mark.parametrize("options", [{}, {"is_rainy": True}])
@pytest.mark.slow
def test_the_policy_drives_the_real_taxi(options):
    run = mcterm.train(TAXI, env_options=options)
    assert run.stop == "optimal"
    returns = real_returns(TAXI, run.policy.tolist().__getitem__, 300, **options)
    error = returns.std() / np.sqrt(len(returns))
    assert returns.mean() == pytest.approx(run.task.referee.best.mean_return, abs=4 * error)


@pytest.mark.slow
def test_cart_pole_lasts_five_times_as_long_as_at_random():
    run = mcterm.train("CartPole-v1", steps=150_000)
    tried = run.evaluate()
    assert tried.random.length.value == pytest.approx(22, abs=4)
    assert tried.greedy.length.low > 5 * tried.random.length.value
    # Only the states that were met have a row.
    assert len(run.q) == len(run.learner.numbers) < 6**4


class Offset(gym.Env):
    """Actions are -1, 0 and 1. It pays for the one that it shows."""

    action_space = observation_space = gym.spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = int(self.np_random.integers(-1, 2))
        return self.shown, {}

    def step(self, action):
        return self.shown, float(action == self.shown), True, False, {}


def test_spaces_that_do_not_start_at_zero(monkeypatch):
    monkeypatch.setitem(
        gym.registry, "Offset-v0", gym.envs.registration.EnvSpec("Offset-v0", Offset)
    )
    assert mcterm.train("Offset-v0", episodes=300).evaluate().greedy.mean_return.value == 1


def test_a_schedule_that_was_asked_for_is_kept():
    settings = mcterm.open_run("CartPole-v1", epsilon_schedule="stepped").task.settings
    assert (settings.epsilon, settings.epsilon_schedule) == (0.5, "stepped")
