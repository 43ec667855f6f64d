"""The default where moves are certain: every episode begins at a real start."""

from dataclasses import replace

import numpy as np
import pytest

import mcterm
from mcterm.learn.memory import TERMINATED
from mcterm.maze.generate import KINDS, generate
from mcterm.maze.model import Tile
from tests.learn.reference import Reference, next_episode
from tests.world.making import jumble, maze


def finish(run, most_steps=10**7):
    while not run.learner.is_finished:
        assert run.train(steps=1000).steps < most_steps
    return run


@pytest.mark.parametrize(
    "world",
    [
        "open4",
        "dyna",
        "cliff",
        "starts",
        "tempt",
        "windy",
        "russell",
        "bridge",
        "discount",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("guard", "keys", "jumps", "mud")),
    ],
)
def test_left_running_it_comes_to_q_star_without_one_placed_start(world):
    run = finish(mcterm.open_run(world, slip=0))
    assert run.method == "Best-return Monte Carlo, on foot"
    assert run.is_optimal
    np.testing.assert_allclose(run.q, run.exact_q, atol=1e-9)
    assert (run.learner.totals.placed, run.learner.totals.start_episodes) == (0, run.episodes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_no_mix_of_tiles_starves_it(seed):
    settings = [{}, {"gamma": 0.9}, {"step_reward": 0}, {"goal_reward": 30}][seed // 10]
    run = mcterm.open_run(jumble(seed, side=7, guards=seed % 3 // 2), seed=seed, **settings)
    np.testing.assert_allclose(finish(run, 10**8).q, run.exact_q, atol=1e-9)


def test_every_episode_is_walked_from_a_start_and_q_is_the_best_return_sampled():
    run = mcterm.open_run(jumble(1, side=5))
    table, reference = run.task.world.table, Reference(run.task.settings, run.learner.q)
    starts, steps = set(), 0
    for _ in range(300):
        played = next_episode(run)
        reference.learn(played)
        assert (
            played.states[1:].tolist()
            == table.next_state[played.states[:-1], played.actions].tolist()
        )
        starts, steps = starts | {played.states[0]}, steps + len(played.actions)
    assert (starts, steps) == (set(table.starts), run.steps)
    np.testing.assert_array_equal(run.learner.q, reference.q)


def test_mazes_with_loops_take_a_few_steps_for_each_move_that_there_is():
    mazes = [generate(KINDS[n % 3], 16, 16, loops=0.1, seed=n, thin=True) for n in range(9)]
    runs = [mcterm.train(each, seed=n) for n, each in enumerate(mazes)]
    assert all(run.is_optimal for run in runs)
    assert max(run.steps for run in runs) < 4 * 16 * 16 * 4


@pytest.mark.parametrize("world", ["dyna", "rooms", "contest"])
def test_the_first_episode_gets_lost_but_reaches_the_goal(world):
    runs = [mcterm.open_run(world, seed=seed) for seed in range(10)]
    firsts = [next_episode(run) for run in runs]
    assert sum(first.ending == TERMINATED for first in firsts) >= 9
    assert np.median([len(first.actions) for first in firsts]) > 3 * runs[0].task.shortest


def test_a_few_starts_cost_a_search_each():
    made = generate("depth-first", 33, 33, loops=0.1, seed=2)
    tiles = made.tiles.copy()
    tiles[1, -2] = tiles[-2, 1] = Tile.START
    run = mcterm.train(replace(made, tiles=tiles))
    assert run.is_optimal
    assert run.steps < 3 * 15 * run.learner.states


def test_a_maze_without_loops_is_solved_by_its_first_finished_episode():
    run = mcterm.open_run(generate("depth-first", 41, 41, seed=3))
    while next_episode(run).ending != TERMINATED:
        pass
    assert run.is_optimal
    assert run.steps < 5 * run.learner.states


def test_it_says_what_it_is_doing():
    run = mcterm.open_run("dyna")
    episodes = [next_episode(run) for _ in range(60)]
    assert episodes[0].activity == "searching"
    assert {each.activity for each in episodes} == {
        "searching",
        "returning",
        "checking",
        "following",
    }
    best = [each for each in episodes if each.activity == "following"][-1]
    assert (len(best.actions), best.explores_from) == (14, 0)
    for each in episodes:
        way_in = each.states[: each.explores_from + 1].tolist()
        assert len(set(way_in)) == len(way_in)


def test_cells_are_visited_before_any_return():
    run = mcterm.open_run("dyna", step_limit=10)
    played = next_episode(run)
    assert not run.learner.counts.any()
    assert set(np.flatnonzero(run.learner.visited)) == set(played.states[:-1])


def edited(run, cell, tile):
    source = run.task.source
    tiles = source.maze.tiles.copy()
    tiles[cell] = tile
    run.retune(run.settings, replace(source, maze=replace(source.maze, tiles=tiles)))


def test_it_walks_its_old_route_into_a_new_wall_and_finds_the_way_round_and_back():
    run = finish(mcterm.open_run(maze("S.....G .#####. .......")))
    edited(run, (0, 3), Tile.WALL)
    first, before = next_episode(run), run.steps
    assert run.task.world.map.cells(first.states[:4]).tolist() == [[0, 0], [0, 1], [0, 2], [0, 2]]
    assert len(run.train().path) - 1 == 10
    edited(run, (0, 3), Tile.FLOOR)
    assert len(run.train().path) - 1 == 6
    assert run.steps - before < 300
    np.testing.assert_array_equal(finish(run).q, run.exact_q)


@pytest.mark.parametrize("limit", [14, 15, 20])
def test_a_step_limit_that_leaves_little_room_is_enough(limit):
    assert (
        mcterm.open_run("dyna", step_limit=limit).train(steps=20_000, until_optimal=True).is_optimal
    )


@pytest.mark.slow
def test_a_task_that_never_ends_has_its_published_values():
    run = mcterm.train("jumps")
    assert run.stop == "optimal"
    top_row = finish(run).q[0].max(axis=1)
    assert top_row == pytest.approx([21.98, 24.42, 21.98, 19.42, 17.48], abs=0.005)


def test_forced_onto_ice_it_goes_astray_without_harm():
    run = mcterm.train("lake", update="best", starts="on-foot", steps=5000)
    assert (run.learner.totals.placed, run.stop, run.is_optimal) == (0, "budget", False)


def test_another_rule_can_take_over():
    run = mcterm.train("dyna", starts="on-foot")
    run.retune({"update": "sarsa"})
    assert run.train(episodes=3).method == "SARSA (TD baseline)"
