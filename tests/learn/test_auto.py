"""The presets, from a world's name to an optimal policy."""

import numpy as np
import pytest

import mcterm
from mcterm.maze.bundled import bundled_mazes
from mcterm.referee import marking
from tests.world.making import TAXI, jumble, maze


@pytest.mark.parametrize("name", bundled_mazes())
@pytest.mark.slow
def test_auto_solves_every_bundled_maze(name):
    run = mcterm.train(name)
    assert run.stop == "optimal"
    assert run.showing().success > 0.5 or not run.task.world.table.wins


@pytest.mark.slow
def test_where_the_best_policy_leans_on_a_wall_the_path_is_its_likeliest_way_to_the_goal():
    run = mcterm.train("FrozenLake-v1")
    assert not run.showing().route.won
    # Two ways are equally likely.
    ways = [[[0, 0], [1, 0], [2, 0], [2, 1], by, [3, 2], [3, 3]] for by in ([2, 2], [3, 1])]
    assert run.path.tolist() in ways


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("guards", "slip"), [(0, 0), (1, 0), (2, 0), (0, 0.2)])
@pytest.mark.slow
def test_auto_solves_mazes_with_every_tile(seed, guards, slip):
    run = mcterm.open_run(jumble(seed, guards=guards), slip=slip, seed=seed)
    assert run.train(steps=10**8, until_optimal=True).stop == "optimal"
    assert run.showing().route.won


@pytest.mark.slow
def test_auto_solves_a_guard_on_ice():
    assert mcterm.train(maze("S.M.. #.#.G"), slip=0.1).stop == "optimal"


def test_auto_passes_a_near_pit_for_a_far_goal():
    run = mcterm.train(maze(f"HS{'.' * 1500}G"))
    assert (run.stop, len(run.path) - 1) == ("optimal", 1501)


@pytest.mark.slow
def test_left_to_run_auto_comes_to_q_star_exactly():
    run = mcterm.train("guard", steps=2_000_000)
    np.testing.assert_array_equal(run.q, run.exact_q)


@pytest.mark.parametrize("seed", range(5))
def test_classic_learns_the_open_4x4(seed):
    run = mcterm.open_run("open4", preset="classic", seed=seed).train(episodes=2000)
    assert (run.is_optimal, len(run.path) - 1) == (True, 6)


def test_the_presets_are_what_they_say():
    textbook, classic = (
        mcterm.open_run("dyna", preset=name).task for name in ("textbook", "classic")
    )
    for task in (textbook, classic):
        settings = task.settings
        assert (settings.update, settings.visits, settings.starts) == ("average", "first", "start")
    assert (textbook.settings.epsilon, textbook.settings.gamma) == (0.1, 0.99)
    assert (classic.settings.gamma, classic.settings.limit_penalty) == (0.9, -10)
    assert set(classic.world.table.reward.flat) == {-0.1, 10}


@pytest.mark.parametrize(
    ("world", "options", "update"),
    [
        ("dyna", {}, "best"),
        ("guard", {}, "best"),
        (TAXI, {}, "best"),
        ("dyna", {"slip": 1e-9}, "rounds"),
        ("dyna", {"slip": 0.2, "starts": "exploring"}, "average"),
        ("dyna", {"slip": 0.2, "starts": "start"}, "average"),
        ("lake", {}, "rounds"),
        ("FrozenLake-v1", {}, "rounds"),
        ("Blackjack-v1", {}, "rounds"),
        ("CartPole-v1", {}, "average"),
        ("dyna", {"step_size": 0.2}, "constant"),
        ("dyna", {"preset": "textbook", "step_size": 0.2}, "constant"),
        ("dyna", {"preset": "classic", "step_size_end": 0.01}, "constant"),
        ("dyna", {"preset": "textbook", "step_size": 0.2, "update": "average"}, "average"),
        ("dyna", {"visits": "every"}, "average"),
    ],
)
def test_auto_uses_best_return_only_where_moves_are_certain(world, options, update):
    assert mcterm.open_run(world, **options).task.settings.update == update


