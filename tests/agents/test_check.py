"""The check on many right and wrong agents, and the template against the built-in learner."""

import json
import math
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from mcterm.analysis.agent_check import bugs, checking
from mcterm.analysis.agent_check.checking import Examiner, check_agent
from mcterm.cli.main import main
from mcterm.learn.agent_code import AgentClass, AgentError, AgentFile
from mcterm.learn.user_agent import template
from tests.agents import corpus
from tests.agents.corpus import EPISODE, PICK, mc

TEMPLATE = files("mcterm.learn.user_agent").joinpath("template.py").read_text()
DOCS = (Path(__file__).parents[2] / "docs" / "agent.md").read_text()


def cases(groups):
    """The first agent of each group is a quick test."""
    return [
        pytest.param(wanted, source, id=f"{wanted}: {name}", marks=[pytest.mark.slow] if n else [])
        for wanted, group in groups.items()
        for n, (name, source) in enumerate(group.items())
    ]


@pytest.fixture
def examine(monkeypatch, tmp_path):
    """Checks source in this process, which is quicker than starting another."""
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.syspath_prepend(tmp_path)
    return lambda source: Examiner(AgentFile(tmp_path / "mine.py", source.encode())).seeded_report()


@pytest.mark.parametrize(("rule", "source"), cases(corpus.RIGHT))
def test_a_right_agent_gets_its_rule_and_no_finding(examine, rule, source):
    report = examine(source)
    assert report.faults == []
    assert report.rule.startswith(rule)


@pytest.mark.parametrize(("names", "source"), cases(corpus.WRONG))
def test_a_wrong_agent_gets_its_bugs_and_no_others(examine, names, source):
    try:
        found = examine(source).faults
    except AgentError:
        assert names == "crashes"
        return
    assert sorted(fault.name for fault in found) == sorted(names.split())
    for example in (fault.example for fault in found if fault.example):
        assert example.episodes
        assert not math.isclose(example.expected, example.got)


@pytest.mark.parametrize(
    ("bug", "gamma", "episodes", "expected", "got"),
    [
        ("last-visit", 1, [[(0, 0, -1), (0, 0, -1)]], -2, -1),
        ("misplaced-gamma", 0.5, [[(0, 0, 4)]], 4, 2),
        ("missing-gamma", 0.5, [[(0, 0, 1), (1, 1, 4)]], 3, 5),
        ("counts-reset", 0.5, [[(0, 0, 4)], [(0, 0, 10)]], 7, 10),
    ],
)
def test_the_example_is_the_smallest(examine, bug, gamma, episodes, expected, got):
    [fault] = examine(corpus.WRONG[bug]["plain"]).faults
    assert fault.example[:6] == (gamma, episodes, 0, 0, expected, got)


def test_a_fault_in_act_leaves_the_rule_named(examine):
    assert examine(mc(corpus.ARGMAX)).rule == "first-visit Monte Carlo, sample average"


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"episode[t]": "episode[t + 1]"}, "s, a, r = episode[t + 1]"),
        ({PICK: "return float(best[0])"}, "return float(best[0])"),
        ({"self.rng.integers(self.actions)": "-1"}, "return -1"),
    ],
)
def test_a_failure_quotes_the_line(examine, change, line):
    source = mc(change)
    number = [text.strip() for text in source.splitlines()].index(line) + 1
    [fault] = examine(source).faults
    assert f"mine.py, line {number}, in " in fault.seen
    assert f"`{line}`" in fault.seen


def test_the_template_is_right_and_is_the_one_in_the_docs():
    assert check_agent(AgentClass(template.Agent)) == (
        "first-visit Monte Carlo, sample average",
        [],
    )
    assert f"```python\n{TEMPLATE}```" in DOCS
    assert "mcterm" not in TEMPLATE


def test_the_docs_list_every_finding():
    names = {bug.name for bug in (*bugs.MONTE_CARLO, *bugs.TEMPORAL_DIFFERENCE)}
    names |= {name for group in corpus.WRONG for name in group.split()}
    assert [name for name in names if f"`{name}`" not in DOCS] == []


@pytest.mark.slow
def test_the_template_gets_the_same_values_as_the_compiled_learner():
    import mcterm

    run = mcterm.open_run("dyna", preset="textbook", gamma=0.9, step_limit=300, slip=0.1)
    run.learner.prepare()
    agent = template.Agent(*run.learner.q.shape, 0.9, np.random.default_rng(0))
    for _ in range(200):
        played = run.train(episodes=1).learner.last_episode()
        agent.learn(list(zip(played.states, played.actions, played.rewards, strict=False)))
    assert agent.visits.sum() > 1000
    np.testing.assert_array_equal(agent.visits, run.learner.counts)
    np.testing.assert_allclose(agent.q, run.learner.q)


def test_new_writes_the_template_and_never_overwrites(tmp_path, capsys):
    path = tmp_path / "mine.py"
    assert main(["agent", "new", str(path)]) == 0
    assert path.read_text() == TEMPLATE
    path.write_text("my work")
    assert main(["agent", "new", str(path)]) == 2
    assert path.read_text() == "my work"
    assert "already exists" in capsys.readouterr().err


@pytest.mark.slow
def test_no_file_stops_the_rest_or_breaks_the_json(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(checking, "CALL_SECONDS", 1.5)
    (tmp_path / "my_tools.py").write_text("EPSILON = 0.1")
    sources = [
        (mc({EPISODE: "while True: pass"}), ["hangs"]),
        ("import time\ntime.sleep(1000)", ["hangs"]),
        (mc({EPISODE: "sum(range(10**15))"}), ["hangs"]),
        (mc({EPISODE: "import os; os._exit(0)"}), ["crashes"]),
        ("input()", ["crashes"]),
        ("raise ValueError('\\x1b[2J')", ["crashes"]),
        ("import os\nos.write(1, b'{')\nprint('}')\n" + mc(), []),
        ("\ufeffimport my_tools\r\n" + mc().replace("\n", "\r\n"), []),
        (mc(corpus.LAST), ["last-visit"]),
    ]
    paths = [tmp_path / f"{number}.py" for number in range(len(sources))]
    for path, (source, _) in zip(paths, sources, strict=True):
        path.write_bytes(source.encode())
    status = main(["agent", "check", "--json", *map(str, paths), str(tmp_path / "none.py")])
    out, errors = capfd.readouterr()
    *rows, missing = map(json.loads, out.splitlines())
    assert (status, errors) == (2, "")
    assert [row["agent"] for row in rows] == list(map(str, paths))
    assert [[f["name"] for f in row["findings"]] for row in rows] == [n for _, n in sources]
    assert "while True: pass" in rows[0]["findings"][0]["evidence"]
    assert (rows[-1]["findings"][0]["expected"], rows[-1]["findings"][0]["got"]) == (-2, -1)
    assert missing["error"]
    assert missing["findings"]
    assert not list(tmp_path.glob("__pycache__"))
