"""`mcterm predict`: estimate the value of a fixed policy."""

import argparse
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from mcterm.cli.common import DONE, Answer, add_json_argument, each_world, listing
from mcterm.cli.options import WORLD_HELP, add_world_arguments, amount, world_options

if TYPE_CHECKING:
    from mcterm.analysis.prediction import Prediction

WIDEST_GRID, TALLEST_GRID = 16, 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("worlds", nargs="+", metavar="WORLD", help=WORLD_HELP)
    add("--policy", default="random", help="random (the default), optimal, or stick-N in Blackjack")
    add("--episodes", type=amount, metavar="N", help="default: as many as 50M steps make")
    add_json_argument(parser)
    add_world_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    return each_world(args.worlds, partial(_predict, args), as_json=args.json)


def _predict(args: argparse.Namespace, name: str) -> Answer:
    from mcterm.api import predict

    found = predict(name, args.policy, episodes=args.episodes, **world_options(args))
    return Answer(
        DONE, lambda: _fields(args.policy, found), lambda: _text(name, args.policy, found)
    )


def _fields(policy: str, found: "Prediction") -> dict[str, Any]:
    return {
        "policy": policy,
        "settings": asdict(found.settings),
        **{name: getattr(found, name) for name in ("episodes", "steps", "cut_off", "seconds")},
        "rms_error": found.error,
        "start_value": found.at_start(found.values),
        "exact_start_value": found.at_start(found.exact),
        "values": found.values.tolist(),
        "exact": found.exact.tolist(),
    }


def _text(name: str, policy: str, found: "Prediction") -> str:
    from mcterm.learn.resolving import method_name
    from mcterm.words import count, figure
    from mcterm.world.blackjack import HARD, SOFT, BlackjackWorld

    estimate, exact = (figure(found.at_start(values)) for values in (found.values, found.exact))
    known = len(found.errors)
    worst = abs(found.errors).max() if known else None
    facts = [
        ("method", method_name(found.settings)),
        ("sampled", f"{count(found.episodes, 'episode')}, {count(found.steps, 'step')}"),
        ("V(start)", f"{estimate} estimated, {exact} exact"),
        ("error", f"{figure(found.error, 3)} RMS, {figure(worst, 3)} at worst"),
        ("states", f"{known:,} of {found.world.table.states:,} estimated"),
    ]
    if found.cut_off:
        facts.append(("cut off", f"{count(found.cut_off, 'episode')}, at the step limit"))
    parts = [listing(f"{name}: the {policy} policy", facts)]
    for label, values in (("estimated", found.values), ("exact", found.exact)):
        if isinstance(found.world, BlackjackWorld):
            for ace, hand in ((HARD, "no usable ace"), (SOFT, "usable ace")):
                heading = f"{label}, {hand}: sums 21 down to 12, dealer's A to 10"
                parts.append(_grid(heading, values[21:11:-1, 1:, ace], "{:.3f}".format))
        elif values.ndim == 2 and len(values) <= TALLEST_GRID and values.shape[1] <= WIDEST_GRID:
            parts.append(_grid(label, values, lambda value: figure(value, 3)))
    return "\n\n".join(parts)


def _grid(heading: str, values: Any, spell: Any) -> str:
    cells = [[spell(value) for value in row] for row in values.tolist()]
    width = max(len(cell) for row in cells for cell in row)
    return "\n  ".join([heading, *(" ".join(cell.rjust(width) for cell in row) for row in cells)])