@pytest.mark.parametrize("update", ["average", "constant"])
def test_the_choices_behind_a_step_size_give_the_same_settings_again(update):
    run = mcterm.open_run("dyna", preset="textbook", step_size=0.2, update=update)
    source = run.task.source
    assert source.settings(source.choices(run.settings)) == run.settings


@pytest.mark.slow
def test_best_return_does_trust_luck_under_slip():
    run = mcterm.train("lake", update="best", steps=3_000_000)
    assert np.nanmax(run.q[0, 0]) == -14
    assert np.nanmax(run.exact_q[0, 0]) < -18
    assert not run.is_optimal


@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.slow
def test_nothing_from_the_referee_reaches_q(monkeypatch, slip):
    honest = mcterm.train("dyna", slip=slip, episodes=5000)

    def nonsense(table, discount, first=None):
        return np.zeros(table.states, np.uint8)

    monkeypatch.setattr(marking, "optimal_policy", nonsense)
    monkeypatch.setattr("mcterm.run.setting_up.fewest_moves", lambda table: 1)
    fooled = mcterm.train("dyna", slip=slip, episodes=5000)
    assert not np.array_equal(fooled.exact_q, honest.exact_q, equal_nan=True)
    np.testing.assert_array_equal(fooled.q, honest.q)


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("rooms", {}),
        ("lake", {}),
        ("dyna", {"preset": "textbook", "switch_after": 333}),
        ("dyna", {"preset": "textbook", "update": "sarsa"}),
        ("CartPole-v1", {}),
    ],
)
@pytest.mark.slow
def test_one_seed_gives_one_q_however_the_work_is_cut_up(world, settings):
    whole, pieces = (mcterm.open_run(world, seed=7, **settings) for _ in range(2))
    whole.learner.train(until_episodes=700)
    for size in np.random.default_rng(0).integers(1, 60, 10_000).tolist():
        pieces.learner.train(pieces.steps + size, 700)
        if size == 1 and pieces.task.world and pieces.episodes < 700:
            pieces.learner.traced_episode()
    assert (pieces.episodes, pieces.steps) == (700, whole.steps)
    np.testing.assert_array_equal(pieces.q, whole.q)
    assert mcterm.train(world, seed=8, episodes=700, **settings).steps != whole.steps


def test_a_traced_episode_that_teaches_nothing_has_an_empty_trace():
    run = mcterm.open_run("dyna", step_limit=3)
    assert np.isnan(run.learner.traced_episode().trace).all()


def test_no_route_stops_at_once():
    run = mcterm.train(maze("S.H.G"))
    assert (run.stop, run.steps) == ("no route", 0)


@pytest.mark.parametrize(
    ("world", "settings", "message"),
    [
        ("dyna", {"update": "average", "starts": "frontier"}, "frontier starts need"),
        ("dyna", {"update": "rounds", "starts": "start"}, "rounds needs frontier"),
        ("dyna", {"update": "best", "batch": 2}, "batch and importance need"),
        ("dyna", {"importance": "weighted", "step_size": 0.1}, "importance needs"),
        ("dyna", {"update": "sarsa", "rollback": True}, "need whole returns"),
        ("dyna", {"visits": "every", "switch_after": 5}, "switch-after needs"),
        ("dyna", {"stall_ends": True}, "needs stall-moves"),
        ("dyna", {"shaping": 1, "final_gamma": 0.5}, "one discount"),
        ("dyna", {"step_reward": 1, "gamma": 1}, "no limit"),
        ("dyna", {"epsilon": float("nan")}, "epsilon must be"),
        ("CartPole-v1", {"starts": "exploring"}, "its own start"),
        ("Blackjack-v1", {"shaping": 1}, "needs a maze"),
        ("FrozenLake-v1", {"slip": 0.1}, "Gymnasium sets the rules"),
    ],
)
def test_settings_that_cannot_work_together_are_refused(world, settings, message):
    with pytest.raises(mcterm.McTermError, match=message):
        mcterm.open_run(world, **settings)
