"""A run that goes on after its maze or its settings have changed."""

from dataclasses import replace

import numpy as np
import pytest

import mcterm
from mcterm.maze.model import Tile
from mcterm.run.source import Source
from tests.world.making import jumble, maze

BEFORE = "S...G .###. .###. ....."
EDITS = {
    "the route is blocked": ("S.#.G .###. .###. .....", 10),
    "a pit is dug in it": ("S.H.G .###. .###. .....", 10),
    "it turns to mud": ("S~~~G .###. .###. .....", 10),
    "the goal moves": ("S.... .###. .###. ..G..", 5),
    "the start moves": ("....G .###. .###. .S...", 6),
    "the maze grows": ("S...... .###.#. .###.#. .....#G", 9),
    "the maze shrinks": ("S. .# .G", 3),
    "a guard arrives": ("S.M.G .###. .###. .....", 10),
}


def edit(run, new_maze):
    run.retune(run.settings, Source("maze", new_maze))
    return run


def learned(picture, **settings):
    return mcterm.train(maze(picture), steps=200_000, **settings)


@pytest.mark.parametrize("slip", [0, 0.1])
@pytest.mark.parametrize("what", EDITS)
def test_auto_ends_on_the_new_optimum_kept_or_afresh(what, slip):
    picture, moves = EDITS[what]
    kept, afresh = (
        edit(learned(BEFORE, slip=slip), maze(picture)),
        mcterm.open_run(maze(picture), slip=slip),
    )
    for run in (kept, afresh):
        assert run.train().stop == "optimal"
        assert slip or len(run.path) - 1 == moves


def test_a_short_cut_is_found_and_no_stale_value_is_left():
    run = edit(learned("S.#.G .###. .###. ....."), maze(BEFORE)).train(steps=200_000)
    assert len(run.path) - 1 == 4
    np.testing.assert_array_equal(run.q, run.exact_q)


@pytest.mark.parametrize("seed", range(8))
def test_auto_recovers_from_a_wall_across_its_route(seed):
    run = mcterm.train(jumble(seed, 15, guards=seed % 2))
    tiles = run.task.source.maze.tiles.copy()
    tiles[tuple(run.path[len(run.path) // 2])] = Tile.WALL
    edit(run, replace(run.task.source.maze, tiles=tiles))
    assert run.train().stop == ("optimal" if run.task.has_route else "no route")


def test_what_was_learned_stays_with_its_cell():
    run = learned(BEFORE, preset="textbook")
    before, episodes = run.q, run.episodes
    edit(run, maze("S...G. .###.. .#.#.. ......"))
    known = ~np.isnan(before)
    np.testing.assert_array_equal(run.q[:, :5][known], before[known])
    assert (run.q[2, 2] == 0).all()
    assert (run.episodes, run.visits.max()) == (episodes, 5)


def test_auto_s_policy_survives_an_edit_elsewhere():
    run = learned(BEFORE)
    path = run.path
    np.testing.assert_array_equal(edit(run, maze("S...G .###. .###. ..#..")).path, path)


@pytest.mark.parametrize(
    ("before", "after", "update"),
    [
        ({}, {"slip": 0.2}, "rounds"),
        ({"slip": 0.2}, {"slip": 0}, "best"),
        ({}, {"mud_reward": -1}, "best"),
        ({"mud_reward": -1}, {"mud_reward": -9}, "best"),
        ({}, {"gamma": 0.97}, "best"),
        ({"update": "q-learning"}, {"update": "auto"}, "best"),
    ],
)
def test_auto_follows_a_change_of_settings(before, after, update):
    run = mcterm.train("mud", steps=300_000, **before)
    run.retune(run.settings.changed(after))
    assert run.task.settings.update == update
    assert run.train().stop == "optimal"


def test_a_refused_change_loses_nothing():
    run = learned(BEFORE)
    q = run.q
    with pytest.raises(mcterm.McTermError, match="no goal"):
        edit(run, maze("S...."))
    np.testing.assert_array_equal(run.q, q)
    assert run.train().stop == "optimal"
