"""The `;` lines of our own format: its version, a title, settings, rules and comments."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from mcterm.errors import McTermError
from mcterm.maze.formats import rule_lines
from mcterm.maze.model import FILE_SETTINGS, FORMAT_1_SETTINGS, Maze

VERSION = 2
_VERSION_LINE = re.compile(r"mcterm maze,? (?:v|version |format )?(\d{1,9})", re.IGNORECASE)
_NAMED = re.compile(
    r"([a-z][a-z _-]{1,20}?|γ) ?[:=](.*)|([a-z_-]{2,20}|γ) ([-+−.\d]+)", re.IGNORECASE
)
_UNWRITABLE = re.compile("[\\x00-\\x08\\n-\\x1f\\x7f-\\x9f\\u2028\\u2029\\ud800-\\udfff]")
_STARTS_AS_NUMBER = re.compile(r"[-+−]?\.?\d\S*( *[;#(].*)?")
# The field of the maze that each way of naming the wind sets, and its sign.
_WINDS = {
    "wind": ("wind_up", 1),
    "wind_up": ("wind_up", 1),
    "wind_down": ("wind_up", -1),
    "wind_right": ("wind_right", 1),
    "wind_left": ("wind_right", -1),
}
_NEW_NAMES = (*FILE_SETTINGS[len(FORMAT_1_SETTINGS) :], *_WINDS, "racetrack", "jump")
_NO_COLON = re.compile(
    f"({'|'.join(sorted(FILE_SETTINGS + _NEW_NAMES, reverse=True)).replace('_', '[ _-]')}) (.+)",
    re.IGNORECASE,
)
_SWITCHES = ("racetrack", "textbook_exits")
# What textbooks, courses and Gymnasium call our settings.
_OTHER_WORDS = {
    **dict.fromkeys(("γ", "discount", "discount_factor", "discount_rate"), "gamma"),
    **dict.fromkeys(("living_reward", "living_cost", "move_reward", "move_cost"), "step_reward"),
    **dict.fromkeys(("max_steps", "max_moves", "max_episode_steps", "time_limit"), "step_limit"),
    "noise": "slip",
}


@dataclass
class Comments:
    version: int | None = None
    title: str = ""
    about: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    settings: dict[str, float] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)  # the wind and the racetrack
    jumps: list[tuple[int, rule_lines.JumpLine]] = field(default_factory=list)
    lines: dict[int | str, int] = field(default_factory=dict)

    @property
    def versioned(self) -> bool:
        return self.version is not None

    def add(self, text: str, line: int = 0) -> None:
        """Take in what follows one `;`."""
        text = text.removeprefix(" ").rstrip()
        name, value = self._without_colon(text.strip()) or _name_and_value(text)
        if version := _VERSION_LINE.fullmatch(text.strip()):
            if int(version[1]) > VERSION:
                raise McTermError(f"this is version {version[1]} of the format; update mcterm")
            self.version = int(version[1])
        elif name == "title":
            self._once(name, line)
            self.title = _unquote(value, self.version)
        elif name == "about":
            self.about.append(_unquote(value, self.version))
        elif name in FORMAT_1_SETTINGS or (name in _NEW_NAMES and self._is_rule(name, value)):
            self._add_rule(name, value.strip(), line)
        elif name == "epsilon" and _STARTS_AS_NUMBER.fullmatch(value.strip()):
            raise McTermError(f"{name} belongs to the learner, not the maze; give it as --{name}")
        elif meant := _misspelt(name, value, self.version):
            raise McTermError(f"there is no setting {name!r}; did you mean {meant!r}?")
        else:
            self.remarks.append(_unquote(text, self.version))

    def _without_colon(self, text: str) -> tuple[str, str] | None:
        """`wind 0 1 0` is a rule that lacks its colon, while `wind is strong` is a remark."""
        if self.version == 2 and text.replace(" ", "_") in _SWITCHES:
            return text.replace(" ", "_"), "on"
        match = None if self.version == 1 else _NO_COLON.fullmatch(text)
        if match and _can_be_read(name := _tidy(match[1]), match[2]):
            return name, match[2]
        return None

    def _is_rule(self, name: str, value: str) -> bool:
        """Before format 2, a line such as `wind: strong` was a remark, and it still is."""
        is_gamma = name == "gamma" and bool(_STARTS_AS_NUMBER.fullmatch(value.strip()))
        return self.version == 2 or is_gamma or _can_be_read(name, value)

    def _add_rule(self, name: str, value: str, line: int) -> None:
        if name == "jump":
            self.jumps.append((line, rule_lines.jump_line(value)))
            return
        name, sign = _WINDS.get(name, (name, 0))
        self._once(name, line)
        if sign:
            self.rules[name] = tuple(sign * each for each in rule_lines.wind_strengths(value))
        elif name == "racetrack":
            self.rules[name] = rule_lines.racetrack_directions(value)
        else:
            self.settings[name] = rule_lines.setting_value(name, value)

    def _once(self, name: str, line: int) -> None:
        if name in self.lines and (name != "title" or self.title):
            raise McTermError(f"{name} is set twice")
        self.lines[name] = line


def comment_lines(maze: Maze) -> list[str]:
    version = maze.version
    texts = [f"mcterm maze {version}"]
    if maze.title:
        texts.append(f"title: {_quote(maze.title, version)}")
    wrapped = textwrap.wrap(maze.about, 70, break_long_words=False, break_on_hyphens=False)
    about = wrapped if " ".join(wrapped) == maze.about else [maze.about]
    texts += [f"about: {_quote(part, version)}" for part in about]
    texts += [f"{name}: {value}" for name, value in rule_lines.rule_texts(maze)]
    texts += [_quote(remark, version) for remark in maze.comments]
    return [f"; {text}".rstrip() for text in texts]


def _name_and_value(text: str) -> tuple[str, str]:
    match = _NAMED.fullmatch(text.strip())
    if not match:
        return "", ""
    return _tidy(match[1] or match[3]), (match[2] or match[4] or "").removeprefix(" ")


def _tidy(name: str) -> str:
    return re.sub("[ -]", "_", name.strip().lower())


def _can_be_read(name: str, value: str) -> bool:
    try:
        Comments()._add_rule(name, value.strip(), 0)
    except McTermError:
        return False
    return True


def _misspelt(name: str, value: str, version: int | None) -> str | None:
    if name == "tittle" or sorted(name) == sorted("title"):
        return "title"
    if version == 2 and (meant := get_close_matches(name, _NEW_NAMES, 1, 0.8)):
        return meant[0]
    if not _STARTS_AS_NUMBER.fullmatch(value.strip()):
        return None
    stem = name.partition("_")[0]
    if stem in ("slip", "slippery"):
        return "slip"
    if version != 1 and name in _OTHER_WORDS:
        return _OTHER_WORDS[name]
    known = FILE_SETTINGS if version == 2 else FORMAT_1_SETTINGS
    if f"{stem}_reward" in known and not re.search(r"\d,\d", value):
        return f"{stem}_reward"
    return next(iter(get_close_matches(name, known, 1, 0.75)), None)


def _quote(text: str, version: int | None) -> str:
    """A JSON string for the rare text that would otherwise be read back as something else."""
    trial = Comments(version)
    try:
        trial.add(f" {text}")
    except McTermError:
        return json.dumps(text)
    return text if trial.remarks == [text] and not _UNWRITABLE.search(text) else json.dumps(text)


def _unquote(text: str, version: int | None) -> str:
    """Undo `_quote`, and only that: quotation marks that a person typed are kept."""
    try:
        inner = json.loads(text) if text.startswith('"') else text
    except ValueError:
        return text
    return inner if inner != text and _quote(inner, version) == text else text
