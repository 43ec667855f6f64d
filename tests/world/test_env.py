import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from mcterm.errors import McTermError
from mcterm.maze.bundled import bundled_mazes
from tests.world.making import DOWN, LEFT, RIGHT, UP, maze


def make(maze, **options):
    return gym.make("mcterm.env:Maze-v0", maze=maze, **options)


@pytest.mark.parametrize("name", bundled_mazes())
def test_check_env_has_nothing_to_say(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = make(name, render_mode="ansi")
        check_env(env.unwrapped)
    assert env.reset(seed=0)[0] in env.observation_space


def test_the_shortest_route_through_the_dyna_maze():
    env = make("dyna")
    assert env.reset() == (2 * 9, {"cell": (2, 0)})
    route = [DOWN, DOWN, RIGHT, RIGHT, RIGHT, UP, *[RIGHT] * 5, UP, UP, UP]
    steps = [env.step(action) for action in route]
    assert [step[1:4] for step in steps[:-1]] == [(-1, False, False)] * 13
    assert steps[-1] == (8, -1, True, False, {"cell": (0, 8)})


def test_a_time_limit_truncates_and_a_pit_terminates():
    env = make(maze("HS.G"), max_episode_steps=2)
    env.reset()
    assert [env.step(UP)[2:4] for _ in range(2)] == [(False, False), (False, True)]
    env.reset()
    assert env.step(LEFT)[1:4] == (-100, True, False)


def test_a_cliff_ends_nothing():
    env = make("cliff")
    start, _ = env.reset()
    assert env.step(RIGHT)[:4] == (start, -100, False, False)


def test_render_shows_the_robot_and_the_guard_where_they_are():
    env = make(maze("S...M #G###"), render_mode="ansi")
    env.reset()
    assert env.render() == "@ . . . M\n##G ######\n"
    observation, *_ = env.step(RIGHT)
    assert env.render() == "S @ . M .\n##G ######\n"
    assert (observation, env.observation_space.n) == (1 * 6 + 1, 10 * 6)
    assert env.step(RIGHT)[2:4] == (True, False)


def test_render_draws_thin_walls():
    env = make("contest", render_mode="ansi")
    env.reset()
    text = env.render()
    assert (len(text.splitlines()), text.count("@")) == (33, 1)


def walk(seed):
    env = make("starts", slip=0.4)
    return [env.reset(seed=seed)[0], *(env.step(move % 4)[0] for move in range(60))]


def test_one_seed_gives_one_walk():
    assert walk(1) == walk(1) != walk(2)


def test_slips_come_as_often_as_asked():
    env = make(maze("... .S. ..G"), slip=0.3)
    env.reset(seed=0)
    landed = []
    for _ in range(3000):
        env.reset()
        landed.append(env.step(UP)[0])
    shares = np.bincount(landed, minlength=9) / len(landed)
    assert shares == pytest.approx([0, 0.7, 0, 0.15, 0, 0.15, 0, 0, 0], abs=0.03)


def test_a_file_with_another_start_and_goal(tmp_path):
    path = tmp_path / "maze.txt"
    path.write_text("S...\n...G\n")
    env = make(path, start=(1, 0), goal=(1, 1), goal_reward=5)
    assert env.reset()[0] == 4
    assert env.step(RIGHT)[:3] == (5, 5, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maze": "dyna", "slip": 2}, "slip must be"),
        ({"maze": "dyna", "gamma": 0.9}, "not 'gamma'"),
        ({"maze": "no-such-maze.txt"}, "no-such-maze.txt"),
        ({"maze": maze("S.G"), "start": (0, 1)}, "only when a maze file"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(McTermError, match=message):
        make(**options)


@pytest.mark.parametrize("action", [-1, 4, 1.5, "up"])
def test_a_bad_action_is_refused(action):
    env = make("dyna").unwrapped
    env.reset()
    with pytest.raises(gym.error.InvalidAction):
        env.step(action)
