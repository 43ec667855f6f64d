"""What counts as solved, and default rewards that put the goal first."""

from dataclasses import replace

import numpy as np
import pytest

from mcterm.learn.settings import Settings
from mcterm.maze.load import load_maze
from mcterm.maze.model import Maze, Tile
from mcterm.referee.marking import Referee
from mcterm.referee.values import Discount
from mcterm.run import maze_rules
from mcterm.run.maze_rules import open_maze
from mcterm.run.source import Source
from mcterm.storage import format_1
from mcterm.world.maze_world import maze_world
from mcterm.world.rewards import Physics
from tests.world.making import DOWN, LEFT, RIGHT, UP, maze, ruled, world

THIN_ICE = "S... .HHH .... .HHG"


def passes(referee, policy):
    policy = np.array(policy)
    return referee.is_optimal(referee.showing(policy.item, lambda: policy))


def lake(seed, side):
    rng = np.random.default_rng(seed)
    tiles = np.where(rng.random((side, side)) < rng.uniform(0.05, 0.3), Tile.PIT, Tile.FLOOR)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
    return Maze(tiles.astype(np.uint8))


def referee_of(made, slip):
    return Referee(open_maze(made, Physics(slip), None).table, Discount())


def test_dying_early_is_not_the_optimum_on_thin_ice():
    referee = referee_of(maze(THIN_ICE), 2 / 3)
    assert referee.best_success == pytest.approx(0.125)
    assert referee.best.success > 0.115
    assert not referee.gives_up


@pytest.mark.parametrize("slip", [0.2, 2 / 3, 0.9])
@pytest.mark.parametrize("side", [4, 8, pytest.param(20, marks=pytest.mark.slow)])
def test_the_goal_comes_first_on_any_lake(side, slip):
    for seed in range(15):
        referee = referee_of(lake(seed, side), slip)
        assert referee.best.success >= referee.best_success - 0.01


def test_the_goal_comes_first_where_the_world_is_too_large_to_search(monkeypatch):
    monkeypatch.setattr(maze_rules, "MOST_STATES_SEARCHED", 0)
    for made in (maze(THIN_ICE), lake(1, 12), lake(2, 12)):
        referee = referee_of(made, 2 / 3)
        assert referee.best.success >= referee.best_success - 0.01


def test_the_penalty_is_no_larger_than_it_has_to_be():
    penalty = open_maze(maze(THIN_ICE), Physics(2 / 3), None).physics.pit_reward
    halved = Referee(world(THIN_ICE, slip=2 / 3, pit_reward=penalty / 2).table, Discount())
    assert halved.best.success < halved.best_success - 0.01
    assert open_maze(maze("S.H ... ..G"), Physics(0.1), None).physics.pit_reward == -100


@pytest.mark.parametrize("gamma", [0.9, 0.99])
def test_a_discount_does_not_make_hiding_the_optimum(gamma):
    for made in (maze(THIN_ICE), *(lake(seed, 5) for seed in range(10))):
        referee = Referee(open_maze(made, Physics(2 / 3), gamma).table, Discount(gamma))
        # FrozenLake's own rewards ask for nothing but a win, and soon.
        plain = maze_world(made, Physics(2 / 3, 0, 1, 0), gamma).table
        assert referee.best.success >= Referee(plain, Discount(gamma)).best.success - 0.011


def test_a_run_of_format_1_keeps_the_penalty_that_it_had():
    pinned = format_1.settings(Source("ice", maze(THIN_ICE)), Settings(slip=2 / 3), {})
    assert pinned.pit_reward == -108
    assert format_1.settings(Source("dry", maze("S.G")), Settings(slip=0.2), {}).pit_reward is None


def test_a_user_s_own_rewards_may_make_dying_best():
    made = open_maze(maze(THIN_ICE), Physics(2 / 3, pit_reward=-10), None)
    assert made.physics.pit_reward == -10
    assert Referee(made.table, Discount()).prefers_dying
    wanderer = Referee(world("S.G", step_reward=1, goal_reward=0).table, Discount(0.9))
    assert wanderer.gives_up
    assert not wanderer.prefers_dying


def test_one_per_cent_of_a_large_penalty_does_not_admit_a_policy_that_gives_up():
    referee = Referee(
        world("HSG", slip=0.2, goal_reward=-1e6 + 100, pit_reward=-1e6).table, Discount()
    )
    assert passes(referee, [RIGHT])
    assert not passes(referee, [LEFT])


def test_no_wrong_arrow_passes_on_the_4x3_grid():
    made = maze_world(load_maze("russell").maze)
    referee = Referee(made.table, Discount(), every_state=True)
    has_choice = made.has_choice.ravel()[made.place]
    for state, action in np.ndindex(made.table.states, 4):
        policy = referee.policy.copy()
        policy[state] = action
        is_wrong = action != referee.policy[state] and has_choice[state]
        assert passes(referee, policy) != is_wrong
        assert np.flatnonzero(referee.disagreements(policy)).tolist() == (
            [state] if is_wrong else []
        )


def test_a_tie_is_no_disagreement():
    referee = Referee(world("S. .G").table, Discount(0.9))
    found = [referee.disagreements(np.array([way]), np.array([0]))[0] for way in range(4)]
    assert dict(zip((UP, RIGHT, DOWN, LEFT), found, strict=True)) == {
        UP: True, RIGHT: False, DOWN: False, LEFT: True,
    }  # fmt: skip


@pytest.mark.parametrize("slip", [0, 0.2])
def test_with_gamma_0_only_the_first_reward_counts(slip):
    referee = Referee(world("HS..G", slip=slip).table, Discount(0))
    assert passes(referee, [RIGHT, LEFT, LEFT])
    assert not passes(referee, [LEFT, RIGHT, RIGHT])


def test_a_task_that_never_ends_is_judged_by_its_return():
    made = maze_world(load_maze("jumps").maze)
    referee = Referee(made.table, Discount(0.9))
    assert passes(referee, referee.policy)
    assert not passes(referee, np.full(25, UP))
    assert not referee.gives_up
    right_from_the_start = np.where(made.place == 0, RIGHT, UP)
    assert passes(referee, right_from_the_start)
    assert not passes(Referee(made.table, Discount(0.9), every_state=True), right_from_the_start)


def test_where_a_trap_cannot_be_avoided_the_chance_of_winning_decides():
    table = maze_world(ruled("; slip: 0.2/.<SG"), gamma=0.9).table
    trapped = replace(table, next_state=table.next_state.copy())
    trapped.next_state[0, UP] = trapped.next_state[0, DOWN] = table.next_state[0, LEFT]
    referee = Referee(trapped, Discount())
    assert referee.best.mean_return == -np.inf
    assert passes(referee, [RIGHT] * 3)
    assert not passes(referee, [UP] * 3)
