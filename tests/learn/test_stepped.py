"""Environments that can only be stepped, whose moves may or may not be certain."""

import gymnasium as gym
import numpy as np
import pytest

import mcterm
from mcterm.maze.generate import generate
from mcterm.maze.model import Tile
from tests.learn.reference import Hidden
from tests.world.making import TAXI


class Walk(gym.Env):
    """A maze with no published table. It slips only in the cells of `ice`."""

    def __init__(self, side=9, ice=(), noise=0.0, starts=1, ends=True):
        self.tiles = generate("depth-first", side, side, loops=0.1, seed=5).tiles
        self.ice, self.noise, self.ends = ice, noise, ends
        self.starts = np.argwhere(self.tiles != Tile.WALL)[: 3 * starts : 3]
        self.action_space = gym.spaces.Discrete(4)
        self.observation_space = gym.spaces.Discrete(self.tiles.size)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = tuple(self.np_random.choice(self.starts).tolist())
        return self.cell[0] * len(self.tiles) + self.cell[1], {}

    def step(self, action):
        if list(self.cell) in self.ice:
            action = self.np_random.integers(4)
        down, right = ((-1, 0), (0, 1), (1, 0), (0, -1))[action]
        if self.tiles[self.cell[0] + down, self.cell[1] + right] != Tile.WALL:
            self.cell = self.cell[0] + down, self.cell[1] + right
        reward = -1 + (self.noise * self.np_random.random() if self.noise else 0)
        ended = self.ends and self.tiles[self.cell] == Tile.GOAL
        return self.cell[0] * len(self.tiles) + self.cell[1], reward, bool(ended), False, {}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(gym.registry, "Walk-v0", gym.envs.registration.EnvSpec("Walk-v0", Walk))


def walk(**options):
    return mcterm.open_run("Walk-v0", env_options=options)


def shortest(side):
    return mcterm.open_run(generate("depth-first", side, side, loops=0.1, seed=5)).task.shortest


@pytest.mark.slow
def test_a_plain_maze_is_solved_on_foot():
    run = walk(side=31).train(steps=10_000)
    assert run.method == "Best-return Monte Carlo, on foot"
    assert run.learner.q[0, run.learner.greedy_action(0)] == -shortest(31)
    assert run.evaluate().greedy.length.value == shortest(31)


def test_with_no_budget_it_stops_when_nothing_changes():
    run = walk().train()
    assert run.stop == "finished"
    assert run.steps < 20_000
    assert run.learner.counts.all()


def test_starts_that_the_world_chooses_all_get_their_shortest_route():
    run = walk(starts=4).train()
    exact = mcterm.open_run(generate("depth-first", 9, 9, loops=0.1, seed=5)).exact_q
    cells = np.divmod(np.ravel(list(run.task.world.numbers)), 9)
    known = np.isfinite(exact[cells])  # one start lies beyond the goal
    assert known.sum() > 40
    np.testing.assert_array_equal(run.learner.q[known], exact[cells][known])


@pytest.mark.parametrize("options", [{"ice": [[1, 1]]}, {"noise": 0.1}])
def test_chance_near_the_start_is_seen_before_training(options):
    assert walk(**options).method == "First-visit Monte Carlo"


@pytest.mark.slow
def test_chance_that_is_met_later_changes_the_method_at_the_same_step_however_it_is_paced(tmp_path):
    far = [[row, col] for row in range(11, 14) for col in range(11, 14)]
    whole, pieces = walk(side=15, ice=far), walk(side=15, ice=far)
    assert whole.method.endswith("on foot")
    whole.train(episodes=30)
    for _ in range(30):
        pieces.train(episodes=1).save(tmp_path / "walk.run")
        pieces = mcterm.open_run(tmp_path / "walk.run")
    assert whole.method == pieces.method == "First-visit Monte Carlo"
    assert whole.changes == pieces.changes != []
    np.testing.assert_array_equal(whole.q, pieces.q)


def test_where_a_time_limit_denies_every_return_it_turns_to_averages():
    run = walk(side=5, ends=False, max_episode_steps=12).train(steps=5000)
    assert run.method == "First-visit Monte Carlo"
    assert run.learner.counts.any()


@pytest.mark.slow
def test_a_taxi_with_its_table_hidden_learns_from_all_of_its_starts():
    run = mcterm.train(Hidden(gym.make(TAXI)), steps=300_000)
    assert run.method.endswith("on foot")
    assert run.evaluate().greedy.mean_return.value > 7


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["DoorKey-8x8", "FourRooms", "LavaCrossingS11N5", "KeyCorridorS3R3", "MultiRoom-N6"]
)
def test_minigrid_is_won(name):
    pytest.importorskip("minigrid")
    run = mcterm.open_run(f"minigrid:MiniGrid-{name}-v0")
    run.train(steps=300_000, progress=lambda: run.learner.totals.wins)
    assert run.task.world.try_out(run.learner.greedy_action, 1000).won
