"""The flags of every command that opens a world: one for each setting, and those for reading."""

import argparse
import ast
import math
import re
from contextlib import suppress
from typing import Any

from mcterm.cli.common import add_reading_arguments
from mcterm.learn.flags import add_settings_arguments
from mcterm.learn.settings import SPECS

WORLD_HELP = "a maze file, a bundled maze, a saved run or a Gymnasium id"
_SIZES = {"k": 1e3, "m": 1e6, "g": 1e9}


def add_world_arguments(parser: argparse.ArgumentParser, *, lists: bool = False) -> None:
    """With `lists`, a setting may be given several values with commas between."""
    add_reading_arguments(parser)
    parser.add_argument(
        "--env-option",
        action="append",
        type=_env_option,
        metavar="NAME=VALUE",
        help="an argument for gymnasium.make, such as is_slippery=False",
    )
    add_settings_arguments(parser, lists=lists)


def chosen_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in SPECS}


def source_options(args: argparse.Namespace) -> dict[str, Any]:
    reading = {"legend": args.legend, "start": args.start, "goal": args.goal}
    return reading | {"env_options": dict(args.env_option or ())}


def world_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for the Python API."""
    return source_options(args) | chosen_settings(args)


def add_budget_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("budget (default: until the greedy policy is optimal)")
    group.add_argument("--episodes", type=amount, metavar="N", help="exactly this many episodes")
    group.add_argument("--steps", type=amount, metavar="N", help="about this many steps, as in 5M")
    group.add_argument("--seconds", type=seconds, metavar="S", help="this long")


def amount(text: str) -> int:
    """A whole number, which may be written 20,000, 2e4 or 20k."""
    word = text.strip().lower()
    word = word.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", word) else word
    try:
        number = float(word[:-1]) * _SIZES[word[-1]] if word[-1:] in _SIZES else float(word)
    except ValueError:
        number = math.nan
    if not (0 <= number <= 1e18 and abs(number - round(number)) < 1e-6):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number such as 500, 20k or 5M")
    return round(number)


def seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < 1e9:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds such as 10 or 0.5")


def _env_option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        return name, value
