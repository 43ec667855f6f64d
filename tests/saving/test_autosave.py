import os
import shutil
import stat

import pytest

from mcterm.errors import McTermError
from mcterm.storage.autosave import KEPT, LONG_SECONDS, Slot, autosave_folder, slot_to_resume


def app(name, *, begun, saved=None, seconds=0, edits=None, living=False):
    """The folder that an app leaves. Its run file holds just `name`."""
    slot = Slot()
    path = slot.path_for_run(seconds)
    path.write_text(name)
    slot.keep_document({}, edits)
    for file in path.parent.iterdir():
        os.utime(file, (begun if file.name == "begun" else saved or begun,) * 2)
    if not living:
        slot.release()
    return slot


def resumed():
    slot, notice = slot_to_resume()
    return slot.run_file.read_text(), notice


def test_the_folder_is_private_and_under_the_state_home(state_home):
    with pytest.raises(McTermError, match="nothing to resume"):
        slot_to_resume()
    folder = app("a", begun=1).run_file.parent
    assert folder.parent == state_home / "mcterm" / "autosave"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_two_dropped_apps_are_resumed_by_two_new_ones_latest_first():
    app("first", begun=1, saved=10)
    app("second", begun=2, saved=11)
    assert resumed() == ("second", "")
    assert resumed()[0] == "first"


def test_a_dropped_app_is_resumed_while_another_runs_on():
    app("running", begun=1, saved=20, living=True)
    app("dropped", begun=2, saved=10)
    name, notice = resumed()
    assert name == "dropped"
    assert "Another mcterm is still running" in notice


def test_an_app_that_has_not_noticed_the_drop_is_copied_rather_than_passed_over():
    app("yesterday", begun=1, saved=2)
    orphan = app("orphan", begun=5, saved=10, edits="S.G", living=True)
    slot, notice = slot_to_resume()
    assert (slot.run_file.read_text(), slot.edits.read_text()) == ("orphan", "S.G")
    assert slot.run_file != orphan.run_file
    assert "a copy" in notice


def test_pruning_spares_the_living_and_keeps_each_kind_apart():
    app("living", begun=1, living=True)
    for age in range(2, 30):
        app(f"edits {age}", begun=age, edits="S.G")
    for age in range(30, 50):
        app(f"long {age}", begun=age, seconds=LONG_SECONDS)
    for age in range(50, 70):
        app(f"brief {age}", begun=age)
    Slot().path_for_run()
    left = {file.read_text() for file in autosave_folder().glob("*/saved.run")}
    ends = {"edits": 30, "long": 50, "brief": 70}
    newest = {f"{kind} {age}" for kind, end in ends.items() for age in range(end - KEPT[kind], end)}
    assert left == newest | {"living"}


def test_what_a_killed_save_left_is_cleared_away():
    leftover = app("a", begun=1).run_file.with_name(".mcterm-0123.tmp")
    leftover.touch()
    assert resumed()[0] == "a"
    assert not leftover.exists()


def test_a_folder_that_was_deleted_is_made_again():
    slot = app("a", begun=1, living=True)
    shutil.rmtree(autosave_folder())
    slot.keep_document({}, "S.G")
    assert slot.edits.read_text() == "S.G"


def test_a_state_home_that_cannot_be_written_is_named(state_home):
    (state_home / "mcterm").touch()
    with pytest.raises(McTermError, match=r"cannot autosave in .*: Not a directory"):
        Slot().path_for_run()
