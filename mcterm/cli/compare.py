"""`mcterm compare`: several settings over many seeds."""

import argparse
import csv
import io
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import DONE, UNSOLVED, Answer, each_world, finite
from mcterm.cli.options import WORLD_HELP, add_world_arguments, amount, world_options
from mcterm.cli.progress import progress_bar
from mcterm.errors import printable

if TYPE_CHECKING:
    from mcterm.analysis.comparison import Standing

_ESTIMATES = ("solved", "steps", "error")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give any setting a list, as in --gamma 0.9,0.95,0.99 or --preset auto,classic. "
        "Every combination is run. With no list, the presets are compared."
    )
    add = parser.add_argument
    add("world", metavar="WORLD", help=WORLD_HELP)
    add("--seeds", type=amount, default=10, metavar="N", help="runs of each (default: 10)")
    add("--steps", type=amount, metavar="N", help="give a run up here (default: 20M or more)")
    add("--jobs", type=amount, metavar="N", help="processes to use (default: one a core)")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one JSON object")
    output.add_argument("--csv", action="store_true", help="print CSV")
    add_world_arguments(parser, lists=True)


def execute(args: argparse.Namespace) -> int:
    # Leaving by an exception takes the workers along.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return each_world([args.world], partial(_compare, args), as_json=args.json)
    finally:
        signal.signal(signal.SIGTERM, before)


def _compare(args: argparse.Namespace, name: str) -> Answer:
    from mcterm.analysis.comparison import NoRouteError
    from mcterm.api import compare

    try:
        with progress_bar() as show:
            show(0, lambda: "starting")
            standings = compare(
                name,
                seeds=args.seeds,
                steps=args.steps,
                jobs=args.jobs,
                progress=lambda done, total: show(done / total, lambda: f"{done} of {total} runs"),
                **world_options(args),
            )
    except NoRouteError as error:
        message = str(error)
        return Answer(UNSOLVED, lambda: {"error": message}, lambda: message)
    return Answer(
        DONE,
        lambda: {"results": [_fields(standing) for standing in standings]},
        lambda: _csv(standings) if args.csv else _table(name, standings),
    )


def _fields(standing: "Standing") -> dict[str, Any]:
    return standing._asdict() | {name: getattr(standing, name)._asdict() for name in _ESTIMATES}


def _csv(standings: list["Standing"]) -> str:
    """It holds only numbers and the names of settings, so nothing in it can be a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    ends = [f"{name}{end}" for name in _ESTIMATES for end in ("", "_low", "_high")]
    writer.writerow([*standings[0].values, "runs", *ends])
    for standing in standings:
        numbers = [number for name in _ESTIMATES for number in getattr(standing, name)]
        values = ["auto" if value is None else value for value in standing.values.values()]
        writer.writerow([*values, standing.runs, *finite(numbers)])
    return text.getvalue().rstrip("\n")


def _table(name: str, standings: list["Standing"]) -> str:
    from mcterm.words import aligned, brief, count

    rows = [["", "solved", "steps to optimal", "final error in Q"]]
    for standing in standings:
        spreads = (
            brief(value) + f" ({brief(low)}–{brief(high)})" * (finite(low) is not None)
            for value, low, high in (standing.steps, standing.error)
        )
        rows.append([standing.label, standing.solved.percent(0), *spreads])
    seeds, limit = count(standings[0].runs, "seed"), brief(standings[0].limit)
    heading = f"{printable(name)}: {seeds} each, up to {limit} steps, with 95% intervals"
    return "\n  ".join([heading, *aligned(rows)])
