"""`mcterm report`: a run as a picture, an animation or numbers."""

import argparse
import os
from pathlib import Path

from mcterm.cli.common import complain
from mcterm.cli.options import WORLD_HELP, add_budget_arguments, add_world_arguments, world_options
from mcterm.cli.progress import progress_bar
from mcterm.cli.train import status_of, train_with_progress
from mcterm.errors import McTermError, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A saved run is reported as it stands; any other world is trained first. "
        "With no file named, a PNG is written to the current folder."
    )
    parser.add_argument("world", metavar="WORLD", help=WORLD_HELP)
    for flags, purpose in (
        (("-o", "--output"), "the heatmap and charts as .png, or the learning as .gif"),
        (("--q",), "the Q table as .npy or .csv"),
        (("--history",), "the charts' numbers as .npy or .csv"),
        (("--each-episode",), "each episode's length and return as .npy or .csv"),
    ):
        parser.add_argument(
            *flags, type=Path, action="append", default=[], metavar="FILE", help=purpose
        )
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    add_budget_arguments(parser)
    add_world_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from mcterm.api import open_run
    from mcterm.cli.summary import why_stopped
    from mcterm.present.exporting import check_export, export, free_name
    from mcterm.run.run import Stop
    from mcterm.storage.runfile import is_run_file

    named = {
        "picture": args.output,
        "q": args.q,
        "history": args.history,
        "episodes": args.each_episode,
    }
    files = [(what, path) for what, paths in named.items() for path in paths]
    files = files or [("picture", free_name(args.world, ".png"))]
    if len({os.path.realpath(path) for _, path in files}) < len(files):
        raise McTermError("the same file is named twice")
    run = open_run(args.world, **world_options(args))
    for what, path in files:
        check_export(what, path, run, force=args.force)
    if args.episodes or args.steps or args.seconds or not is_run_file(args.world):
        train_with_progress(run, args)
        # At first, only the values along the route are right. Best return cannot lose the route.
        if run.stop == Stop.OPTIMAL and run.task.settings.update == "best":
            more = run.settled_by(run.work) - run.work
            train_with_progress(run, argparse.Namespace(episodes=None, seconds=None, steps=more))
    for number, (what, path) in enumerate(files):
        with progress_bar() as show:
            show(number / len(files), lambda: "drawing and writing")
            export(run, what, path, force=args.force)
        print(printable(f"Wrote {path}"))
    if status := status_of(run):
        complain(McTermError(f"{args.world}: {why_stopped(run)}"))
    return status
