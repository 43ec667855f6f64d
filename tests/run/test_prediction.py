import json
import random

import numpy as np
import pytest

import mcterm
from mcterm.cli.main import main
from tests.world.making import LEFT, RIGHT, maze

CORRIDOR = maze("S..G")
DICE = random.Random(0)


def test_the_optimal_policy_s_values_are_the_distances():
    found = mcterm.predict("dyna", "optimal", episodes=3000)
    np.testing.assert_array_equal(found.values, found.exact)
    assert (found.at_start(found.values), found.error, found.episodes) == (-14, 0, 3000)


def test_a_callable_is_given_the_cell_and_returns_an_action():
    found = mcterm.predict(
        maze("G..S.G"), lambda cell: LEFT if cell[1] < 4 else RIGHT, episodes=200
    )
    np.testing.assert_array_equal(found.values, [[np.nan, -1, -2, -3, -1, np.nan]])


@pytest.mark.slow
def test_a_callable_may_return_probabilities():
    found = mcterm.predict(CORRIDOR, lambda cell: [0.75, 0.25, 0, 0], episodes=100_000)
    assert found.exact[0, :3] == pytest.approx([-12, -8, -4])
    assert found.values[0, :3] == pytest.approx([-12, -8, -4], abs=0.12)


def test_a_callable_plays_blackjack():
    called = mcterm.predict("Blackjack-v1", lambda hand: hand[0] < 20, episodes=1000)
    named = mcterm.predict("Blackjack-v1", "stick-20", episodes=1000)
    np.testing.assert_array_equal(called.values, named.values)


@pytest.mark.slow
def test_a_learned_policy_can_be_measured():
    run = mcterm.train("lake")
    found = mcterm.predict("lake", run.policy, episodes=0)
    assert found.at_start(found.exact) == pytest.approx(run.showing().mean_return)


@pytest.mark.slow
def test_first_and_every_visit_count_differently_and_last_visit_is_wrong():
    first, every, last = (
        mcterm.predict(maze("SG"), episodes=100_000, visits=visits)
        for visits in ("first", "every", "last")
    )
    assert (first.visits[0, 0], every.visits[0, 0]) == (100_000, every.steps)
    assert [found.values[0, 0] for found in (first, every, last)] == pytest.approx(
        [-4, -4, -1], abs=0.08
    )


@pytest.mark.slow
def test_the_error_falls_as_the_root_of_the_episodes():
    few, many = (mcterm.predict("Blackjack-v1", "stick-17", episodes=n) for n in (10**4, 10**6))
    assert few.error / many.error == pytest.approx(10, rel=0.25)


@pytest.mark.slow
def test_a_discount_and_slip():
    found = mcterm.predict(maze("SG"), "optimal", episodes=100_000, slip=0.5, gamma=0.5)
    assert found.exact[0, 0] == pytest.approx(-4 / 3)
    assert found.error < 0.005


def test_a_policy_that_is_stuck_somewhere_else_can_be_measured_from_the_start():
    stuck = maze(".SG"), lambda cell: RIGHT if cell == (0, 1) else LEFT
    with pytest.raises(mcterm.McTermError, match=r"from \(0, 0\) this policy may never end"):
        mcterm.predict(*stuck)
    assert mcterm.predict(*stuck, starts="start", episodes=10).values[0, 1] == -1
    assert mcterm.predict(*stuck, gamma=0.5, episodes=50).values[0, 0] == pytest.approx(-2)


