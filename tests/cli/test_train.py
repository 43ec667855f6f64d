import io
from pathlib import Path

import pytest

from mcterm.run.run import Run


def test_the_summary_draws_the_route(mcterm):
    Path("m").write_text("S.#\n#.G\n")
    status, out, err = mcterm("train m")
    assert (status, err) == (0, "")
    assert out.splitlines()[3:] == [
        "  stopped  the referee found the greedy policy optimal",
        "  greedy   optimal: 3 moves",
        "  return   -3, against -3 at best",
        "",
        "S ↓ ██",
        "██→ G",
    ]


def test_json_on_a_maze(as_json):
    Path("m").write_text("S.#\n#.G\n")
    status, found = as_json("train m --episodes 2k --seed 3")
    expected = {
        "world": "m",
        "episodes": 2000,
        "stop": "budget",
        "solved": True,
        "greedy_steps": 3,
        "optimal_steps": 3,
        "greedy_return": -3,
        "optimal_return": -3,
        "path": [[0, 0], [0, 1], [1, 1], [1, 2]],
        "policy": [">v#", "#>G"],
        "findings": [],
    }
    assert (status, {name: found[name] for name in expected}) == (0, expected)
    assert found["settings"].items() >= {"seed": 3, "update": "best", "slip": 0}.items()


@pytest.mark.parametrize("world", ["dyna", "lake", "guard", "Blackjack-v1", "CartPole-v1"])
def test_an_untrained_run_is_strict_json_with_every_field_in_the_manual(world, as_json, mcterm):
    status, found = as_json(f"train {world} --episodes 0")
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    assert (status, found["steps"]) == (0, 0)
    assert [name for name in found if f"`{name}`" not in manual] == []
    assert "0 episodes, 0 steps" in mcterm(f"train {world} --episodes 0")[1]


def test_a_bad_world_does_not_stop_the_rest(as_json, mcterm):
    Path("shut").write_text("S#G")
    status, gone, shut, dyna = as_json("train gone shut dyna")
    assert (status, set(gone)) == (2, {"world", "error"})
    assert (shut["stop"], shut["greedy_steps"], shut["optimal_return"]) == ("no route", None, None)
    assert dyna["greedy_steps"] == 14
    status, out, _ = mcterm("train shut dyna")
    assert (status, "there is no route" in out) == (1, True)


def test_a_failure_ends_with_a_command_that_succeeds(mcterm, monkeypatch):
    monkeypatch.setattr(Run, "step_allowance", 500_000)
    status, out, _ = mcterm("train contest --preset classic")
    assert status == 1
    assert "not solved by the limit of 500k steps" in out
    assert "The goal is never reached." in out
    status, out, _ = mcterm(out.splitlines()[-1].strip().removeprefix("mcterm"))
    assert (status, "optimal: 58 moves" in out) == (0, True)


def test_standard_input(as_json, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"S..G\n")))
    assert as_json("train -")[1]["greedy_steps"] == 3


def test_names_and_titles_cannot_drive_the_terminal(mcterm):
    Path("\x1b[2J").write_text("; title: \x1b[31m [bold]\nS.G\n")
    _, out, err = mcterm("train '\x1b[2J' '\x1b[1J' --step-limit 1 --episodes 1")
    assert out.startswith("\\x1b[2J: \\x1b[31m [bold]\n")
    assert "mcterm train" in out
    assert "\x1b" not in out + err


@pytest.mark.parametrize(
    ("line", "is_on"),
    [("--rollback dyna", True), ("dyna --rollback", True), ("--rollback off dyna", False)],
)
def test_a_switch_does_not_swallow_the_world(line, is_on, as_json):
    assert as_json(f"train --episodes 0 {line}")[1]["settings"]["rollback"] is is_on


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train", "required: WORLD"),
        ("trian dyna", "did you mean train?"),
        ("train dyna --gama 1", "unrecognized arguments"),
        ("train dyna --gamma nan", "gamma must be a number from 0 to 1"),
        ("train dyna --episodes -1", "not a whole number"),
        ("train dyna --steps 1.5", "not a whole number"),
        ("train dyna --seconds inf", "not a number of seconds"),
        ("train dyna --start 1", "not ROW,COL"),
        ("train dyna --env-option x", "not NAME=VALUE"),
        ("train dyna lake --save a.run", "one world"),
        ("train Pendulum-v1", "Discrete"),
        ("dyna", "use mcterm train dyna"),
    ],
)
def test_bad_usage_is_one_line(line, cause, mcterm):
    status, out, err = mcterm(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_the_fix_for_a_saved_run_needs_only_that_run(mcterm):
    Path("m.txt").write_text("S....G\n")
    mcterm("train m.txt --step-limit 3 --episodes 10 --save a.run")
    Path("m.txt").unlink()
    fix = mcterm("train a.run --episodes 1")[1].split("  mcterm ")[-1].strip()
    status, out, _ = mcterm(fix)
    assert (status, "optimal: 5 moves" in out) == (0, True)
