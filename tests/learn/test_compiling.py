"""The learner gives the same results compiled and plain, and nothing waits for the compiler."""

import os
import subprocess
import sys

import numpy as np
import pytest

import mcterm
from mcterm.learn import sampling
from mcterm.learn.compiling import kernels
from mcterm.learn.randomness import random_bits


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def fresh_kernels(monkeypatch):
    monkeypatch.setattr(kernels, "_kernels", {})
    monkeypatch.delenv("NUMBA_DISABLE_JIT", raising=False)


def test_the_random_bits_are_splitmix64_s_published_ones():
    assert [random_bits(1234567, number) for number in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("guard", {}),
        ("jumps", {}),
        ("dyna", {"starts": "frontier"}),
        ("lake", {}),
        (
            "lake",
            {"preset": "classic", "starts": "exploring", "rollback": True, "final_gamma": 0.5},
        ),
        ("cliff", {"importance": "weighted", "gamma": 0.9, "stall_moves": 3}),
        ("cliff", {"update": "sarsa", "step_size_end": 0.01, "step_limit": 30}),
        ("CartPole-v1", {}),
    ],
)
def test_compiled_and_plain_agree_to_the_last_bit(world, settings, fresh_kernels, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")
        plain = mcterm.train(world, steps=30_000, seed=2**63 - 1, **settings)
    assert not any(kernel.is_compiled for kernel in kernels._kernels.values())
    switched = mcterm.train(world, steps=3000, seed=2**63 - 1, **settings)
    switched.compile()
    assert any(kernel.is_compiled for kernel in kernels._kernels.values())
    switched.train(steps=30_000 - switched.steps)
    theirs = switched.learner.arrays()
    for name, array in plain.learner.arrays().items():
        assert array.tobytes() == theirs[name].tobytes(), name


@pytest.mark.parametrize("world", ["lake", "guard", "FrozenLake-v1"])
def test_episodes_sampled_together_are_those_sampled_one_by_one(world, monkeypatch):
    table = mcterm.open_run(world).task.world.table
    for policy in (table.random_policy, np.arange(table.states) % table.actions):
        job = table.under(policy), 50, 40, 0.9, 0.8, 7
        one_by_one = sampling.sample(*job)
        with monkeypatch.context() as patch:
            patch.setattr(sampling, "MANY_EPISODES", 1)
            together = sampling.sample(*job)
        for one, other in zip(one_by_one, together, strict=True):
            np.testing.assert_array_equal(one, other)


@pytest.mark.slow
def test_a_small_job_neither_imports_numba_nor_starts_the_compiler(tmp_path):
    code = """
import sys, mcterm
from mcterm.learn.compiling import kernels
kernels.PLAIN_SECONDS = 60
mcterm.train("contest").evaluate()
mcterm.train("lake", steps=2000).evaluate()
print("numba" in sys.modules)
"""
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)) == "False"
    assert not any(tmp_path.iterdir())


SAMPLE = """
import mcterm
from mcterm.learn import sampling
from mcterm.learn.compiling import kernels
table = mcterm.open_run("lake").task.world.table
job = table.under(table.random_policy), 20, 100, 1.0, None, 0
plain = sampling.sample(*job).returns
(kernel,) = kernels._kernels.values()
kernel.compile()
print(kernel.is_compiled, (sampling.sample(*job).returns == plain).all())
"""


@pytest.mark.slow
def test_a_cache_that_is_cut_short_is_made_again(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "0"}
    assert python(SAMPLE, **cache) == "True True"
    (code,) = tmp_path.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert python(SAMPLE, **cache) == "True True"
    assert all(path.stat().st_size > 100 for path in tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"), "NUMBA_DISABLE_JIT": "0"}
    assert python(SAMPLE, **cache) == "True True"
