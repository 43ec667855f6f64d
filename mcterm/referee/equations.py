"""Solving V = gains + onward · V, where `onward` is sparse and `gains` has a column for each V."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from mcterm.world.table import Floats


def solve(
    onward: csr_array, gains: Floats, phase: NDArray[np.int32] | None
) -> tuple[Floats, Floats]:
    """Returns each V, and the discounted number of moves, which says how far to trust them."""
    columns = np.column_stack([gains, np.ones(len(gains))])
    solved = _directly(onward, columns) if phase is None else _by_laps(onward, columns, phase)
    return solved[:, :-1], solved[:, -1]


def _directly(onward: csr_array, gains: Floats) -> Floats:
    system = (eye_array(len(gains), format="csr") - onward).tocsc()
    # A maze fills in too little for SuperLU's panels to pay, and they take 340 bytes a state.
    factors = splu(system, panel_size=1, relax=1)
    return np.asarray(factors.solve(gains), float)


def _by_laps(onward: csr_array, gains: Floats, phase: NDArray[np.int32]) -> Floats:
    """Where each move leads to the next phase, a whole lap folds into the equations of one phase.

    Factorising the equations of all phases at once takes hundreds of times as long.
    """
    order = np.argsort(phase, kind="stable")
    onward, values = onward[order][:, order], gains[order]
    edges = [0, *(np.flatnonzero(np.diff(phase[order])) + 1).tolist(), len(order)]
    spans = [slice(*pair) for pair in pairwise(edges)]
    backwards = [
        (now, then, onward[now, then])
        for now, then in zip(spans, [*spans[1:], spans[0]], strict=True)
    ][::-1]

    lap = csr_array(eye_array(edges[1]))
    lap_gains = np.zeros_like(values[spans[0]])
    for now, _, moves in backwards:
        lap, lap_gains = moves @ lap, values[now] + moves @ lap_gains
    values[spans[0]] = _directly(lap, lap_gains)
    for now, then, moves in backwards[:-1]:
        values[now] += moves @ values[then]
    return values[np.argsort(order)]
