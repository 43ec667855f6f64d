import numpy as np
import pytest

import mcterm
from mcterm.run.statistics import mean_of, share_of
from tests.world.making import maze


def following(picture, arrows, **settings):
    """A run whose greedy policy is the arrows."""
    actions = [["^>v<".find(arrow) for arrow in row] for row in arrows.split()]
    first_q = np.eye(4)[actions]
    return mcterm.open_run(maze(picture), preset="textbook", initial_q=first_q, **settings)


@pytest.mark.parametrize("gamma", [1, 0.99])
@pytest.mark.parametrize(
    ("picture", "arrows", "verdict"),
    [
        ("S.G ...", ">>. ...", "optimal: 2 moves"),
        ("S.G ...", "v.. >>^", "2 moves longer than optimal: 4 against 2"),
        ("S.G .H.", ">v. ...", "fell in a pit at 1,1"),
        ("S.G ...", ">v. .^.", "loops at 0,1"),
        ("S.G ...", "^.. ...", "loops at 0,0"),
        ("S.G C..", "v.. ...", "loops at 0,0"),
        ("S~G ...", "v.. >>^", "optimal: 4 moves"),
        ("SG.S", ">.<^", "optimal: 1 move from this start, but not from all"),
    ],
)
def test_verdicts(picture, arrows, verdict, gamma):
    found = following(picture, arrows, gamma=gamma).evaluate()
    assert found.verdict == verdict
    assert found.is_optimal == (verdict.startswith("optimal") and "but" not in verdict)
    assert found.table() == []


def test_a_shorter_route_that_earns_less():
    verdict = following("S~G ...", ">>. ...", gamma=1).evaluate().verdict
    assert verdict == "arrives in 2 moves, earning 2 less than the best"


def test_being_caught():
    run = mcterm.open_run(maze("S...M #G###"), preset="textbook", initial_q=[0, 1, 0, 0])
    assert run.evaluate().verdict == "caught by the guard at 0,2"


@pytest.mark.parametrize("seed", range(20))
def test_the_stop_the_replay_and_the_route_share_one_policy(seed):
    # Routes across an open room tie at every cell.
    run = mcterm.train(maze("S.... ..... ..... ....G"), seed=seed)
    found = run.evaluate()
    assert (run.stop, found.verdict) == ("optimal", "optimal: 7 moves")
    np.testing.assert_array_equal(run.task.world.cells(found.walk), run.path)
    steps = [{1: (0, 1), 2: (1, 0)}[run.policy[tuple(cell)]] for cell in run.path[:-1]]
    np.testing.assert_array_equal(np.diff(run.path, axis=0), steps)


def test_with_slip_the_greedy_optimal_and_random_policies_stand_side_by_side():
    found = following("HS..G", ".>>>.", slip=0.2, gamma=1).evaluate()
    assert found.verdict == "within 1% of optimal"
    assert found.optimal == pytest.approx((-3 / 0.8, 1))
    assert found.greedy.mean_return.value == pytest.approx(-3.75, abs=0.015)
    assert found.greedy.success.value == 1
    assert found.random.success.value == pytest.approx(1 / 4, abs=0.006)
    assert [row[0] for row in found.table()] == ["policy", "greedy", "optimal (exact)", "random"]


@pytest.mark.slow
def test_the_interval_covers_the_exact_return_19_times_in_20():
    run = following("SG", ">.", slip=0.5, gamma=1)
    returns = [run.evaluate(seed).greedy.mean_return for seed in range(60)]
    assert 52 <= sum(low < -2 < high for _, low, high in returns) < 60


def test_a_poor_policy_on_ice():
    assert following("SHG", ">..", slip=0.2).evaluate().verdict == "there is no route to a goal"
    assert following("S.G", "<>.", slip=0.2, gamma=1).evaluate().verdict == "may wander for ever"
    verdict = following("S.G", "^>.", slip=0.2, gamma=1).evaluate().verdict
    assert verdict == "8.75 short of the optimal return"


@pytest.mark.parametrize("world", ["dyna", "lake", "CartPole-v1"])
def test_evaluating_leaves_training_alone(world):
    left, looked_at = (mcterm.train(world, episodes=100) for _ in range(2))
    assert looked_at.evaluate(1).verdict == looked_at.evaluate(1).verdict
    np.testing.assert_array_equal(left.train(episodes=100).q, looked_at.train(episodes=100).q)


def test_intervals_against_tabulated_values():
    # Student's t for 4 degrees of freedom is 2.776, and the standard error here is 0.7071.
    assert mean_of([1, 2, 3, 4, 5]) == pytest.approx((3, 1.0368, 4.9632), abs=1e-4)
    assert share_of([True] * 5 + [False] * 5) == pytest.approx((0.5, 0.2366, 0.7634), abs=1e-4)
    assert share_of([False] * 10) == pytest.approx((0, 0, 0.2775), abs=1e-4)
    assert str(mean_of([7])) == "7"
