"""The values of `;` lines: settings, wind, jumps and the racetrack."""

import math
import re
from typing import NamedTuple

from mcterm.errors import McTermError
from mcterm.maze.labels import jump_letters, number_text
from mcterm.maze.model import MAX_WIND, MOVE_NAMES, Cell, Maze

MAX_REWARD = 1e9
_SWITCH = dict.fromkeys(("on", "yes", "true", "1"), True) | dict.fromkeys(
    ("off", "no", "false", "0"), False
)
_PLACE = r"([A-Za-z]|\(? ?\d{1,4} ?, ?\d{1,4} ?\)?)"
_JUMP = re.compile(
    rf"(?:from )?{_PLACE} ?(?: to |->|=>|→) ?{_PLACE}"
    r"(?:[,:]? \(?(?:with |and )?(?:(?:pays?|paying|reward) ?[:=]? ?)?([^\s()]+)\)?)?",
    re.IGNORECASE,
)

Place = str | Cell  # a letter in the grid, or its row and column


class JumpLine(NamedTuple):
    cell: Place
    to: Place
    reward: float | None


def setting_value(name: str, text: str) -> float:
    if name == "textbook_exits":
        if text.lower() not in _SWITCH:
            raise McTermError(f"{name} must be on or off, not {text[:40]!r}")
        return _SWITCH[text.lower()]
    value = number(name, text)
    if name in ("slip", "gamma") and not 0 <= value <= 1:
        raise McTermError(f"{name} must be from 0 to 1, not {text[:40]}")
    if name == "step_limit":
        if value < 1 or not value.is_integer():
            raise McTermError(f"{name} must be a whole number from 1, not {text[:40]}")
        return int(value)
    return value


def setting_text(name: str, value: float) -> str:
    if name == "textbook_exits":
        return "on" if value else "off"
    return number_text(value)


def number(name: str, text: str, limit: float = math.inf) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise McTermError(f"{name} must be a number such as 0.2, not {text[:40]!r}")
    if abs(value) > limit:
        raise McTermError(f"{name} must be from {-limit:,.0f} to {limit:,.0f}, not {text[:40]}")
    return value


def wind_strengths(text: str) -> tuple[int, ...]:
    words = text.replace(",", " ").replace("−", "-").split()
    if not words or not all(re.fullmatch(r"[-+]?\d{1,4}", word) for word in words):
        raise McTermError("write the wind as a whole number for each column or row, as in 0 1 2 0")
    if max(abs(int(word)) for word in words) > MAX_WIND:
        raise McTermError(f"the wind can be no stronger than {MAX_WIND}")
    return tuple(map(int, words))


def racetrack_directions(text: str) -> tuple[int, ...]:
    words = set(text.lower().replace(",", " ").split()) - {"and"}
    if text.lower() in _SWITCH:
        words = set(MOVE_NAMES) if _SWITCH[text.lower()] else set()
    elif not words or not words <= set(MOVE_NAMES):
        raise McTermError(
            "write 'racetrack: on', or the ways to drive, as in 'racetrack: up right'"
        )
    return tuple(sorted(map(MOVE_NAMES.index, words)))


def jump_line(text: str) -> JumpLine:
    match = _JUMP.fullmatch(" ".join(text.split()))
    if not match:
        raise McTermError("write a jump as 'jump: A to a, pays 10' or 'jump: 0,1 to 4,1'")
    reward = None if match[3] is None else number("what a jump pays", match[3], MAX_REWARD)
    return JumpLine(_place(match[1]), _place(match[2]), reward)


def _place(text: str) -> Place:
    if text.isalpha():
        return text
    row, col = map(int, re.findall(r"\d+", text))
    return row, col


def rule_texts(maze: Maze) -> list[tuple[str, str]]:
    """The name and value of each line that states a rule of this maze."""
    texts = [(name, setting_text(name, value)) for name, value in maze.settings.items()]
    if maze.racetrack:
        ways = " ".join(MOVE_NAMES[move] for move in maze.racetrack)
        texts.append(("racetrack", "on" if len(maze.racetrack) == len(MOVE_NAMES) else ways))
    for name, wind in (("wind_up", maze.wind_up), ("wind_right", maze.wind_right)):
        if wind:
            texts.append((name, " ".join(map(str, wind))))
    letters = jump_letters(maze)
    for cell, jump in maze.jumps.items():
        ends = (letters.get(end, f"{end[0]},{end[1]}") for end in (cell, jump.to))
        pays = "" if jump.reward is None else f", pays {number_text(jump.reward)}"
        texts.append(("jump", " to ".join(ends) + pays))
    return texts
