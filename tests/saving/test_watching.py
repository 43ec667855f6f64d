import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from mcterm.api import open_run
from mcterm.session.watching import Watching
from mcterm.storage.runfile import read_header
from mcterm.storage.saving import load_run, save_run
from mcterm.terminal.output import wait_until
from tests.pty_tools import Terminal
from tests.saving.tools import MCTERM, everything, figure_shown, with_tables

pytestmark = pytest.mark.slow


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.run"


@contextmanager
def trainer(path, *prefix):
    command = [*prefix, *MCTERM, "train", "dyna", "--seconds", "600", "--save", path]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, **quiet) as process:
        try:
            assert wait_until(lambda: path.exists() and read_header(path).steps, 60)
            yield process
        finally:
            process.kill()


def test_a_trainer_under_nohup_is_followed_until_it_dies(path):
    with trainer(path, "nohup") as process, Terminal([*MCTERM, "watch", path]) as terminal:
        process.send_signal(signal.SIGHUP)
        terminal.wait_for("greedy route")
        later = read_header(path).steps
        terminal.wait_until(lambda: terminal.run(0.1) >= 0 and read_header(path).steps > later)
        shown = terminal.text
        terminal.wait_until(lambda: terminal.text != shown)
        assert "watching" in terminal.text
        process.kill()
        terminal.wait_for("The trainer has died")


def test_a_trainer_that_is_told_to_stop_saves_first(path):
    with trainer(path) as process:
        process.terminate()
        assert process.wait(30) == 143
    header = read_header(path)
    assert (header.stop, header.heartbeat) == ("interrupted", None)


def test_the_watcher_replays_and_says_finished_and_changes_nothing(path, state_home):
    run = open_run("dyna").train(100)
    save_run(run, path, heartbeat=600)
    with Terminal([*MCTERM, "watch", path]) as terminal:
        terminal.wait_until(lambda: figure_shown(terminal, "episodes") == 100)
        run.train().save(path)
        terminal.wait_for("The trainer has finished: the policy is optimal")
        before, screen = path.read_bytes(), terminal.text
        terminal.send("rsnfmtugvo")
        terminal.settle()
        assert figure_shown(terminal, "episodes") == run.episodes
        assert terminal.text.splitlines()[-2:] == screen.splitlines()[-2:]
        terminal.send("e")
        terminal.wait_for("Verdict: optimal")
        terminal.send("q")
        assert terminal.wait_exit() == 0
    assert path.read_bytes() == before
    assert not list(state_home.iterdir())


@contextmanager
def watching(path):
    session = Watching(path)
    worker = threading.Thread(target=session.serve)
    worker.start()
    try:
        assert wait_until(lambda: session.views, 30)
        yield session
    finally:
        session.stop()
        worker.join()


def episodes_shown(session):
    return session.views[0].snapshot.totals.episodes


def test_a_pause_holds_the_picture_but_not_the_news(path):
    run = open_run("dyna").train(100)
    save_run(run, path, heartbeat=600)
    with watching(path) as session:
        session.paused = True
        run.train(100).save(path)
        assert wait_until(lambda: session.news[0] == "finished", 30)
        assert episodes_shown(session) == 100
        session.paused = False
        assert wait_until(lambda: episodes_shown(session) == 200, 30)


@pytest.mark.parametrize("world", ["dyna", "Blackjack-v1", "CartPole-v1"])
def test_the_watcher_holds_each_save_in_turn(path, world):
    run = open_run(world).train(1)
    run.save(path)
    with watching(path) as session:
        for _ in range(2):
            run.train(101).save(path)
            assert wait_until(lambda: episodes_shown(session) == run.episodes, 30)
            assert session.submit(everything).result(30) == everything(run)


def test_a_trainer_that_died_long_ago_is_known_at_once(path):
    save_run(open_run("dyna"), path, heartbeat=2)
    os.utime(path, (time.time() - 60,) * 2)
    with watching(path) as session:
        assert session.news[0] == "died"


def test_a_file_that_vanishes_or_is_spoiled_or_replaced(path):
    open_run("dyna").train(100).save(path)
    truth, forged = everything(load_run(path)), shutil.copy(path, path.with_name("forged"))
    with_tables(forged, lambda tables: tables["greedy"].fill(10**6))
    with watching(path) as session:
        path.unlink()
        assert wait_until(lambda: "No such file" in session.news[1], 30)
        forged.rename(path)
        assert wait_until(lambda: "out of range" in session.news[1], 30)
        assert session.submit(everything).result(30) == truth
        open_run("rooms").train(7).save(path, force=True)
        assert wait_until(lambda: episodes_shown(session) == 7, 30)
        assert session.news[0] == "finished"


@pytest.mark.parametrize("terminal_vanishes", [False, True])
def test_a_trainer_outlasts_a_stalled_link_and_saves_when_it_drops(path, terminal_vanishes):
    with Terminal([*MCTERM, "train", "dyna", "--seconds", "600", "--save", path]) as terminal:
        terminal.wait_for("episodes", 60)
        terminal.stall()
        later = read_header(path).seconds + 1.5
        assert wait_until(lambda: read_header(path).seconds > later, 15)
        terminal.close() if terminal_vanishes else terminal.process.send_signal(signal.SIGHUP)
        assert terminal.process.wait(15) == 129
    assert read_header(path).stop == "interrupted"


def test_another_kind_of_world_in_the_file_is_not_shown(path):
    open_run("dyna").train(100).save(path)
    with watching(path) as session:
        open_run("Blackjack-v1").train(7).save(path, force=True)
        assert wait_until(lambda: "now holds a run on Blackjack-v1" in session.news[1], 30)
        assert episodes_shown(session) == 100


def test_watching_waits_for_the_first_save(path):
    with Terminal([*MCTERM, "watch", path]) as terminal:
        terminal.wait_for("Waiting")
        open_run("dyna").train().save(path)
        terminal.wait_for("The trainer has finished")
