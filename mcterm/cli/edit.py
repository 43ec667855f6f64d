"""`mcterm edit`: draw or change a maze."""

import argparse

from mcterm.cli.options import chosen_settings, source_options
from mcterm.cli.play import add_app_arguments, launch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a maze file, which need not exist yet")
    add_app_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from mcterm.session.opening import editing

    opening = editing(args.file, source_options(args), chosen_settings(args))
    return launch(opening, "mcterm new", args.pace)
