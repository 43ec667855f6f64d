import statistics
import subprocess
import sys
import threading

import numpy as np
import pytest

import mcterm


class Rightwards:
    def __init__(self, states, actions, gamma, rng):
        self.q = np.tile([0.0, 1, 0, 0], (states, 1))

    def act(self, state):
        return 1

    def learn(self, episode):
        pass


def test_it_reports_the_runs_that_train_would_make():
    (standing,) = mcterm.compare("dyna", preset="auto", seeds=4, seed=7)
    steps = [mcterm.train("dyna", seed=seed).steps for seed in range(7, 11)]
    assert standing.steps.value == pytest.approx(statistics.geometric_mean(steps), abs=0.001)
    # Student's t for three degrees of freedom, and Wilson's bound for four out of four.
    margin = 3.1824 * np.log(steps).std(ddof=1) / 2
    assert standing.steps.high == pytest.approx(standing.steps.value * np.exp(margin), rel=1e-3)
    assert standing.solved == pytest.approx((1, 0.5101, 1), abs=1e-4)
    assert standing.error_at == max(steps)


@pytest.mark.slow
def test_the_number_of_workers_makes_no_difference():
    one, three = (mcterm.compare("mud", seeds=3, steps=5000, jobs=jobs) for jobs in (1, 3))
    assert one.csv() == three.csv()
    assert [standing.label for standing in one] == ["auto", "textbook", "classic"]
    assert one[0].solved.value == 1


def test_every_combination_of_a_grid_is_run():
    standings = mcterm.compare("open4", gamma=np.array([0.9, 1]), epsilon=[0.2, None], seeds=1)
    assert [standing.label for standing in standings] == [
        "gamma 0.9, epsilon 0.2",
        "gamma 0.9, epsilon auto",
        "gamma 1, epsilon 0.2",
        "gamma 1, epsilon auto",
    ]


@pytest.mark.parametrize(
    ("world", "options", "cause"),
    [
        ("dyna", {"seeds": 0}, "1 to 100,000 runs"),
        ("dyna", {"seeds": 10**9}, "1 to 100,000 runs"),
        ("dyna", {"seeds": [1, 2]}, "how many runs"),
        ("dyna", {"seed": [1, 2]}, "one --seed"),
        ("dyna", {"jobs": 0}, "jobs must be"),
        ("dyna", {"steps": -1}, "steps must be"),
        ("dyna", {"gamma": [0.9, 2]}, "gamma must be"),
        ("CartPole-v1", {}, "publishes no table"),
        ("dyna", {"episodes": 0}, "at least 1"),
        ("dyna", {"episodes": 5, "smooth": 0}, "at least 1"),
        ("dyna", {"smooth": 5}, "need a number of episodes"),
        ("dyna", {"gama": 1, "agent": Rightwards}, "no setting called 'gama'"),
    ],
)
def test_refusals(world, options, cause):
    with pytest.raises(mcterm.McTermError, match=cause):
        mcterm.compare(world, **options)


def test_every_error_is_taken_after_the_same_steps():
    standings = mcterm.compare("open4", seeds=1, steps=3000, preset=["auto", "classic"])
    for standing in standings:
        run = mcterm.train("open4", steps=standing.error_at, **standing.values)
        accuracy = run.log.accuracy(run.learner, run.exact)
        assert standing.error.value == pytest.approx(accuracy.relative_error, abs=1e-9)
        assert standing.rms_error.value == pytest.approx(accuracy.error, abs=1e-9)


@pytest.mark.slow
def test_by_default_the_error_is_taken_early_and_the_run_goes_on():
    (standing,) = mcterm.compare("dyna", preset="textbook", seed=1, seeds=1)
    assert standing.error_at == standing.limit // 10 < standing.steps.value
    assert standing.steps.value == pytest.approx(
        mcterm.train("dyna", preset="textbook", seed=1).steps
    )
    run = mcterm.train("dyna", preset="textbook", seed=1, steps=standing.error_at)
    assert standing.rms_error.value == pytest.approx(run.log.accuracy(run.learner, run.exact).error)


@pytest.mark.slow
def test_the_preset_that_fails_has_the_largest_error():
    auto, _, classic = mcterm.compare("dyna", seeds=2, steps=100_000)
    assert (auto.solved.value, classic.solved.value) == (1, 0)
    assert auto.error.value < 0.05 < 0.9 < classic.error.value


