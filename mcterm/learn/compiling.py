"""How the learner is compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# The learner allocates nothing, so it needs no reference counts, which would double its time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}

# Numba notices an edit only in the file of the function it caches. This notices all of them.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def inlined(function: Function) -> Function:
    """A part of the learner. It is compiled into its callers, and also runs as plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """An entry point: compiled once, cached on disk, and run without the GIL."""
    # A cache file for each method: two processes that share one can swap each other's code.
    constants = repr([cell.cell_contents for cell in function.__closure__ or ()])
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES + constants.encode()).hexdigest()[:16]
    try:
        return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the package nor the home folder can be written to
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))


@inlined
def at(index: int) -> Any:
    """An index that is not negative, which spares the test for one that counts from the end."""
    return np.uint64(index)
