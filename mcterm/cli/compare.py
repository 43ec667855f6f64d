"""`mcterm compare`: several settings over many seeds."""

import argparse
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import DONE, UNSOLVED, Answer, each_world
from mcterm.cli.options import WORLD_HELP, add_world_arguments, amount, world_options
from mcterm.cli.progress import progress_bar
from mcterm.cli.results import ChartPrinter, add_output_arguments, check_outputs, write_outputs

if TYPE_CHECKING:
    from mcterm.analysis.comparison import Standing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give any setting a list, as in --gamma 0.9,0.95,0.99 or --update sarsa,q-learning. "
        "Every combination is run. With no list, the presets are compared. "
        "With --agent, your own agent is one more rival."
    )
    add = parser.add_argument
    add("world", metavar="WORLD", help=WORLD_HELP)
    add("--seeds", type=amount, default=10, metavar="N", help="runs of each (default: 10)")
    add("--episodes", type=amount, metavar="N", help="run this many, and plot return and length")
    add(
        "--smooth", type=amount, default=1, metavar="N", help="plot the mean of the last N episodes"
    )
    add("--steps", type=amount, metavar="N", help="give a run up here (default: 20M or more)")
    add("--jobs", type=amount, metavar="N", help="runs at a time (default: one a core)")
    add_output_arguments(parser)
    add_world_arguments(parser, lists=True)


def execute(args: argparse.Namespace) -> int:
    # Leaving by an exception stops the runs, and any agent's process with them.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        answer = partial(_compare, args, ChartPrinter())
        return each_world([args.world], answer, as_json=args.json)
    finally:
        signal.signal(signal.SIGTERM, before)


def _compare(args: argparse.Namespace, printed: ChartPrinter, name: str) -> Answer:
    from mcterm.analysis.comparison import NoRouteError
    from mcterm.api import compare

    check_outputs(args)
    try:
        with progress_bar() as show:
            show(0, lambda: "starting")
            found = compare(
                name,
                **{
                    key: getattr(args, key)
                    for key in ("seeds", "steps", "episodes", "smooth", "jobs")
                },
                progress=lambda done, total: show(done / total, lambda: f"{done} of {total} runs"),
                **world_options(args),
            )
    except NoRouteError as error:
        message = str(error)
        return Answer(UNSOLVED, lambda: {"error": message}, lambda: message)
    write_outputs(args, found)

    def text() -> str:
        if args.csv:
            return found.csv().rstrip("\n")
        return "\n\n".join([found.table(printed.table_width), *map(printed, found.charts())])

    return Answer(DONE, lambda: {"results": [_fields(standing) for standing in found]}, text)


def _fields(standing: "Standing") -> dict[str, Any]:
    from mcterm.present.comparisons import ESTIMATES

    curves = {
        name: {part: values.tolist() for part, values in band._asdict().items()}
        for name, band in standing.curves.items()
    }
    estimates = {name: getattr(standing, name)._asdict() for name in ESTIMATES}
    return standing._asdict() | estimates | {"curves": curves}
