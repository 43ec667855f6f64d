"""`mcterm check`: how a file is read, and whether it can be solved."""

import argparse
from functools import partial
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import (
    DONE,
    UNSOLVED,
    Answer,
    add_json_argument,
    add_reading_arguments,
    each_world,
    listing,
    picture,
)

if TYPE_CHECKING:
    from mcterm.maze.load import Reading
    from mcterm.maze.model import Cell
    from mcterm.maze.route import Survey

CELLS_LISTED = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mazes", nargs="+", metavar="MAZE", help="a file, a bundled maze, or - for standard input"
    )
    add_reading_arguments(parser)
    add_json_argument(parser)


def execute(args: argparse.Namespace) -> int:
    return each_world(args.mazes, partial(_check, args), as_json=args.json)


def _check(args: argparse.Namespace, name: str) -> Answer:
    from mcterm.maze.load import load_maze
    from mcterm.maze.route import survey

    reading = load_maze(name, legend=args.legend, start=args.start, goal=args.goal)
    found = survey(reading.maze)
    return Answer(
        UNSOLVED if found.problems else DONE,
        lambda: _fields(reading, found),
        lambda: _text(name, reading, found),
    )


def _fields(reading: "Reading", found: "Survey") -> dict[str, Any]:
    maze = reading.maze
    return {
        "format": reading.format,
        "rows": maze.rows,
        "cols": maze.cols,
        "starts": maze.starts,
        "goals": maze.goals,
        "shortest": found.shortest,
        "problems": found.problems,
        "title": maze.title,
        "settings": dict(maze.settings),
        "notes": reading.notes,
    }


def _text(name: str, reading: "Reading", found: "Survey") -> str:
    maze = reading.maze
    thin = maze.walls is not None
    starts, goals = maze.starts, maze.goals
    facts = [("format", reading.format), *(("", note) for note in reading.notes)]
    facts.append(("size", f"{maze.rows} rows, {maze.cols} columns" + ", thin walls" * thin))
    facts += [(setting, f"{value:g}") for setting, value in maze.settings.items()]
    facts.append(("start", _listed(starts) or "none; mark one, or give --start ROW,COL"))
    facts.append(("goal", _listed(goals) or "none; mark one, or give --goal ROW,COL"))
    if found.shortest:
        facts.append(("shortest", f"{found.shortest} move" + "s" * (found.shortest > 1)))
    facts += [("problem", problem) for problem in found.problems if starts and goals]

    heading = f"{name}: {maze.title}" if maze.title else name
    return f"{listing(heading, facts)}\n\n{picture(maze, found.route or ())}"


def _listed(cells: "list[Cell]") -> str:
    shown = "  ".join(f"{row},{col}" for row, col in cells[:CELLS_LISTED])
    return shown + f" and {len(cells) - CELLS_LISTED} more" * (len(cells) > CELLS_LISTED)
