"""A first-in, first-out queue that holds each state at most once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed

_ENDS = np.dtype([("head", "<i8"), ("waiting", "<i8")])


class StateQueue(NamedTuple):
    ring: NDArray[np.int32]
    is_queued: NDArray[np.bool_]  # [state]
    ends: NDArray[np.void]  # one record


def new_queue(states: int) -> StateQueue:
    return StateQueue(np.zeros(states, np.int32), np.zeros(states, np.bool_), np.zeros(1, _ENDS))


@inlined
def waiting(queue: StateQueue) -> int:
    return signed(queue.ends[0].waiting)


@inlined
def peek(queue: StateQueue, place: int) -> int:
    """The state that has `place` others in front of it."""
    return signed(queue.ring[_index(queue, place)])


@inlined
def push(queue: StateQueue, state: int) -> None:
    if not queue.is_queued[at(state)]:
        queue.is_queued[at(state)] = True
        queue.ring[_index(queue, waiting(queue))] = state
        queue.ends[0].waiting += 1


@inlined
def pop(queue: StateQueue) -> int:
    state, ends = peek(queue, 0), queue.ends[0]
    queue.is_queued[at(state)] = False
    ends.head = _index(queue, 1)
    ends.waiting -= 1
    return state


@inlined
def _index(queue: StateQueue, place: int) -> int:
    index = queue.ends[0].head + place
    return at(index if index < len(queue.ring) else index - len(queue.ring))
