"""`mcterm check`: how a file is read and whether it can be solved, or what a saved run holds."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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
from mcterm.words import count

if TYPE_CHECKING:
    from mcterm.maze.model import Cell, Maze
    from mcterm.maze.route import Survey

CELLS_LISTED = 4

Facts = list[tuple[str, str]]


class _File(NamedTuple):
    """What there is to say of a file, apart from its maze."""

    maze: "Maze | None"
    fields: dict[str, Any]
    facts: Facts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mazes",
        nargs="+",
        metavar="MAZE",
        help="a file, a bundled maze, a saved run, or - for standard input",
    )
    add_reading_arguments(parser)
    add_json_argument(parser)


def execute(args: argparse.Namespace) -> int:
    return each_world(args.mazes, partial(_check, args), as_json=args.json)


def _check(args: argparse.Namespace, name: str) -> Answer:
    from mcterm.maze.route import survey
    from mcterm.storage.runfile import is_run_file

    maze, fields, facts = (_saved_run if is_run_file(name) else _maze_file)(args, name)
    if maze is None:
        nothing: dict[str, Any] = {"starts": [], "goals": [], "problems": []}
        nothing |= dict.fromkeys(("rows", "cols", "shortest"))
        return Answer(DONE, lambda: fields | nothing, lambda: listing(name, facts))
    found = survey(maze)
    heading = f"{name}: {maze.title}" if maze.title else name
    return Answer(
        UNSOLVED if found.problems else DONE,
        lambda: fields | _fields(maze, found),
        lambda: (
            f"{listing(heading, facts + _facts(maze, found))}\n\n{picture(maze, found.route or ())}"
        ),
    )


def _maze_file(args: argparse.Namespace, name: str) -> _File:
    from mcterm.maze.load import load_maze

    reading = load_maze(name, legend=args.legend, start=args.start, goal=args.goal)
    fields = {"format": reading.format, "notes": reading.notes}
    return _File(reading.maze, fields, _under("format", [reading.format, *reading.notes]))


def _saved_run(args: argparse.Namespace, name: str) -> _File:
    from mcterm.learn.settings import flags
    from mcterm.run.source import refuse_reading_options
    from mcterm.storage.runfile import read_header

    refuse_reading_options(vars(args))
    header = read_header(Path(name), only_to_describe=True)
    source = header.source
    chosen = source.choices(header.settings)
    run = {
        "world": source.name,
        "options": dict(source.options),
        "settings": chosen,
        "episodes": header.episodes,
        "steps": header.steps,
        "seconds": header.seconds,
    }
    options = [f"{option}={value}" for option, value in source.options.items()]
    trained = f"{count(header.episodes, 'episode')}, {count(header.steps, 'step')}"
    facts = [
        ("format", "saved run"),
        ("world", " ".join([source.name, *options])),
        ("settings", " ".join(flags(chosen)) or "the defaults"),
        ("trained", f"{trained}, {header.seconds:.1f} s"),
        *_under("changes", [f"{what}, at step {steps:,}" for steps, what in header.changes[-5:]]),
    ]
    return _File(source.maze, {"format": "run", "notes": [], "run": run}, facts)


def _fields(maze: "Maze", found: "Survey") -> dict[str, Any]:
    return {
        "rows": maze.rows,
        "cols": maze.cols,
        "starts": maze.starts,
        "goals": maze.goals,
        "shortest": found.shortest,
        "problems": found.problems,
        "title": maze.title,
        "settings": dict(maze.settings),
        "rules": _rules(maze),
    }


def _facts(maze: "Maze", found: "Survey") -> Facts:
    from mcterm.maze.formats.rule_lines import setting_text

    walls = "" if maze.walls is None else ", thin walls"
    no_goal = "mark one, or give --goal ROW,COL" if maze.needs_goal else "the task never ends"
    # The lines for the start and the goal already say if either is missing.
    problems = [problem for problem in found.problems if problem not in ("no start", "no goal")]
    return [
        ("size", f"{count(maze.rows, 'row')}, {count(maze.cols, 'column')}{walls}"),
        *((name, setting_text(name, value)) for name, value in maze.settings.items()),
        *_under("rules", _rules(maze)),
        ("start", _listed(maze.starts) or "none; mark one, or give --start ROW,COL"),
        ("goal", _listed(maze.goals) or f"none; {no_goal}"),
        *_under("shortest", [count(found.shortest, "move")] if found.shortest else []),
        *_under("problem", problems),
    ]


def _rules(maze: "Maze") -> list[str]:
    from mcterm.maze.mechanics import describe

    return describe(maze)


def _under(label: str, lines: list[str]) -> Facts:
    return [("" if index else label, line) for index, line in enumerate(lines)]


def _listed(cells: "list[Cell]") -> str:
    shown = "  ".join(f"{row},{col}" for row, col in cells[:CELLS_LISTED])
    return f"{shown} and {len(cells) - CELLS_LISTED} more" if cells[CELLS_LISTED:] else shown
