"""Mazes with rules, through a whole run."""

from dataclasses import replace

import numpy as np
import pytest

import mcterm
from mcterm.errors import McTermError
from mcterm.maze import edit
from mcterm.maze.model import Tile
from tests.world.making import LEFT, RIGHT, ruled

MAZES = {
    "exits": ("; textbook_exits: on/-1 S (-3) +9", 5),
    "one-way": ("S<G/...", -4),
    "keys": ("aSAG", -4),
    "jump": ("; jump: A to a, pays -3/SA#aG", -5),
    "wind": ("; wind_up: 0 1 0/..G/S..", -2),
    "racetrack": ("; racetrack: right/S.....G", -3),
    "endless": ("; gamma: 0.5/; step_reward: 0/S (1)", 2),
}


def solved(text):
    run = mcterm.open_run(ruled(text))
    assert run.train().stop == "optimal"
    return run


def edited(run, maze):
    run.retune(run.settings, replace(run.task.source, maze=maze))


@pytest.mark.parametrize("name", MAZES)
def test_each_rule_is_learned_saved_and_reopened(name, tmp_path):
    text, best = MAZES[name]
    run = solved(text)
    assert run.showing().mean_return == pytest.approx(best)
    run.save(tmp_path / "saved.run")
    again = mcterm.open_run(tmp_path / "saved.run")
    assert again.task.source.maze == ruled(text)
    np.testing.assert_equal(again.q, run.q)


def test_learning_is_carried_across_an_edit_with_each_set_of_keys():
    run = solved("aSAG/#.##")
    edited(run, edit.paint(run.task.source.maze, np.array([(1, 1)]), Tile.MUD))
    assert run.policy[0, 1].tolist() == [LEFT, RIGHT]


def test_a_maze_can_become_a_racetrack_and_back_while_it_runs():
    run = solved("S.....G")
    for racetrack, best in (((1,), -3), ((), -6)):
        edited(run, replace(run.task.source.maze, racetrack=racetrack))
        assert run.train().showing().mean_return == best


def test_a_bonus_that_can_be_collected_for_ever_needs_a_discount():
    with pytest.raises(McTermError, match=r"line 2: with gamma 1 .* no limit"):
        mcterm.open_run(ruled("; gamma: 1/S (2) G"))


def test_a_route_that_is_too_long_for_the_files_limit_is_called_so():
    run = mcterm.train(ruled("; step_limit: 3/S....G"), update="value-iteration")
    assert run.evaluate().verdict == "optimal: 5 moves, but an episode is cut off after 3"
    run.retune({"step_limit": 5})
    assert run.evaluate().verdict == "optimal: 5 moves"


def test_the_evaluation_keeps_the_files_limit():
    run = mcterm.train(ruled("; step_limit: 2/; slip: 0.5/S.G"), update="value-iteration")
    found = run.evaluate()
    assert (found.cut_off_at, found.ceiling.success) == (2, pytest.approx(0.25))
    assert found.greedy.success.value == pytest.approx(0.25, abs=0.02)
