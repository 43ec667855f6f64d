"""Running a function as plain Python until it is worth compiling, and while it compiles.

The compiler works in a process of its own. There it cannot hold up the screen or the exit, and it
finishes even if this process does not, so that the next launch finds the code in the cache.
"""

import atexit
import hashlib
import math
import os
import pickle
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from mcterm.learn.compiling.plain import as_plain, source_digest

# A job that is over sooner than this is quicker without importing Numba.
PLAIN_SECONDS = 0.3
# The code of other versions is removed once it has lain unused this long.
UNUSED_SECONDS = 30 * 24 * 3600

_source_digest = cache(source_digest)


class Kernel:
    """`function(constant, *arguments)`, for arguments of the same types as `example`."""

    def __init__(self, function: Callable[..., Any], constant: object, example: tuple[Any, ...]):
        self._job = function, constant, tuple(map(_emptied, example))
        self._compiled: Callable[..., Any] | None = None
        self._compiler: subprocess.Popen[bytes] | None = None
        self._folder: Path | None = None
        self._plain_seconds = 0.0
        self._lock = Lock()

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    @property
    def is_compiling(self) -> bool:
        return self._compiler is not None and self._compiled is None

    def __call__(self, *arguments: Any) -> Any:
        """While it is not compiled, keep each call short, since the switch comes between calls."""
        if self._compiled:
            return self._compiled(arguments)
        function, constant, _ = self._job
        began = time.thread_time()
        result = function(constant, *map(as_plain, arguments))
        self._plain_seconds += time.thread_time() - began
        if self._plain_seconds > PLAIN_SECONDS:
            self.compile(0.0)
        return result

    def compile(self, patience: float = math.inf) -> None:
        """Load the code from the cache, or have it compiled and wait that many seconds for it."""
        if self._compiled or os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
            return
        deadline = time.monotonic() + patience
        while True:
            with self._lock:
                self._advance()
            if self._compiled or time.monotonic() >= deadline:
                return
            time.sleep(0.02)

    def _advance(self) -> None:
        if self._compiled or (self._compiler and self._compiler.poll() is None):
            return
        if self._folder is None:
            function, *rest = self._job
            name = _digest((function.__module__, function.__qualname__, rest))
            self._folder = _cache_folder() / name
        source, done = self._folder / "source.txt", self._folder / "done"
        try:
            if done.exists():
                self._load(source)
                return
        except Exception:  # a cache file that is cut short or unreadable can raise anything
            shutil.rmtree(self._folder, ignore_errors=True)
        if self._compiler:
            # It failed. Compiling here either works or shows why.
            self._load(None)
            return
        try:
            self._folder.mkdir(exist_ok=True)
            self._compiler = _start_compiler((*self._job, _source_digest(), source, done))
        except OSError:
            self._load(None)

    def _load(self, source: Path | None) -> None:
        from mcterm.learn.compiling.compiler import compiled

        self._compiled = compiled(*self._job, source)


_kernels: dict[object, Kernel] = {}


def kernel(function: Callable[..., Any], constant: object, *example: Any) -> Kernel:
    """The one kernel for these. Compiled code leaves out whatever `constant` turns off."""
    key = function, constant, *map(type, example)
    if key not in _kernels:
        _kernels[key] = Kernel(function, constant, example)
    return _kernels[key]


def _emptied(value: Any) -> Any:
    """A value of the same type that holds nothing."""
    if isinstance(value, tuple):
        return type(value)(*map(_emptied, value))
    if isinstance(value, np.ndarray):
        return np.zeros((0,) * value.ndim, value.dtype)
    return type(value)()


def _start_compiler(job: tuple[Any, ...]) -> "subprocess.Popen[bytes]":
    paths = os.pathsep.join([str(Path(__file__).parents[3]), *filter(None, sys.path)])
    compiler = subprocess.Popen(
        [sys.executable, "-P", "-m", "mcterm.learn.compiling.compiler"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": paths},
        start_new_session=True,  # so that Ctrl-C or a hang-up does not waste its work
    )
    assert compiler.stdin is not None
    with compiler.stdin:
        pickle.dump(job, compiler.stdin)
    return compiler


@cache
def _cache_folder() -> Path:
    """A folder for this source, this Numba and this machine."""
    numba = find_spec("numba")
    installed = Path(numba.origin).stat().st_mtime if numba and numba.origin else None
    version = _digest((_source_digest(), installed, sys.version, platform.node()))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("mcterm")
    folder = Path(root, "compiled", version)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        for other in folder.parent.iterdir():
            if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        if os.access(folder, os.W_OK):
            return folder
    folder = Path(tempfile.mkdtemp(prefix="mcterm-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
