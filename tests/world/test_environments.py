import random
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import mcterm
from mcterm.errors import McTermError
from mcterm.maze.model import Tile
from mcterm.present.presenters import presenter_of
from mcterm.present.story import story
from mcterm.run.snapshot import Snapshot
from mcterm.ui.playground.figures import standing
from tests.world.environments import Corridor, Gusty, opened
from tests.world.making import TAXI

gym.register("Gusty-v0", Gusty, max_episode_steps=50)


class Shown(Corridor):
    def __init__(self, space, show):
        super().__init__()
        self.observation_space, self.show = space, show

    def reset(self, **given):
        return self.show(super().reset(**given)[0]), {}

    def step(self, action):
        cell, *rest = super().step(action)
        return self.show(cell), *rest


def test_one_hot_floats_stay_distinct_even_where_the_probe_never_went():
    one_hot = wrappers.FlattenObservation(gym.make("FrozenLake8x8-v1"))
    world = opened(wrappers.DtypeObservation(one_hot, np.float32))
    assert len({world.key(row) for row in np.eye(64, dtype=np.float32)}) == 64


def test_a_few_float_values_stay_distinct_and_rounding_makes_no_more():
    world = opened(Shown(spaces.Box(0, 1, (1,)), lambda cell: np.array([cell / 10])))
    assert len({world.key([cell / 10]) for cell in range(11)}) == 11
    assert world.key([0.1 + 0.2]) == world.key([np.float32(0.3)])


def test_a_float_that_is_mostly_zero_is_still_cut_into_ranges():
    dice = np.random.default_rng(0)
    world = opened(Shown(spaces.Box(0, 1, (1,)), lambda _: [dice.random() * (dice.random() < 0.2)]))
    assert len({world.key([value]) for value in (0.1, 0.35, 0.6, 0.85)}) == 4


def test_a_random_map_follows_the_seed_and_disturbs_no_global_generator():
    before = random.getstate()
    first, again, other = (opened("FrozenLake-v1", s, map_name=None).map.maze for s in (1, 1, 2))
    assert first == again != other
    assert random.getstate() == before


@pytest.mark.slow
def test_a_run_on_a_random_map_reopens(tmp_path):
    run = mcterm.train("FrozenLake-v1", env_options={"map_name": None}, seed=3, episodes=50)
    run.save(tmp_path / "run")
    np.testing.assert_array_equal(mcterm.open_run(tmp_path / "run").q, run.q)


@pytest.mark.slow
@pytest.mark.parametrize(
    "source", ["np_random", "legacy", "python", "generator", "numpy global", "python global"]
)
def test_one_seed_fixes_a_run_across_a_save_wherever_its_chance_comes_from(source, tmp_path):
    options = {"env_options": {"source": source}, "preset": "textbook"}
    whole = mcterm.train("Gusty-v0", episodes=60, **options)
    mcterm.train("Gusty-v0", episodes=30, **options).save(tmp_path / "run")
    resumed = mcterm.open_run(tmp_path / "run")
    resumed.evaluate()
    np.testing.assert_array_equal(resumed.train(episodes=30).q, whole.q)
    assert mcterm.train("Gusty-v0", episodes=60, seed=1, **options).steps != whole.steps


def test_render_mode_human_opens_no_window():
    world = opened("CartPole-v1", render_mode="human")
    assert (world.env.render_mode, world.env.unwrapped.screen) == (None, None)
    assert "render_mode human is not used" in world.notes[0]
    assert opened(gym.make("CartPole-v1", render_mode="human")).env.unwrapped.screen is None


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda _: 1 / 0, r"ZeroDivisionError in step \(test_environments.py, line \d+\): div"),
        (lambda _: sys.exit("bye"), "raised SystemExit in step"),
        (lambda _: (0, 0.0, False, {}), r"must return \(observation, a finite reward, terminated"),
        (lambda _: (0, np.nan, False, False, {}), "a finite reward"),
        (lambda _: (0, None, False, False, {}), "a finite reward"),
        (lambda _: ("left", 0.0, False, False, {}), "showed 'left', which does not fit"),
    ],
)
def test_a_faulty_step_is_a_clear_error(step, message):
    env = Corridor()
    env.step = step
    with pytest.raises(McTermError, match=message):
        opened(env)


