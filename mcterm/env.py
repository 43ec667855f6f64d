"""Any maze as a Gymnasium environment: `gymnasium.make("mcterm.env:Maze-v0", maze="dyna")`."""

import math
from collections import defaultdict
from functools import cached_property
from os import fspath
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from gymnasium.spaces import Discrete
from gymnasium.wrappers import TimeLimit
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.settings import settings_for
from mcterm.maze.draw import draw
from mcterm.maze.model import FILE_SETTINGS, Cell, Maze, Tile
from mcterm.referee.routes import fewest_moves
from mcterm.run.maze_rules import open_maze
from mcterm.run.source import is_maze_itself, open_source, source_of_maze
from mcterm.world.published import Outcome
from mcterm.world.random_states import layers
from mcterm.world.rewards import Physics

if TYPE_CHECKING:
    from mcterm.present.maze_image import MazeImage

# One id serves every maze, so it is registered with this limit, which `fit_time_limit` replaces.
_UNFITTED = 2**31 - 1


class MazeEnv(gym.Env[Any, Any]):
    """An observation is `row * cols + col`. With guards, keys or a velocity, it is that times the
    number of variants of a cell, plus the variant. `rules` takes what a maze file can set.

    `P`, `initial_state_distrib`, `s`, `desc`, `nrow` and `ncol` are as in FrozenLake.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        maze: Any = "dyna",
        render_mode: str | None = None,
        *,
        legend: str | None = None,
        start: Cell | None = None,
        goal: Cell | None = None,
        **rules: float,
    ) -> None:
        for name in rules.keys() - FILE_SETTINGS:
            raise McTermError(f"a maze takes {', '.join(FILE_SETTINGS)}, but not {name!r}")
        maze = _read(maze, legend=legend, start=start, goal=goal)
        settings_for(rules, maze.settings)  # refuses a value that is out of range
        self._rules = {**maze.settings, **rules}
        self.gamma = self._rules.get("gamma")
        self.world = open_maze(maze, Physics.of(self._rules), self.gamma)
        self.nrow, self.ncol = maze.rows, maze.cols
        table, count = self.world.table, maze.tiles.size * self.world.variants
        self._observations = self.world.position.copy()
        if self.world.rules.get("textbook_exits"):
            # The robot stands on an exit for a move, so the end needs an observation of its own.
            self._observations[table.states :], count = count, count + 1
        self.observation_space, self._count = Discrete(count), count
        self.action_space = Discrete(table.actions)
        self.render_mode = render_mode
        self._state = int(table.starts[0])
        self._images: dict[int, MazeImage] = {}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self.world.table.first_state(self.np_random)
        return self.s, {"cell": self._cell()}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        table, reward = self.world.table, 0.0
        if action not in range(table.actions):
            names = ", ".join(f"{n} {name}" for n, name in enumerate(self.world.action_names))
            raise gym.error.InvalidAction(f"{action!r} is not one of {names}")
        if self._state < table.states:
            self._state, reward = table.step(self._state, int(action), self.np_random)
        return self.s, reward, self._state >= table.states, False, {"cell": self._cell()}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        world, variant = self.world, self.world.variant_of(self._state)
        maze, guards = world.maze_in(variant), world.guards(self._state)
        if self.render_mode == "rgb_array":
            from mcterm.present.maze_image import MazeImage

            if (sheet := int(world.sheet_of(variant))) not in self._images:
                self._images[sheet] = MazeImage(maze)
            return self._images[sheet].frame(self._cell(), guards)
        marks = dict.fromkeys(maze.find(Tile.GUARD), "." if maze.walls is None else " ")
        marks |= dict.fromkeys(guards, "M") | {self._cell(): "@"}
        return draw(maze, ascii_only=True, marks=marks) + "\n"

    @property
    def s(self) -> int:
        return int(self._observations[self._state])

    @s.setter
    def s(self, observation: int) -> None:
        states = np.flatnonzero(self._observations == observation)
        if not len(states):
            raise McTermError(f"the robot can never be in state {observation!r}")
        self._state = int(states[0])

    @cached_property
    def P(self) -> dict[int, dict[int, list[Outcome]]]:
        """`P[s][a]` lists (probability, next observation, reward, terminated).

        An ending, a wall and any other place where no move is made lead to themselves, for free.
        """
        table, shown = self.world.table, self._observations.tolist()
        actions = range(table.actions)
        rows = {s: {a: [(1.0, s, 0.0, True)] for a in actions} for s in range(self._count)}
        moves, chances = table.move.tolist(), table.chance.tolist()
        for state in range(table.states):
            after, rewards = table.next_state[state].tolist(), table.reward[state].tolist()
            for action in actions:
                merged: dict[tuple[int, float, bool], float] = defaultdict(float)
                odds = chances[state % len(chances)][action]
                for move, chance in zip(moves[action], odds, strict=True):
                    merged[shown[after[move]], rewards[move], after[move] >= table.states] += chance
                rows[shown[state]][action] = [(p, *result) for result, p in merged.items() if p]
        return rows

    @cached_property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        table, chances = self.world.table, np.zeros(self._count)
        chances[self._observations[table.starts]] = table.start_chance
        return chances

    @property
    def desc(self) -> NDArray[np.bytes_]:
        return np.array([tile.symbol for tile in Tile], "S1")[self.world.maze.tiles]

    @property
    def time_limit(self) -> int:
        """The maze's own step limit, or else room to walk all of it and to be very unlucky."""
        if limit := self._rules.get("step_limit"):
            return int(limit)
        cells = np.count_nonzero(self.world.maze.tiles != Tile.WALL)
        headway = max(1 - self.world.rules["slip"], 0.1) ** 2
        return max(
            100, 4 * int(cells), math.ceil(10 * (fewest_moves(self.world.table) or 0) / headway)
        )

    def _cell(self) -> Cell:
        return divmod(int(self.world.place[self._state]), self.world.maze.cols)


def _read(maze: Any, **reading: Any) -> Maze:
    if isinstance(maze, Maze):
        if any(value is not None for value in reading.values()):
            raise McTermError("legend, start and goal apply only when a maze file is read")
        return maze
    if is_maze_itself(maze):
        found = source_of_maze(maze, **reading).maze
    else:
        found = open_source(fspath(maze), **reading).maze
    if found is None:
        raise McTermError(f"{maze} is a Gymnasium id, and not a maze")
    return found


def fit_time_limit(env: gym.Env[Any, Any]) -> gym.Env[Any, Any]:
    """A limit that was given to `gymnasium.make` stays."""
    game: Any = env.unwrapped
    for layer in layers(env):
        if isinstance(layer, TimeLimit) and layer._max_episode_steps == _UNFITTED:
            layer._max_episode_steps = game.time_limit
    return env


gym.register(
    "Maze-v0",
    entry_point="mcterm.env:MazeEnv",
    max_episode_steps=_UNFITTED,
    additional_wrappers=(WrapperSpec("fit_time_limit", "mcterm.env:fit_time_limit", {}),),
)
