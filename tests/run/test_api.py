import re
from pathlib import Path

import numpy as np
import pytest

import mcterm


def test_every_example_in_the_manual_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    assert len(blocks) >= 5
    for block in blocks:
        # A comment of the form "# = value" states a result.
        exec(re.sub(r"(?m)^(\S.*?) +# = (.*)$", r"assert (\1) == (\2), \1", block), names)


def test_arrays_have_the_shape_of_the_maze(tmp_path):
    (tmp_path / "m.txt").write_text("S.#\n#.G\n")
    run = mcterm.train(tmp_path / "m.txt", steps=5000)
    assert run.q.shape == run.visits.shape == run.exact_q.shape == (2, 3, 4)
    assert run.q[0, 0].tolist() == [-4, -3, -4, -4]
    assert np.isnan(run.q[[0, 1, 1], [2, 0, 2]]).all()
    assert run.policy.tolist() == [[1, 2, -1], [-1, 1, -1]]
    assert run.path.tolist() == [[0, 0], [0, 1], [1, 1], [1, 2]]


def test_arrays_are_copies():
    run = mcterm.train("CartPole-v1", episodes=5)
    for name in ("q", "visits", "policy"):
        getattr(run, name)[:] = 77
        assert (getattr(run, name) != 77).all()


def test_the_ends_can_be_moved():
    assert len(mcterm.train("open4", start=(1, 1), goal=(1, 3)).path) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gama": 1}, "no setting called 'gama'"),
        ({"gamma": "0.9"}, "gamma must be"),
        ({"preset": "best"}, "preset must be"),
        ({"initial_q": np.zeros(5)}, "fit the shape"),
        ({"initial_q": [[1], [1, 2]]}, "fit the shape"),
        ({"env_options": {"sab": True}}, "for Gymnasium ids"),
    ],
)
def test_bad_input_is_one_kind_of_error(options, cause):
    with pytest.raises(mcterm.McTermError, match=cause):
        mcterm.train("dyna", **options)


def test_a_cell_of_a_path_can_be_the_start_of_a_run_that_is_saved(tmp_path):
    path = mcterm.train("dyna").path
    mcterm.train("dyna", start=path[3]).save(tmp_path / "a.run")
    assert len(mcterm.open_run(tmp_path / "a.run").path) == len(path) - 3


def test_a_trained_policy_can_be_measured_from_the_start():
    policy = mcterm.train("dyna").policy
    found = mcterm.predict("dyna", policy, starts="start", episodes=10)
    assert found.at_start(found.values) == -14


def test_ctrl_c_leaves_a_run_interrupted():
    def ctrl_c():
        raise KeyboardInterrupt

    run = mcterm.open_run("contest", preset="classic")
    with pytest.raises(KeyboardInterrupt):
        run.train(progress=ctrl_c)
    assert run.stop == "interrupted"


@pytest.mark.parametrize(
    ("function", "world", "options", "cause"),
    [
        ("train", "dyna", {"start": "0,0"}, "start must be"),
        ("train", "dyna", {"goal": (0.5, 0)}, "goal must be"),
        ("train", 3.5, {}, "not float"),
        ("predict", "dyna", {"episodes": "5"}, "episodes must be"),
        ("predict", "dyna", {"initial_q": np.zeros(4)}, "initial-q must be"),
        ("compare", "open4", {"jobs": 1.0}, "jobs must be"),
        ("compare", "lake", {"update": "rounds"}, "with --preset textbook: update rounds"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(function, world, options, cause):
    with pytest.raises(mcterm.McTermError, match=cause):
        getattr(mcterm, function)(world, **options)
