"""The editor's forms. Each dismisses with a function that makes the new maze."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import settings_for
from mcterm.maze import edit
from mcterm.maze.generate import KINDS, generate
from mcterm.maze.model import FILE_SETTINGS, MAX_SIDE, Maze
from mcterm.ui.dialogs import Field, FormDialog

Edit = Callable[[Maze], Maze]

_WALLS = ("block", "thin")


def resize_form(maze: Maze) -> FormDialog[Edit]:
    def parse(texts: dict[str, str]) -> Edit:
        rows, cols = _size(texts)
        return partial(edit.resize, rows=rows, cols=cols)

    return FormDialog("Resize", _size_fields(maze), parse, "The top left corner stays in place.")


def new_form(maze: Maze) -> FormDialog[Edit]:
    def parse(texts: dict[str, str]) -> Edit:
        size, thin = _size(texts), _one_of(texts, "walls", _WALLS) == "thin"
        return lambda old: _in_place_of(old, edit.blank(*size, thin=thin))

    message = "Block walls fill a cell; thin walls run between cells.\nUndo brings this maze back."
    return FormDialog("Empty maze", _size_fields(maze) | _walls_field(maze), parse, message)


def generate_form(maze: Maze) -> FormDialog[Edit]:
    def parse(texts: dict[str, str]) -> Edit:
        make = partial(
            generate,
            _one_of(texts, "kind", KINDS),
            *_size(texts),
            thin=_one_of(texts, "walls", _WALLS) == "thin",
            loops=_share(texts, "loops"),
            pits=_share(texts, "pits"),
            seed=_whole(texts, "seed", 0, 2**63),
        )
        return lambda old: _in_place_of(old, make())

    fields = {
        "kind": Field(f"Kind: {', '.join(KINDS)}", KINDS[0]),
        **_size_fields(maze),
        **_walls_field(maze),
        "loops": Field("Loops: share of walls removed", "0.05"),
        "pits": Field("Pits: share of spare floor", "0"),
        "seed": Field("Seed", str(random.randrange(10_000))),
    }
    return FormDialog("Generate", fields, parse, "Undo brings this maze back.")


def details_form(maze: Maze) -> FormDialog[Edit]:
    def parse(texts: dict[str, str]) -> Edit:
        # The field shows control characters spelled out, so an untouched title is kept as it was.
        title = maze.title if texts["title"] == printable(maze.title).strip() else texts["title"]
        settings = {name: _number(texts, name) for name in FILE_SETTINGS if texts[name]}
        settings_for({}, settings)
        return lambda old: replace(old, title=title, settings=settings)

    fields = {"title": Field("Title", maze.title)}
    for name in FILE_SETTINGS:
        value = repr(float(maze.settings[name])).removesuffix(".0") if name in maze.settings else ""
        fields[name] = Field(name.replace("_", " ").capitalize(), value, "default")
    return FormDialog("Title and settings", fields, parse, "These are saved in the maze's file.")


def _in_place_of(old: Maze, new: Maze) -> Maze:
    """A new layout for the same exercise. Only a generator's own title and note are replaced."""
    written = tuple(line for line in old.comments if not line.startswith("Made by: mcterm new"))
    generated = len(written) < len(old.comments) and old.title.lower().startswith(KINDS)
    title = old.title if old.title and not generated else new.title
    return replace(new, title=title, comments=written + new.comments, settings=old.settings)


def _size_fields(maze: Maze) -> dict[str, Field]:
    return {"rows": Field("Rows", str(maze.rows)), "columns": Field("Columns", str(maze.cols))}


def _walls_field(maze: Maze) -> dict[str, Field]:
    return {"walls": Field("Walls: block, thin", _WALLS[maze.walls is not None])}


def _size(texts: dict[str, str]) -> tuple[int, int]:
    rows, cols = (_whole(texts, name, 1, MAX_SIDE) for name in ("rows", "columns"))
    if rows * cols < 2:
        raise McTermError("a maze needs at least two cells")
    return rows, cols


def _whole(texts: dict[str, str], name: str, low: int, high: int) -> int:
    text = texts[name]
    if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
        bounds = f"from {low} to {high}" if high <= MAX_SIDE else f"from {low} up"
        raise McTermError(f"{name} must be a whole number {bounds}, not {text!r}")
    return int(text)


def _number(texts: dict[str, str], name: str) -> float:
    try:
        value = float(texts[name].replace("−", "-") or 0)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        label = name.replace("_", " ")
        raise McTermError(f"{label} must be a number such as 0.2, not {texts[name]!r}")
    return value


def _share(texts: dict[str, str], name: str) -> float:
    share = _number(texts, name)
    if not 0 <= share <= 1:
        raise McTermError(f"{name} is a share from 0 to 1, not {texts[name]}")
    return share


def _one_of(texts: dict[str, str], name: str, words: tuple[str, ...]) -> str:
    """The word that the text is the beginning of."""
    for word in words:
        if texts[name] and word.startswith(texts[name].lower()):
            return word
    raise McTermError(f"{name} must be {' or '.join(words)}, not {texts[name]!r}")
