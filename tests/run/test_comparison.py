import multiprocessing
import statistics

import numpy as np
import pytest

import mcterm


def test_it_reports_the_runs_that_train_would_make():
    (standing,) = mcterm.compare("dyna", preset="auto", seeds=4, seed=7)
    steps = [mcterm.train("dyna", seed=seed).steps for seed in range(7, 11)]
    assert standing.steps.value == pytest.approx(statistics.geometric_mean(steps), abs=0.001)
    # Student's t for three degrees of freedom, and Wilson's bound for four out of four.
    margin = 3.1824 * np.log(steps).std(ddof=1) / 2
    assert standing.steps.high == pytest.approx(standing.steps.value * np.exp(margin), rel=1e-3)
    assert standing.solved == pytest.approx((1, 0.5101, 1), abs=1e-4)
    assert 0 <= standing.error.low < standing.error.value


def test_the_number_of_workers_makes_no_difference():
    one, three = (mcterm.compare("mud", seeds=3, steps=50_000, jobs=jobs) for jobs in (1, 3))
    assert repr(one) == repr(three)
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
    ],
)
def test_refusals(world, options, cause):
    with pytest.raises(mcterm.McTermError, match=cause):
        mcterm.compare(world, **options)


def test_a_killed_worker_is_an_error_and_not_a_hang():
    def kill_one(done, total):
        multiprocessing.active_children()[0].kill()

    with pytest.raises(mcterm.McTermError, match="a worker was killed"):
        mcterm.compare("contest", preset="classic", seeds=1000, steps=10**7, progress=kill_one)
