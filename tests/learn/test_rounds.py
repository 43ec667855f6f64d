"""Monte Carlo policy iteration: its races, its steadiness, and the worlds that it solves."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import mcterm
from mcterm.learn.compiling.plain import as_plain
from mcterm.learn.making import make_learner
from mcterm.learn.memory import LOST
from mcterm.learn.randomness import random_bits
from mcterm.learn.resolving import Kind, resolve
from mcterm.learn.rounds import crowds
from mcterm.learn.rounds.first_policy import give_policy
from mcterm.learn.rounds.improving import begin_race
from mcterm.learn.rounds.state_queue import new_queue, pop, push, waiting
from mcterm.learn.settings import Settings
from mcterm.referee.marking import Referee
from mcterm.referee.values import Discount
from mcterm.world.table import Table
from tests.learn.reference import next_episode
from tests.saving.tools import everything
from tests.world.making import RIGHT, maze, ruled

slow = pytest.mark.slow


def test_the_queue_holds_a_state_once_and_wraps_round():
    queue = as_plain(new_queue(3))
    for state in (2, 0, 2):
        push(queue, state)
    assert (pop(queue), waiting(queue)) == (2, 1)
    for state in (1, 2, 0):
        push(queue, state)
    assert [pop(queue) for _ in range(waiting(queue))] == [0, 1, 2]


def races(run, state, challenger, crowd, count):
    """The challenger's lead over the optimal policy in each race, and the steps of them all."""
    learner, leads, steps = run.learner, [], 0
    policy = run.task.referee.policy
    learner.memory.greedy[:] = np.arange(learner.states) * learner.actions + policy
    learner.starts.contest["state"], learner.starts.rank[:] = state, np.arange(learner.states)[::-1]
    hyper, world, memory, rounds = map(as_plain, learner._arguments()[:4])
    rounds.contest[0].crowd, rounds.contest[0].challenger = crowd, challenger
    method, walking = learner.method, (rounds.crowds, rounds.rank)
    for _ in range(count):
        steps += begin_race(method, world, memory, rounds, random_bits(1, steps))
        while waiting(rounds.crowds.occupied):
            steps += crowds.take_turn(method, hyper, world, memory, *walking, random_bits(1, steps))
        leads.append(rounds.crowds.race[0].difference / crowd)
    return np.array(leads), steps


def test_by_hand_a_bump_loses_one_move_and_the_crowds_then_meet():
    run = mcterm.open_run(maze("S....G"), update="rounds")
    leads, steps = races(run, state=0, challenger=0, crowd=1, count=1)
    # Two openings, and one move to catch up. Whole episodes would have taken 6 + 5.
    assert (leads.tolist(), steps) == ([-1], 3)


@pytest.mark.parametrize("crowd", [1, 7, 300])
@pytest.mark.parametrize("discount", [{}, {"gamma": 0.8}, {"gamma": 0.9, "final_gamma": 0.6}])
def test_a_race_estimates_the_exact_advantage_without_bias(crowd, discount):
    run = mcterm.open_run(maze("S.~. .H.. ...G"), slip=0.27, pit_reward=-20, **discount)
    exact, state = run.task.exact.exact_q(), 1
    holder = run.task.referee.policy[state]
    challenger = (holder + 1) % 4
    leads, _ = races(run, state, int(challenger), crowd, count=int(600 / crowd**0.6))
    error = leads.std() / len(leads) ** 0.5
    want = exact[state, challenger] - exact[state, holder]
    assert abs(leads.mean() - want) < 3.5 * error < abs(want)


