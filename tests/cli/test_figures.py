"""What `train` says is true, and two figures that differ say why."""

from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

from mcterm.run.run import Run
from tests.world.making import TAXI

ICE = "SFFF\nFHHH\nFFFF\nFHHG\n"


def row(out, name):
    return next(line for line in out.splitlines() if line.strip().startswith(name))


def test_a_time_limit_is_named_beside_the_figures_that_it_changes(mcterm):
    _, out, _ = mcterm("train FrozenLake8x8-v1 --update policy-iteration")
    assert "0.4146, against 0.4146 at best, with no time limit" in row(out, "return")
    assert "success" in row(out, "up to 200 moves")
    assert "91.3%" in row(out, "best in that time")
    sampled = next(line for line in out.splitlines() if "±" in line).split()[1]
    exact = row(out, "optimal (exact)").split()[2]
    assert float(sampled.strip("%")) == pytest.approx(float(exact.strip("%")), abs=1)


def test_the_summary_says_when_rewards_make_dying_best(mcterm):
    Path("ice").write_text(ICE)
    command = "train ice --slip 0.6667 --update value-iteration"
    _, out, _ = mcterm(f"{command} --pit-reward -100")
    assert "where 12.5% is possible" in row(out, "rewards")
    assert "The rewards make a pit the best choice" in out
    assert "slip 0.6667, pit -100" in row(out, "rules")
    assert "is possible" not in mcterm(command)[1]


def test_a_start_that_is_left_out_is_named(mcterm, as_json):
    Path("m").write_text("S#S.G\n")
    assert "0,0" in row(mcterm("train m")[1], "note")
    assert "0,0" in as_json("train m")[1]["notes"][0]


def test_gamma_0_can_be_solved(as_json):
    status, found = as_json("train dyna --gamma 0")
    assert (status, found["solved"]) == (0, True)


def test_arrows_that_the_referee_disagrees_with_are_marked(mcterm):
    assert set(mcterm("train lake --steps 5000")[1]) >= set("⇑⇒⇓⇐")
    assert not set(mcterm("train lake --update policy-iteration")[1]) & set("⇑⇒⇓⇐")


class Chatty(FrozenLakeEnv):
    def step(self, action):
        print("moving")
        return super().step(action)


def test_an_environment_that_prints_does_not_break_json(as_json, monkeypatch):
    monkeypatch.setitem(
        gym.registry, "Chatty-v0", gym.envs.registration.EnvSpec("Chatty-v0", Chatty)
    )
    assert as_json("train Chatty-v0 --episodes 3")[1]["episodes"] == 3


def test_running_out_of_memory_is_not_mistaken_for_an_unsolved_maze(mcterm, as_json, monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr(Run, "advance", exhaust)
    status, first, second = as_json("train dyna open4")
    assert (status, first["error"]) == (2, second["error"])
    status, _, err = mcterm("report dyna --q q.csv")
    assert (status, err.startswith("mcterm: out of memory")) == (2, True)


def test_the_mean_over_many_starts_stands_beside_the_shortest_route(as_json):
    _, found = as_json(f"train {TAXI} --update value-iteration")
    assert (found["optimal_steps"], found["optimal_mean_steps"]) == (6, pytest.approx(13.07))
