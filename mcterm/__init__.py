"""Watch a Monte Carlo agent learn a maze.

import mcterm
run = mcterm.train("dyna")
run.q, run.policy, run.path
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcterm.errors import McTermError

if TYPE_CHECKING:
    from mcterm.api import compare, open_run, predict, train

__all__ = ["McTermError", "compare", "open_run", "predict", "train"]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    """Numba takes half a second to import, which `mcterm --help` should not wait for."""
    if name in __all__:
        return getattr(import_module("mcterm.api"), name)
    raise AttributeError(f"module 'mcterm' has no attribute {name!r}")
