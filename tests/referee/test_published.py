"""Published figures, each found exactly by the referee and again by sampling."""

from functools import cache

import numpy as np
import pytest

import mcterm
from mcterm.learn.sampling import sample
from mcterm.maze.load import load_maze
from mcterm.referee.marking import Referee
from mcterm.referee.values import Discount, winning
from mcterm.world.blackjack import HARD, HIT, SOFT, STICK
from mcterm.world.maze_world import maze_world
from mcterm.world.rewards import Physics
from tests.world.making import TAXI, maze

# Sutton and Barto, Example 4.1. The two corners end the episode.
GRIDWORLD = np.array(
    [[np.nan, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, np.nan]]
)
# Their Figure 5.2: the lowest sum to stick on, against the dealer's A to 10.
STICK_FROM = {
    HARD: [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
    SOFT: [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
}


@cache
def task(name):
    return mcterm.open_run(name).task


def played(table, policy, episodes, limit=10_000, gamma=1.0):
    return sample(table.under(policy), episodes, limit, gamma, None, 0)


def is_within_error(samples, exact):
    return abs(samples.mean() - exact) < 4 * samples.std() / np.sqrt(len(samples))


@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.slow
def test_example_4_1(visits):
    found = mcterm.predict(maze("G... .S.. .... ...G"), episodes=400_000, visits=visits)
    np.testing.assert_allclose(found.exact, GRIDWORLD, atol=1e-9)
    # Returns have a deviation under 19, and each state is seen in over 100,000 episodes.
    np.testing.assert_allclose(found.values, GRIDWORLD, atol=4 * 19 / 100_000**0.5)


@pytest.mark.parametrize(
    ("importance", "deviation"), [("off", 1), ("ordinary", 4), ("weighted", 4)]
)
@pytest.mark.slow
def test_example_5_4(importance, deviation):
    episodes = 10_000_000
    found = mcterm.predict("Blackjack-v1", "stick-20", episodes=episodes, importance=importance)
    assert found.exact[13, 2, SOFT] == pytest.approx(-0.277204, abs=5e-7)
    error = deviation / (episodes / 2 / found.world.table.states) ** 0.5
    assert found.values[13, 2, SOFT] == pytest.approx(-0.277204, abs=4 * error)
    assert found.error < error


def figure_5_2():
    sums = np.arange(12, 22)[:, None, None]
    return np.where(sums >= np.transpose([STICK_FROM[HARD], STICK_FROM[SOFT]]), STICK, HIT)


def action_gaps():
    q = task("Blackjack-v1").world.arrange(task("Blackjack-v1").referee.q())[12:, 1:, :2]
    return abs(q[..., STICK] - q[..., HIT])


def test_figure_5_2_exactly():
    blackjack = task("Blackjack-v1")
    policy = blackjack.world.arrange(blackjack.referee.policy.astype(int), -1)
    assert (policy[12:, 1:, :2] == figure_5_2()).all()
    assert (action_gaps() < 0.007).sum() == 2


@pytest.mark.slow
def test_figure_5_2_by_learning():
    learned = mcterm.train("Blackjack-v1", steps=100_000_000).policy[12:, 1:, :2]
    assert (learned == figure_5_2())[action_gaps() > 0.015].all()


@pytest.mark.slow
def test_the_blackjack_optimum():
    referee = task("Blackjack-v1").referee
    assert referee.best.mean_return == pytest.approx(-0.04311, abs=5e-6)
    assert referee.best.success == pytest.approx(0.4329, abs=5e-5)
    assert referee.random_success() == pytest.approx(0.2823, abs=5e-5)
    table = referee.table
    best, random = (played(table, each, 10**6) for each in (referee.policy, table.random_policy))
    assert is_within_error(best.returns, -0.04311)
    assert is_within_error(table.is_win(best.last_states), 0.4329)
    assert is_within_error(table.is_win(random.last_states), 0.2823)


@pytest.mark.parametrize(("name", "moves"), [("dyna", 14), ("cliff", 13), ("CliffWalking-v1", 13)])
def test_shortest_routes(name, moves):
    run = mcterm.train(name)
    assert run.task.shortest == run.task.optimal_steps == len(run.path) - 1 == moves
    # The route is right before the values along it are.
    assert np.nanmax(run.train(steps=run.steps).q[tuple(run.path[0])]) == -moves


@pytest.mark.parametrize(
    ("name", "value"), [("FrozenLake-v1", 0.542026), ("FrozenLake8x8-v1", 0.414640)]
)
def test_frozen_lake_s_value(name, value):
    referee = Referee(task(name).world.table, Discount(0.99))
    assert referee.best.mean_return == pytest.approx(value, abs=5e-7)
    assert is_within_error(played(referee.table, referee.policy, 10**5, gamma=0.99).returns, value)


@pytest.mark.parametrize(
    ("name", "limit", "rate"),
    [("FrozenLake-v1", 100, 0.744190), ("FrozenLake8x8-v1", 200, 0.913220)],
)
def test_frozen_lake_s_best_success_rate(name, limit, rate):
    world = task(name).world
    assert world.time_limit == limit
    assert task(name).referee.ceiling(limit)[1] == pytest.approx(rate, abs=5e-7)

    # Only a policy that watches the clock reaches that rate, so one is worked out and played.
    table, values, plans = winning(world.table), np.zeros(world.table.states), []
    for _ in range(limit):
        q = table.backup(values, 1)
        values, plans = q.max(axis=1), [q.argmax(axis=1), *plans]
    dice, states = np.random.default_rng(0), np.zeros(30_000, int)
    for plan in plans:
        live = states[states < table.states]
        moves = table.move[plan[live], dice.integers(3, size=len(live))]
        states[states < table.states] = table.next_state[live, moves]
    assert is_within_error(table.is_win(states), rate)


def test_rainy_taxi():
    options = {"is_rainy": True, "rainy_probability": 0.3}
    referee = mcterm.open_run(TAXI, env_options=options, gamma=1).task.referee
    assert referee.best.mean_return == pytest.approx(-43.2136, abs=5e-5)


def solved(name, **changes):
    """The referee of a bundled maze, and its values laid out on the grid."""
    maze = load_maze(name).maze
    settings = {**maze.settings, **changes}
    made = maze_world(maze, Physics.of(settings))
    referee = Referee(made.table, Discount(settings.get("gamma", 1)))
    return referee, made.arrange(referee.values), made.arrange(referee.policy, 9)


def test_russell_and_norvig_s_4x3_world():
    _, values, policy = solved("russell")
    book = [[0.812, 0.868, 0.918, 1], [0.762, np.nan, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]
    np.testing.assert_allclose(values, book, atol=5e-4)
    assert policy[2].tolist() == [0, 3, 3, 3]
    assert solved("russell", step_reward=0, gamma=0.9)[1][2, 0] == pytest.approx(0.4907, abs=5e-5)


def test_berkeley_s_bridge_and_discount_grids():
    bridge = solved("bridge")[0].best
    assert (bridge.mean_return, bridge.success) == pytest.approx((-17.28, 0.8))
    assert solved("discount")[0].best.mean_return == pytest.approx(2.9289, abs=5e-5)


def test_sutton_and_barto_s_example_3_5():
    assert solved("jumps")[1][0] == pytest.approx([21.98, 24.42, 21.98, 19.42, 17.48], abs=5e-3)


def test_sutton_and_barto_s_windy_grid():
    assert solved("windy")[0].best.route.moves == 15
