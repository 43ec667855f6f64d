"""How actions and starts are chosen, and where episodes are cut."""

import math

import numpy as np
import pytest

import mcterm
from mcterm.learn.memory import CUT_OFF, STALLED
from mcterm.learn.method import epsilon_at
from mcterm.referee.values import Discount, policy_values
from tests.learn.reference import next_episode
from tests.world.making import DOWN, LEFT, RIGHT, UP, maze

CROSS = maze("#G# GSG #G#")


def textbook(world, **settings):
    return mcterm.open_run(world, preset="textbook", **settings)


def frozen(world, first_q, **settings):
    """A learner whose first values weigh too much to be overturned."""
    return textbook(world, initial_q=first_q, prior_weight=1e9, **settings)


@pytest.mark.parametrize(
    ("settings", "epsilons"),
    [
        ({"preset": "textbook"}, {0: 0.1, 10**9: 0.1}),
        ({"preset": "classic"}, {0: 0.3, 500: 0.3 / math.e, 1400: 0.02, 10**9: 0.02}),
        ({"epsilon_schedule": "stepped"}, {999: 0.5, 1000: 0.475, 2999: 0.45125, 10**5: 0.01}),
        ({"epsilon": 0.005, "epsilon_schedule": "exponential"}, {0: 0.005, 10**5: 0.005}),
    ],
)
def test_epsilon_s_schedules(settings, epsilons):
    rules = mcterm.open_run("open4", **settings).learner.hyper
    assert {at: epsilon_at(rules, at, False) for at in epsilons} == pytest.approx(epsilons)


@pytest.mark.slow
def test_the_schedule_is_followed_in_training():
    run = frozen(CROSS, [1, 0, 0, 0], epsilon=0.8, epsilon_schedule="stepped",
                 epsilon_episodes=20_000, epsilon_factor=0.5)  # fmt: skip
    strays = [run.train(episodes=20_000).visits[1, 1, 1:].sum() for _ in range(3)]
    assert np.diff([0, *strays]) / 20_000 == pytest.approx([0.6, 0.3, 0.15], abs=0.015)


@pytest.mark.slow
def test_ties_are_broken_evenly_among_the_best_actions_only():
    # Every return is -1, so the three best actions stay level.
    run = frozen(CROSS, [-1, -2, -1, -1], epsilon=0.2).train(episodes=60_000)
    best = 0.8 / 3 + 0.05
    assert run.visits[1, 1] / 60_000 == pytest.approx([best, 0.05, best, best], abs=0.008)
    assert run.policy[1, 1] == UP


@pytest.mark.slow
def test_several_starts_are_used_evenly():
    run = frozen(maze("SG# ### #GS"), [0, 1, 0, 0]).train(episodes=20_000)
    assert run.visits[0, 0, RIGHT] / 20_000 == pytest.approx(0.5, abs=0.015)


@pytest.mark.slow
def test_slips_come_as_often_as_the_table_says():
    run = frozen(maze("#G# HS. ###"), [1, 0, 0, 0], slip=0.3, step_limit=1, epsilon=0)
    totals = run.train(episodes=50_000).learner.totals
    assert [totals.wins, totals.cutoffs] == pytest.approx([35_000, 7500], abs=450)


@pytest.mark.slow
def test_exploring_starts_open_with_every_pair_evenly():
    run = textbook("dyna", starts="exploring", step_limit=1).train(episodes=400_000)
    away_from_the_start = np.delete(run.learner.counts, run.task.world.table.starts, axis=0)
    assert away_from_the_start == pytest.approx(away_from_the_start.mean(), rel=0.1)
    assert away_from_the_start.mean() > 1500


@pytest.mark.parametrize(
    ("settings", "limit"),
    [({"step_limit": 9}, 9), ({"step_limit_routes": 1.5}, 21), ({"preset": "classic"}, 42)],
)
def test_the_step_limit(settings, limit):
    run = mcterm.open_run("dyna", **{"preset": "textbook"} | settings)
    played = next_episode(run)
    assert (len(played.actions), played.ending) == (limit, CUT_OFF)


