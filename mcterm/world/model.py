"""What a world is, and a table together with what its states stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.tiles import Ending
from mcterm.world.maps import Map
from mcterm.world.table import Floats, Table

if TYPE_CHECKING:  # A maze needs no Gymnasium.
    from mcterm.world.environment import Environment, Guarded


class World:
    """States, actions and outcomes. Ask a world what it can do, and never what kind it is."""

    # Its rules in full. They let episodes run compiled and begin anywhere, and the referee work.
    table: Table | None = None
    action_names: tuple[str, ...]
    time_limit: int | None = None  # where its own rules cut an episode off
    gamma: float | None = None  # the discount that its task is meant for, if it says
    can_repeat: bool = True  # whether an episode can come back to a state
    notes: tuple[str, ...] = ()  # what a user should know of how it was opened
    environment: "Environment | None" = None  # the Gymnasium environment that it stands for

    @property
    def map(self) -> Map | None:
        """Its states on the cells of a maze, if it can be drawn as one."""
        return self if isinstance(self, Map) else None

    @property
    def has_goal(self) -> bool:
        """Whether any ending is known to be a win."""
        return bool(self.table and self.table.wins)

    @property
    def rules(self) -> dict[str, Any]:
        """The settings that it was built from, with their defaults filled in."""
        return {}

    @property
    def axes(self) -> tuple[str, ...]:
        """What each number of a state's label is called."""
        return ("state",)

    def labels(self, states: int) -> NDArray[np.integer[Any]]:
        """A row for each of the first `states`, with a column for each of the axes."""
        raise NotImplementedError

    def arrange(self, by_state: NDArray[Any], fill: float = np.nan) -> NDArray[Any]:
        """Lay out an array with a row for each live state, as people would index it."""
        return by_state

    def open(self, render_mode: str | None = None) -> "Guarded":
        """A new copy of its environment, whose observations `state_of` can read."""
        assert self.environment is not None
        return self.environment.open(render_mode)

    def state_of(self, observation: Any) -> int | None:
        """The live state that its environment shows so, if one is known."""
        raise NotImplementedError

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What a saved run must keep of it."""
        return {}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """The reverse of `arrays`."""


@dataclass(frozen=True, eq=False)
class TableWorld(World):
    """Each state is a position in an array of `shape`, which is how people would index it."""

    table: Table = field()
    shape: tuple[int, ...]
    position: NDArray[np.int32]  # of each state, live or not, in the flattened shape
    endings: NDArray[np.uint8]  # of each state that ends the episode
    action_names: tuple[str, ...]
    time_limit: int | None = None
    gamma: float | None = None
    can_repeat: bool = True
    notes: tuple[str, ...] = ()
    environment: "Environment | None" = None

    @cached_property
    def live_position(self) -> NDArray[np.int32]:
        return self.position[: self.table.states]

    @cached_property
    def numbers(self) -> NDArray[np.int32]:
        """The live state at each place in `shape`, or -1."""
        return self.arrange(np.arange(self.table.states, dtype=np.int32), -1)

    def state_of(self, observation: Any) -> int | None:
        numbers = self.numbers if isinstance(observation, tuple) else self.numbers.ravel()
        state = int(numbers[observation])
        return state if state >= 0 else None

    def states_in(self, other: "TableWorld") -> NDArray[np.int32]:
        """For each live state here, the state like it in `other`, or -1."""
        return other.numbers.ravel()[self.live_position]

    def policy_called(self, name: str) -> NDArray[np.intp] | None:
        """The action for each live state, if this world has a policy of that name."""
        return None

    def ending(self, state: int) -> Ending:
        live = self.table.states
        return Ending(self.endings[state - live]) if state >= live else Ending.NONE

    def label(self, state: int) -> Any:
        """The state as a user would write it: a cell, a Blackjack hand or an observation."""
        index = tuple(map(int, np.unravel_index(self.position[state], self.shape)))
        return index if len(index) > 1 else index[0]

    def labels(self, states: int) -> NDArray[np.integer[Any]]:
        return np.transpose(np.unravel_index(self.position[:states], self.shape))

    def arrange(self, by_state: NDArray[Any], fill: float = np.nan) -> NDArray[Any]:
        tail = by_state.shape[1:]
        arranged = np.full((int(np.prod(self.shape)), *tail), fill, by_state.dtype)
        arranged[self.live_position] = by_state
        return arranged.reshape(*self.shape, *tail)

    def gather(self, arranged: Floats) -> Floats:
        """The reverse of `arrange`."""
        return arranged.reshape(-1, *arranged.shape[len(self.shape) :])[self.live_position]


def number_states(
    after: NDArray[np.integer[Any]], ending: NDArray[np.uint8], starts: NDArray[np.integer[Any]]
) -> tuple[NDArray[np.int32], NDArray[np.uint32], int]:
    """Keep the nodes that can be reached from a start: live ones first, then wins, then losses.

    They are in depth-first order, which lays a corridor out in a row in memory, and makes large
    mazes two or three times as quick. Saved runs depend on this order.

    `after[node, move]` is a node, and `ending` also covers end nodes that have no row in `after`.
    Returns the kept nodes, the state number of every node, and how many states are live.
    """
    from scipy.sparse import csr_array  # the first frame does not wait for SciPy
    from scipy.sparse.csgraph import depth_first_order

    nodes = len(ending)
    is_live = ending == Ending.NONE
    # A chain of extra nodes leads to each start in turn, so that one search covers them all.
    size = nodes + len(starts)
    links = np.stack([starts, np.minimum(np.arange(nodes, size) + 1, size - 1)], axis=1)
    targets = np.concatenate([after[is_live[: len(after)]], links], axis=None, dtype=np.int32)
    degrees = np.append(is_live * np.int32(after.shape[1]), np.full(len(starts), 2, np.int32))
    offsets = np.append(np.int32(0), degrees.cumsum(dtype=np.int32))
    graph = csr_array((np.ones(len(targets)), targets, offsets), shape=(size, size))
    kept = depth_first_order(graph, nodes, return_predecessors=False)
    kept = kept[kept < nodes]
    kept = kept[np.argsort(ending[kept], kind="stable")]
    number = np.zeros(nodes, np.uint32)
    number[kept] = np.arange(len(kept))
    return kept, number, int(is_live[kept].sum())
