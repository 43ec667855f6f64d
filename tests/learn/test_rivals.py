"""Value iteration, policy iteration and Dyna-Q, against hand-worked and published values."""

import numpy as np
import pytest

import mcterm
from mcterm.errors import McTermError
from mcterm.run.snapshot import Snapshot
from mcterm.run.source import Source
from tests.learn.reference import next_episode
from tests.saving.tools import everything
from tests.world.making import maze

PLANNERS = ("value-iteration", "policy-iteration")
RIVALS = (*PLANNERS, "dyna-q")
# Sutton & Barto's Example 4.1.
GRID = maze("G... .S.. .... ...G")


def heatmap(run):
    return np.nan_to_num(Snapshot.of(run).layer("value"))


@pytest.mark.parametrize(
    ("sweeps", "top_half"),
    [
        (1, [[0, -1, -1, -1], [-1, -1, -1, -1]]),
        (2, [[0, -1.75, -2, -2], [-1.75, -2, -2, -2]]),
        (3, [[0, -2.4, -2.9, -3], [-2.4, -2.9, -3, -2.9]]),
        (10, [[0, -6.1, -8.4, -9], [-6.1, -7.7, -8.4, -8.4]]),
    ],
)
def test_policy_iteration_shows_the_sweeps_of_figure_4_1(sweeps, top_half):
    run = mcterm.train(GRID, update="policy-iteration", episodes=sweeps)
    np.testing.assert_allclose(heatmap(run)[:2], top_half, atol=0.05)
    assert (run.steps, run.learner.totals.backups) == (0, sweeps * 14 * 4)


def test_policy_iteration_settles_on_the_random_policy_s_values_and_then_improves():
    run = mcterm.open_run(GRID, update="policy-iteration")
    corners = [heatmap(run.train(1))[0] for _ in range(130)]
    np.testing.assert_allclose(np.min(corners, axis=0), [0, -14, -20, -22], atol=0.1)
    assert corners[-1].tolist() == [0, -1, -2, -3]


def test_value_iteration_sees_one_move_further_with_each_sweep():
    run = mcterm.open_run(maze("S...G"), update="value-iteration")
    rows = [heatmap(run.train(1))[0, :4].tolist() for _ in range(4)]
    assert rows == [[-1, -1, -1, -1], [-2, -2, -2, -1], [-3, -3, -2, -1], [-4, -3, -2, -1]]


@pytest.mark.parametrize("update", PLANNERS)
@pytest.mark.parametrize(
    ("world", "row", "values"),
    [
        ("russell", 2, [0.705, 0.655, 0.611, 0.388]),
        ("jumps", 0, [21.98, 24.42, 21.98, 19.42, 17.48]),
    ],
)
def test_planners_reach_the_published_values(update, world, row, values):
    run = mcterm.train(world, update=update, episodes=500)
    np.testing.assert_allclose(heatmap(run)[row], values, rtol=0.002)


@pytest.mark.parametrize("update", PLANNERS)
@pytest.mark.parametrize("world", ["contest", "guard", "cliff", "keys", "lake", "Blackjack-v1"])
def test_planners_solve_without_a_step(update, world):
    run = mcterm.train(world, update=update)
    assert (run.stop, run.steps) == ("optimal", 0)
    assert "not Monte Carlo" in run.method


def test_a_planner_refuses_an_environment_with_no_table():
    with pytest.raises(McTermError, match="value-iteration needs a table"):
        mcterm.open_run("CartPole-v1", update="value-iteration")


def test_dyna_q_without_planning_is_q_learning():
    dyna = mcterm.train("dyna", update="dyna-q", planning_steps=0, episodes=10)
    plain = mcterm.train("dyna", update="q-learning", episodes=10)
    np.testing.assert_array_equal(dyna.q, plain.q)
    assert (dyna.steps, dyna.learner.totals.backups) == (plain.steps, 0)


def test_by_hand_planning_carries_the_goal_s_reward_back_in_one_episode():
    settings = {"step_reward": 0, "gamma": 0.5, "step_size": 1, "episodes": 1}
    planned = mcterm.train(maze("S..G"), update="dyna-q", planning_steps=200, **settings)
    walked = mcterm.train(maze("S..G"), update="q-learning", **settings)
    assert planned.q[0, :3].max(axis=1).tolist() == [0.25, 0.5, 1]
    assert walked.q[0, :3].max(axis=1).tolist() == [0, 0, 1]
    assert planned.learner.totals.backups == 200 * planned.steps


@pytest.mark.slow
@pytest.mark.parametrize(("planning_steps", "fewest", "most"), [(0, 18, 40), (5, 4, 8), (50, 2, 4)])
def test_dyna_q_needs_about_25_5_and_3_episodes_as_in_figure_8_2(planning_steps, fewest, most):
    settings = {"step_reward": 0, "gamma": 0.95, "step_size": 0.1, "epsilon": 0.1}
    settings["step_limit"] = 10**5
    runs = [
        mcterm.open_run("dyna", update="dyna-q", planning_steps=planning_steps, seed=n, **settings)
        for n in range(30)
    ]
    lengths = np.mean([[len(next_episode(run).actions) for _ in range(45)] for run in runs], axis=0)
    assert fewest <= 1 + np.argmax(lengths < 25) <= most


def test_dyna_q_plans_in_an_environment_that_can_only_be_stepped(tmp_path):
    whole, half = (mcterm.train("CartPole-v1", update="dyna-q", episodes=n) for n in (20, 10))
    half.save(tmp_path / "a.run")
    assert everything(mcterm.open_run(tmp_path / "a.run").train(10)) == everything(whole)
    assert whole.learner.states > 16  # so its model had to grow
    assert whole.learner.totals.backups == 10 * whole.steps


@pytest.mark.parametrize("update", RIVALS)
def test_a_saved_rival_goes_on_the_same(update, tmp_path):
    whole, half = (mcterm.train("lake", update=update, episodes=n) for n in (120, 60))
    half.save(tmp_path / "a.run")
    assert everything(mcterm.open_run(tmp_path / "a.run").train(60)) == everything(whole)


@pytest.mark.parametrize("update", RIVALS)
def test_a_rival_finds_the_new_route_after_an_edit(update):
    run = mcterm.train(maze("S..G .##. ...."), update=update)
    run.retune({}, Source(run.task.source.name, maze("S.#G .##. ....")))
    assert (run.train().stop, len(run.path) - 1) == ("optimal", 7)


def test_work_never_runs_backwards_when_the_method_changes():
    run = mcterm.train("open4", update="q-learning", episodes=5)
    for update in ("value-iteration", "auto", "policy-iteration", "dyna-q"):
        before = run.work
        run.retune({"update": update})
        assert before + 500 <= run.train(steps=500).work < before + 1500
    assert (np.diff(run.history["steps"]) > 0).all()
