"""Reading an agent's `q`, which may be an array, lists or a dict, without changing it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.agent_code import AgentCode, AgentError, blaming


def read_q(
    code: AgentCode, agent: Any, states: int, actions: int, rows: int
) -> NDArray[np.float64]:
    """The first `rows` of it, with NaN where the agent has no value."""
    if "q" not in dir(agent) and not hasattr(agent, "q"):
        raise AgentError(f"{code.name}: Agent has no q; keep the values in self.q[state][action]")
    table = np.full((rows, actions), np.nan)
    with blaming(code), np.errstate(all="ignore"):
        q = agent.q
        try:
            _fill(table, q)
        except (TypeError, ValueError, IndexError) as error:
            kind = f"has the shape {q.shape}" if hasattr(q, "shape") else f"is {q!r:.40}"
            raise AgentError(
                f"{code.name}: q[state][action] must be a number, for {states} states and "
                f"{actions} actions, but q {kind}"
            ) from error
    return table


def _fill(table: NDArray[np.float64], q: Any) -> None:
    if isinstance(q, np.ndarray | list | tuple):
        with suppress(TypeError, ValueError):  # as when the rows are dicts, or not made yet
            whole = np.asarray(q[: len(table)], float)
            if whole.shape[1:] == table.shape[1:]:
                table[: len(whole)] = whole
                return
    for key, row in _entries(q, len(table)):
        if row is None or (key[0] if isinstance(key, tuple) else key) not in range(len(table)):
            continue
        if isinstance(key, tuple):
            table[key] = row
        elif isinstance(row, np.ndarray | list | tuple):
            if len(row) != table.shape[1]:
                raise ValueError("a row of the wrong length")
            table[key] = row
        else:
            for action, value in _entries(row, table.shape[1]):
                table[key, action] = value


def _entries(container: Any, size: int) -> Iterable[tuple[Any, Any]]:
    # To index a defaultdict would add keys, and might use up the agent's random numbers.
    if isinstance(container, Mapping):
        return [(_plain(key), value) for key, value in container.items()]
    entries = []
    for index in range(size):
        with suppress(LookupError):
            entries.append((index, container[index]))
    return entries


def _plain(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    if isinstance(key, str):
        raise TypeError("states and actions are numbers")
    return int(key) if isinstance(key, np.integer) else key
