"""A user's agent in a run."""

import json
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest

import mcterm
from mcterm.cli.main import main
from mcterm.errors import McTermError
from mcterm.learn.user_agent import learner, process, template
from mcterm.maze.read import read_maze
from mcterm.run.source import Source
from tests.agents import corpus
from tests.agents.corpus import EPISODE, PICK, mc, td
from tests.app.user import opened

slow = pytest.mark.slow


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return "mine.py"

    return write


def as_class(source):
    exec(source, names := {})
    return names["Agent"]


def maze(text):
    return read_maze(text.replace("/", "\n").encode()).maze


def recorder(calls):
    class Rightwards:
        def __init__(self, states, actions, gamma, rng):
            calls.append((states, actions, gamma))
            self.q = {}

        def act(self, state):
            return 1

        def observe(self, *move):
            calls.append(move)

        def learn(self, episode):
            calls.append(list(episode))
            episode.clear()

    return Rightwards


def test_the_agent_is_told_cells_and_moves_and_the_run_counts_them():
    calls = []
    run = mcterm.train(maze("###/S.G"), agent=recorder(calls), gamma=0.5, episodes=2)
    episode = [(3, 1, -1, 4, False), (4, 1, -1, 5, True), [(3, 1, -1), (4, 1, -1)]]
    assert calls == [(6, 4, 0.5), *episode, *episode]
    totals = run.learner.totals
    assert (totals.episodes, totals.steps, totals.wins, totals.start_return) == (2, 4, 2, -3)
    assert run.visits[1, 0].tolist() == [0, 2, 0, 0]
    assert run.learner.recent["steps"].tolist() == [2, 4]


def test_a_cut_off_episode_is_not_terminated():
    calls = []
    world, limits = maze("G.S"), {"step_limit": 2, "limit_penalty": -10}
    run = mcterm.train(world, agent=recorder(calls), episodes=1, **limits)
    assert calls[1:] == [(2, 1, -1, 2, False), (2, 1, -11, 2, False), [(2, 1, -1), (2, 1, -11)]]
    assert run.learner.totals.cutoffs == 1
    assert run.learner.recent["reward"].tolist() == [-12]


def test_slips_come_as_often_as_they_should():
    run = mcterm.train(maze("SG"), agent=recorder([]), slip=0.5, episodes=4000)
    assert run.steps / run.episodes == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("source", [mc(), td(), corpus.SARSA, mc(corpus.lazy("0.0"))])
def test_right_agents_solve_a_small_maze(source):
    run = mcterm.train("open4", agent=as_class(source))
    assert run.stop == "optimal"
    assert run.method == "Your agent Agent"


@slow
@pytest.mark.parametrize("world", ["lake", "Blackjack-v1", "Taxi-v4", "CartPole-v1", "keys"])
def test_one_seed_gives_one_run_in_any_process_and_at_any_pace(write, world):
    source = mc({"self.rng.random()": "random.random()", PICK: "return np.random.choice(best)"})
    whole = mcterm.train(world, agent=write(source), seed=3, episodes=30)
    pieces = mcterm.open_run(world, agent=as_class(source), seed=3)
    for _ in range(10):
        np.random.random()  # noqa: NPY002
        pieces.train(episodes=3)
    assert whole.learner.totals == pieces.learner.totals
    np.testing.assert_array_equal(whole.q, pieces.q)
    assert np.nan_to_num(whole.q).any()
    other = mcterm.train(world, agent="mine.py", seed=4, episodes=30)
    assert not np.array_equal(other.visits, whole.visits)


class Corridor(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(4), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.at = 0
        return 0, {}

    def step(self, action):
        self.at = max(0, self.at + 2 * action - 1)
        return self.at, -1, self.at == 3, False, {}


@slow
def test_a_file_learns_an_environment_object(write):
    run = mcterm.train(Corridor(), agent=write(td()), gamma=1, episodes=400)
    assert run.learner.q[:, 1] == pytest.approx([-3, -2, -1], abs=0.01)


@slow
def test_the_same_agent_goes_on_after_an_edit(write):
    run = mcterm.train(maze("S../.../..G"), agent=write(td()))
    before = run.q
    run.retune(run.settings, Source("maze", maze("S../.#./..G")))
    np.testing.assert_array_equal(run.q[0], before[0])
    assert run.train().stop == "optimal"


@slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({EPISODE: "1 / 0"}, r"mine.py, line 21, in learn: ZeroDivisionError.*`1 / 0`"),
        ({PICK: "return -1"}, r"line 18, in act: act\(\d+\) returned -1.*`return -1`"),
        ({PICK: "return 1.0"}, r"line 18, in act: act\(\d+\) returned 1.0"),
        ({EPISODE: "exit(3)"}, r"line 21, in learn: SystemExit"),
        ({EPISODE: "import os; os._exit(3)"}, r"mine.py ended Python, with status 3"),
        ({EPISODE: "while True: pass"}, r"line 21, in learn: it has not returned after 1 second"),
        ({"self.q": "self.Q"}, r"Agent has no q"),
    ],
)
def test_a_failure_names_the_line(write, monkeypatch, change, message):
    monkeypatch.setattr(learner, "PATIENCE_SECONDS", 1)
    with pytest.raises(McTermError, match=message):
        mcterm.train("open4", agent=write(mc(change)), episodes=50)


