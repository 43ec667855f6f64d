import re
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcterm
from mcterm.errors import McTermError
from mcterm.maze.bundled import bundled_mazes
from tests.world.environments import opened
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
        ({"maze": "dyna", "epsilon": 0.9}, "not 'epsilon'"),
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


def value_iteration(env, gamma):
    """As homework has it, with no look at `terminated`."""
    table, values = env.unwrapped.P, np.zeros(env.observation_space.n)
    for _ in range(200):
        q = [
            [sum(p * (r + gamma * values[s2]) for p, s2, r, _ in table[s][a]) for a in table[s]]
            for s in range(len(table))
        ]
        values = np.max(q, axis=1)
    return values, np.argmax(q, axis=1)


@pytest.mark.parametrize(
    ("name", "gamma", "published"),
    [
        ("dyna", 1, -14),
        ("cliff", 1, -13),
        ("windy", 1, -15),
        ("russell", 1, 0.705),
        ("bridge", 0.9, -17.28),
        ("jumps", 0.9, 21.98),
    ],
)
def test_value_iteration_on_p_gives_the_published_value(name, gamma, published):
    env = make(name)
    values, _ = value_iteration(env, gamma)
    assert values @ env.unwrapped.initial_state_distrib == pytest.approx(published, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lake", "guard", "keys", "russell", "starts", "racetrack"])
def test_p_is_what_step_does(name):
    world = opened(gym.wrappers.TransformReward(make(name), float))
    assert (world.notes, world.table.states) == ((), make(name).unwrapped.world.table.states)


def test_as_a_world_it_has_its_maze_s_table_and_map():
    world = opened("mcterm.env:Maze-v0", maze="keys")
    assert world.map.maze == make("keys").unwrapped.world.maze


def test_the_time_limit_suits_the_maze_unless_one_is_given():
    assert [make(name).spec.max_episode_steps for name in ("open4", "dyna")] == [100, 4 * 47]
    assert make("open4", slip=0.5).spec.max_episode_steps == 10 * 6 * 4
    assert make("dyna", step_limit=7).spec.max_episode_steps == 7
    assert make("dyna", max_episode_steps=5000).spec.max_episode_steps == 5000
    assert make("dyna", max_episode_steps=-1).spec.max_episode_steps is None
    env = gym.make(make("jumps").spec)
    env.reset()
    assert [env.step(UP)[3] for _ in range(100)] == [False] * 99 + [True]


def test_a_maze_may_be_text_rows_or_an_array():
    for given in ("S.\n#G", ["S.", "#G"], np.array([["S", "."], ["#", "G"]])):
        assert make(given).unwrapped.desc.tolist() == [[b"S", b"."], [b"#", b"G"]]


@pytest.mark.parametrize("name", bundled_mazes())
def test_pictures_keep_an_even_size_and_show_the_robot_in_its_cell(name):
    env = make(name, render_mode="rgb_array")
    env.reset(seed=0)
    first, (row, col) = env.render(), env.step(RIGHT)[4]["cell"]
    image, size = env.render(), len(first) // env.unwrapped.nrow
    assert (image.shape, image.dtype, size % 2) == (first.shape, np.uint8, 0)
    assert image[row * size + size // 2, col * size + size // 2].tolist() == [255, 45, 149]


def test_it_can_be_vectorised_and_its_frames_collected():
    envs = gym.make_vec("mcterm.env:Maze-v0", 2, maze="open4", render_mode="rgb_array")
    assert envs.reset(seed=0)[0].tolist() == [0, 0]
    env = make("open4", render_mode="rgb_array_list")
    env.reset()
    env.step(RIGHT)
    assert len(env.render()) == 2


def test_the_examples_in_the_manual_run():
    page, names = (Path(__file__).parents[2] / "docs/gymnasium.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(re.sub(r"(?m)^(\S.*?) +# = (.*)$", r"assert (\1) == (\2), \1", block), names)
    assert len(names["V"]) == 3 * 4 + 1


def test_as_a_world_it_keeps_the_discount_of_its_file():
    env = make("bridge")
    assert env.unwrapped.gamma == 0.9
    assert mcterm.open_run(env).task.referee.best.mean_return == pytest.approx(-17.28)
    assert mcterm.open_run(env, gamma=0.5).task.settings.gamma == 0.5


def test_a_route_that_is_too_long_for_the_time_limit_is_called_so():
    run = mcterm.train(gym.make("FrozenLake-v1", is_slippery=False, max_episode_steps=4))
    assert run.evaluate().verdict == "optimal: 6 moves, but an episode is cut off after 4"
