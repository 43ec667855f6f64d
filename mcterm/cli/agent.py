"""`mcterm agent`: write an agent to start from, or check agents."""

import argparse
import json
import os
import shlex
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import BAD_INPUT, DONE, UNSOLVED, add_json_argument, complain, finite
from mcterm.errors import McTermError, printable

if TYPE_CHECKING:
    from mcterm.analysis.agent_check.report import Report

WIDTH = 80


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task",
        choices=("new", "check"),
        help="new: write a first-visit Monte Carlo agent to FILE; "
        "check: name the rule that each FILE follows, or show where it goes wrong",
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="a Python file, such as mine.py")
    add_json_argument(parser)


def execute(args: argparse.Namespace) -> int:
    if args.task == "check":
        return _check_all(args.files, as_json=args.json)
    if len(args.files) > 1:
        raise McTermError("agent new writes one FILE")
    _write_template(args.files[0])
    name = printable(shlex.quote(args.files[0]))
    advice = f"Wrote {name}. Next:\n  mcterm dyna --agent {name}\n  mcterm agent check {name}"
    print(json.dumps({"agent": args.files[0]}) if args.json else advice)
    return DONE


def _write_template(name: str) -> None:
    template = files("mcterm.learn.user_agent").joinpath("template.py").read_bytes()
    try:
        with Path(name).open("xb") as file:
            file.write(template)
    except FileExistsError:
        raise McTermError(f"{name} already exists; choose another name") from None
    except OSError as error:
        raise McTermError(f"cannot write {name}: {error.strerror}") from None


def _check_all(names: list[str], *, as_json: bool) -> int:
    from mcterm.learn.user_agent.process import end_all

    worst = DONE
    # More than there are cores, so that an agent that hangs does not hold up the rest.
    pool = ThreadPoolExecutor(min(16, 2 + 2 * (os.cpu_count() or 1)))
    try:
        for name, result in zip(names, pool.map(_check, names), strict=True):
            if isinstance(result, McTermError):
                worst = BAD_INPUT
                if not as_json:
                    complain(result)
                    continue
            elif result.faults:
                worst = max(worst, UNSOLVED)
            if as_json:
                print(json.dumps({"agent": name} | finite(_fields(result))), flush=True)
            elif not isinstance(result, McTermError):
                print("\n".join(map(printable, _lines(name, result))), flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        end_all()
    return worst


def _check(name: str) -> "Report | McTermError":
    from mcterm.analysis.agent_check.checking import check_agent
    from mcterm.learn.agent_code import AgentFile

    try:
        return check_agent(AgentFile.read(name))
    except McTermError as error:
        return error


def _fields(result: "Report | McTermError") -> dict[str, Any]:
    if isinstance(result, McTermError):
        # A script that looks only at `findings` must not take this for a right agent.
        unread = {"name": "unreadable", "title": "It cannot be read", "evidence": str(result)}
        return {"rule": None, "findings": [unread | {"advice": ""}], "error": str(result)}
    return {"rule": result.rule, "findings": [fault.fields() for fault in result.faults]}


def _lines(name: str, report: "Report") -> Iterator[str]:
    if not report.faults:
        yield f"{name}: right. It follows {report.rule}."
        return
    yield f"{name}: wrong." + (f" Its updates follow {report.rule}." if report.rule else "")
    for fault in report.faults:
        yield from textwrap.wrap(
            f"{fault.title}.", WIDTH, initial_indent="  ", subsequent_indent="  "
        )
        for line in (*fault.evidence, fault.advice):
            yield from textwrap.wrap(line, WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4)
        yield ""
