"""The only module that imports Numba. Run as a program, it compiles one function into the cache."""

import inspect
import pickle
import sys
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numba.extending import overload, overload_attribute, overload_method

from mcterm.learn.compiling import plain
from mcterm.learn.compiling.plain import PARTS, PROPERTIES, source_digest

# The learner allocates nothing, so it needs no reference counts, which would double its time.
# There is no fastmath, since it would round differently from Python.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PART = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
_INLINED = {"jit_options": _PART, "strict": False}

_COMPILED_FORMS: dict[Callable[..., Any], Callable[..., Any]] = {
    plain.at: lambda index: np.uint64(index),
    plain.signed: lambda number: np.int64(number),
    plain.unsigned: lambda number: np.uint64(number),
    plain.rows: lambda one, other, index: (one[np.uint64(index)], other[np.uint64(index)]),
}

_registered: set[object] = set()


def compiled(
    function: Callable[..., Any], constant: object, arguments: tuple[Any, ...], source: Path | None
) -> Callable[..., Any]:
    """`function` with its first argument fixed, and the rest in one tuple.

    It is cached beside `source`, if that is given.
    """
    _register_parts()

    def entry(arguments: tuple[Any, ...]) -> Any:
        return function(constant, *arguments)

    if source:
        # Numba keeps compiled code beside the file that a function says it came from.
        entry.__code__ = entry.__code__.replace(co_filename=str(source))
    dispatcher = njit(cache=source is not None, nogil=True, **_OPTIONS)(entry)
    dispatcher.compile((typeof(arguments),))
    dispatcher.disable_compile()  # or other types would quietly stop all to compile
    return dispatcher  # type: ignore[no-any-return]


def _register_parts() -> None:
    for name in PROPERTIES - _registered:
        _registered.add(name)
        overload_attribute(types.BaseNamedTuple, name, **_INLINED)(_getter(name))
    for function, source in (PARTS | _COMPILED_FORMS).items():
        is_method = next(iter(inspect.signature(function).parameters), "") == "self"
        key = function.__name__ if is_method else function
        if key in _registered:
            continue
        _registered.add(key)
        if is_method:
            overload_method(types.BaseNamedTuple, key, **_INLINED)(_by_class(source))
        else:
            overload(function, **_INLINED)(_always(source))


def _always(source: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: source


def _getter(name: str) -> Callable[..., Any]:
    return lambda self: getattr(getattr(self.instance_class, name, None), "fget", None)


def _by_class(method: Callable[..., Any]) -> Callable[..., Any]:
    """The class of the named tuple decides which method of this name is compiled."""
    name = method.__name__
    return wraps(method)(lambda self, *arguments: getattr(self.instance_class, name, None))


def _compile_into_cache() -> None:
    from filelock import FileLock

    function, constant, arguments, digest, source, done = pickle.load(sys.stdin.buffer)
    if digest != source_digest():
        return  # mcterm was upgraded while it ran
    # Whoever comes second waits, and then finds the work done.
    with FileLock(source.with_name("lock")):
        if not done.exists():
            # A new text makes Numba disregard whatever it had cached for the old one.
            source.write_text(f"{function.__qualname__} {constant} {time.time()}\n", "utf-8")
            compiled(function, constant, arguments, source)
            done.touch()


if __name__ == "__main__":
    _compile_into_cache()
