"""Any maze as a Gymnasium environment: `gymnasium.make("mcterm.env:Maze-v0", maze="dyna")`."""

from os import PathLike, fspath
from typing import Any

import gymnasium as gym
from gymnasium.spaces import Discrete

from mcterm.errors import McTermError
from mcterm.learn.settings import settings_for
from mcterm.maze.draw import draw
from mcterm.maze.load import load_maze
from mcterm.maze.model import FILE_SETTINGS, Cell, Maze, Tile
from mcterm.run.maze_rules import open_maze
from mcterm.world.rewards import Physics


class MazeEnv(gym.Env[Any, Any]):
    """Actions are up, right, down, left. An observation is `row * cols + col`; with guards, that
    times the length of their patrol, plus how far through it they are.

    `physics` takes `slip` and the rewards. A goal, a pit or a guard terminates an episode. Only
    `max_episode_steps`, given to `gymnasium.make`, truncates one.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        maze: str | PathLike[str] | Maze = "dyna",
        render_mode: str | None = None,
        *,
        legend: str | None = None,
        start: Cell | None = None,
        goal: Cell | None = None,
        **physics: float,
    ) -> None:
        for name in physics.keys() - FILE_SETTINGS:
            raise McTermError(f"a maze takes {', '.join(FILE_SETTINGS)}, but not {name!r}")
        if not isinstance(maze, Maze):
            maze = load_maze(fspath(maze), legend=legend, start=start, goal=goal).maze
        elif (legend, start, goal) != (None, None, None):
            raise McTermError("legend, start and goal apply only when a maze file is read")
        settings_for(physics, maze.settings)  # refuses a value that is out of range
        given = {**maze.settings, **physics}
        self.world = open_maze(maze, Physics.of(given), given.get("gamma"))
        self.observation_space = Discrete(maze.tiles.size * self.world.variants)
        self.action_space = Discrete(self.world.table.actions)
        self.render_mode = render_mode
        self._state = int(self.world.table.starts[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self.world.table.first_state(self.np_random)
        return int(self.world.position[self._state]), {"cell": self._cell()}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        table, reward = self.world.table, 0.0
        if action not in range(table.actions):
            raise gym.error.InvalidAction(f"{action!r} is not 0 up, 1 right, 2 down or 3 left")
        if self._state < table.states:
            self._state, reward = table.step(self._state, int(action), self.np_random)
        observation, terminated = int(self.world.position[self._state]), self._state >= table.states
        return observation, reward, terminated, False, {"cell": self._cell()}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        maze = self.world.maze
        marks = dict.fromkeys(maze.find(Tile.GUARD), "." if maze.walls is None else " ")
        marks |= dict.fromkeys(self.world.guards(self._state), "M") | {self._cell(): "@"}
        return draw(maze, ascii_only=True, marks=marks) + "\n"

    def _cell(self) -> Cell:
        return divmod(int(self.world.place[self._state]), self.world.maze.cols)


gym.register("Maze-v0", entry_point="mcterm.env:MazeEnv")
