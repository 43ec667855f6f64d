"""`mcterm predict`: estimate the value of a fixed policy."""

import argparse
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import DONE, Answer, each_world, listing
from mcterm.cli.options import WORLD_HELP, add_world_arguments, amount, world_options
from mcterm.cli.results import (
    ChartPrinter,
    add_output_arguments,
    check_outputs,
    write_outputs,
)
from mcterm.errors import McTermError

if TYPE_CHECKING:
    from mcterm.present.predictions import Prediction, Predictions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give the episodes or any setting a list, as in --episodes 10k,500k or "
        "--importance ordinary,weighted, to see each combination."
    )
    add = parser.add_argument
    add("worlds", nargs="+", metavar="WORLD", help=WORLD_HELP)
    add("--policy", default="random", help="random (the default), optimal, or stick-N in Blackjack")
    add("--episodes", type=_amounts, metavar="N", help="default: as many as 50M steps make")
    add(
        "--state",
        type=_state,
        help="begin every episode here, and plot its error: start, ROW,COL, or SUM,DEALER,ACE",
    )
    add("--seeds", type=amount, default=1, metavar="N", help="runs to average that error over")
    add_output_arguments(parser)
    add_world_arguments(parser, lists=True)


def execute(args: argparse.Namespace) -> int:
    if len(args.worlds) > 1 and (args.output or args.csv):
        raise McTermError("--output and --csv take one world")
    return each_world(args.worlds, partial(_predict, args, ChartPrinter()), as_json=args.json)


def _amounts(text: str) -> int | list[int]:
    with suppress(argparse.ArgumentTypeError):
        return amount(text)
    return [amount(part) for part in text.split(",")]


def _state(text: str) -> Any:
    with suppress(ValueError):
        return tuple(map(int, text.strip("[]() ").split(",")))
    return text


def _predict(
    args: argparse.Namespace,
    printed: ChartPrinter,
    name: str,
) -> Answer:
    from mcterm.api import predict
    from mcterm.present.predictions import Predictions

    check_outputs(args)
    given = {key: getattr(args, key) for key in ("episodes", "state", "seeds")}
    found = predict(name, args.policy, **given, **world_options(args))
    several = found if isinstance(found, Predictions) else Predictions([found])
    write_outputs(args, several)

    def fields() -> dict[str, Any]:
        results = [_fields(each) for each in several]
        return {"results": results} if several is found else results[0]

    def text() -> str:
        if args.csv:
            return several.csv().rstrip("\n")
        chart = several.chart()
        drawn = [printed(chart)] if chart else _grids(several, printed)
        return "\n\n".join([*(_summary(several.title, each) for each in several), *drawn])

    return Answer(DONE, fields, text)


def _fields(found: "Prediction") -> dict[str, Any]:
    band = found.squared_error
    plain = ("policy", "label", "episodes", "steps", "cut_off", "seconds", "state", "seeds")
    return {
        **{name: getattr(found, name) for name in plain},
        "settings": asdict(found.settings),
        "rms_error": found.error,
        "start_value": found.at_start(found.values),
        "exact_start_value": found.at_start(found.exact),
        "values": found.values.tolist(),
        "exact": found.exact.tolist(),
        "squared_error": band and {name: part.tolist() for name, part in band._asdict().items()},
    }


def _summary(title: str, found: "Prediction") -> str:
    from mcterm.learn.resolving import method_name
    from mcterm.words import count, figure

    estimate, exact = (figure(found.at_start(values)) for values in (found.values, found.exact))
    facts = [
        ("method", method_name(found.settings)),
        ("sampled", f"{count(found.episodes, 'episode')}, {count(found.steps, 'step')}"),
    ]
    if found.squared_error:
        squared = figure(found.squared_error.value[-1], 3)
        facts += [
            ("V(state)", f"{estimate} estimated, {exact} exact"),
            ("error", f"{squared} mean squared, over {count(found.seeds, 'seed')}"),
        ]
    else:
        known = len(found.errors)
        worst = abs(found.errors).max() if known else None
        facts += [
            ("V(start)", f"{estimate} estimated, {exact} exact"),
            ("error", f"{figure(found.error, 3)} RMS, {figure(worst, 3)} at worst"),
            ("states", f"{known:,} of {found.world.table.states:,} estimated"),
        ]
    if found.cut_off:
        facts.append(("cut off", f"{count(found.cut_off, 'episode')}, at the step limit"))
    return listing(f"{title}, {found.label}" if found.label else title, facts)


def _grids(several: "Predictions", printed: ChartPrinter) -> list[str]:
    from mcterm.present.value_grids import value_grids

    named = {each.label or "estimated": each.values for each in several}
    return value_grids(
        several[0].world,
        named,
        several[0].exact,
        in_colour=printed.in_colour,
        ascii_only=printed.ascii_only,
    )