def test_a_reset_in_the_old_style_is_a_clear_error():
    env = Corridor()
    env.reset = lambda seed=None: 0
    with pytest.raises(McTermError, match=r"must return \(observation, info\)"):
        opened(env)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("Taxi", TAXI), ("frozenlake", "FrozenLake-v1"), ("MiniGrid-FourRooms", "FourRooms-v0")],
)
def test_an_id_is_suggested(name, meant):
    with pytest.raises(McTermError, match=f"did you mean .*{meant}"):
        mcterm.open_run(name)


def test_an_object_is_left_alone_and_is_saved_only_if_its_id_can_make_it_again(tmp_path):
    env = gym.make("FrozenLake-v1", map_name="8x8", max_episode_steps=7)
    mcterm.open_run(env).save(tmp_path / "run")
    world = mcterm.open_run(tmp_path / "run").task.world
    assert (world.shape, world.time_limit, hasattr(env.unwrapped, "s")) == ((8, 8), 7, False)
    with pytest.raises(McTermError, match="register it"):
        mcterm.open_run(wrappers.TransformReward(env, abs)).save(tmp_path / "other")


class Room(gym.Env):
    """Its actions are down, up, left and right."""

    action_space = spaces.Discrete(4)
    desc = ("S.#", "..G")

    def __init__(self, space):
        self.observation_space = space

    def shown(self):
        is_number = isinstance(self.observation_space, spaces.Discrete)
        return 3 * self.cell[0] + self.cell[1] if is_number else np.array(self.cell)

    def reset(self, *, seed=None, options=None):
        self.cell = 0, 0
        return self.shown(), {}

    def step(self, action):
        row, col = np.add(self.cell, [(1, 0), (-1, 0), (0, -1), (0, 1)][action]).clip(0, (1, 2))
        self.cell = self.cell if self.desc[row][col] == "#" else (row, col)
        return self.shown(), -1, self.cell == (1, 2), False, {}


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(6),
        spaces.MultiDiscrete([2, 3]),
        spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]),
        spaces.Box(0, np.array([1, 2]), dtype=int),
    ],
)
def test_a_grid_with_no_table_has_a_map(space):
    world = opened(Room(space))
    assert world.map.maze.tiles.tolist() == [[Tile.START, 0, Tile.WALL], [0, 0, Tile.GOAL]]
    assert world.map.directions == (2, 0, 3, 1)
    world.numbers[world.reset()] = 0
    moves = iter([0, 3, 3])
    trial = world.try_out(lambda state: next(moves), 10)
    assert (trial.won, world.map.cells(trial.states).tolist()) == (True, [[0, 0], [1, 2]])


def test_a_size_alone_gives_a_table_its_map():
    env = Corridor()
    env.shape, env.P = (1, 5), [[[env.outcome(s, a)] for a in range(2)] for s in range(4)]
    assert opened(env).map.maze.tiles.tolist() == [[Tile.START, 0, 0, 0, Tile.GOAL]]


def test_a_grid_with_no_known_goal_is_not_said_to_fail():
    env = Room(spaces.Discrete(6))
    env.desc = ("S.#", "...")
    snapshot = Snapshot.of(mcterm.train(env, steps=2000))
    assert standing(snapshot) == [("greedy route", ("earns -3", "bold"))]
    assert story(snapshot) == "It earned -3 on average in its last 20 episodes."
    assert presenter_of(snapshot.task.world).progress == "return"


def test_an_animation_names_the_route_of_a_grid_with_no_table():
    from mcterm.present.animation import _standing

    run = mcterm.train(Room(spaces.Discrete(6)))
    assert _standing(Snapshot.of(run)) == "best route 3 moves"


def test_the_smaller_of_two_prizes_in_a_table_is_a_win_too():
    class Prizes(Corridor):
        def outcome(self, state, action):
            return (
                (1.0, state + 1, 10.0 * (state == 3), state == 3) if action else (1.0, 0, 1, True)
            )

    env = Prizes()
    env.P = [[[env.outcome(s, a)] for a in range(2)] for s in range(4)]
    best = mcterm.open_run(env, gamma=0.1).task.referee.best
    assert (best.mean_return, best.success) == (1, 1)