def test_auto_s_limit_owes_nothing_to_the_shortest_route():
    near, far = (mcterm.open_run(maze(row)) for row in (f"{'.' * 600}SG", f"S{'.' * 600}G"))
    assert near.task.settings == far.task.settings


@pytest.mark.parametrize(("ends", "length", "ending"), [(False, 10, CUT_OFF), (True, 3, STALLED)])
def test_a_stall_is_counted_and_can_end_the_episode(ends, length, ending):
    run = frozen(maze("S.G"), [1, 0, 0, 0], epsilon=0, step_limit=10, limit_penalty=-5,
                 stall_moves=3, stall_ends=ends)  # fmt: skip
    played = next_episode(run)
    assert (len(played.actions), played.ending, played.rewards[-1]) == (length, ending, -6)
    assert run.learner.totals.stalls == 1


def test_pacing_to_and_fro_is_no_stall():
    first_q = np.eye(4)[[[RIGHT, LEFT, UP]]]
    run = frozen(maze("S.G"), first_q, epsilon=0, step_limit=10, stall_moves=1).train(episodes=3)
    assert (run.learner.totals.stalls, run.steps) == (0, 30)


def test_the_priors_by_hand():
    picture = maze("S.H ... ..G")
    goal = textbook(picture, prior="goal", prior_strength=2, initial_q=-5)
    assert goal.q[1, 1].tolist() == [-7, -3, -3, -7]
    assert goal.task.settings.prior_weight == 5
    safe = textbook(picture, prior="safe").q[0, 1]
    assert safe[[RIGHT, LEFT, DOWN]] == pytest.approx([-1, -1 / 3, -1 / 3])


def test_any_array_can_be_the_first_q():
    exact = textbook("dyna").exact_q
    run = textbook("dyna", initial_q=exact)
    np.testing.assert_array_equal(run.q, exact)
    assert run.is_optimal
    with pytest.raises(mcterm.McTermError, match=r"\(6, 9, 4\)"):
        textbook("dyna", initial_q=np.zeros((9, 6, 4)))


@pytest.mark.slow
def test_fixed_epsilon_learns_the_best_epsilon_soft_policy_s_values_and_off_policy_learns_q_star():
    corridor = maze("S..G")
    on_policy = textbook(corridor, epsilon=0.5).train(episodes=300_000)
    table = on_policy.task.world.table
    soft = 0.5 * np.eye(4)[[RIGHT]] + 0.5 / 4
    soft_q = table.backup(policy_values(table, soft, Discount(0.99)), 0.99)
    assert on_policy.learner.q == pytest.approx(soft_q, abs=0.08)
    assert abs(soft_q - on_policy.task.exact_q()).max() > 2

    for settings in ({"importance": "weighted"}, {"update": "q-learning"}):
        off_policy = textbook(corridor, epsilon=0.5, **settings).train(episodes=300_000)
        assert off_policy.learner.q == pytest.approx(on_policy.task.exact_q(), abs=0.02)


@pytest.mark.slow
def test_on_the_cliff_sarsa_keeps_away_from_the_edge_that_q_learning_walks():
    q_learning, sarsa = (
        textbook("cliff", update=update, step_size_end=0.005).train(episodes=20_000)
        for update in ("q-learning", "sarsa")
    )
    assert len(q_learning.path) - 1 == 13
    assert len(sarsa.path) - 1 in (15, 17)
    assert sarsa.showing().route.won


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_weighted_importance_sampling_gets_going_from_a_hopeful_q_of_zero(seed):
    run = mcterm.open_run("rooms", importance="weighted", seed=seed)
    assert run.train(steps=10**7, until_optimal=True).stop == "optimal"


@pytest.mark.slow
def test_ordinary_importance_sampling_learns_where_only_the_goal_pays():
    run = mcterm.open_run("open4", importance="ordinary", step_reward=0, epsilon=0.3)
    assert run.train(steps=10**7, until_optimal=True).stop == "optimal"
