"""The `;` lines of our own format: its version, a title, settings and comments."""

import json
import math
import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from mcterm.errors import McTermError
from mcterm.maze.model import FILE_SETTINGS, Maze

VERSION = 1
_VERSION_LINE = re.compile(r"mcterm maze (\d{1,9})", re.IGNORECASE)
_NAMED = re.compile(r"([a-z][a-z _-]{1,20}?) ?[:=](.*)|([a-z_-]{2,20}) ([-+−.\d]+)", re.IGNORECASE)
_UNWRITABLE = re.compile("[\\x00-\\x08\\n-\\x1f\\x7f-\\x9f\\u2028\\u2029\\ud800-\\udfff]")
_STARTS_AS_NUMBER = re.compile(r"[-+−]?\.?\d\S*( *[;#(].*)?")


@dataclass
class Comments:
    versioned: bool = False
    title: str = ""
    remarks: list[str] = field(default_factory=list)
    settings: dict[str, float] = field(default_factory=dict)

    def add(self, text: str) -> None:
        """Take in what follows one `;`."""
        text = text.removeprefix(" ").rstrip()
        name, value = _name_and_value(text)
        if version := _VERSION_LINE.fullmatch(text.strip()):
            if int(version[1]) > VERSION:
                raise McTermError(f"this is version {version[1]} of the format; update mcterm")
            self.versioned = True
        elif name in self.settings or (name == "title" and self.title):
            raise McTermError(f"{name} is set twice")
        elif name == "title":
            self.title = _unquote(value)
        elif name in FILE_SETTINGS:
            self.settings[name] = _number(name, value)
        elif _is_for_the_learner(name, value):
            raise McTermError(f"{name} belongs to the learner, not the maze; give it as --{name}")
        elif meant := _misspelt(name, value):
            raise McTermError(f"there is no setting {name!r}; did you mean {meant!r}?")
        else:
            self.remarks.append(_unquote(text))


def comment_lines(maze: Maze) -> list[str]:
    texts = [f"mcterm maze {VERSION}"]
    if maze.title:
        texts.append(f"title: {_quote(maze.title)}")
    for name, value in maze.settings.items():
        texts.append(f"{name}: {float(value)!r}".removesuffix(".0"))
    texts += map(_quote, maze.comments)
    return [f"; {text}".rstrip() for text in texts]


def _name_and_value(text: str) -> tuple[str, str]:
    match = _NAMED.fullmatch(text.strip())
    if not match:
        return "", ""
    name = re.sub("[ -]", "_", (match[1] or match[3]).strip().lower())
    return name, (match[2] or match[4] or "").removeprefix(" " if name == "title" else "")


def _number(name: str, text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise McTermError(f"{name} must be a number such as 0.2, not {text.strip()[:40]!r}")
    if name == "slip" and not 0 <= value <= 1:
        raise McTermError(f"slip must be from 0 to 1, not {text.strip()[:40]}")
    return value


def _is_for_the_learner(name: str, value: str) -> bool:
    return name in ("gamma", "epsilon") and bool(_STARTS_AS_NUMBER.fullmatch(value.strip()))


def _misspelt(name: str, value: str) -> str | None:
    if name == "tittle" or sorted(name) == sorted("title"):
        return "title"
    if not _STARTS_AS_NUMBER.fullmatch(value.strip()):
        return None
    stem = name.partition("_")[0]
    if stem in ("slip", "slippery"):
        return "slip"
    if f"{stem}_reward" in FILE_SETTINGS and not re.search(r"\d,\d", value):
        return f"{stem}_reward"
    return next(iter(get_close_matches(name, FILE_SETTINGS, 1, 0.75)), None)


def _quote(text: str) -> str:
    """A JSON string for the rare text that would otherwise be read back as something else."""
    name, value = _name_and_value(text)
    plain = (
        not _UNWRITABLE.search(text)
        and text == text.rstrip()
        and name not in ("title", *FILE_SETTINGS)
        and not _misspelt(name, value)
        and not _is_for_the_learner(name, value)
        and not _VERSION_LINE.fullmatch(text.strip())
        and _unquote(text) == text
    )
    return text if plain else json.dumps(text)


def _unquote(text: str) -> str:
    """Undo `_quote`, and only that: quotation marks that a person typed are kept."""
    try:
        inner = json.loads(text) if text.startswith('"') else text
    except ValueError:
        return text
    return inner if inner != text and _quote(inner) == text else text
