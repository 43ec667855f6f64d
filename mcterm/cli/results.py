"""How `compare` and `predict` print charts and write files."""

import argparse
import math
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from mcterm.cli.common import is_ascii_only
from mcterm.errors import McTermError, printable

if TYPE_CHECKING:
    from mcterm.present.band_charts import BandChart
    from mcterm.present.results import Result

_NARROWEST, _WIDEST = 30, 140


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print one JSON object a line")
    printed.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="write the picture as .png, or its numbers as .csv",
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def check_outputs(args: argparse.Namespace) -> None:
    from mcterm.present.results import check_output

    if len({os.path.realpath(path) for path in args.output}) < len(args.output):
        raise McTermError("the same file is named twice")
    for path in args.output:
        check_output(path, force=args.force)


def write_outputs(args: argparse.Namespace, result: "Result") -> None:
    for path in args.output:
        result.export(path, force=args.force)
        print(printable(f"Wrote {path}"), file=sys.stderr)


class ChartPrinter:
    """Make it before the work, during which standard output is turned aside."""

    def __init__(self) -> None:
        on_terminal = sys.stdout is not None and sys.stdout.isatty()
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self.in_colour, self.ascii_only = on_terminal and not is_plain, is_ascii_only()
        columns = shutil.get_terminal_size().columns
        self.table_width = columns if on_terminal else math.inf
        self._width = min(max(columns - 1, _NARROWEST), _WIDEST)

    def __call__(self, chart: "BandChart") -> str:
        return chart.text(self._width, in_colour=self.in_colour, ascii_only=self.ascii_only)
