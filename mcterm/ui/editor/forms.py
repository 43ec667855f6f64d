"""The editor's forms. Each dismisses with a function that makes the new maze."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mcterm.errors import McTermError, printable
from mcterm.learn.settings import settings_for
from mcterm.maze import edit
from mcterm.maze.formats import rule_lines
from mcterm.maze.generate import KINDS, generate
from mcterm.maze.labels import number_text
from mcterm.maze.model import FILE_SETTINGS, MAX_SIDE, Maze, Tile
from mcterm.ui.dialogs import Field, FormDialog
from mcterm.ui.editor.brush import Brush, name_of

Edit = Callable[[Maze], Maze]

_WALLS = ("block", "thin")
_HINTS = {
    "title": "",
    "about": "what it teaches",
    "slip": "0 to 1",
    "gamma": "the discount, 0 to 1",
    "step_limit": "most moves in an episode",
    "textbook_exits": "on: an exit pays a move later",
    "racetrack": "on, or ways such as: up right",
}
_REWARDS: dict[Brush, str] = {
    Tile.EXIT: "Entering an exit ends the episode, and pays this.",
    Tile.BONUS: "Entering the cell pays this. Below 0, it is a cost.",
    Tile.JUMP: "Any move out of a jump leads to its landing, and pays this.",
}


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
    words = {"title": maze.title, "about": maze.about}

    def parse(texts: dict[str, str]) -> Edit:
        # A field shows control characters spelled out, so an untouched one is kept as it was.
        title, about = (
            old if texts[name] == printable(old).strip() else texts[name]
            for name, old in words.items()
        )
        given = [name for name in FILE_SETTINGS if texts[name]]
        settings = {name: rule_lines.setting_value(name, texts[name]) for name in given}
        settings_for({}, settings)
        racetrack = rule_lines.racetrack_directions(texts["racetrack"] or "off")
        return partial(replace, title=title, about=about, settings=settings, racetrack=racetrack)

    values = words | dict(rule_lines.rule_texts(maze))
    fields = {
        name: Field(
            name.replace("_", " ").capitalize(), values.get(name, ""), _HINTS.get(name, "default")
        )
        for name in (*words, *FILE_SETTINGS, "racetrack")
    }
    return FormDialog("Title and rules", fields, parse, "These are saved in the maze's file.")


def reward_form(brush: Brush, reward: float | None) -> FormDialog[tuple[float | None]]:
    """The answer is in a tuple, since a jump may have no reward of its own."""

    def parse(texts: dict[str, str]) -> tuple[float | None]:
        if brush == Tile.JUMP and not texts["reward"]:
            return (None,)
        return (rule_lines.number("the reward", texts["reward"], rule_lines.MAX_REWARD),)

    value = "" if reward is None else number_text(reward)
    field = Field("Reward", value, "as for a step" if brush == Tile.JUMP else "")
    return FormDialog(name_of(brush).capitalize(), {"reward": field}, parse, _REWARDS[brush])


def _in_place_of(old: Maze, new: Maze) -> Maze:
    """A new layout for the same exercise. Only a generator's own title and note are replaced."""
    written = tuple(line for line in old.comments if not line.startswith("Made by: mcterm new"))
    generated = len(written) < len(old.comments) and old.title.lower().startswith(KINDS)
    title = old.title if old.title and not generated else new.title
    kept = replace(new, settings=old.settings, about=old.about, racetrack=old.racetrack)
    return replace(kept, title=title, comments=written + new.comments)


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


def _share(texts: dict[str, str], name: str) -> float:
    share = rule_lines.number(name, texts[name] or "0")
    if not 0 <= share <= 1:
        raise McTermError(f"{name} is a share from 0 to 1, not {texts[name]}")
    return share


def _one_of(texts: dict[str, str], name: str, words: tuple[str, ...]) -> str:
    """The word that the text is the beginning of."""
    for word in words:
        if texts[name] and word.startswith(texts[name].lower()):
            return word
    raise McTermError(f"{name} must be {' or '.join(words)}, not {texts[name]!r}")