@pytest.mark.parametrize(
    ("world", "policy", "options", "message"),
    [
        (CORRIDOR, "best", {}, "random, optimal, or stick-N"),
        (CORRIDOR, "stick-17", {}, "for Blackjack"),
        (CORRIDOR, lambda cell: 4, {}, "neither an action"),
        (CORRIDOR, lambda cell: "up", {}, "gave 'up'"),
        (CORRIDOR, lambda cell: None, {}, "gave None"),
        (CORRIDOR, lambda cell: [0.5, 0.6, 0, 0], {}, "neither an action"),
        ("dyna", lambda cell: DICE.randrange(4), {}, "two answers"),
        (CORRIDOR, np.zeros((2, 2)), {}, r"shape \(1, 4\)"),
        (CORRIDOR, "random", {"importance": "weighted"}, "one action for each state"),
        (CORRIDOR, "random", {"update": "best"}, "cannot measure"),
        (CORRIDOR, "random", {"shaping": 1}, "steer a learner"),
        (CORRIDOR, "random", {"episodes": float("inf")}, "episodes must be"),
        ("CartPole-v1", "random", {}, "no exact values"),
    ],
)
def test_refusals(world, policy, options, message):
    with pytest.raises(mcterm.McTermError, match=message):
        mcterm.predict(world, policy, **options)


def test_the_command_shows_estimates_beside_exact_values(capsys):
    assert main(["predict", "open4", "--policy", "optimal", "--episodes", "500"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "-6 estimated, -6 exact" in shown
    assert shown.count("-6 -5 -4 -3 -5 -4 -3 -2") == 2


def test_the_command_s_json_is_strict(capsys):
    assert (
        main(["predict", "Blackjack-v1", "--policy", "stick-20", "--episodes", "9", "--json"]) == 0
    )
    found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert found["exact"][13][2][1] == pytest.approx(-0.277204, abs=1e-6)
    assert (found["episodes"], found["values"][0][0][0]) == (9, None)


def test_the_error_of_a_chosen_state_is_its_variance_over_the_episodes():
    # From S, the moves to G are geometric with chance 1/4: their mean is 4 and variance 12.
    found = mcterm.predict(maze("SG"), state="start", seeds=400, episodes=10)
    episodes, error, *_ = found.squared_error
    assert (episodes.tolist(), found.state) == (list(range(1, 11)), (0, 0))
    assert error[4:] == pytest.approx(12 / episodes[4:], rel=0.25)


def test_every_episode_begins_in_the_chosen_state():
    found = mcterm.predict(CORRIDOR, "optimal", state=(0, 1), episodes=7)
    assert (found.visits.tolist(), found.at_start(found.values)) == ([[0, 7, 7, 0]], -2)


def test_ordinary_importance_sampling_weighs_the_opening_move_too():
    # Sticking on 21 against a 6 never loses, and half of all random openings stick: ρG is 0 or 2.
    options = {"state": (21, 6, 0), "importance": "ordinary", "episodes": 1}
    found = [mcterm.predict("Blackjack-v1", "stick-20", seed=seed, **options) for seed in range(8)]
    assert np.nanmax([each.values[21, 6, 0] for each in found]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state": (0, 3)}, "no move is ever chosen in the state 0,3"),
        ({"state": (0, -1)}, "no move is ever chosen"),
        ({"state": 2}, "a state here is row,col or start"),
        ({"state": "goal"}, "a state here is row,col or start"),
        ({"state": "start", "starts": "exploring"}, "leave starts unset"),
        ({"seeds": 5}, "choose a state"),
        ({"episodes": []}, "1 to 12 predictions"),
        ({"agent": dict}, "an agent learns one"),
    ],
)
def test_bad_states_and_lists_are_refused(options, message):
    with pytest.raises(mcterm.McTermError, match=message):
        mcterm.predict(CORRIDOR, **options)


def test_the_command_draws_a_large_maze_in_digits_and_prints_csv(capsys, tmp_path):
    (tmp_path / "m").write_text(f"S{'.' * 19}G")
    line = ["predict", str(tmp_path / "m"), "--policy", "optimal", "--episodes", "300"]
    main(line)
    assert (
        "0 is -20 and 9 is -1\n0 0 1 1 2 2 3 3 4 4 5 5 6 6 7 7 8 8 9 9 G" in capsys.readouterr().out
    )
    main([*line, "--csv"])
    assert capsys.readouterr().out.splitlines()[1].startswith("300 episodes,0,0,-20.0,-20.0,")
