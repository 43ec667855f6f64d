"""NumPy arrays, in memory or as `.npy` files. Nothing is ever unpickled."""

import io
import math
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.readers.grid import read_symbols
from mcterm.maze.formats.source import Found
from mcterm.maze.formats.symbols import SymbolGrid

# Far more than any maze has. It spares spelling out every number of some other array.
_MOST_VALUES = 1000


def load_npy(data: bytes) -> NDArray[Any]:
    file = io.BytesIO(data)
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise McTermError("this array holds pickled objects, which are not safe to open")
        # The header alone decides how much memory NumPy asks for.
        if math.prod(shape) * max(1, dtype.itemsize) > len(data) - file.tell():
            raise McTermError("this NumPy file is cut short")
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
    except (ValueError, SyntaxError, TokenError) as error:
        raise McTermError(f"this NumPy file is damaged: {str(error)[:80]}") from None


def read_array(array: NDArray[Any], legend: Legend) -> Found:
    cells = array.squeeze() if array.ndim > 2 else array
    if cells.ndim != 2 or not cells.size:
        raise McTermError(f"a maze has rows and columns, but this array has shape {array.shape}")
    if cells.dtype.kind not in "biufSU":
        raise McTermError(f"a maze holds numbers or characters, but this array holds {array.dtype}")
    source.check_size(*cells.shape)
    values = np.unique(cells)
    if len(values) > _MOST_VALUES:
        raise McTermError(f"this array has {len(values):,} different values, too many for a maze")
    symbols, merged = np.unique([spelt(value) for value in values.tolist()], return_inverse=True)
    return read_symbols(SymbolGrid(merged[values.searchsorted(cells)], symbols.tolist()), legend)


def spelt(value: float | str | bytes) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return value.strip() or " " if isinstance(value, str) else f"{value + 0:g}"
