import os
import random
import signal
import time
from pathlib import Path

import pytest

from mcterm.api import open_run
from mcterm.cli.main import main
from mcterm.errors import McTermError
from mcterm.run.run import MAX_CHANGES
from tests.saving.tools import everything


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.run"


def train(*arguments):
    return main(["train", "--episodes", "50", *map(str, arguments)])


def test_a_run_replaces_its_own_earlier_save(path):
    path.touch()  # As mktemp leaves it.
    assert train("dyna", "--save", path) == 0
    assert train(path, "--save", path) == 0
    assert train(path, "--save", path, "--step-limit", 500) == 0
    assert open_run(path).episodes == 150


@pytest.mark.parametrize("there", ["a run", "a maze", "a damaged run"])
def test_anything_else_needs_force(path, there, capsys):
    train("dyna", "--save", path)
    if there != "a run":
        path.write_bytes(b"S.G\n" if there == "a maze" else path.read_bytes()[:-1])
    before = path.read_bytes()
    assert train("dyna", "--save", path) == 2
    words = "holds a different run" if there == "a run" else "is not a run"
    assert words in capsys.readouterr().err
    assert path.read_bytes() == before
    assert train("rooms", "--save", path, "--force") == 0
    assert open_run(path).task.source.name == "rooms"


def test_a_copy_does_not_replace_a_run_that_went_further_or_another_way(path):
    run = open_run("dyna").train(50)
    run.save(path)
    behind, retuned = open_run(path), open_run(path)
    run.train(50).save(path)
    retuned.retune(retuned.settings.changed({"step_limit": 500}))
    for copy in (behind, retuned.train(500)):
        with pytest.raises(McTermError, match="as it went on elsewhere"):
            copy.save(path)
    behind.train(500).save(path)
    assert open_run(path).episodes == 550


def test_a_run_knows_its_save_after_more_changes_than_it_remembers(path):
    run = open_run("dyna")
    for count in range(MAX_CHANGES + 20):
        run.train(1).note(f"change {count}")
        if count % 10 == 9:
            run.save(path)
    assert open_run(path).changes == run.changes


def test_a_place_that_cannot_hold_a_run_is_refused_before_training(tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe")
    for place in (tmp_path, tmp_path / "pipe", tmp_path / "no" / "folder"):
        assert main(["train", "dyna", "--seconds", "600", "--force", "--save", str(place)]) == 2
        assert "cannot" in capsys.readouterr().err


def _save_for_ever(runs, path, report):
    try:
        while True:
            for run in runs:
                os.write(report, b".")
                run.save(path, force=True)
    finally:
        os._exit(1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_200_kills_during_saves_always_leave_a_whole_run(path: Path):
    runs = [open_run("grid33").train(episodes) for episodes in (1000, 2000)]
    whole = {run.episodes: everything(run) for run in runs}
    runs[1].save(path)
    dice, found = random.Random(0), set()
    for _ in range(200):
        listen, report = os.pipe()
        if not (child := os.fork()):
            _save_for_ever(runs, path, report)
        os.close(report)
        for _ in range(dice.randint(1, 3)):
            assert os.read(listen, 1)
        time.sleep(dice.uniform(0, 0.005))
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        os.close(listen)
        run = open_run(path)
        assert everything(run) == whole[run.episodes]
        found.add(run.episodes)
    assert found == whole.keys()
    # Some kills fell between the first byte written and the rename.
    assert len(list(path.parent.iterdir())) > 1
