"""MiniGrid as a world of discrete states: one layout, and a key that tells the whole state."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mcterm.maze.model import Cell, Maze, Tile
from mcterm.maze.tiles import LETTERS
from mcterm.world.environment import Environment, Guarded, blamed_on, time_limit
from mcterm.world.grids import SteppedMap
from mcterm.world.observations import Key

# Where a thing is when it is not in a cell. Cells are numbered from ON_THE_GRID.
NOWHERE, CARRIED, ON_THE_GRID = range(3)
OPEN, SHUT, LOCKED = range(3)
_FIXED = {"wall": Tile.WALL, "floor": Tile.FLOOR, "goal": Tile.GOAL, "lava": Tile.PIT}
# G is the goal, so green and grey take their next free letters.
_COLOUR_LETTERS = {"red": "r", "blue": "b", "purple": "p", "yellow": "y", "green": "n", "grey": "e"}
_FACINGS = ("east", "south", "west", "north")


def is_minigrid(env: gym.Env[Any, Any]) -> bool:
    """MiniGrid is not required, so it is never imported here."""
    return any(kind.__name__ == "MiniGridEnv" for kind in type(env.unwrapped).__mro__)


class HeldLayout(gym.Wrapper[Any, Any, Any, Any]):
    """Every episode has the layout that `seed` gives.

    An observation is (row, col, facing), then how each door stands, then
    where each key, ball and box is. MiniGrid's own is a view ahead, which many places share.
    """

    def __init__(self, env: gym.Env[Any, Any], seed: int) -> None:
        super().__init__(env)
        game: Any = env.unwrapped
        self.game = game
        self._seed = seed
        # What happens by chance after the layout, such as where obstacles go, is not held.
        self._chance = np.random.default_rng(seed)
        view = env.reset(seed=seed)[0]
        package = type(game).__module__
        self._layout: list[tuple[Any, dict[str, Any]]] = []
        is_plain = env.spec and not env.spec.additional_wrappers and package.startswith("minigrid.")
        if is_plain:
            # Drawing the view is nine tenths of a step, and the built-in rules never read it.
            game.gen_obs = lambda: view
        self.reset()
        # Putting things back is far quicker than generating. BabyAI's missions keep more state.
        if is_plain and "babyai" not in package and time_limit(env) is None:
            self._cells = list(game.grid.grid)
            self._layout = [(each, dict(vars(each))) for each in (game, *self.doors, *self.things)]
        places = ON_THE_GRID + game.width * game.height
        sizes = [game.height, game.width, 4, *[3] * len(self.doors), *[places] * len(self.things)]
        self.observation_space = spaces.MultiDiscrete(sizes)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        if self._layout:
            for each, attributes in self._layout:
                vars(each).update(attributes)
            self.game.grid.grid[:] = self._cells
        else:
            self.env.reset(seed=self._seed, options=options)
            self._find_things()
        self.game.np_random = self._chance
        self._places = [self._place(thing) for thing in self.things]
        return self._observation(), {}

    def _find_things(self) -> None:
        cells = [*self.game.grid.grid, self.game.carrying]
        found = [thing for thing in cells if thing is not None and thing.type not in _FIXED]
        self.doors = [thing for thing in found if thing.type == "door"]
        self.things = [thing for thing in found if thing.type != "door"]
        for thing in self.things:  # it grows, since a box may hold a box
            if thing.contains is not None:
                self.things.append(thing.contains)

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
        doors = [
            OPEN if door.is_open else LOCKED if door.is_locked else SHUT for door in self.doors
        ]
        return (int(row), int(col), int(game.agent_dir), *doors, *places)

    def _place(self, thing: Any) -> int:
        if thing is self.game.carrying:
            return CARRIED
        cells = self.game.grid.grid
        return ON_THE_GRID + int(cells.index(thing)) if thing in cells else NOWHERE


class MiniGridWorld(SteppedMap):
    """A variant is the way the robot faces and a *scene*: how all the doors and things stand.

    Scenes share a sheet if the same thing is in hand and the same doors are locked.
    """

    has_goal = True

    def __init__(self, environment: Environment, buckets: int, notes: tuple[str, ...] = ()) -> None:
        super().__init__(environment, buckets, notes)
        held: Any = self.env.env
        game, first = held.game, held.reset(seed=environment.seed)[0]
        self.notes += (
            f"The layout is held by seed {environment.seed}, and --seed gives another. "
            f"The robot knows where it is. Its mission: {game.mission}.",
        )
        self.action_names = tuple(action.name for action in game.actions)[: self.actions]
        self.time_limit = min(game.max_steps, self.time_limit or game.max_steps)
        self._doors = [(game.grid.grid.index(door), door.color) for door in held.doors]
        self._things = [_Thing.of(thing, game) for thing in held.things]
        tiles = [
            _FIXED.get(cell.type, Tile.FLOOR) if cell else Tile.FLOOR for cell in game.grid.grid
        ]
        self._tiles = np.reshape(tiles, (game.height, game.width)).astype(np.uint8)
        self._tiles[first[:2]] = Tile.START
        self._scene_numbers: dict[Key, int] = {}
        self._scenes: list[Key] = []
        self._sheet_numbers: dict[object, int] = {}
        self._sheets: list[int] = []
        self._variant_of_key(first)
        self.maze = self._drawn(0)
        self._last_drawn = 0, self.maze

    def open(self, render_mode: str | None = None) -> Guarded:
        env, name = self.environment.make(render_mode), self.environment.name
        with blamed_on(name, "reset"):
            return Guarded(HeldLayout(env, self.environment.seed), name)

    def is_win(self, observation: Any, reward: float) -> bool:
        return reward > 0

    @property
    def axes(self) -> tuple[str, ...]:
        doors = (f"door_{number}" for number in range(len(self._doors)))
        things = (f"{thing.kind}_{number}" for number, thing in enumerate(self._things))
        return "row", "col", "facing", *doors, *things

    @property
    def variant(self) -> NDArray[np.int32]:
        return np.asarray(self._listed()[1])

    def sheet_of(self, variant: Any) -> Any:
        return np.take(self._sheets, variant // 4)

    def variant_name(self, variant: int) -> str:
        held = [t for t, place in self._placed(variant // 4) if place == CARRIED]
        in_hand = [f"holding the {thing.colour} {thing.kind}" for thing in held]
        return ", ".join([f"facing {_FACINGS[variant % 4]}", *in_hand])

    def guards(self, state: int) -> list[Cell]:
        placed = self._placed(self.variant_of(state) // 4)
        return [divmod(at - ON_THE_GRID, self.maze.cols) for thing, at in placed if thing.roams]

    def maze_in(self, variant: int) -> Maze:
        scene, maze = self._last_drawn
        if scene != variant // 4:
            scene, maze = self._last_drawn = variant // 4, self._drawn(variant // 4)
        return maze

    def _drawn(self, scene: int) -> Maze:
        tiles, letters = self._tiles.copy(), np.zeros(self._tiles.shape)
        for (cell, colour), stands in zip(self._doors, self._scenes[scene], strict=False):
            if stands != OPEN:
                tiles.flat[cell], letters.flat[cell] = Tile.DOOR, _letter(colour)
        for thing, place in self._placed(scene):
            if place >= ON_THE_GRID and not thing.roams:
                cell = place - ON_THE_GRID
                tiles.flat[cell], letters.flat[cell] = thing.tile, _letter(thing.colour)
        return Maze(tiles, title=self.environment.title, numbers=letters)

    def _placed(self, scene: int) -> list[tuple["_Thing", int]]:
        return list(zip(self._things, self._scenes[scene][len(self._doors) :], strict=True))

    def _variant_of_key(self, key: Key) -> int:
        scene, doors = key[3:], len(self._doors)
        if scene not in self._scene_numbers:
            self._scene_numbers[scene] = len(self._scenes)
            self._scenes.append(scene)
            sheet = (*(n == LOCKED for n in scene[:doors]), *(n == CARRIED for n in scene[doors:]))
            self._sheets.append(self._sheet_numbers.setdefault(sheet, len(self._sheet_numbers)))
        return int(4 * self._scene_numbers[scene] + key[2] % 4)

    def _likeness(self, variants: NDArray[np.int32], wanted: int) -> NDArray[Any]:
        alike = (
            variants == wanted,
            variants // 4 == wanted // 4,
            self.sheet_of(variants) == self.sheet_of(wanted),
        )
        return np.asarray(np.sum(alike, axis=0))


class _Thing(NamedTuple):
    kind: str
    colour: str
    tile: Tile
    roams: bool

    @classmethod
    def of(cls, thing: Any, game: Any) -> "_Thing":
        is_wanted = thing is getattr(game, "obj", None)
        tile = Tile.GOAL if is_wanted else Tile.KEY if thing.type == "key" else Tile.WALL
        return cls(thing.type, thing.color, tile, thing in getattr(game, "obstacles", ()))


def _letter(colour: str) -> int:
    return LETTERS.index(_COLOUR_LETTERS.get(colour, "a"))
