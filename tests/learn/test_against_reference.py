"""The compiled learner and a plain one, given the same episodes, come to the same Q."""

import gymnasium as gym
import numpy as np
import pytest

import mcterm
from mcterm.learn.memory import CUT_OFF, TERMINATED
from tests.learn.reference import Hidden, Reference, next_episode
from tests.world.making import maze, outcomes

MAZE = maze("S.~. .#C. H..G")
CUT = {"step_limit": 12, "limit_penalty": -7}
FALLING = {"step_size": 0.3, "step_size_end": 0.05, "step_size_episodes": 90}
VARIANTS = {
    "first-visit": CUT,
    "every-visit": {"visits": "every", **CUT},
    "last-visit": {"visits": "last", **CUT},
    "switch": {"switch_after": 20, **CUT},
    "prior": {"prior": "goal", "initial_q": -3, "prior_weight": 2.5},
    "exploring starts": {"starts": "exploring"},
    "constant": {"update": "constant", "step_size": 0.2},
    "falling": {"update": "constant", **FALLING},
    "batch": {"batch": 3},
    "constant batch": {"update": "constant", "batch": 4, **CUT},
    "best": {"update": "best", "visits": "every", **CUT},
    "final gamma": {"final_gamma": 0.6, "goal_reward": 10, **CUT},
    "ordinary": {"importance": "ordinary", **CUT},
    "weighted": {"importance": "weighted", **CUT},
    "q-learning": {"update": "q-learning", **CUT},
    "sarsa": {"update": "sarsa", **FALLING},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_same_episodes_give_the_same_q(variant):
    # Unequal first values keep rounding from deciding which actions tie.
    first_q = np.random.default_rng(0).random((3, 4, 4)) * variant.startswith(("ord", "weigh"))
    options = {"epsilon": 0.4, "gamma": 0.9, "initial_q": first_q, "prior_weight": 0}
    run = mcterm.open_run(MAZE, preset="textbook", **options | VARIANTS[variant])
    settings, table = run.task.settings, run.task.world.table
    reference, endings = Reference(settings, run.learner.q), set()
    for _ in range(150):
        played = next_episode(run)
        reference.learn(played)
        endings.add(played.ending)
        assert_follows_the_rules(played, table, settings.limit_penalty)
        np.testing.assert_allclose(run.learner.q, reference.q, rtol=1e-9, atol=1e-9)
    assert TERMINATED in endings
    assert CUT_OFF in endings or not settings.limit_penalty
    assert (run.learner.q != reference.first_q).mean() > 0.4


def assert_follows_the_rules(played, table, penalty=0):
    rewards = played.rewards.copy()
    rewards[-1] -= penalty * (played.ending != TERMINATED)
    for time, action in enumerate(played.actions):
        possible = [outcome[1:] for outcome in outcomes(table, played.states[time], action)]
        assert (played.states[time + 1], rewards[time]) in possible
    assert (played.ending == TERMINATED) == (played.states[-1] >= table.states)


@pytest.mark.slow
def test_with_frontier_starts_q_is_the_best_return_that_was_sampled():
    run = mcterm.open_run("mud", starts="frontier")
    reference = Reference(run.task.settings, run.learner.q)
    for _ in range(2000):
        played = next_episode(run)
        assert_follows_the_rules(played, run.task.world.table)
        reference.learn(played)
    assert run.is_optimal
    np.testing.assert_array_equal(run.learner.q, reference.q)


@pytest.mark.parametrize("update", ["average", "q-learning", "sarsa"])
def test_a_stepped_environment_is_learned_by_the_same_rules(update):
    env = gym.make(
        "mcterm.env:Maze-v0", maze="open4", max_episode_steps=10_000 if update == "sarsa" else 15
    )
    run = mcterm.open_run(Hidden(env), update=update, epsilon=0.4)
    reference = Reference(run.task.settings, np.zeros((15, 4)))
    for _ in range(100):
        reference.learn(next_episode(run))
    assert run.task.world.table is None
    np.testing.assert_allclose(run.q, reference.q)


@pytest.mark.parametrize("world", ["dyna", "guard", "cliff"])
@pytest.mark.parametrize("step_limit", [None, 9])
@pytest.mark.parametrize("starts", ["frontier", "on-foot"])
def test_the_tuned_loops_change_nothing_but_speed(world, step_limit, starts):
    """Watching for a stall that never comes makes every move take the full loop."""
    quick, full = (
        mcterm.train(world, episodes=600, starts=starts, step_limit=step_limit, stall_moves=moves)
        for moves in (0, 10**6)
    )
    assert quick.steps == full.steps
    np.testing.assert_array_equal(quick.q, full.q)
    np.testing.assert_array_equal(quick.visits, full.visits)
