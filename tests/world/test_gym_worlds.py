from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from mcterm.errors import McTermError
from mcterm.maze.model import MOVES, Tile
from mcterm.world.environment import Environment, environment_of
from mcterm.world.gym_worlds import gym_world
from tests.world.making import TAXI, outcomes


def opened(env, **options):
    return gym_world(Environment(env, options) if isinstance(env, str) else environment_of(env), 6)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake-v1", {"desc": ["SFFHF", "FHFFG"], "is_slippery": False}),
        ("FrozenLake8x8-v1", {}),
        ("CliffWalking-v1", {}),
        ("CliffWalking-v1", {"is_slippery": True}),
        (TAXI, {}),
        (TAXI, {"is_rainy": True}),
    ],
)
def test_a_published_table_is_copied_exactly(env_id, options):
    env = gym.make(env_id, **options)
    world, game = opened(env_id, **options), env.unwrapped
    table = world.table
    for state, action in np.ndindex(table.states, table.actions):
        expected, found = Counter(), Counter()
        for chance, after, reward, ends in game.P[int(world.position[state])][action]:
            expected[after, reward, ends] += chance
        for chance, after, reward in outcomes(table, state, action):
            found[world.position[after], reward, after >= table.states] += chance
        assert found == pytest.approx(+expected)
    assert table.start_chance == pytest.approx(
        game.initial_state_distrib[world.position[table.starts]]
    )
    assert table.start_chance.sum() == pytest.approx(1)
    assert world.time_limit == env.spec.max_episode_steps


@pytest.mark.parametrize(
    ("env_id", "options", "shape", "danger", "dangers"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, (4, 4), Tile.PIT, 4),
        ("CliffWalking-v1", {}, (4, 12), Tile.CLIFF, 10),
    ],
)
def test_grids_are_mazes_whose_arrows_point_the_right_way(env_id, options, shape, danger, dangers):
    world = opened(env_id, **options)
    assert world.map is world
    assert (world.shape, len(world.maze.find(danger))) == (shape, dangers)
    for action, direction in enumerate(world.directions):
        [(_, after, _)] = outcomes(world.table, world.state_at((1, 2)), action)
        assert world.label(after) == tuple(np.add((1, 2), MOVES[direction]))


@pytest.mark.parametrize(
    ("env_id", "options"), [("CartPole-v1", {}), (TAXI, {"fickle_passenger": True})]
)
def test_no_table_is_used_where_none_tells_the_whole_story(env_id, options):
    assert opened(env_id, **options).table is None


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        ("Pendulum-v1", {}, "Box actions"),
        ("Nowhere-v1", {}, "cannot make Nowhere-v1"),
        ("FrozenLake-v1", {"thick": True}, "unexpected keyword argument 'thick'"),
    ],
)
def test_what_cannot_be_made_or_learned_is_refused(env_id, options, message):
    with pytest.raises(McTermError, match=message):
        opened(env_id, **options)


class Showing(gym.Env):
    """Shows samples of a space."""

    action_space = spaces.Discrete(2)

    def __init__(self, space):
        self.observation_space = space
        space.seed(0)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (spaces.Text(5), "Text observations"),
        (spaces.Tuple([spaces.Discrete(2), spaces.Sequence(spaces.Discrete(2))]), "Sequence obs"),
        (spaces.Box(0, 255, (84, 84), np.uint8), "7,056 numbers"),
    ],
)
def test_an_unsupported_space_is_named(space, message):
    with pytest.raises(McTermError, match=message):
        opened(Showing(space))


def test_buckets_come_from_the_quartiles_and_whole_numbers_are_kept():
    space = spaces.Dict(level=spaces.Box(0, 8, (1,)), room=spaces.Discrete(500))
    world = opened(Showing(space))
    # Quartiles of 2 and 6, widened to 0 and 8, put the edges at 0, 2, 4, 6 and 8.
    keys = [world.key({"level": [level], "room": 321}) for level in (-1, 1, 3, 5, 7, 1e9)]
    assert keys == [(bucket, 321) for bucket in range(6)]
