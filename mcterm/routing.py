"""Routes through any table of moves, where `after[node, move]` is the node that a move leads to.

Only nodes that are live can be left. Those with no row in `after` never are.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Up to this many moves, Python is quick enough, and `mcterm check` need not wait for SciPy to load.
FEW_MOVES = 20_000


def shortest_route(
    after: Nodes, is_live: Mask, starts: Nodes, is_goal: Mask
) -> tuple[list[int] | None, Nodes]:
    """The route of fewest moves from any start to any goal, and every node that can be reached."""
    reached, came_from = _search(*_moves(after, is_live), starts)
    arrivals = reached[is_goal[reached]]
    if not arrivals.size:
        return None, reached
    route, parent = [int(arrivals[0])], came_from.data
    while parent[route[-1]] != len(is_live):
        route.append(parent[route[-1]])
    return route[::-1], reached


def reachable(after: Nodes, is_live: Mask, starts: Nodes) -> Nodes:
    return _search(*_moves(after, is_live), starts)[0]


def can_reach(after: Nodes, is_live: Mask, is_goal: Mask) -> Mask:
    """Which nodes have a route to a goal."""
    targets, counts = _moves(after, is_live)
    sources = np.arange(len(counts), dtype=np.int32).repeat(counts)
    backwards = sources[targets.argsort(kind="stable")], np.bincount(targets, minlength=len(counts))
    found = np.zeros(len(is_live), bool)
    found[_search(*backwards, np.flatnonzero(is_goal))[0]] = True
    return found


def _moves(after: Nodes, is_live: Mask) -> tuple[Nodes, Nodes]:
    """Where every move leads, node after node, and how many moves each node has."""
    targets = after[is_live[: len(after)]].ravel().astype(np.int32, copy=False)
    return targets, is_live * np.int32(after.shape[1])


def _search(targets: Nodes, counts: Nodes, sources: Nodes) -> tuple[Nodes, Nodes]:
    """Breadth-first search: the nodes found, nearest first, and where each was entered from.

    It begins at one more node, which leads to each source.
    """
    root, targets = len(counts), np.concatenate([targets, sources], dtype=np.int32)
    offsets = np.concatenate([[0], counts, [len(sources)]], dtype=np.int32).cumsum(dtype=np.int32)
    if len(targets) > FEW_MOVES:
        from scipy.sparse import csgraph, csr_array

        graph = csr_array((np.broadcast_to(1.0, len(targets)), targets, offsets), (root + 1,) * 2)
        order, came_from = csgraph.breadth_first_order(graph, root)
        return order[1:], came_from
    queue, parents, ends = [root], [-1] * (root + 1), offsets.tolist()
    for node in queue:
        for target in targets.data[ends[node] : ends[node + 1]]:
            if parents[target] < 0:
                parents[target] = node
                queue.append(target)
    return np.array(queue[1:], np.int32), np.array(parents, np.int32)
