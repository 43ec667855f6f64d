"""`mcterm watch`: follow a run that another process keeps current."""

import argparse
from pathlib import Path

from mcterm.cli.play import launch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the file given to train --save")


def execute(args: argparse.Namespace) -> int:
    from mcterm.session.opening import watching

    return launch(watching(args.run), "mcterm report")
