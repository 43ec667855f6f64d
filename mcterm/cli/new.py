"""`mcterm new`: generate a maze."""

import argparse
import os
import random
import re
import shlex
import sys
from pathlib import Path

from mcterm.cli.common import DONE
from mcterm.errors import McTermError, printable
from mcterm.files import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="default: standard output")
    add("--kind", default="depth-first", help="depth-first (the default), prim or rooms")
    add("--size", type=_size, default=(21, 21), metavar="ROWSxCOLS", help="default: 21x21")
    add("--loops", type=float, default=0.0, metavar="SHARE", help="inner walls to remove, 0 to 1")
    add("--pits", type=float, default=0.0, metavar="SHARE", help="spare floor to dig, 0 to 1")
    add("--seed", type=int, help="the same seed gives the same maze (default: a random one)")
    add("--thin", action="store_true", help="walls between cells, as in micromouse")
    add("--force", action="store_true", help="replace FILE if it exists")


def execute(args: argparse.Namespace) -> int:
    from mcterm.maze.generate import generate
    from mcterm.maze.write import maze_text

    if args.file != "-" and os.path.isfile(args.file) and not args.force:  # noqa: PTH113
        raise McTermError(f"{args.file} exists; add --force to replace it")
    seed = random.randrange(1_000_000) if args.seed is None else args.seed
    maze = generate(
        args.kind, *args.size, loops=args.loops, pits=args.pits, seed=seed, thin=args.thin
    )
    if args.file == "-":
        sys.stdout.write(maze_text(maze))
    else:
        atomic_write(Path(args.file), maze_text(maze).encode())
        done = f"Wrote {maze.title}, seed {seed}. Open it with: mcterm {shlex.quote(args.file)}"
        print(printable(done), file=sys.stderr)
    return DONE


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})(?:[x×,](\d{1,9}))?", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 21 or 15x41")
    return int(match[1]), int(match[2] or match[1])
