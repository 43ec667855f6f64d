"""`mcterm train`: train without a screen."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from mcterm.cli.common import DONE, UNSOLVED, Answer, add_json_argument, each_world
from mcterm.cli.options import WORLD_HELP, add_budget_arguments, add_world_arguments, world_options
from mcterm.cli.progress import can_write, progress_bar
from mcterm.errors import McTermError

if TYPE_CHECKING:
    from mcterm.run.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("worlds", nargs="+", metavar="WORLD", help=WORLD_HELP)
    parser.add_argument("--save", type=Path, metavar="RUN", help="keep the run in this file")
    parser.add_argument("--force", action="store_true", help="let --save replace any file")
    add_json_argument(parser)
    add_budget_arguments(parser)
    add_world_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    if args.save and len(args.worlds) > 1:
        raise McTermError("--save holds one run, so give one world")
    heard: list[int] = []
    train = partial(_train, args, heard, sys.stdout)
    status = each_world(args.worlds, train, as_json=args.json, must_stop=lambda: heard)
    return 128 + heard[0] if heard else status


def _train(args: argparse.Namespace, heard: list[int], output: TextIO, name: str) -> Answer:
    from mcterm.api import open_run
    from mcterm.cli import summary
    from mcterm.storage.saving import KeptCurrent

    run = open_run(name, **world_options(args))
    with _noting_signals(heard):
        saver = KeptCurrent(run, args.save, force=args.force) if args.save else None
        train_with_progress(run, args, lambda: (saver and saver()) or bool(heard))
        if saver:
            saver.finish()
    if heard and output and not can_write(output, 0.3):
        os._exit(128 + heard[0])  # an ordinary exit would wait to flush
    return Answer(status_of(run), lambda: summary.fields(run), lambda: summary.text(name, run))


def status_of(run: "Run") -> int:
    from mcterm.run.run import Stop

    return UNSOLVED if run.stop == Stop.LIMIT or not run.task.has_route else DONE


def train_with_progress(
    run: "Run", args: argparse.Namespace, between: Callable[[], object] = bool
) -> None:
    """`between` is called between batches, and stops the run by returning True."""
    from mcterm.present.rules import spent
    from mcterm.words import brief

    budgets = {"episodes": args.episodes, "seconds": args.seconds, "work": args.steps}
    spending = {name: amount for name, amount in budgets.items() if amount}
    spending = spending or {"work": run.step_allowance}
    before = {name: getattr(run, name) for name in spending}

    def caption() -> str:
        rate = run.work / max(run.seconds, 1e-9)
        return f"{spent(run)}, {brief(rate)} a second"

    def progress() -> object:
        show(max((getattr(run, n) - before[n]) / total for n, total in spending.items()), caption)
        return between()

    with progress_bar() as show:
        show(0, lambda: "starting")
        run.train(args.episodes, args.seconds, args.steps, progress=progress)


@contextmanager
def _noting_signals(heard: list[int]) -> Iterator[None]:
    """The first signal lets the batch finish and the run be saved. A second acts at once."""

    def note(number: int, _frame: object) -> None:
        heard.append(number)
        signal.signal(number, before[signal.Signals(number)])

    wanted = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    # nohup has said to ignore a hang-up.
    before = {n: signal.signal(n, note) for n in wanted if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
