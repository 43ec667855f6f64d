import threading
from contextlib import contextmanager

import pytest

from mcterm.errors import McTermError
from mcterm.run import task
from mcterm.run.run import Run
from mcterm.session import keeping, worker
from mcterm.session.opening import playing
from mcterm.session.threads import in_thread
from mcterm.session.workspace import Workspace
from mcterm.storage.runfile import read_header
from mcterm.terminal.output import wait_until

PATIENCE = 120


@contextmanager
def serving(world, pace=30_000):
    session = worker.Session(lambda: [playing(world, {}, {}).open_run()], pace)
    served = session.start()
    try:
        assert wait_until(lambda: session.views, PATIENCE)
        yield session
    finally:
        session.stop()
        served.result(PATIENCE)


def steps(session):
    return session.submit(lambda run: run.steps).result(PATIENCE)


@pytest.mark.parametrize("stir", [worker.Session.wake, lambda s: s.submit(id, changes=True)])
def test_a_solved_run_left_alone_rests_until_a_key_or_a_change(monkeypatch, stir):
    monkeypatch.setattr(worker, "CHOSEN_PACE_REST_SECONDS", 0.2)
    with serving("open4") as session:
        assert wait_until(lambda: session.resting, PATIENCE)
        assert session.views[0].snapshot.is_optimal
        rested_at = steps(session)
        assert not wait_until(lambda: steps(session) > rested_at, 0.1)
        stir(session)
        assert wait_until(lambda: steps(session) > rested_at, PATIENCE)


@pytest.mark.parametrize(
    ("error", "message"),
    [(MemoryError(), "out of memory"), (KeyError(7), "KeyError: 7 (test_worker.py, line")],
)
@pytest.mark.parametrize("place", [(Run, "advance"), (worker.Snapshot, "of")])
def test_a_failure_is_a_message_and_the_worker_lives_on(monkeypatch, error, message, place):
    def fail(*_):
        raise error

    with serving("open4") as session:
        monkeypatch.setattr(*place, fail)
        assert wait_until(lambda: message in session.failure, PATIENCE)
        with pytest.raises(McTermError, match=message[:11]):
            session.submit(fail).result(PATIENCE)
        monkeypatch.undo()
        stopped_at = session.submit(lambda run: run.steps, changes=True).result(PATIENCE)
        assert wait_until(lambda: steps(session) > stopped_at, PATIENCE)


def test_a_lack_of_memory_is_named_though_it_sets_off_another_error():
    def clean_up_badly():
        try:
            raise MemoryError
        finally:
            int("closed file")

    with pytest.raises(McTermError, match="out of memory"):
        in_thread(clean_up_badly).result(PATIENCE)


def test_the_robot_moves_while_the_referee_works_and_a_pause_still_gets_its_answer(monkeypatch):
    go_on, referee = threading.Event(), task.Referee
    monkeypatch.setattr(task, "QUICK_STATES", 0)

    def slowly(*given, **named):
        go_on.wait(PATIENCE)
        return referee(*given, **named)

    monkeypatch.setattr(task, "Referee", slowly)
    with serving("dyna") as session:
        assert wait_until(lambda: session.views[0].steps > 5000, PATIENCE / 2)
        assert session.views[0].snapshot.optimum is None
        session.paused = True
        go_on.set()
        assert wait_until(lambda: session.views[0].snapshot.optimum, PATIENCE)
        assert session.views[0].snapshot.optimum.steps == 14


def test_training_goes_on_while_a_picture_is_drawn(tmp_path, monkeypatch):
    drawing, go_on = threading.Event(), threading.Event()

    def slowly(run):
        drawing.set()
        go_on.wait(PATIENCE)
        return str(run.steps).encode()

    monkeypatch.setattr("mcterm.present.pictures.still", slowly)
    workspace = Workspace(playing("dyna", {}, {}), 30_000)
    workspace.session.start()
    try:
        job = workspace.export("picture", tmp_path / "a.png")
        assert drawing.wait(PATIENCE)
        began_at = steps(workspace.session)
        assert wait_until(lambda: steps(workspace.session) > began_at, PATIENCE / 2)
        go_on.set()
        assert int(job.result(PATIENCE).read_text()) <= began_at
    finally:
        workspace.session.stop()


@pytest.mark.parametrize("ends_in_time", [True, False])
def test_quitting_waits_for_a_slow_batch_or_says_what_is_lost(monkeypatch, ends_in_time):
    inside, go_on, advance = threading.Event(), threading.Event(), Run.advance

    def slowly(*given):
        inside.set()
        go_on.wait(PATIENCE)
        return advance(*given)

    monkeypatch.setattr(Run, "advance", slowly)
    monkeypatch.setattr(keeping, "HANGUP_PATIENCE", 0)
    monkeypatch.setattr(keeping, "QUIT_PATIENCE", PATIENCE if ends_in_time else 0)
    workspace = Workspace(playing("dyna", {}, {}), 30_000)
    workspace.session.start()
    assert inside.wait(PATIENCE)
    if ends_in_time:
        threading.Timer(0.05, go_on.set).start()
    workspace.close(keep_edits=False)
    go_on.set()
    assert bool(read_header(workspace.keeper.slot.run_file).steps) == ends_in_time
    assert ("not saved" in workspace.keeper.trouble) != ends_in_time
