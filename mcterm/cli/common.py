"""Arguments and output that several commands share."""

import argparse
import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Any, NamedTuple

from mcterm.errors import McTermError, out_of_memory, printable

if TYPE_CHECKING:
    from mcterm.maze.model import Cell, Maze

DONE, UNSOLVED, BAD_INPUT = 0, 1, 2


class Answer(NamedTuple):
    """What a command found for one argument. Only the form that was asked for is built."""

    status: int
    fields: Callable[[], dict[str, Any]]
    text: Callable[[], str]


def cell(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.strip("[]() ").split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not ROW,COL, such as 0,3") from None
    return row, col


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a maze")
    group.add_argument("--start", type=cell, metavar="ROW,COL", help="the start, from 0,0 top left")
    group.add_argument("--goal", type=cell, metavar="ROW,COL", help="the goal")
    group.add_argument("--legend", help="what the file's characters mean, where that is ambiguous")


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def is_ascii_only() -> bool:
    return not (sys.stdout.encoding or "").lower().startswith("utf")


def picture(maze: "Maze", route: "Sequence[Cell]") -> str:
    from mcterm.present.plain import maze_picture

    return maze_picture(maze, route, ascii_only=is_ascii_only())


def listing(heading: str, facts: Sequence[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in facts)
    lines = [heading, *(f"  {label:{width}}  {fact}" for label, fact in facts)]
    return "\n".join(map(printable, lines))


def finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null, at any depth."""
    if isinstance(value, dict):
        return {key: finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def complain(error: McTermError) -> None:
    print(f"mcterm: {error}", file=sys.stderr)


@contextmanager
def _descriptor_diverted() -> Iterator[None]:
    """Child processes and C libraries write to standard output without `sys.stdout`."""
    kept = os.dup(1)
    try:
        os.dup2(2, 1)
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def each_world(
    names: Sequence[str],
    answer: Callable[[str], Answer],
    *,
    as_json: bool,
    must_stop: Callable[[], object] = bool,
) -> int:
    """Print an answer for each name, carrying on past bad ones. Returns the worst status."""
    worst, diverted = DONE, _descriptor_diverted if as_json else nullcontext
    for name in names:
        try:
            # An environment or an agent may print, and standard output is for the answer.
            with out_of_memory(), redirect_stdout(sys.stderr), diverted():
                status, fields, text = answer(name)
                line = json.dumps({"world": name} | finite(fields())) if as_json else text()
        except McTermError as error:
            status = BAD_INPUT
            if as_json:
                print(json.dumps({"world": name, "error": str(error)}), flush=True)
            else:
                complain(error)
        else:
            is_spaced = not as_json and len(names) > 1
            print(line, end="\n\n" if is_spaced else "\n", flush=True)
        worst = max(worst, status)
        if must_stop():
            break
    return worst
