import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import BlackjackEnv, FrozenLakeEnv, blackjack
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import mcterm
from tests.world.environments import Corridor, lake, opened
from tests.world.making import TAXI

step, reset = FrozenLakeEnv.step, FrozenLakeEnv.reset


def remapped(env, action):
    return step(env, (action + 1) % 4)


def paid_ten(env, action):
    observation, reward, *rest = step(env, action)
    return observation, 10 * reward, *rest


def never_ending(env, action):
    observation, reward, _, *rest = step(env, action)
    return observation, reward, reward > 0, *rest


def steadier(env, action):
    """Each outcome is one that P lists, but the intended one comes more often."""
    if env.np_random.random() < 0.15:
        _, env.s, reward, ends = env.P[env.s][action][1]
        return env.s, reward, ends, False, {}
    return step(env, action)


def tiring(env, action):
    env.moves = getattr(env, "moves", 0) + 1
    observation, reward, ends, *rest = step(env, action)
    ends = ends or env.moves == 300
    env.moves *= not ends
    return observation, reward, ends, *rest


def elsewhere(env, **given):
    reset(env, **given)
    env.s = 2 if env.np_random.random() < 0.02 else 0
    return env.s, {}


FAR = generate_random_map(16, 0.8, seed=1)


@pytest.mark.parametrize(
    ("env", "why"),
    [
        (lake(remapped, is_slippery=False), "disagrees with its P"),
        (lake(remapped), "disagrees with its P"),
        (
            lake(paid_ten, is_slippery=False),
            "reward 10 and the end, where P has state 15, reward 1",
        ),
        (lake(never_ending), "and the end"),
        (lake(steadier), "probabilities of action"),
        (lake(tiring, is_slippery=False), "and the end, where P"),
        (lake(reset=elsewhere), "can start in state 2"),
        pytest.param(lake(paid_ten, desc=FAR), "P", marks=pytest.mark.slow),
        (wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda r: r - 1), "reward -1"),
        (wrappers.FlattenObservation(gym.make("FrozenLake-v1")), "Discrete"),
        (gym.make(TAXI, fickle_passenger=True), "disagrees with its P"),
        (wrappers.TransformReward(gym.make("Blackjack-v1"), abs), "rules of Gymnasium's Blackjack"),
    ],
)
def test_an_environment_that_departs_from_its_table_is_stepped(env, why):
    world = opened(env)
    assert world.table is None
    assert why in world.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"is_slippery": False}, {"desc": FAR}])
def test_a_subclass_that_only_looks_on_keeps_its_table(options):
    world = opened(lake(lambda env, action: step(env, action), **options))
    plain = opened("FrozenLake-v1", **options)
    np.testing.assert_array_equal(world.table.next_state, plain.table.next_state)
    assert (world.notes, world.map.directions) == ((), (3, 2, 1, 0))


def test_blackjack_keeps_its_table_only_with_its_own_rules(monkeypatch):
    assert opened(wrappers.RecordEpisodeStatistics(gym.make("Blackjack-v1"))).table
    assert opened(type("Named", (BlackjackEnv,), {})()).table
    monkeypatch.setattr(blackjack, "deck", list(range(1, 11)))
    assert opened("Blackjack-v1").table is None


def corridor(form, first_action=0):
    env = Corridor(first_action)
    actions = range(first_action, first_action + 2)
    rows = [[[env.outcome(state, action)] for action in actions] for state in range(5)]
    keyed = {state: dict(zip(actions, row, strict=True)) for state, row in enumerate(rows)}
    env.P = {
        "dict": keyed,
        "list": rows,
        "array": np.array(rows),
        "objects": np.array(rows, object),
        "no terminal rows": {state: keyed[state] for state in range(4)},
        "empty terminal rows": [*rows[:4], [[], []]],
        "a live row missing": {state: keyed[state] for state in range(3)},
        "probabilities alone": np.full((5, 2, 5), 0.2),
        "too likely": [[[(2.0, *outcome[1:])] for (outcome,) in row] for row in rows],
    }[form]
    return env


@pytest.mark.parametrize("first_action", [0, 1])
@pytest.mark.parametrize(
    "form", ["dict", "list", "array", "objects", "no terminal rows", "empty terminal rows"]
)
def test_every_form_of_a_true_table_is_used(form, first_action):
    world = opened(corridor(form, first_action))
    assert world.table.next_state.tolist() == [[0, 1], [0, 2], [1, 3], [2, 4]]
    assert world.action_names == (str(first_action), str(first_action + 1))


@pytest.mark.parametrize(
    ("form", "why"),
    [
        ("a live row missing", "P[3][0] is missing"),
        ("probabilities alone", "is not a list of (probability"),
        ("too likely", "do not add up to 1"),
    ],
)
def test_a_table_that_cannot_be_read_is_stepped(form, why):
    world = opened(corridor(form))
    assert world.table is None
    assert why in world.notes[0]


@pytest.mark.slow
def test_the_policy_learned_on_remapped_actions_wins_in_the_environment_itself():
    env = lake(remapped, is_slippery=False)
    run = mcterm.train(env, steps=20_000)
    policy = dict(zip(run.task.world.numbers, run.policy.tolist(), strict=True))
    rewards, (observation, _) = [], env.reset()
    for _ in range(6):
        observation, reward, *_ = env.step(policy[observation,])
        rewards.append(reward)
    assert rewards == [0, 0, 0, 0, 0, 1]
    assert run.evaluate().verdict.startswith("wins in 6 moves")
    assert run.task.world.map.directions == (2, 1, 0, 3)
