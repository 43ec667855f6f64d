"""Writing code that means the same to Python and to Numba. Nothing here imports Numba.

Such code takes numbers, arrays and named tuples of them. It allocates nothing, indexes an array
with one bracket (`a[i, j]`), and reads a record's fields as attributes.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# Each function that compiled code may call, with the source to compile for it.
PARTS: dict[Callable[..., Any], Callable[..., Any]] = {}
PROPERTIES: set[str] = set()


def inlined(function: Function) -> Function:
    """A function, or a method of a named tuple, that is compiled into its callers.

    A method's name hides a field of that name in every other named tuple.
    """
    PARTS[function] = function
    return function


def inlined_property(method: Callable[[Any], Any]) -> Any:
    PROPERTIES.add(method.__name__)
    return property(method)


# Numba is given other definitions of the next four, in `compiler`.


@inlined
def at(index: int) -> int:
    """An index that is not negative, which spares the test for one that counts from the end."""
    return index


@inlined
def signed(number: int) -> int:
    """Numba makes a float of a variable that is given both signed and unsigned numbers."""
    return number


@inlined
def unsigned(number: int) -> int:
    """The lowest 64 bits."""
    return number & 0xFFFF_FFFF_FFFF_FFFF


@inlined
def rows(one: Any, other: Any, index: int) -> tuple[Any, Any]:
    """The same row of two arrays."""
    return one.obj[index].data, other.obj[index].data


def one_of(functions: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """`call(index, *arguments)`. Numba has no list of functions, so it gets a chain of tests."""
    first = functions[0]
    rest = one_of(functions[1:]) if functions[1:] else None

    def test(index: int, *arguments: Any) -> Any:
        return first(*arguments) if index == 0 else rest(index - 1, *arguments)  # type: ignore[misc]

    def last(index: int, *arguments: Any) -> Any:
        return first(*arguments)

    def call(index: int, *arguments: Any) -> Any:
        return functions[index](*arguments)

    PARTS[call] = test if rest else last
    return call


def as_plain(value: Any) -> Any:
    """The same memory, seen so that indexing gives Python's own numbers.

    NumPy's are several times slower, and overflow at other sizes than compiled code does.
    """
    if isinstance(value, tuple):
        return type(value)(*map(as_plain, value))
    if not getattr(value, "ndim", 0):
        return value
    if value.dtype.names:
        return (_structure(value.dtype) * len(value)).from_buffer(value)
    return value.data


def source_digest() -> str:
    """It changes with any file that compiled code may come from."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


@cache
def _structure(dtype: Any) -> Any:
    from numpy.ctypeslib import as_ctypes_type  # the settings import this module, and stay light

    return as_ctypes_type(dtype)
