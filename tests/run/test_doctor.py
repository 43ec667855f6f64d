import numpy as np
import pytest

import mcterm
from mcterm.maze.generate import generate

TEXTBOOK, CLASSIC = {"preset": "textbook"}, {"preset": "classic"}
BUNDLED = "cliff contest dyna grid33 guard lake loops65 mud open4 rooms starts tempt".split()  # noqa: SIM905


def solves(run):
    return run.is_optimal and run.showing().success > 0.5


def is_near_the_best(run):
    return run.showing().mean_return > 1.01 * run.task.optimum.mean_return


def arrives(run):
    return run.showing().success > 0.5


# The finding, a run that has the fault, and what its fix has to achieve.
FAULTS = [
    ("never", "contest", CLASSIC, solves),
    ("never", "grid33", CLASSIC, solves),
    ("never", "rooms", CLASSIC | {"slip": 0.2}, arrives),
    ("limit", "dyna", {"step_limit": 5}, solves),
    ("limit", "starts", CLASSIC, arrives),
    ("flat", "dyna", {"step_reward": 0, "gamma": 1}, solves),
    ("flat", "contest", {"gamma": 0.6, "starts": "exploring", "update": "average"}, solves),
    ("sparse", "contest", TEXTBOOK | {"step_reward": 0}, solves),
    ("loops", "dyna", TEXTBOOK | {"epsilon": 0}, solves),
    ("died", "dyna", TEXTBOOK | {"epsilon": 0}, arrives),
    ("noisy", "dyna", {"update": "q-learning", "slip": 0.2, "step_size": 0.5}, is_near_the_best),
    ("collapsed", "dyna", {"step_size": 0.1}, solves),
    ("gamma", "contest", {"gamma": 0.3}, solves),
    ("gamma", "contest", {"gamma": 0.6, "starts": "exploring", "update": "average"}, arrives),
    ("pit", "tempt", {"pit_reward": -1}, solves),
    ("wandering", "tempt", {"step_reward": 1}, solves),
    ("wandering", "cliff", {"cliff_reward": 5}, solves),
    ("settled", "cliff", TEXTBOOK, solves),
    ("settled", "lake", {"update": "best"}, is_near_the_best),
    ("large", generate("depth-first", 129, 129, loops=0.1, seed=1), TEXTBOOK, solves),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "world", "settings", "goal"), FAULTS)
def test_each_fault_is_found_and_its_fix_helps(name, world, settings, goal):
    """Over three seeds with the same budget, the fix must win by two."""
    gained = found = 0
    for seed in range(3):
        steps = 10**7 if name == "large" else 5 * 10**6
        sick = mcterm.train(world, steps=steps, seed=seed, **settings)
        if fixes := [finding.fix for finding in sick.diagnose() if finding.name == name]:
            cured = mcterm.train(world, steps=steps, seed=seed, **settings | fixes[0])
            found, gained = found + 1, gained + goal(cured) - goal(sick)
    assert min(found, gained) >= 2


@pytest.mark.slow
def test_too_many_buckets():
    sick = mcterm.train("CartPole-v1", steps=20_000, buckets=100)
    (finding,) = sick.diagnose()
    cured = mcterm.train("CartPole-v1", steps=20_000, **finding.fix)
    assert (finding.name, cured.diagnose()) == ("large", [])
    assert cured.evaluate().greedy.length.value > 3 * sick.evaluate().greedy.length.value


@pytest.mark.slow
@pytest.mark.parametrize("world", [name for name in BUNDLED if name not in ("open4", "lake")])
def test_the_first_fix_for_classic_solves_the_maze(world):
    first = mcterm.train(world, steps=2_000_000, **CLASSIC).diagnose()[0]
    cured = mcterm.train(world, **CLASSIC | first.fix)
    assert solves(cured)
    assert cured.diagnose() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "settings"),
    [
        *((name, {}) for name in [*BUNDLED, "FrozenLake-v1", "CliffWalking-v1", "Blackjack-v1"]),
        ("contest", {"slip": 0.2}),
        ("open4", CLASSIC),
        *((name, TEXTBOOK) for name in ("open4", "dyna", "mud", "starts", "Blackjack-v1")),
    ],
)
def test_it_is_silent_all_through_a_healthy_run(world, settings):
    run, solved_at = mcterm.open_run(world, **settings), np.inf
    while run.steps < 2 * solved_at:
        assert run.diagnose() == []
        run.train(steps=max(20, run.steps // 3))
        if run.is_optimal:
            solved_at = min(solved_at, run.steps)
        assert run.steps < 10**8


def test_the_evidence_has_the_numbers():
    (finding,) = mcterm.open_run("dyna", step_limit=5).diagnose()
    assert finding.evidence == (
        "Episodes are cut off after 5 moves. The nearest goal is 14 moves away."
    )
    assert finding.flags == f"--step-limit {finding.fix['step_limit']}"


@pytest.mark.slow
def test_a_change_by_hand_earns_a_fresh_hearing():
    run = mcterm.train("contest", steps=10**6, **CLASSIC)
    assert run.diagnose()
    run.retune(run.settings.changed({"epsilon_floor": 0.03}))
    assert run.diagnose() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"visits": "last", "batch": 4, "rollback": True},
        {"switch_after": 10**6},
        {"step_limit": 80},
    ],
)
def test_a_fix_undoes_whatever_would_contradict_it(settings):
    settings = CLASSIC | settings
    first = mcterm.train("contest", steps=500_000, **settings).diagnose()[0]
    assert solves(mcterm.train("contest", steps=500_000, **settings | first.fix))


@pytest.mark.slow
def test_diagnosing_does_not_touch_the_run():
    watched, alone = (mcterm.train("starts", episodes=20_000, **CLASSIC) for _ in range(2))
    assert watched.diagnose()
    np.testing.assert_array_equal(watched.train(episodes=99).q, alone.train(episodes=99).q)


def test_a_tiny_discount_is_no_fault_where_steps_are_free():
    run = mcterm.train("contest", step_reward=0, gamma=0.5)
    assert run.is_optimal
    assert run.diagnose() == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_run_that_goes_on_to_solve_its_maze_is_never_called_settled(seed):
    run, names = mcterm.open_run("dyna", seed=seed, **TEXTBOOK), set()
    while not run.is_optimal and run.steps < 10**8:
        names |= {finding.name for finding in run.diagnose()}
        run.train(steps=max(10**5, run.steps // 4), until_optimal=True)
    assert "settled" not in names


@pytest.mark.parametrize(("world", "steps"), [("lake", 3000), ("contest", 500)])
def test_the_default_at_its_limit_is_told_why_and_given_another_method(world, steps):
    run = mcterm.open_run(world).train(steps=steps, until_optimal=True)
    (finding,) = run.diagnose()
    assert (run.stop, finding.name) == ("limit", "hopeless")
    assert f"{run.learner.states} states" in finding.evidence
    assert mcterm.train(world, **finding.fix).is_optimal


@pytest.mark.slow
def test_the_fix_for_a_failure_to_explore_is_the_default_method():
    fix = mcterm.train("contest", steps=500_000, **CLASSIC).diagnose()[0].fix
    assert mcterm.open_run("contest", **CLASSIC | fix).method == mcterm.open_run("contest").method
