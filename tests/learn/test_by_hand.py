"""Updates small enough to work out on paper."""

import numpy as np
import pytest

import mcterm
from mcterm.learn.memory import CUT_OFF, TERMINATED, Played
from tests.world.making import maze

A, B, END = 0, 1, 2
BACK_AND_FORTH = [(A, 0), (B, 1), (A, 0), (B, 0)]


def learner(**settings):
    return mcterm.open_run(maze("S.G"), preset="textbook", **{"gamma": 1} | settings)


def teach(run, pairs, rewards, last=END):
    states, actions = np.transpose(pairs)
    ending = TERMINATED if last == END else CUT_OFF
    run.learn_from(Played(np.append(states, last), actions, np.array(rewards, float), ending, True))
    return run.learner.q


def values_after(run, returns):
    return [teach(run, [(A, 0)], [earned])[A, 0] for earned in returns]


@pytest.mark.parametrize(("visits", "value"), [("first", -4), ("every", -3), ("last", -2)])
def test_which_visit_counts(visits, value):
    q = teach(learner(visits=visits), BACK_AND_FORTH, [-1] * 4)
    # A visit is of the pair, so both of B's actions are set.
    assert (q[A, 0], q[B, 1], q[B, 0]) == (value, -3, -1)


def test_last_visit_is_labelled_a_bug_and_the_baselines_are_labelled_td():
    assert "tutorial bug" in learner(visits="last").method
    assert learner(update="q-learning").method == "Q-learning (TD baseline)"
    assert learner(update="sarsa").method == "SARSA (TD baseline)"


def test_the_switch_to_every_visit():
    run = learner(switch_after=1)
    assert teach(run, BACK_AND_FORTH, [-1] * 4)[A, 0] == -4
    assert teach(run, BACK_AND_FORTH, [-1] * 4)[A, 0] == pytest.approx((-4 - 4 - 2) / 3)


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        ({}, [8, 5, 4, 4.5]),
        ({"initial_q": 100}, [8, 5, 4, 4.5]),
        ({"initial_q": 2, "prior_weight": 2}, [4, 3.5, 3.2, 11 / 3]),
        ({"update": "constant", "step_size": 0.5}, [4, 3, 2.5, 4.25]),
        (
            {
                "update": "constant",
                "step_size": 0.3,
                "step_size_end": 0.05,
                "step_size_episodes": 2,
            },
            [2.4, 2.33, 2.3135, 2.497825],  # α is 0.3, 0.175, 0.05, 0.05
        ),
        ({"batch": 2}, [0, 5, 5, 4.5]),
        ({"update": "best", "initial_q": 100}, [8, 8, 8, 8]),
    ],
)
def test_four_returns(settings, values):
    assert values_after(learner(**settings), [8, 2, 2, 6]) == pytest.approx(values)


def test_one_discount_for_steps_and_another_for_the_end():
    q = teach(learner(gamma=0.5, final_gamma=0.9), [(A, 0), (A, 1), (B, 1)], [-1, -1, 10])
    assert [q[A, 0], q[A, 1], q[B, 1]] == pytest.approx([-1 - 0.5 + 8.1, -1 + 9, 10])


@pytest.mark.parametrize(
    ("update", "value"),
    [("average", -1 - 10), ("best", 4), ("q-learning", 4 + 0.5 * (-1 - 10 + 4 - 4))],
)
def test_a_cut_off_episode_is_not_a_finished_one(update, value):
    run = learner(update=update, initial_q=4, limit_penalty=-10, step_size=0.5)
    assert teach(run, [(A, 1)], [-1], last=B)[A, 1] == value
    assert (run.learner.totals.cutoffs, run.learner.totals.wins) == (1, 0)


@pytest.mark.parametrize(("update", "future"), [("q-learning", 6), ("sarsa", 2)])
def test_the_baselines_bootstrap(update, future):
    run = learner(update=update, step_size=0.5, initial_q=[[[0, 0, 0, 0], [6, 2, 0, 0], [0] * 4]])
    q = teach(run, [(A, 1), (B, 1)], [-1, -1])
    assert (q[A, 1], q[B, 1]) == (0.5 * (-1 + future), 2 + 0.5 * (-1 - 2))


@pytest.mark.parametrize(("importance", "values"), [("ordinary", [-8, -4]), ("weighted", [-2, -2])])
def test_importance_sampling(importance, values):
    first_q = [[[0] * 4, [-9, -1, -9, -9], [0] * 4]]
    run = learner(importance=importance, initial_q=first_q, prior_weight=0)
    # A steered episode counts as a random walk: ρ is 4 for the greedy move and 0 for another.
    assert [teach(run, [(A, 1), (B, action)], [-1, -1])[A, 1] for action in (1, 0)] == values


def test_rollback_drops_a_bad_episode_and_raises_epsilon_for_one_more():
    run = learner(rollback=True, epsilon=0.2)
    assert values_after(run, [-9, -11] * 10)[-1] == pytest.approx(-10)
    # The mean is -10 and the deviation 1.
    assert values_after(run, [-12.1]) == pytest.approx([-10])
    assert (run.learner.totals.rollbacks, run.learner.epsilon) == (1, pytest.approx(0.3))
    assert values_after(run, [-12.1]) == pytest.approx([-10.1])
    assert (run.learner.totals.rollbacks, run.learner.epsilon) == (1, 0.2)


def test_rollback_starts_clean_when_switched_on_and_leaves_nothing_when_switched_off():
    run = learner(epsilon=0.2)
    values_after(run, [-10] * 200)
    run.retune(run.settings.changed({"rollback": True}))
    values_after(run, [-10] * 20 + [-50])
    assert run.learner.totals.rollbacks == 1
    run.retune(run.settings.changed({"rollback": False}))
    assert run.learner.epsilon == 0.2


def test_an_empty_episode_is_refused():
    nothing = Played(np.array([A]), np.empty(0, int), np.empty(0), CUT_OFF, True)
    with pytest.raises(mcterm.McTermError, match="no moves"):
        learner().learn_from(nothing)


def test_the_trace_shows_each_return_and_which_visits_counted():
    states, actions = np.transpose(BACK_AND_FORTH)
    played = Played(np.append(states, END), actions, np.full(4, -1.0), TERMINATED, True)
    trace = learner().learn_from(played).trace
    assert trace[:, 0].tolist() == [-4, -3, -2, -1]
    assert np.isnan(trace[:, 1]).tolist() == [False, False, True, False]
