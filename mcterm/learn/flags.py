"""Settings as flags, for the command line and for the app's boxes that take typed settings."""

import argparse
import re
import shlex
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NoReturn

from mcterm.errors import McTermError
from mcterm.learn.settings import SPECS, Settings, Spec, dashed, spelled

_SWITCHES = {f"--{dashed(name)}" for name, spec in SPECS.items() if spec.kind is bool}
_NEGATIVE, _BARE_FLAG = re.compile(r"-\.?\d"), re.compile(r"--[\w-]+")
_ON_OR_OFF = re.compile(r"((on|off|true|false),?)+", re.IGNORECASE)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise McTermError(f"{message} (see {self.prog} --help)")

    def parse(self, arguments: list[str]) -> argparse.Namespace:
        """Joins flags to their values where argparse would guess wrong.

        A switch may be followed by on or off, but must not swallow a WORLD. And -1e3 or -1,-2 is
        a value, not a flag.
        """
        words: list[str] = []
        for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
            if word in _SWITCHES and not _ON_OR_OFF.fullmatch(following):
                words.append(f"{word}=on")
            elif _NEGATIVE.match(word) and words and _BARE_FLAG.fullmatch(words[-1]):
                words[-1] += f"={word}"
            else:
                words.append(word)
        return self.parse_intermixed_args(words)


def add_settings_arguments(parser: argparse.ArgumentParser, *, lists: bool = False) -> None:
    """With `lists`, a setting may be given several values with commas between."""
    groups: dict[str, Any] = {}
    for name, default in asdict(Settings()).items():
        spec = SPECS[name]
        if spec.group not in groups:
            groups[spec.group] = parser.add_argument_group(f"settings: {spec.group}")
        choices = f"; one of {spec.accepts}" if spec.choices else ""
        shown = "" if default is None or spec.kind is bool else f" (default: {spelled(default)})"
        groups[spec.group].add_argument(
            f"--{dashed(name)}",
            type=_parser(spec, lists),
            default=argparse.SUPPRESS,
            metavar={bool: "on|off", int: "N", float: "X", str: "WORD"}.get(spec.kind, "FILE"),
            help=spec.help + choices + shown,
            **({"nargs": "?", "const": True} if spec.kind is bool else {}),
        )


def parse_settings(text: str) -> dict[str, Any]:
    """The dashes may be left out, as in "update sarsa, epsilon 0.2"."""
    try:
        words = shlex.split(text.replace("\\", "/"))
    except ValueError:
        raise McTermError("a quotation mark is not closed") from None
    arguments = []
    for word in words:
        name, equals, value = word.rstrip(",").partition("=")
        setting = name.lstrip("-").replace("-", "_")
        arguments.append((f"--{dashed(setting)}" if setting in SPECS else name) + equals + value)
    parser = Parser(prog="mcterm", add_help=False, allow_abbrev=False)
    add_settings_arguments(parser)
    return vars(parser.parse(arguments))


def _parser(spec: Spec, lists: bool) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if lists and "," in text:
            return [spec.parse(part) for part in text.split(",") if part.strip()]
        return spec.parse(text)

    return parse
