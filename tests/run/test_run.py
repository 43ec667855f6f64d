import threading

import numpy as np
import pytest

import mcterm
from mcterm.maze.generate import generate
from mcterm.maze.read import read_maze
from mcterm.run import task
from mcterm.run.run import MAX_CHANGES, Run
from mcterm.run.snapshot import Snapshot


def test_with_no_budget_it_stops_when_optimal_and_stays_stopped():
    run = mcterm.train("dyna")
    steps = run.steps
    assert (run.stop, len(run.path) - 1) == ("optimal", 14)
    assert (run.train().stop, run.steps) == ("optimal", steps)


@pytest.mark.parametrize("world", ["dyna", "lake", "CartPole-v1"])
def test_episodes_are_exact_and_add_up(world):
    run = mcterm.train(world, episodes=101)
    assert (run.episodes, run.stop) == (101, "budget")
    assert run.train(episodes=0).train(episodes=7).episodes == 108


def test_steps_run_over_by_less_than_an_episode():
    assert 0 <= mcterm.train("dyna", preset="classic", steps=10_000).steps - 10_000 < 3 * 14


@pytest.mark.slow
def test_seconds_are_spent_even_once_solved():
    run = mcterm.train("open4", seconds=0.05)
    assert (run.stop, run.is_optimal) == ("budget", True)
    assert run.seconds >= 0.05


def test_the_first_budget_to_run_out_ends_it():
    assert mcterm.train("dyna", episodes=5, steps=10**9, seconds=100).episodes == 5


@pytest.mark.parametrize(
    "budget", [{"episodes": -1}, {"episodes": 2.5}, {"steps": "5"}, {"seconds": float("nan")}]
)
def test_bad_budgets(budget):
    with pytest.raises(mcterm.McTermError, match=f"{next(iter(budget))} must be"):
        mcterm.train("dyna", **budget)


def test_it_gives_up_at_the_allowance(monkeypatch):
    monkeypatch.setattr(Run, "step_allowance", 5000)
    assert mcterm.train("contest", preset="classic").stop == "limit"


def test_with_no_route_it_does_not_begin():
    run = mcterm.train(read_maze(b"S#G").maze)
    assert (run.stop, run.steps, run.is_optimal) == ("no route", 0, False)


def test_progress_can_stop_it():
    run = mcterm.open_run("dyna").train(steps=10**12, progress=lambda: True)
    assert run.stop == "interrupted"


@pytest.mark.parametrize("world", ["rooms", "lake"])
def test_pacing_changes_neither_the_values_nor_the_history(world):
    whole, pieces = mcterm.train(world, episodes=3000), mcterm.open_run(world)
    for episodes in (1, 2, 997, 1, 1999):
        pieces.train(episodes=episodes).showing()
    np.testing.assert_array_equal(whole.q, pieces.q)
    assert whole.history.tobytes() == pieces.history.tobytes()


def test_a_refused_change_changes_nothing():
    run = mcterm.train("dyna", episodes=50)
    before = run.settings
    for change in ({"seed": 1}, {"update": "average", "starts": "frontier"}):
        with pytest.raises(mcterm.McTermError):
            run.retune(before.changed(change))
    assert (run.settings, run.changes) == (before, [])


def test_changes_are_noted_and_bounded():
    run = mcterm.train("dyna", episodes=50)
    run.retune(run.settings.changed({"epsilon": 0.2}))
    assert run.changes == [(run.steps, "epsilon 0.2")]
    for _ in range(2 * MAX_CHANGES):
        run.note("driven by hand")
    assert len(run.changes) == MAX_CHANGES


def test_the_limit_leaves_a_huge_maze_the_steps_that_its_route_needs():
    huge = generate("depth-first", 401, 401, seed=1)
    run = mcterm.open_run(huge)
    assert run.step_allowance == run.learner.states * 10**6 > 30 * 10**9
    assert mcterm.open_run(huge, preset="textbook").step_allowance == 30 * 10**9


@pytest.mark.parametrize("slip", [0, 0.2])
def test_a_walled_in_start_is_left_out_even_as_a_place_to_fall_to(slip):
    with_it, without = (
        mcterm.train(read_maze(text).maze, slip=slip, steps=10**6)
        for text in (b"S..C#S\n....##\n...G##", b"S..C#.\n....##\n...G##")
    )
    assert with_it.is_optimal
    np.testing.assert_array_equal(with_it.q, without.q)


def test_retune_takes_a_dict_of_changes_and_names_anything_else():
    run = mcterm.train("open4", preset="textbook", episodes=5)
    run.retune({"epsilon": 0.3})
    assert (run.learner.epsilon, run.changes[-1].what) == (0.3, "epsilon 0.3")
    with pytest.raises(mcterm.McTermError, match="retune takes"):
        run.retune("epsilon")


def test_a_watched_run_goes_on_while_the_referee_works(monkeypatch):
    may_finish, solve = threading.Event(), task.ExactTask._solve
    monkeypatch.setattr(task, "QUICK_STATES", 0)
    monkeypatch.setattr(task.ExactTask, "_solve", lambda self: may_finish.wait() and solve(self))
    run = mcterm.open_run("dyna")
    run.waits_for_referee = False
    early = Snapshot.of(run.train(steps=5000))
    assert (early.optimum, early.work >= 5000, run.diagnose()) == (None, True, [])
    may_finish.set()
    assert run.task.optimum.steps == Snapshot.of(run).greedy_steps == 14
    np.testing.assert_array_equal(run.q, mcterm.train("dyna", steps=5000).q)