def test_every_sampled_move_is_counted_as_a_step(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr("mcterm.learn.compiling.kernels._kernels", {})
    moves, step = [], crowds.step
    for module in ("rounds.crowds", "rollout"):
        monkeypatch.setattr(f"mcterm.learn.{module}.step", lambda *a: moves.append(1) or step(*a))
    run = mcterm.train(maze("S.. .H. ..G"), slip=0.2, steps=5000)
    assert run.learner.sweeps > 1
    assert len(moves) == run.steps


def test_the_value_of_the_policy_is_the_first_visit_average_of_whole_returns():
    run, returns = mcterm.open_run(maze("S..G"), slip=0.3), defaultdict(list)
    while run.learner.sweeps == 0:
        next_episode(run)
    learner = run.learner
    # With no forgetting and no change of policy, which only races bring.
    learner.starts.contest["credit"], learner.memory.count[:] = -(10**9), 0
    for _ in range(200):
        played = next_episode(run)
        for state in set(played.states[:-1].tolist()):
            returns[state].append(played.rewards[played.states.tolist().index(state) :].sum())
    assert learner.policy.tolist() == [RIGHT] * 3
    assert learner.q[:, RIGHT] == pytest.approx([np.mean(returns[state]) for state in range(3)])


def test_the_policy_is_greedy_in_q_and_episodes_from_the_start_make_a_curve():
    run = mcterm.open_run("russell")
    for _ in range(10):
        q = run.train(steps=3000).q_by_state
        assert (q[np.arange(len(q)), run.learner.policy] == np.nanmax(q, axis=1)).all()
    totals = run.learner.totals
    assert 0.04 < totals.start_steps / totals.steps < 0.15


def test_pacing_changes_nothing():
    whole, paced = (mcterm.open_run("lake", seed=3) for _ in range(2))
    whole.train(episodes=1700)
    while paced.episodes < 1700:
        paced.advance(paced.steps + 37, 1700)
    assert whole.learner.sweeps > 0
    assert everything(paced) == everything(whole)


@slow
@pytest.mark.parametrize("settings", [{}, {"gamma": 0.95, "final_gamma": 0.9, "epsilon": 0.1}])
def test_compiled_and_plain_agree_bit_for_bit(settings, monkeypatch):
    compiled = mcterm.open_run("lake", **settings)
    compiled.compile()
    compiled.train(steps=60_000)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr("mcterm.learn.compiling.kernels._kernels", {})
    assert everything(mcterm.train("lake", steps=60_000, **settings)) == everything(compiled)


@pytest.mark.parametrize("episodes", [1, 2, 30, 300, 500])
def test_a_run_saved_at_any_point_goes_on_the_same(episodes, tmp_path):
    whole, part = (mcterm.train("russell", episodes=count) for count in (600, episodes))
    part.save(tmp_path / "a.run")
    assert everything(mcterm.open_run(tmp_path / "a.run").train(600 - episodes)) == everything(
        whole
    )


def test_a_trial_that_is_given_up_teaches_nothing():
    run = mcterm.open_run(maze("S......G"), slip=0.2)
    next_episode(run)
    while (played := next_episode(run)).from_start or played.actions[0] != RIGHT:
        pass
    assert (played.ending, run.learner.counts[0, RIGHT]) == (LOST, 0)


def test_a_corridor_that_points_the_long_way_turns_round_within_a_round():
    ring = mcterm.open_run(maze("GS........ .########. .........."), update="rounds")
    learner, world = ring.learner, ring.task.world
    # The long way round, as a first policy might have found it.
    long_way = [(1, 0), *((2, col) for col in range(10)), (1, 9)]
    long_way += [(0, col) for col in range(9, 0, -1)]
    for cell, nearer in zip(long_way, [(0, 0), *long_way], strict=False):
        action = world.map.aims.index((nearer[0] - cell[0], nearer[1] - cell[1]))
        state = world.map.state_at(cell)
        give_policy(learner.memory, as_plain(learner.starts), state, 4 * state + action)
    while learner.sweeps <= 1:
        next_episode(ring)
    assert not ring.task.referee.disagreements(learner.policy).any()


def test_the_first_policy_grows_from_the_goal_and_not_from_a_pit_beside_a_wall():
    run = mcterm.open_run(maze("SH...... ........ .......G"), slip=0.4)
    while not run.learner.starts.search[0]["ranked"]:
        next_episode(run)
    first = run.task.world.map.cells(run.learner.starts.order[:1]).tolist()
    assert first in ([[1, 7]], [[2, 6]])


def test_the_update_view_says_how_the_policy_changes():
    run = mcterm.open_run(maze("S..G"), slip=0.2)
    assert "first policy" in run.traced_episode().note
    assert "Races between episodes" in run.train(steps=2000).traced_episode().note


@slow
@pytest.mark.parametrize("seed", range(11, 15))
@pytest.mark.parametrize(
    ("world", "settings"), [("lake", {}), ("cliff", {"slip": 0.25}), ("FrozenLake8x8-v1", {})]
)
def test_more_training_keeps_the_optimum(world, settings, seed):
    run = mcterm.train(world, seed=seed, **settings)
    solved_at = run.steps
    run.train(steps=9 * solved_at)
    assert run.history["optimal"][run.history["steps"] >= solved_at].all()


@slow
def test_q_comes_to_the_book_s_values_on_the_four_by_three_grid():
    run = mcterm.train("russell", steps=3 * 10**7)
    assert run.q.max(axis=2)[2] == pytest.approx([0.705, 0.655, 0.611, 0.388], abs=0.003)
    assert np.nanmax(abs(run.q - run.exact_q)) < 0.02


@slow
@pytest.mark.parametrize(
    ("world", "settings", "most"),
    [
        ("contest", {"slip": 0.2}, 10**6),
        ("racetrack", {}, 60 * 10**6),
        ("bridge", {}, 10**6),
        ("discount", {}, 5 * 10**6),
        ("jumps", {"slip": 0.2}, 5 * 10**6),
        ("guard", {"slip": 0.2}, 100 * 10**6),
        ("keys", {"slip": 0.2}, 10 * 10**6),
    ],
)
def test_it_solves_the_bundled_worlds(world, settings, most):
    run = mcterm.open_run(world, **settings).train(steps=most, until_optimal=True)
    assert (run.task.settings.update, run.stop) == ("rounds", "optimal")


def endless_table(seed, states=25):
    random = np.random.default_rng(seed)
    return Table(
        next_state=random.integers(states, size=(states, 9)).astype(np.uint32),
        reward=random.random((states, 9)),
        move=np.arange(9).reshape(3, 3),
        chance=random.dirichlet(np.ones(3), (states, 3)),
        starts=np.zeros(1, np.uint32),
        start_chance=np.ones(1),
        wins=0,
    )


@slow
@pytest.mark.parametrize(("seed", "gamma"), list(enumerate([0, 0.5, 0.9, 0.99, 0.999])))
def test_it_solves_random_tasks_that_never_end(seed, gamma):
    table = endless_table(seed)
    learner = make_learner(table, resolve(Settings(gamma=gamma), Kind(table.states)))
    learner.train(3 * 10**7)
    referee = Referee(table, Discount(gamma))
    assert referee.is_optimal(referee.showing(learner.greedy_action, lambda: learner.policy))
    assert abs(learner.q.max(axis=1) / referee.values - 1).mean() < 0.02


def test_a_world_with_one_action_is_only_measured():
    table = endless_table(0).under(np.zeros(25, int))
    learner = make_learner(table, resolve(Settings(gamma=0.5), Kind(table.states)))
    learner.train(10**4)
    assert learner.counts.any() and learner.sweeps == 0


@slow
def test_a_pocket_with_no_way_out_does_not_keep_it_from_the_goal():
    run = mcterm.open_run(ruled("S....G/.#v###/##.###/##.###"), slip=0.2, gamma=0.99)
    assert run.train(steps=10**8, until_optimal=True).stop == "optimal"


@slow
def test_a_run_of_format_1_keeps_its_values_and_goes_on_to_the_optimum():
    """Made by the first release: mcterm train lake --seed 4 --steps 300k."""
    run = mcterm.open_run(Path(__file__).with_name("rounds-format-1.run"))
    assert (run.steps, run.showing().mean_return) == (300010, pytest.approx(-61.36, abs=0.01))
    assert not np.isnan(run.q_by_state).any()
    assert run.train().stop == "optimal"
