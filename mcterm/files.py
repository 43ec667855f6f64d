"""Where mcterm keeps things, and writing a file so that a crash never costs the old one."""

import errno
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from mcterm.errors import McTermError

_TEMPORARY = ".mcterm-{}.tmp"


def state_folder() -> Path:
    from platformdirs.unix import Unix

    # The Unix rule on every system, so that XDG_STATE_HOME is always honoured.
    return Unix("mcterm").user_state_path


def atomic_write(path: Path, data: bytes) -> None:
    """Replace the file's contents all at once, keeping its permissions and any symlink to it."""
    try:
        try:
            old = path.stat()
        except FileNotFoundError:
            old = None
        if old and (not stat.S_ISREG(old.st_mode) or _is_redirected_stream(path)):
            with path.open("ab") as stream:
                stream.write(data)
        elif old and not (old.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, "the file is read-only")
        else:
            _replace(path.resolve(), data, old)
    except OSError as error:
        raise McTermError(f"cannot write {path}: {error.strerror or error}") from None


def leftovers(folder: Path) -> list[Path]:
    """The temporary files of writes that were killed, or are still going on."""
    return list(folder.glob(_TEMPORARY.format("*")))


def _is_redirected_stream(path: Path) -> bool:
    """Under `> file`, /dev/stdout is a regular file, but one that the shell holds open."""
    return str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))


def _replace(target: Path, data: bytes, old: os.stat_result | None) -> None:
    temporary = target.with_name(_TEMPORARY.format(os.urandom(6).hex()))
    # A private file's new contents must not be readable by others even for a moment.
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if old:
                _copy_access(old, temporary)
            os.fsync(descriptor)
        _move(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def _move(temporary: Path, target: Path) -> None:
    """Windows refuses while another program, such as `mcterm watch`, is reading the target."""
    for _ in range(10):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.05)
    temporary.replace(target)


def _copy_access(old: os.stat_result, new: Path) -> None:
    # Only root may give a file away, but any member of its group may keep the group.
    for owner in (old.st_uid, -1) if hasattr(os, "chown") else ():
        try:
            os.chown(new, owner, old.st_gid)
            break
        except OSError:
            continue
    new.chmod(stat.S_IMODE(old.st_mode))
