"""The `mcterm` command: pick a subcommand, run it, and turn errors into exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mcterm.cli.common import BAD_INPUT, complain
from mcterm.errors import McTermError

# Each is a module of this package with `add_arguments` and `execute`, imported only when used.
COMMANDS = {
    "train": "train without a screen",
    "check": "say how a maze file is read and whether it can be solved",
    "edit": "draw or change a maze",
    "new": "generate a maze",
    "predict": "estimate the value of a fixed policy",
    "compare": "run several settings over many seeds",
    "report": "write a picture, an animation or the numbers of a run",
    "watch": "follow a run that `train --save` keeps current",
}
INTERRUPTED = 130
BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise McTermError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Nothing here multiplies matrices, and starting OpenBLAS's threads slows every launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return _dispatch(arguments)
    except McTermError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python complains again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE


def _dispatch(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        parser = Parser(prog=f"mcterm {name}", description=COMMANDS[name], allow_abbrev=False)
    else:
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
    status: int = command.execute(parser.parse_intermixed_args(arguments))
    sys.stdout.flush()
    return status