def test_curves_are_the_mean_of_the_runs_that_train_would_make():
    options = {"preset": "textbook", "episodes": 30}
    runs = [mcterm.train("open4", seed=seed, **options).episode_history for seed in range(4)]
    lengths = np.array([rows["length"] for rows in runs])
    (plain,), (smooth,) = (mcterm.compare("open4", seeds=4, smooth=n, **options) for n in (1, 5))
    episodes, mean, _, high = plain.curves["length"]
    assert episodes.tolist() == runs[0]["episode"].tolist() == list(range(1, 31))
    assert mean == pytest.approx(lengths.mean(axis=0))
    assert high - mean == pytest.approx(3.1824 * lengths.std(axis=0, ddof=1) / 2, rel=1e-4)
    assert plain.curves["reward"].value == pytest.approx(-mean)
    assert plain.curves["return"].value == pytest.approx(((0.99**lengths - 1) / 0.01).mean(axis=0))
    assert smooth.curves["length"].value[[1, 29]] == pytest.approx(
        [mean[:2].mean(), mean[25:].mean()]
    )
    assert plain.late_reward.value == pytest.approx(-mean[27:].mean())


@pytest.mark.slow
def test_no_episode_of_a_long_curve_is_lost():
    (standing,) = mcterm.compare("S.G", preset="textbook", seeds=1, episodes=9000)
    steps = mcterm.train("S.G", preset="textbook", episodes=9000).steps
    assert standing.curves["length"].value.sum() == steps


def test_shaping_does_not_flatter_a_curve():
    (standing,) = mcterm.compare("S..G", shaping=[1], starts="start", seeds=2, episodes=9)
    assert standing.curves["reward"].value == pytest.approx(-standing.curves["length"].value)


def test_an_environment_with_no_table_has_curves_and_no_verdict():
    found = mcterm.compare("CartPole-v1", epsilon=[0.1, 1], seeds=2, episodes=5)
    assert found[0].curves["reward"].value == pytest.approx(found[0].curves["length"].value)
    assert "solved" not in str(found)


def test_a_planner_s_backups_are_counted_apart():
    planner, sampler = mcterm.compare("S..G", update=["value-iteration", "best"], seeds=2)
    assert (planner.solved.value, planner.steps.value, sampler.backups.value) == (1, 0, 0)
    assert planner.backups.value % (3 * 4) == 0 < min(planner.backups.value, sampler.steps.value)


@pytest.mark.parametrize(
    ("options", "built_in"),
    [
        ({}, ["auto", "textbook"]),
        ({"update": ["sarsa", "best"]}, ["update sarsa", "update best"]),
        ({"update": "sarsa"}, ["update sarsa"]),
        ({"agent": [Rightwards, None]}, ["auto"]),
    ],
)
def test_a_user_s_agent_is_one_more_rival(options, built_in):
    mine, *others = mcterm.compare("S..G", seeds=2, episodes=3, **{"agent": Rightwards, **options})
    assert (mine.label, mine.curves["length"].value.tolist()) == ("agent Rightwards", [3, 3, 3])
    assert [standing.label for standing in others] == built_in


@pytest.mark.slow
def test_an_interruption_stops_the_runs_under_way():
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mcterm.compare("contest", preset="classic", seeds=1000, steps=10**12, progress=interrupt)
    for thread in threading.enumerate():
        if thread.name.startswith("mcterm-compare"):
            thread.join(60)
            assert not thread.is_alive()


@pytest.mark.slow
def test_a_script_needs_no_fork_and_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, mcterm\n"
        "os.fork = None\n"
        "print(mcterm.compare('open4', preset='auto', seeds=2, jobs=2)[0].solved.value)\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "1.0\n"


def test_a_narrow_table_keeps_every_figure():
    found = mcterm.compare("S..G", update=["sarsa", "best"], seeds=2, episodes=9)
    whole, narrow = (found.table(width).splitlines()[1:] for width in (200, 50))
    assert max(map(len, narrow)) <= 50 < len(whole[0])
    assert set(" ".join(narrow).split()) == set(" ".join(whole).split())
