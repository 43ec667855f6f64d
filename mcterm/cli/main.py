"""The `mcterm` command: pick a subcommand, run it, and turn errors into exit statuses."""

import argparse
import codecs
import difflib
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mcterm.cli.common import BAD_INPUT, complain
from mcterm.errors import McTermError, out_of_memory
from mcterm.learn.flags import Parser

# Each is a module of this package with `add_arguments` and `execute`, imported only when used.
COMMANDS = {
    "train": "train without a screen",
    "check": "say how a maze file is read and whether it can be solved",
    "agent": "write an agent of your own to start from, or check one",
    "edit": "draw or change a maze",
    "new": "generate a maze",
    "predict": "estimate the value of a fixed policy",
    "compare": "run several settings over many seeds",
    "report": "write a picture, an animation or the numbers of a run",
    "watch": "follow a run that `train --save` keeps current",
}
INTERRUPTED = 130
BROKEN_PIPE = 141
_IN_ASCII = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "×": "x", "±": "+/-", "∞": "inf"}
_IN_ASCII |= dict.fromkeys("–−", "-")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Nothing here multiplies matrices, and starting OpenBLAS's threads slows every launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, and by default a tenth of it is spent looking.
    gc.set_threshold(30_000)
    codecs.register_error("spell", _spell)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="spell")
    try:
        try:
            with out_of_memory():
                return _dispatch(arguments)
        finally:
            print(end="", flush=True)
    except McTermError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Otherwise Python complains again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        complain(McTermError(str(error)))
        return BAD_INPUT


def _spell(error: UnicodeError) -> tuple[str, int]:
    """For a terminal whose encoding has no Greek."""
    assert isinstance(error, UnicodeEncodeError)
    return _IN_ASCII.get(error.object[error.start], "?"), error.start + 1


def _dispatch(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        parser = Parser(prog=f"mcterm {name}", description=COMMANDS[name], allow_abbrev=False)
    else:
        _refuse_misspelt_command(arguments)
        name = "play"
        listing = "\n".join(f"  {command:9}{purpose}" for command, purpose in COMMANDS.items())
        parser = Parser(
            prog="mcterm",
            usage="mcterm [WORLD] [settings]\n       mcterm COMMAND ...",
            description=f"Watch a Monte Carlo agent learn a maze.\n\ncommands:\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
    command = import_module(f"mcterm.cli.{name}")
    command.add_arguments(parser)
    status: int = command.execute(parser.parse(arguments))
    return status


def _refuse_misspelt_command(arguments: list[str]) -> None:
    """The app takes one WORLD, so the first of two plain words was meant as a command."""
    if len(arguments) > 1 and not any(word.startswith("-") for word in arguments[:2]):
        for meant in difflib.get_close_matches(arguments[0], COMMANDS, 1):
            raise McTermError(f"there is no command {arguments[0]!r}; did you mean {meant}?")
