import numpy as np
import pytest

import mcterm
from mcterm.maze.read import read_maze
from mcterm.run.history import COLUMNS


@pytest.mark.parametrize("world", ["open4", "lake", "CartPole-v1"])
def test_the_longest_possible_run_has_a_few_hundred_rows(world):
    log = mcterm.train(world, steps=5000).log
    row, marks = log.rows[-1:], 0
    while log.next_mark < 10**18:
        row["steps"], marks = log.next_mark, marks + 1
        log.restore(row)
    assert marks < 800


def test_a_row_holds_the_means_since_the_last():
    rows = mcterm.train("open4", preset="textbook", gamma=1, steps=100_000).history
    assert rows.dtype.names == tuple(COLUMNS)
    lengths = np.diff(rows["steps"], prepend=0) / np.diff(rows["episodes"], prepend=0)
    np.testing.assert_allclose(rows["length"], lengths)
    np.testing.assert_allclose(rows["return"], -lengths)
    assert (rows["epsilon"] == 0.1).all()


def test_the_last_row_of_a_finished_run():
    last = mcterm.train("dyna", starts="frontier", steps=200_000).history[-1]
    names = ["length", "success", "greedy_return", "optimal", "coverage", "error"]
    assert last[names].tolist() == (14, 1, -14, 1, 1, 0)


def test_the_error_counts_the_pairs_that_were_never_tried():
    """Best return is exact on the little that it has seen, which is not to know Q."""
    run = mcterm.train("grid33", starts="frontier", steps=12_000)
    tried, is_live = run.visits > 0, ~np.isnan(run.exact_q)
    misses = (np.where(tried, run.q, 0) - run.exact_q)[is_live]
    coverage, error, relative = run.log.accuracy(run.learner, run.exact)
    assert 0 < coverage == tried.sum() / is_live.sum() < 0.5
    assert error == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert relative >= 1 - coverage


def test_shaping_is_left_out_of_the_returns():
    assert (
        mcterm.train("dyna", shaping=2, starts="frontier", steps=200_000).history["return"][-1]
        == -14
    )


def test_the_gap_is_zero_only_where_no_pair_repeats():
    corridor = read_maze(b"S..G").maze
    assert mcterm.train(corridor, preset="textbook", epsilon=1, steps=5000).history["gap"][-1] > 0
    assert mcterm.train("Blackjack-v1", steps=10**5).history["gap"][-1] == 0
