import numpy as np
import pytest

from mcterm.maze.generate import generate
from mcterm.maze.route import survey
from mcterm.referee.marking import Referee
from mcterm.referee.routes import fewest_moves, follow
from mcterm.referee.values import Discount, best_within, policy_values
from mcterm.world.maze_world import maze_world
from mcterm.world.rewards import Physics
from tests.world.making import LEFT, RIGHT, UP, jumble, maze, outcomes, world


def plain_q(table, gamma):
    """Value iteration, written from the definition."""
    pairs = list(np.ndindex(table.states, table.actions))
    rows = [(n, *outcome) for n, pair in enumerate(pairs) for outcome in outcomes(table, *pair)]
    pair, chance, after, reward = map(np.array, zip(*rows, strict=True))
    values = np.zeros(table.next_state.max() + 1)
    for _ in range(20_000):
        q = np.bincount(pair, chance * (reward + gamma * values[after])).reshape(table.states, -1)
        if np.allclose(q.max(axis=1), values[: table.states], rtol=0, atol=1e-11):
            return q
        values[: table.states] = q.max(axis=1)
    raise AssertionError("value iteration did not settle")


@pytest.mark.parametrize("gamma", [1, 0.9])
@pytest.mark.parametrize("slip", [0, 0.3])
@pytest.mark.parametrize(("seed", "guards"), [(0, 0), (1, 0), (2, 1), (4, 2)])
def test_the_optimum_agrees_with_plain_value_iteration(seed, guards, slip, gamma):
    table = maze_world(jumble(seed, 7, guards), Physics(slip)).table
    assert Referee(table, Discount(gamma)).q() == pytest.approx(plain_q(table, gamma), abs=1e-6)


def test_a_slippery_corridor_by_hand():
    referee = Referee(world("S..G", slip=0.2).table, Discount())
    assert referee.values == pytest.approx([-3 / 0.8, -2 / 0.8, -1 / 0.8])
    assert (referee.best.steps, referee.best.success) == pytest.approx((3.75, 1))


def test_a_separate_discount_for_the_final_reward():
    referee = Referee(world("S..G", goal_reward=10).table, Discount(0.5, final_gamma=0.9))
    assert referee.values == pytest.approx([-1 - 0.5 + 8.1, -1 + 9, 10])
    assert referee.best.route.earned == pytest.approx(6.6)


@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.parametrize(
    ("step_reward", "gamma", "worth"), [(-1, 1, -np.inf), (-1, 0.9, -10), (0, 1, 0)]
)
def test_the_value_of_going_round_in_circles(slip, step_reward, gamma, worth):
    table = world("S..G", slip=slip, step_reward=step_reward).table
    policy = np.array([RIGHT, LEFT, RIGHT])
    values = policy_values(table, policy, Discount(gamma))
    assert values[:2] == pytest.approx([worth, worth])
    assert np.isfinite(values[2])
    route = follow(table, policy.item, 0, Discount(gamma))
    assert (route.states, route.loops, route.won) == ([0, 1, 0], True, False)
    assert route.earned == pytest.approx(worth)


def test_a_guarded_policy_that_ends_only_in_some_phases():
    made = world("S...M #G###", slip=0.2)
    # Going left in the start cell never leaves it, whatever slips.
    policy = np.where(made.place[: made.table.states] == 0, LEFT, RIGHT)
    values = policy_values(made.table, policy, Discount())
    assert values[made.state_at((0, 0))] == -np.inf
    assert values[made.state_at((0, 1), 2)] == pytest.approx(0.9 * made.physics.pit_reward - 0.1)


def test_a_time_limit_by_hand():
    table = world("S.G", slip=0.5, step_reward=0, goal_reward=1).table
    # Two successes in two, three and four tosses of a coin.
    assert [best_within(table, 1, moves) for moves in (1, 2, 3, 4)] == [0, 1 / 4, 1 / 2, 11 / 16]


def test_the_random_policy_s_chance_of_winning_is_the_gambler_s():
    assert Referee(world("HS..G").table, Discount()).random_success() == pytest.approx(1 / 4)


@pytest.mark.parametrize(("picture", "moves"), [("S#G", None), ("SHG", None), ("S..G.S", 2)])
def test_fewest_moves(picture, moves):
    assert fewest_moves(world(picture).table) == moves


def test_the_guard_s_maze_takes_longer_than_its_corridor():
    picture = "S....M. ###.##G"
    referee = Referee(world(picture).table, Discount())
    assert survey(maze(picture)).shortest == referee.best.route.moves
    assert referee.best.route.won
    assert referee.best.route.moves == -plain_q(referee.table, 1)[0].max() > 7


@pytest.mark.parametrize("gamma", [1, 0.99, 0.9])
@pytest.mark.parametrize("length", [3, 250, 2000])
def test_a_pit_by_the_start_never_beats_a_far_goal(length, gamma):
    referee = Referee(world(f"HS{'.' * length}G").table, Discount(gamma))
    assert (referee.best.route.won, referee.best.route.moves) == (True, length + 1)


def test_nor_does_it_through_mud_or_on_ice():
    assert Referee(world(f"HS{'~' * 500}G").table, Discount()).best.success == 1
    icy = Referee(world(f"HS{'.' * 500}G", slip=0.5).table, Discount())
    assert icy.best.success == pytest.approx(1)


def test_with_a_tutorial_s_rewards_it_does():
    table = world(f"HS{'.' * 250}G", step_reward=-0.1, goal_reward=10, pit_reward=-10).table
    assert Referee(table, Discount()).best.success == 0


def test_a_cliff_beside_another_start_is_no_short_cut():
    road, wall = "." * 150, "#" * 150
    made = world(f"S{road} .{wall[1:]}. C{wall[1:]}. SG{road[1:]}")
    assert Referee(made.table, Discount()).best.moves.tolist() == [150 + 3 + 149, 1]


@pytest.mark.parametrize("side", [5, 33, 257])
def test_default_rewards_make_the_shortest_safe_route_the_best(side):
    made = generate("depth-first", side, side + 4, loops=0.02, pits=0.2, seed=side)
    best, shortest = Referee(maze_world(made).table, Discount()).best, survey(made).shortest
    assert (best.route.won, best.route.moves, best.mean_return) == (True, shortest, -shortest)


def is_optimal(table, policy, gamma=1):
    referee, policy = Referee(table, Discount(gamma)), np.array(policy)
    return referee.is_optimal(referee.showing(policy.item, lambda: policy))


def test_a_policy_must_be_optimal_from_every_start():
    table = world("SG.S").table
    assert is_optimal(table, [RIGHT, LEFT, LEFT])
    assert not is_optimal(table, [RIGHT, LEFT, UP])


def test_never_arriving_is_not_optimal_where_a_discount_hides_the_difference():
    table = world(f"S{'.' * 500}G").table
    assert is_optimal(table, [RIGHT] * 501, gamma=0.9)
    assert not is_optimal(table, [RIGHT] * 450 + [UP] * 51, gamma=0.9)


@pytest.mark.parametrize(("length", "near_enough"), [(1000, True), (100, False)])
def test_random_moves_allow_one_per_cent(length, near_enough):
    # Facing the wall in the start cell takes 10 moves to leave it, in place of 1.25.
    table = world(f"S{'.' * length}G", slip=0.2).table
    assert is_optimal(table, [UP] + [RIGHT] * length) == near_enough
