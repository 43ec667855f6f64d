"""`mcterm [WORLD]`: open the playground."""

import argparse
import gc
import os
import shlex
import sys
from typing import TYPE_CHECKING

from mcterm.cli.common import BAD_INPUT, DONE, complain
from mcterm.cli.options import (
    WORLD_HELP,
    add_world_arguments,
    amount,
    chosen_settings,
    source_options,
)
from mcterm.errors import McTermError, printable

if TYPE_CHECKING:
    from mcterm.session.catalogue import Catalogue
    from mcterm.session.opening import Opening


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"mcterm {version('mcterm-playground')}")
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("world", nargs="?", metavar="WORLD", help=f"{WORLD_HELP} (default: pick one)")
    add("--resume", action="store_true", help="carry on where the app was last closed or cut off")
    add("--version", action=_Version, nargs=0, help="show the version and exit")
    add_app_arguments(parser)


def add_app_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pace", type=_pace, metavar="N", help="moves a second, max, or auto (the default)"
    )
    add_world_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from mcterm.run.source import refuse_reading_options
    from mcterm.session.catalogue import Catalogue
    from mcterm.session.opening import playing, resuming

    chosen = chosen_settings(args)
    if args.resume and args.world is not None:
        raise McTermError("--resume finds its own world, so give none")
    if args.world is not None:
        opening = playing(args.world, source_options(args), chosen)
        return launch(opening, f"mcterm train {shlex.quote(args.world)}", args.pace)
    if args.resume:
        refuse_reading_options(source_options(args))
        return launch(resuming(chosen), "mcterm train", args.pace)
    return launch(None, "mcterm train", args.pace, Catalogue(source_options(args), chosen))


def launch(
    opening: "Opening | None",
    instead: str,
    pace: float | None = None,
    catalogue: "Catalogue | None" = None,
) -> int:
    """Run the app and end the process. `instead` is the command to suggest with no terminal."""
    need_a_terminal(instead)
    gc.disable()  # until the first frame is up
    from mcterm.ui.app import McTermApp

    app = McTermApp(opening, catalogue, pace)
    if error := app.run():
        complain(error)
    if app.workspace and app.workspace.keeper and app.workspace.keeper.trouble:
        complain(McTermError(app.workspace.keeper.trouble))
    document = app.workspace and app.workspace.document
    if document and document.reading and (flags := document.reading.options.flags):
        print(
            printable(f"To read it this way in a script: {shlex.quote(str(document.path))} {flags}")
        )
    sys.stdout.flush()
    sys.stderr.flush()
    # The referee may be deep in a large solve, which cannot be interrupted.
    os._exit(BAD_INPUT if error else app.return_code or DONE)


def need_a_terminal(instead: str) -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise McTermError(
            f"the app needs a terminal (over SSH, ssh -t); without one, use {instead}"
        )
    if (name := os.environ.get("TERM")) in ("dumb", "unknown"):
        raise McTermError(
            f"this terminal (TERM={name}) cannot draw the app; open another, or use {instead}"
        )


def _pace(text: str) -> float | None:
    if text in ("auto", "max"):
        return None if text == "auto" else float("inf")
    return max(1, amount(text))
