"""A file of each format version, as the mcterm of its day wrote it. Never make one again.

After raising `runfile.VERSION` to N, add its sample:

    mcterm train open4 --episodes 201 --save tests/saving/format-N.run
"""

from pathlib import Path

import numpy as np
import pytest

from mcterm import open_run
from mcterm.storage.runfile import VERSION
from mcterm.storage.saving import load_run


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_format_opens_and_trains_on(version):
    run = load_run(Path(__file__).with_name(f"format-{version}.run"))
    assert (run.task.source.name, run.episodes, run.stop) == ("open4", 201, "budget")
    # From corner to corner of an open 4×4 room is six moves, at −1 each.
    assert (len(run.path) - 1, run.q[0, 0].max()) == (6, -6)
    # This also fails if states come to be numbered in another order.
    np.testing.assert_array_equal(np.fmax.reduce(run.q, axis=2), run.exact_q.max(axis=2))
    assert run.train(100).episodes == 301
    assert run.is_optimal


def test_a_format_1_run_keeps_its_frontier_starts_until_it_is_given_another_method():
    path = Path(__file__).with_name("format-1.run")
    run = open_run(path)
    placed = run.learner.totals.placed
    assert run.method == "Best-return Monte Carlo, frontier starts"
    assert run.train(100).learner.totals.placed > placed
    assert open_run(path, update="sarsa").train(10).method.startswith("SARSA")


def test_a_format_1_run_on_ice_keeps_its_rewards():
    """Made by: mcterm train ice.txt --slip 0.6667 --steps 3000"""
    run = open_run(Path(__file__).with_name("format-1-ice.run"))
    assert (run.steps, run.task.world.rules["pit_reward"]) == (3000, -109)
    np.testing.assert_array_equal(run.q[0, 0], [-113.5, -114.75, -113.25, -114.5])
    assert run.exact_q[0, 0].max() == pytest.approx(-111.3100339)
    assert run.train(steps=1000).method.startswith("Monte Carlo policy iteration")


def test_a_format_1_run_on_an_environment_keeps_its_method():
    """Made by: mcterm train CartPole-v1 --steps 600"""
    run = open_run(Path(__file__).with_name("format-1-cartpole.run"))
    assert (run.q.shape, run.q.sum()) == ((168, 2), pytest.approx(3607.48))
    assert run.train(5).method == "First-visit Monte Carlo"
    assert run.learner.epsilon == pytest.approx(0.5, abs=0.03)
