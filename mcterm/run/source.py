"""What a WORLD argument names. Opening one loads neither Numba nor Gymnasium."""

import operator
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcterm.errors import McTermError
from mcterm.learn.settings import SPECS, Settings, flags, settings_for
from mcterm.maze.load import Reading, load_maze
from mcterm.maze.model import SYMBOLS, Cell, Maze
from mcterm.maze.read import maze_from

READING_OPTIONS = ("legend", "start", "goal", "env_options")
_GYMNASIUM_ID = re.compile(r"([\w.]+:)?([\w-]+/)?[\w.-]+-v\d+")
_ONE_ROW = re.compile(rf"(?=.*S)(?=.*G)[{SYMBOLS}F ]+")


@dataclass(frozen=True)
class Source:
    """A maze, or else the Gymnasium id `name`. `options` are those it was read or made with."""

    name: str
    maze: Maze | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    reading: Reading | None = field(default=None, compare=False)
    env: Any = field(default=None, compare=False)  # a user's own object, to copy in place of the id
    had_table: bool | None = field(default=None, compare=False)  # when a saved run was made

    @property
    def title(self) -> str:
        return (self.maze and self.maze.title) or Path(self.name).name

    def settings(self, chosen: Mapping[str, Any]) -> Settings:
        return settings_for(chosen, self.maze.settings if self.maze else None)

    def choices(self, settings: Settings) -> dict[str, Any]:
        """The least that has to be chosen to get `settings`."""
        preset = {"preset": settings.preset} if settings.preset != "auto" else {}
        chosen = preset | settings.differences(self.settings(preset))
        # One choice may imply another, which then has to be gainsaid.
        return chosen | settings.differences(self.settings(chosen))

    def after_edit(self, old: "Source", settings: Settings) -> Settings:
        """The same choices, except that a setting just changed in the maze overrides its flag."""
        before, after = (dict(each.maze.settings) if each.maze else {} for each in (old, self))
        chosen = old.choices(settings)
        return self.settings({n: chosen[n] for n in chosen if before.get(n) == after.get(n)})

    def with_preset(self, settings: Settings, preset: str) -> Settings:
        """Another preset, on the same world and seed."""
        chosen = self.choices(settings)
        kept = {name: chosen[name] for name in chosen if SPECS[name].group in ("run", "maze")}
        return self.settings(kept | {"preset": preset})

    def arguments(self, settings: Settings) -> str:
        """What to put after `mcterm` or `mcterm train` to begin the same run."""
        words = [f"./{self.name}" if self.name.startswith("-") and self.name != "-" else self.name]
        for name, value in self.options.items():
            if self.maze is None:
                words += ["--env-option", f"{name}={value!r}"]
            else:
                words.append(f"--{name}={value if name == 'legend' else '{},{}'.format(*value)}")
        return shlex.join(words + flags(self.choices(settings)))


def open_source(
    name: str,
    *,
    legend: str | None = None,
    start: Cell | None = None,
    goal: Cell | None = None,
    env_options: Mapping[str, Any] | None = None,
) -> Source:
    start, goal = _plain_cell("start", start), _plain_cell("goal", goal)
    given = {"legend": legend, "start": start, "goal": goal}
    options = {option: value for option, value in given.items() if value is not None}
    if is_gymnasium_id(name):
        if options:
            raise McTermError(f"--{next(iter(options))} is for maze files, and {name} is not one")
        return Source(name, options=dict(env_options or {}))
    if env_options:
        raise McTermError(f"--env-option is for Gymnasium ids, and {name} is not one")
    try:
        reading = load_maze(name, legend=legend, start=start, goal=goal)
    except McTermError as error:
        if str(error).endswith("no such file or bundled maze"):
            from mcterm.world.environment import id_meant

            if meant := id_meant(name):
                raise McTermError(f"{error}; did you mean {meant}?") from None
        raise
    return Source(name, reading.maze, options, reading)


def is_maze_itself(world: object) -> bool:
    """Whether it is a maze's text, rows or array, and not the name of one."""
    if isinstance(world, str):
        is_one_row = bool(_ONE_ROW.fullmatch(world)) and not os.path.lexists(world)
        return "\n" in world or is_one_row
    return isinstance(world, list | tuple) or hasattr(world, "__array__")


def source_of_maze(
    maze: Any,
    *,
    legend: str | None = None,
    start: Cell | None = None,
    goal: Cell | None = None,
    env_options: Mapping[str, Any] | None = None,
) -> Source:
    if env_options:
        raise McTermError("env_options is for Gymnasium ids, and this is a maze")
    start, goal = _plain_cell("start", start), _plain_cell("goal", goal)
    return Source("maze", maze_from(maze, legend=legend, start=start, goal=goal))


def source_of_environment(env: object) -> Source:
    from mcterm.world.environment import environment_of

    found = environment_of(env)
    return Source(found.name, options=found.options, env=found.original)


def _plain_cell(name: str, cell: Cell | None) -> Cell | None:
    """It may be a row of a NumPy array, such as a run's path."""
    if cell is None:
        return None
    try:
        row, col = map(operator.index, cell)
    except (TypeError, ValueError):
        raise McTermError(f"{name} must be (row, col) in whole numbers, not {cell!r}") from None
    return row, col


def refuse_reading_options(options: Mapping[str, Any]) -> None:
    """For a world that has been read already, such as a saved run's."""
    for name in READING_OPTIONS:
        if options.get(name):
            raise McTermError(f"{name} applies only when a maze file or an id is first opened")


def is_gymnasium_id(name: str) -> bool:
    return bool(_GYMNASIUM_ID.fullmatch(name)) and not os.path.lexists(name)
