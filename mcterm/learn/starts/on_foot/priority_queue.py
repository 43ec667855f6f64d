"""A binary heap of states in fixed arrays, since compiled code cannot allocate."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.starts.base import Range
from mcterm.world.table import Floats


class PriorityQueue(NamedTuple):
    heap_size: NDArray[np.int64]  # one number
    heap: NDArray[np.uint32]  # heap[0] has the lowest priority number
    heap_index: NDArray[np.int32]  # [state] or -1
    priority: Floats  # [state]


def new_queue(states: int) -> PriorityQueue:
    heap, index = np.zeros(states, np.uint32), np.full(states, -1, np.int32)
    return PriorityQueue(np.zeros(1, np.int64), heap, index, np.zeros(states))


@inlined
def push(queue: PriorityQueue, state: int, priority: float) -> None:
    """Add `state`, or move it up if it is there with a higher number."""
    index = signed(queue.heap_index[state])
    if index < 0:
        index = queue.heap_size[0]
        queue.heap_size[0] += 1
    elif priority >= queue.priority[state]:
        return
    queue.priority[state] = priority
    while index and priority < queue.priority[queue.heap[(index - 1) // 2]]:
        _put(queue, index, queue.heap[(index - 1) // 2])
        index = (index - 1) // 2
    _put(queue, index, state)


@inlined
def pop(queue: PriorityQueue) -> None:
    """Remove heap[0]."""
    heap, priority, size = queue.heap, queue.priority, queue.heap_size[0] - 1
    first, last, index = heap[0], heap[size], 0
    queue.heap_size[0] = size
    while 2 * index + 1 < size:
        child = 2 * index + 1
        if child + 1 < size and priority[heap[child + 1]] < priority[heap[child]]:
            child += 1
        if priority[last] <= priority[heap[child]]:
            break
        _put(queue, index, heap[child])
        index = child
    _put(queue, index, last)
    queue.heap_index[first] = -1


@inlined
def _put(queue: PriorityQueue, index: int, state: int) -> None:
    queue.heap[index], queue.heap_index[state] = state, index


def ranges(queue: PriorityQueue) -> Iterable[Range]:
    states, size = len(queue.heap), queue.heap_size[0]
    yield size, 0, states
    yield queue.heap, 0, states - 1
    yield np.count_nonzero(queue.heap_index >= 0), size, size
    yield queue.heap_index[queue.heap[:size]], np.arange(size), np.arange(size)
