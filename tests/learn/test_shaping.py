from dataclasses import replace

import numpy as np
import pytest

import mcterm
from mcterm.maze.model import Tile
from mcterm.referee.marking import Referee
from tests.learn.reference import next_episode
from tests.world.making import RIGHT, UP, jumble, maze, outcomes


@pytest.mark.parametrize("settings", [{}, {"gamma": 0.9}, {"slip": 0.3}])
@pytest.mark.parametrize(("seed", "guards"), [(0, 0), (1, 0), (2, 1)])
def test_shaping_leaves_every_advantage_and_so_the_optimal_policy_unchanged(seed, guards, settings):
    task = mcterm.open_run(jumble(seed, guards=guards), shaping=3, **settings).task
    plain, shaped = task.referee.q(), Referee(task.shaped_table, task.discount).q()
    assert abs(plain - shaped).max() > 10
    advantages = [q - q.max(axis=1, keepdims=True) for q in (plain, shaped)]
    np.testing.assert_allclose(*advantages, atol=1e-8)
    np.testing.assert_allclose(shaped, task.exact_q(), atol=1e-8)


def test_the_bonus_by_hand():
    table = mcterm.open_run(maze("S..G"), shaping=2, gamma=0.5).task.shaped_table
    # Φ is -6, -4, -2 and, at the end, 0.
    assert [outcomes(table, state, RIGHT)[0][2] for state in range(3)] == [3, 2, 1]
    assert outcomes(table, 0, UP)[0][2] == -1 + 0.5 * -6 + 6


def test_in_a_complete_return_the_bonuses_sum_to_minus_the_potential():
    played = next_episode(mcterm.open_run("open4", preset="textbook", shaping=2))
    discounts = 0.99 ** np.arange(len(played.rewards))
    assert played.rewards @ discounts == pytest.approx(-discounts.sum() + 2 * 6)


def test_a_plain_distance_penalty_does_change_the_optimum():
    task = mcterm.open_run(maze(f"HS{'.' * 40}G"), pit_reward=-50).task
    table, distance = (
        task.world.table,
        task.world.distance_to(task.world.table.states, Tile.GOAL)[0],
    )
    penalised = replace(table, reward=table.reward - 0.05 * distance[:, None])
    assert task.referee.best.route.won
    assert not Referee(penalised, task.discount).best.route.won


@pytest.mark.parametrize("slip", [0, 0.2])
def test_auto_finds_the_unshaped_optimum(slip):
    assert mcterm.train("dyna", shaping=5, slip=slip).stop == "optimal"
