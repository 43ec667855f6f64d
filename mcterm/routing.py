"""Routes through any table of moves, where `after[node, move]` is the node that a move leads to.

Only nodes that are live can be left. Those with no row in `after` never are.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

Nodes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def shortest_route(
    after: Nodes, is_live: Mask, starts: Nodes, is_goal: Mask
) -> tuple[list[int] | None, Nodes]:
    """The route of fewest moves from any start to any goal, and every node that can be reached."""
    reached, came_from = _search(move_graph(after, is_live), starts)
    arrivals = reached[is_goal[reached]]
    if not arrivals.size:
        return None, reached
    route, parent = [int(arrivals[0])], came_from.data
    while parent[route[-1]] != len(is_live):
        route.append(parent[route[-1]])
    return route[::-1], reached


def can_reach(after: Nodes, is_live: Mask, is_goal: Mask) -> Mask:
    """Which nodes have a route to a goal."""
    found = np.zeros(len(is_live), bool)
    found[_search(move_graph(after, is_live).T.tocsr(), np.flatnonzero(is_goal))[0]] = True
    return found


def move_graph(after: Nodes, is_live: Mask) -> csr_array:
    offsets = np.zeros(len(is_live) + 1, np.int32)
    np.cumsum(is_live * np.int32(after.shape[1]), out=offsets[1:])
    targets = after[is_live[: len(after)]].ravel().astype(np.int32, copy=False)
    return _unweighted(targets, offsets)


def with_root(graph: csr_array, sources: Nodes) -> csr_array:
    """The graph with one more node, which leads to each source. One search then covers them all."""
    targets = np.concatenate([graph.indices, sources], dtype=np.int32)
    return _unweighted(targets, np.append(graph.indptr, np.int32(len(targets))))


def _search(graph: csr_array, sources: Nodes) -> tuple[Nodes, Nodes]:
    order, came_from = breadth_first_order(with_root(graph, sources), graph.shape[0])
    return order[1:], came_from


def _unweighted(targets: Nodes, offsets: Nodes) -> csr_array:
    nodes = len(offsets) - 1
    return csr_array((np.broadcast_to(1.0, len(targets)), targets, offsets), shape=(nodes, nodes))
