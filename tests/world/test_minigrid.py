import gymnasium as gym
import numpy as np
import pytest

import mcterm
from mcterm.maze.model import Tile
from tests.world.environments import opened

pytest.importorskip("minigrid")

DOOR_KEY = "minigrid:MiniGrid-DoorKey-8x8-v0"


def test_the_layout_is_held_by_the_seed_and_says_so():
    world, same, other = (opened(DOOR_KEY, seed) for seed in (1, 1, 2))
    assert len({world.reset() for _ in range(5)} | {same.reset()}) == 1
    assert world.map.maze == same.map.maze != other.map.maze
    assert "held by seed 1" in world.notes[0]


def test_the_map_shows_what_minigrid_has():
    game = gym.make(DOOR_KEY).unwrapped
    game.reset(seed=0)
    maze = opened(DOOR_KEY).map.maze
    for kind, tile in {"wall": Tile.WALL, "key": Tile.KEY, "door": Tile.DOOR}.items():
        has = [cell is not None and cell.type == kind for cell in game.grid.grid]
        assert (maze.tiles.ravel() == tile).tolist() == has
    assert (maze.starts, maze.goals) == ([tuple(game.agent_pos)[::-1]], [(6, 6)])


@pytest.mark.parametrize(
    "name", ["DoorKey-5x5", "KeyCorridorS3R1", "ObstructedMaze-1Dlhb", "RedBlueDoors-6x6"]
)
def test_a_key_tells_the_whole_state_and_the_rules_are_minigrid_s(name):
    world, plain = opened(f"MiniGrid-{name}-v0"), gym.make(f"MiniGrid-{name}-v0")
    pairs, is_over = set(), True
    for action in np.random.default_rng(0).integers(7, size=1500).tolist():
        if is_over:
            world.reset(), plain.reset(seed=0)
        observation, *result, _ = world.step(action)
        assert result == list(plain.step(action)[1:4])
        pairs.add((world.key(observation), plain.unwrapped.hash()))
        is_over = any(result[1:])
    assert len(pairs) == len(dict(pairs)) == len({whole for _, whole in pairs}) > 20


def test_the_end_of_a_trial_is_drawn_as_things_stood_then():
    world, moves = opened(DOOR_KEY), iter([2, 0, 3, None])  # to the key, and pick it up
    (end,) = world.try_out(lambda state: next(moves), 10).states
    assert world.map.cells([end]).tolist() == [[5, 3]]
    assert Tile.KEY not in world.map.maze_in(world.map.variant_of(end)).tiles


def test_obstacles_still_move_at_random():
    world = opened("MiniGrid-Dynamic-Obstacles-8x8-v0")
    assert len({(world.reset(), world.step(0)[0]) for _ in range(10)}) > 5


@pytest.mark.slow
def test_a_run_reopens_with_no_permission_to_import(tmp_path):
    run = mcterm.train(DOOR_KEY, episodes=5)
    run.save(tmp_path / "run")
    resumed = mcterm.open_run(tmp_path / "run")
    np.testing.assert_array_equal(resumed.train(episodes=5).q, run.train(episodes=5).q)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["DoorKey-8x8", "FourRooms", "LavaCrossingS11N5", "KeyCorridorS3R3", "MultiRoom-N6"]
)
def test_auto_wins(name):
    run = mcterm.train(f"minigrid:MiniGrid-{name}-v0", steps=300_000)
    assert run.evaluate().verdict.startswith("wins in")