def test_settings_that_the_agent_would_ignore_are_refused():
    with pytest.raises(McTermError, match="epsilon is for the built-in learner"):
        mcterm.open_run("open4", agent=template.Agent, epsilon=0.3)
    with pytest.raises(McTermError, match="a path or a class"):
        mcterm.open_run("open4", agent=object())


@slow
def test_prints_stay_out_of_the_json_and_the_doctor_reports_the_check(write, capfd):
    source = mc(corpus.LAST, corpus.each_episode("print('\\x1b[2J')"))
    main(["train", "open4", "--agent", write(source), "--episodes", "3", "--json"])
    out, errors = capfd.readouterr()
    answer = json.loads(out)
    assert (answer["episodes"], answer["settings"]["agent"]) == (3, "mine.py")
    assert [finding["name"] for finding in answer["findings"]] == ["last-visit"]
    assert errors == "\\x1b[2J\n" * 3


@slow
@pytest.mark.parametrize("world", ["open4", "CartPole-v1"])
def test_a_saved_run_opens_whole_and_never_runs_the_agent(write, tmp_path, world):
    run = mcterm.train(world, agent=write(mc()), episodes=20)
    run.save("mine.run")
    write("open('ran', 'w')\n" + mc())
    saved = mcterm.open_run("mine.run")
    np.testing.assert_array_equal(saved.q, run.q)
    assert (saved.learner.totals, saved.method) == (run.learner.totals, "Your agent mine.py")
    assert saved.evaluate().verdict == run.evaluate().verdict
    assert saved.diagnose() == []
    with pytest.raises(McTermError, match=r"--agent mine\.py"):
        saved.train(episodes=1)
    main(["compare", "mine.run", "--seeds", "1", "--episodes", "1"])
    assert not (tmp_path / "ran").exists()
    np.testing.assert_array_equal(mcterm.train("mine.run", agent="mine.py", episodes=20).q, run.q)


@slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_one_interrupt_stops_train_while_the_agent_hangs(write, tmp_path):
    agent = write(mc({EPISODE: "open('hanging', 'w'); sum(range(10**15))"}))
    command = [sys.executable, "-m", "mcterm", "train", "open4", "--agent", agent]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as train:
        while not (tmp_path / "hanging").exists() and train.poll() is None:
            time.sleep(0.05)
        train.send_signal(signal.SIGINT)
        assert (train.communicate()[1], train.returncode) == (b"", 130)


@slow
async def test_the_app_shows_an_error_reloads_and_brings_the_last_run_back(write):
    async with opened("open4", agent=write(mc())) as user:
        await user.waits_until(lambda: user.run.episodes > 5)
        first = user.run
        write(mc({EPISODE: "1 / 0"}))
        await user.waits_for("mine.py, line 21, in learn: ZeroDivisionError")
        await user.press("z")
        await user.waits_until(lambda: user.run is first)
        episodes = first.episodes
        await user.waits_until(lambda: first.episodes > episodes)
        write(mc(corpus.LAST))
        await user.waits_for("It learns from the last visit")


@slow
async def test_an_agent_that_hangs_does_not_stop_a_reload_or_q(write):
    hangs = mc({EPISODE: "while True: print('noise'); __import__('time').sleep(0.2)"})
    async with opened("open4", agent=write(hangs)) as user:
        await user.waits_until(lambda: user.run.learner.is_ready)
        write(mc())
        await user.waits_until(lambda: user.run.episodes > 5)
        write(hangs)
        await user.waits_until(lambda: user.run.learner.is_ready and not user.run.episodes)
        assert "noise" not in user.sees
        await user.pilot.press("q")
        await user.waits_until(lambda: user.app.return_code == 0)
    assert not any(each.close.alive for each in process._RUNNING)
