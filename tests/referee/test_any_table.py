"""The referee on tables that are no maze, against value iteration written from the definition."""

import numpy as np
import pytest

from mcterm.referee.marking import Referee
from mcterm.referee.optimum import returns_have_no_limit
from mcterm.referee.values import Discount
from mcterm.world.maze_world import maze_world
from mcterm.world.table import Table
from tests.world.making import ruled, world


def random_table(seed, rewards):
    """Few outcomes and few ends, so that there are traps, loops and unlikely ways out."""
    rng = np.random.default_rng(seed)
    states, actions, outcomes = rng.integers(1, (9, 4, 4))
    weights = rng.integers(0, 4, (states, actions, outcomes)).astype(float)
    weights[..., 0] += 1
    return Table(
        next_state=rng.integers(0, states + 2, (states, actions * outcomes)).astype(np.uint32),
        reward=rng.choice(rewards, (states, actions * outcomes)).astype(float),
        move=np.arange(actions * outcomes).reshape(actions, outcomes),
        chance=weights / weights.sum(axis=2, keepdims=True),
        starts=np.zeros(1, np.uint32),
        start_chance=np.ones(1),
        wins=1,
    )


def plain_values(table, reward, gamma):
    """Values that are still moving after many sweeps are infinite."""
    values = earlier = np.zeros(table.states + 2)
    for sweep in range(4200):
        by_move = reward + gamma * values[table.next_state]
        backed_up = (table.chance * by_move[:, table.move]).sum(axis=2).max(axis=1)
        if abs(backed_up - values[:-2]).max() < 1e-12:
            return backed_up
        # A circuit of any length here goes round a whole number of times in 840 moves.
        earlier = values if sweep % 840 == 0 else earlier
        values = np.append(backed_up, [0, 0])
    drift = values - earlier
    return np.where(abs(drift) > 1e-4, np.copysign(np.inf, drift), values)[:-2]


@pytest.mark.parametrize(
    ("gamma", "rewards"),
    [
        pytest.param(1, [-3, -1], marks=pytest.mark.slow),
        (1, [-5, 0, 0, 0]),
        (0.9, [-3, 0, 0, 2]),
        (0, [-1, 0, 1]),
    ],
)
def test_values_and_the_best_success_rate(gamma, rewards):
    for seed in range(60):
        table = random_table(seed, rewards)
        referee = Referee(table, Discount(gamma))
        assert referee.values == pytest.approx(plain_values(table, table.reward, gamma), abs=1e-6)
        possible = plain_values(table, table.is_win(table.next_state), 1)[0]
        assert referee.best_success == pytest.approx(possible, abs=1e-6)
        assert not referee.disagreements(referee.policy).any()


@pytest.mark.slow
def test_rewards_of_both_signs_with_no_discount():
    limitless = 0
    for seed in range(60):
        table = random_table(seed, [-np.pi, -np.e, -(2**0.5), 1])
        values = plain_values(table, table.reward, 1)
        assert returns_have_no_limit(table) == (values == np.inf).any()
        limitless += returns_have_no_limit(table)
        if np.isfinite(values).all():
            assert Referee(table, Discount()).values == pytest.approx(values, abs=1e-6)
    assert 0 < limitless < 30


def test_a_bonus_has_no_limit_only_if_it_pays_for_the_way_back():
    for bonus, has_no_limit in ((0.9, False), (1.1, True)):
        table = maze_world(ruled(f"; wall_reward: -1/S ({bonus}) G")).table
        assert returns_have_no_limit(table) == has_no_limit


def test_a_gain_is_carried_down_a_corridor_of_any_length():
    table = maze_world(ruled(f"; wall_reward: 0/; step_reward: 0/+1 S {'. ' * 1500} +2")).table
    assert Referee(table, Discount(0.9999)).best.route.moves == 1501


def test_waiting_for_nothing_beats_a_pit():
    referee = Referee(world("SH#G", step_reward=0, slip=0.2).table, Discount())
    assert referee.values.tolist() == [0]
