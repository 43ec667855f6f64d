import math

import pytest

import mcterm
from mcterm.analysis.probe import probe
from mcterm.maze.read import read_maze


def probed(text):
    return probe(mcterm.open_run(read_maze(text).maze).task)


def test_a_corridor_worked_by_hand():
    # One move in four goes each way, so the walk spends 8 moves at S and 4 beside the goal.
    walk = probed(b"S.G")
    entropy = -sum(share * math.log2(share) for share in (2 / 3, 1 / 3))
    assert walk.mean_length == pytest.approx(12, rel=0.02)
    assert walk.evenness == pytest.approx(entropy, abs=0.01)
    assert (walk.success, walk.step_limit, walk.epsilon_floor) == (1, 24, 0.07)
    assert "a step limit of 24," in str(walk)


def test_a_pit_as_near_as_the_goal_takes_half():
    assert probed(b"HSG").success == pytest.approx(0.5, abs=0.01)


def test_the_limit_leaves_room_for_the_route_though_random_walks_end_early():
    assert probed(b"HS" + b"." * 49 + b"G").step_limit >= 200


def test_a_single_state():
    assert probed(b"SG").evenness == 1
