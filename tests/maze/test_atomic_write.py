import errno
import os
import stat

import pytest

from mcterm.errors import McTermError
from mcterm.files import atomic_write


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "maze.txt"
    path.write_bytes(b"old")
    return path


def test_permissions_and_symlinks_are_kept(old):
    old.chmod(0o640)
    link = old.with_name("link")
    link.symlink_to(old.name)
    atomic_write(link, b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", 0o640)


def test_a_new_file_has_the_usual_permissions(old):
    atomic_write(old.with_name("new"), b"new")
    assert old.with_name("new").stat().st_mode == old.stat().st_mode


def test_a_full_disk_costs_nothing(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(McTermError, match=r"cannot write .*maze\.txt: No space left"):
        atomic_write(old, b"new")
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


def test_a_read_only_file_is_left_alone(old):
    old.chmod(0o444)
    with pytest.raises(McTermError, match="read-only"):
        atomic_write(old, b"new")
    assert old.read_bytes() == b"old"


def test_a_missing_folder(tmp_path):
    with pytest.raises(McTermError, match="No such file or directory"):
        atomic_write(tmp_path / "gone" / "maze.txt", b"new")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        atomic_write(pipe, b"new")
        assert reader.read() == b"new"
