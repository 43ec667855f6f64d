"""`mcterm watch`: follow a run that another process keeps current."""

import argparse
import sys
import time
from pathlib import Path

from mcterm.cli.play import launch, need_a_terminal
from mcterm.errors import printable

_PATIENCE = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the file given to train --save")


def execute(args: argparse.Namespace) -> int:
    from mcterm.session.opening import watching

    if sys.stdin and sys.stdin.isatty() and _is_yet_to_come(args.run):
        need_a_terminal("mcterm report")
        waiting = f"Waiting up to {_PATIENCE} s for a trainer to save {args.run}. Ctrl-C gives up"
        print(printable(waiting), file=sys.stderr)
        deadline = time.monotonic() + _PATIENCE
        while _is_yet_to_come(args.run) and time.monotonic() < deadline:
            time.sleep(0.1)
    return launch(watching(args.run), "mcterm report")


def _is_yet_to_come(path: Path) -> bool:
    try:
        return not path.stat().st_size and path.is_file()
    except FileNotFoundError:
        return path.parent.is_dir()
    except OSError:
        return False
