from pathlib import Path

import pytest

from mcterm.errors import McTermError
from mcterm.maze import edit
from mcterm.maze.model import Tile
from mcterm.session.document import MazeDocument
from tests.maze.samples import picture


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.txt").write_text("; keep me\nS..\n..G\n")
    return Path("m.txt")


@pytest.fixture
def document(path):
    return MazeDocument.open(str(path))


def add_wall(document):
    document.change(edit.paint(document.maze, edit.block((0, 1), (0, 1)), Tile.WALL))


def test_saving_keeps_comments_and_is_no_news(document, path):
    add_wall(document)
    assert (document.dirty, document.overwrite_risk()) == (True, None)
    document.save()
    assert path.read_text() == "; mcterm maze 1\n; keep me\nS#.\n..G\n"
    assert (document.dirty, document.poll(), document.overwrite_risk()) == (False, None, None)


def test_undoing_every_edit_leaves_nothing_to_save(document):
    add_wall(document)
    document.undo()
    assert not document.dirty


def test_a_missing_file_is_made_only_by_saving(path):
    document = MazeDocument.open("new.txt")
    assert (document.poll(), Path("new.txt").exists()) == (None, False)
    document.save()
    assert MazeDocument.open("new.txt").maze == document.maze


def test_a_broken_file_is_not_opened_as_an_empty_maze(path):
    path.write_text("#S?G#")
    with pytest.raises(McTermError, match="column 3"):
        MazeDocument.open(str(path))


def test_a_change_on_disk_is_reloaded_once(document, path):
    path.write_text("S#G\n...\n")
    assert document.poll().kind == "reloaded"
    assert (picture(document.maze), document.dirty, document.poll()) == ("S#G/...", False, None)


def test_a_save_by_rename_is_followed(document, path):
    path.rename("m.txt~")
    assert document.poll() is None
    assert picture(document.maze) == "S../..G"
    Path("swap").write_text("S.G\n")
    Path("swap").rename(path)
    assert document.poll().kind == "reloaded"
    assert (picture(document.maze), document.warning) == ("S.G", "")


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("S..\n", "no goal"), ("S?.\n..G\n", "line 1, column 2")]
)
def test_a_broken_file_keeps_the_last_good_maze(document, path, text, cause):
    path.write_text(text)
    news = document.poll()
    assert (news.kind, picture(document.maze)) == ("broken", "S../..G")
    assert cause in news.message
    assert document.poll() is None
    path.write_text("S...G\n")
    assert (document.poll().kind, document.warning) == ("reloaded", "")


def test_unsaved_edits_are_never_replaced(document, path):
    add_wall(document)
    path.write_text("S.G\n")
    assert (document.poll().kind, picture(document.maze)) == ("conflict", "S#./..G")
    assert "changed on disk" in document.overwrite_risk()
    document.revert()
    assert picture(document.maze) == "S.G"
    document.undo()
    assert picture(document.maze) == "S#./..G"


def test_edits_undone_during_a_conflict_can_be_redone(document, path):
    add_wall(document)
    path.write_text("S.G\n")
    document.poll()
    document.undo()
    assert document.poll() is None
    document.redo()
    assert picture(document.maze) == "S#./..G"


def test_a_change_held_back_arrives_once_the_edits_are_rubbed_out(document, path):
    before = document.maze
    add_wall(document)
    path.write_text("S.G\n")
    document.poll()
    document.change(before)
    assert (document.poll().kind, picture(document.maze)) == ("reloaded", "S.G")


def test_a_start_from_the_command_line_is_not_saved_unasked(path):
    assert "command line" in MazeDocument.open(str(path), start=(1, 0)).overwrite_risk()


def test_a_reload_uses_the_same_legend(path):
    path.write_text("S?G")
    document = MazeDocument.open(str(path), legend="mud=?")
    path.write_text("S??G")
    document.poll()
    assert picture(document.maze) == "S~~G"


def test_what_needs_leave_to_overwrite(document):
    Path("lake").write_text("SFF\nHFG\n")
    assert document.overwrite_risk(Path("free.txt")) is None
    assert document.overwrite_risk(Path("lake")) == "lake already exists."
    assert "changes its format" in MazeDocument.open("lake").overwrite_risk()
    assert "come with mcterm" in MazeDocument.open("dyna").overwrite_risk()


def test_a_failed_save_changes_nothing(document, path):
    add_wall(document)
    with pytest.raises(McTermError, match="cannot write"):
        document.save(Path("gone/m.txt"))
    assert (document.dirty, document.path, picture(document.maze)) == (True, path, "S#./..G")
