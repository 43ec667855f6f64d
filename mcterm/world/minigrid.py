"""MiniGrid as a world of discrete states: one layout, and a key that tells the whole state."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

# Where a thing is when it is not in a cell. Cells are numbered from ON_THE_GRID.
NOWHERE, CARRIED, ON_THE_GRID = range(3)
_FIXED = ("wall", "floor", "goal", "lava")


def is_minigrid(env: gym.Env[Any, Any]) -> bool:
    """MiniGrid is not required, so it is never imported here."""
    return any(kind.__name__ == "MiniGridEnv" for kind in type(env.unwrapped).__mro__)


class HeldLayout(gym.Wrapper[Any, Any, Any, Any]):
    """Every episode has the layout that `seed` gives.

    An observation is (row, col, facing), then 0 open, 1 shut or 2 locked for each door, then
    where each key, ball and box is. MiniGrid's own is a view ahead, which many places share.
    """

    def __init__(self, env: gym.Env[Any, Any], seed: int) -> None:
        super().__init__(env)
        self.game: Any = env.unwrapped
        self._seed = seed
        # What happens by chance after the layout, such as where obstacles go, is not held.
        self._chance = np.random.default_rng(seed)
        view = env.reset(seed=seed)[0]
        game = self.game
        if env.spec and not env.spec.additional_wrappers and _is_built_in(game):
            # Drawing the view is nine tenths of a step, and the built-in rules never read it.
            game.gen_obs = lambda: view
        self.reset()
        places = ON_THE_GRID + game.width * game.height
        sizes = [game.height, game.width, 4, *[3] * len(self.doors), *[places] * len(self.things)]
        self.observation_space = spaces.MultiDiscrete(sizes)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        info = self.env.reset(seed=self._seed, options=options)[1]
        self.game.np_random = self._chance
        cells = [*self.game.grid.grid, self.game.carrying]
        found = [thing for thing in cells if thing is not None and thing.type not in _FIXED]
        self.doors = [thing for thing in found if thing.type == "door"]
        self.things = [thing for thing in found if thing.type != "door"]
        for thing in self.things:  # it grows, since a box may hold a box
            if thing.contains is not None:
                self.things.append(thing.contains)
        self._places = [self._place(thing) for thing in self.things]
        return self._observation(), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        _, reward, terminated, truncated, info = self.env.step(action)
        return self._observation(), reward, terminated, truncated, info

    def _observation(self) -> tuple[int, ...]:
        game, places = self.game, self._places
        cells = game.grid.grid
        for number, thing in enumerate(self.things):
            place = places[number]
            if place < ON_THE_GRID or cells[place - ON_THE_GRID] is not thing:
                places[number] = self._place(thing)
        col, row = game.agent_pos
        doors = [0 if door.is_open else 1 + door.is_locked for door in self.doors]
        return (int(row), int(col), int(game.agent_dir), *doors, *places)

    def _place(self, thing: Any) -> int:
        if thing is self.game.carrying:
            return CARRIED
        cells = self.game.grid.grid
        return ON_THE_GRID + int(cells.index(thing)) if thing in cells else NOWHERE


def _is_built_in(game: Any) -> bool:
    return type(game).__module__.startswith("minigrid.")
