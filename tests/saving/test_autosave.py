import os
import shutil
import stat

import pytest

from mcterm.errors import McTermError
from mcterm.storage.autosave import KEPT, Mark, Slot, autosave_folder, slot_to_resume

# A lock lasts only as long as its slot.
LIVING = []


def app(name, *, begun, saved=None, marks=(), file=None, edits=None, living=False):
    """The folder that an app leaves. Its run file holds just `name`."""
    slot = Slot()
    path = slot.path_for_run()
    path.write_text(name)
    slot.keep_document({"path": file}, edits)
    for mark in marks:
        slot.mark(mark)
    for each in path.parent.iterdir():
        os.utime(each, (begun if each.name == "begun" else saved or begun,) * 2)
    if living:
        LIVING.append(slot)
    else:
        slot.release()
    return slot


def resumed():
    slot, notice = slot_to_resume()
    LIVING.append(slot.claim()[0])
    return LIVING[-1].run_file.read_text(), notice


def test_the_folder_is_private_and_under_the_state_home(state_home):
    with pytest.raises(McTermError, match="nothing to resume"):
        slot_to_resume()
    folder = app("a", begun=1).run_file.parent
    assert folder.parent == state_home / "mcterm" / "autosave"
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("living", [False, True], ids=["ended", "yet to notice"])
@pytest.mark.parametrize("begun", [(1, 2), (10, 11)], ids=["early", "at the drop"])
def test_two_dropped_apps_are_resumed_by_two_new_ones_latest_first(living, begun):
    app("quit", begun=0.5, marks=[Mark.CLOSED])
    app("first", begun=begun[0], saved=10, living=living)
    app("second", begun=begun[1], saved=11, living=living)
    assert [resumed()[0], resumed()[0]] == ["second", "first"]
    assert resumed()[0] != "quit"


def test_a_resumed_app_that_is_cut_off_in_silence_comes_before_older_work():
    app("quit", begun=1, marks=[Mark.CLOSED])
    app("dropped", begun=2)
    assert [resumed()[0], resumed()[0]] == ["dropped", "dropped"]


@pytest.mark.parametrize(("file", "wanted"), [("/m.txt", "edited"), ("/other.txt", "looked at")])
def test_a_later_look_at_a_maze_does_not_hide_its_edits(file, wanted):
    app("edited", begun=1, edits="S.G", file="/m.txt")
    app("looked at", begun=2, marks=[Mark.CLOSED], file=file)
    name, notice = resumed()
    assert name == wanted
    assert ("unsaved edits" in notice) == (wanted != "edited")


def test_a_dropped_app_is_resumed_while_another_runs_on():
    app("running", begun=1, saved=20, living=True)
    app("dropped", begun=2, saved=10)
    name, notice = resumed()
    assert name == "dropped"
    assert "Another mcterm is still running" in notice


def test_an_app_that_has_not_noticed_the_drop_is_copied_rather_than_passed_over():
    app("yesterday", begun=1, saved=2)
    orphan = app("orphan", begun=5, saved=10, edits="S.G", living=True)
    slot, is_copy = slot_to_resume()[0].claim()
    assert (slot.run_file.read_text(), slot.edits.read_text()) == ("orphan", "S.G")
    assert slot.run_file != orphan.run_file
    assert is_copy


def test_pruning_spares_the_living_and_keeps_each_kind_apart():
    app("living", begun=1, living=True)
    for age in range(2, 30):
        app(f"edits {age}", begun=age, edits="S.G")
    for age in range(25, 50):
        app(f"long {age}", begun=age, marks=[Mark.LONG])
        app(f"replaced {age}", begun=age, marks=[Mark.REPLACED])
    for age in range(50, 70):
        app(f"brief {age}", begun=age)
    Slot().path_for_run()
    left = {file.read_text() for file in autosave_folder().glob("*/saved.run")}
    ends = {"edits": 30, "long": 50, "replaced": 50, "brief": 70}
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
