"""What a heatmap can show of a learner's tables. Each layer is NaN where nothing is known."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Tables(NamedTuple):
    q: Array
    counts: Array
    policy: Array
    known: Array  # [state, action]
    exact_q: Callable[[], Array] | None
    state_values: Array | None  # where they are not the greedy action's


def _value(tables: Tables) -> Array:
    """An averaging learner may prefer an untried action, whose value is not a finding."""
    q, known = tables.q, tables.known
    if tables.state_values is not None:
        return np.where(_across(np.logical_or, known), tables.state_values, np.nan)
    chosen = tables.policy + np.arange(len(q)) * q.shape[1]
    value = np.where(known.ravel()[chosen], q.ravel()[chosen], np.nan)
    unsure = np.flatnonzero(_across(np.logical_or, known) & np.isnan(value))
    value[unsure] = _across(np.fmax, np.where(known[unsure], q[unsure], np.nan))
    return value


def _actions(tables: Tables) -> Array:
    return np.where(tables.known, tables.q, np.nan)


def _policy(tables: Tables) -> Array:
    return np.where(_across(np.logical_or, tables.known), tables.policy, np.nan)


def _visits(tables: Tables) -> Array:
    visits = _across(np.add, tables.counts)
    return np.log10(np.where(visits > 0, visits, np.nan))


def _spread(tables: Tables) -> Array:
    q = _actions(tables)
    return np.asarray(_across(np.fmax, q) - _across(np.fmin, q))


def _error(tables: Tables) -> Array:
    exact = tables.exact_q() if tables.exact_q else np.nan
    is_judged = np.isfinite(exact) & (tables.counts > 0)
    return _across(np.fmax, np.where(is_judged, abs(tables.q - exact), np.nan))


_LAYERS = {
    "value": ("max Q", _value),
    "actions": ("Q of each move", _actions),
    "policy": ("greedy move", _policy),
    "visits": ("visits, log10", _visits),
    "spread": ("best Q − worst", _spread),
    "error": ("error against Q*", _error),
}
LAYERS = {name: title for name, (title, _) in _LAYERS.items()}


def layer_of(name: str, tables: Tables) -> Array:
    return _LAYERS[name][1](tables).astype(np.float32)


def _across(combine: np.ufunc, by_action: Array) -> Array:
    """A reduction over the actions. Column by column is many times quicker than `axis=1`."""
    total = by_action[:, 0].copy()
    for column in by_action.T[1:]:
        combine(total, column, out=total)
    return total
