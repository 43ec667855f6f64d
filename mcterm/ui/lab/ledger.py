"""An episode as a table: a row for each move, filled in as the return reaches it."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mcterm.errors import printable
from mcterm.learn.memory import Played
from mcterm.learn.rules import UPDATES
from mcterm.ui.text import Part
from mcterm.words import figure

if TYPE_CHECKING:
    from mcterm.run.task import ExactTask


def ledger(task: "ExactTask", played: Played, current: int, flowing: bool, room: int) -> list[Part]:
    """Up to `room` rows around the move `current`. Until `flowing`, later moves are not shown."""
    assert played.trace is not None
    length, room, rule = len(played.actions), max(1, room), UPDATES[task.settings.update]
    first = max(0, min(current - room // 2, length - room) if flowing else current + 1 - room)
    shown = range(first, min(first + room, length if flowing else current + 1))
    digits, wide = len(str(length)), 8 if task.world.map else 22

    def row(move: object, where: str, reward: str, target: str = "", change: str = "") -> str:
        return f"{move:>{digits}} {where:<{wide}}{reward:>5}{target:>7}{change}"

    heading = "move" if task.world.map else f"at {','.join(task.world.axes)}"
    columns = "R", "target" if rule.bootstraps else "G", f"{'old Q':>9} → new Q"
    parts: list[Part] = [(row("t", heading, *columns), "$text-muted")]
    # What a user's agent does with a repeated visit cannot be seen.
    skipped = "  a repeat" if task.settings.agent else "  not counted"
    for move in shown:
        target, before, after, seen = played.trace[move]
        learned, style = ("", ""), "$text-muted" if move < played.explores_from else ""
        if flowing and move >= current and not math.isnan(target):
            is_new = seen == 1 and not rule.trusts_first_values
            change = f"{figure(None if is_new else before):>9} → {figure(after)}"
            learned = figure(target), skipped if math.isnan(before) else change
            style = "" if is_new or abs(after - before) > 0 else "$text-muted"
        line = row(move, _where(task, played, move), figure(played.rewards[move], 3), *learned)
        parts.append((f"\n{line}", "bold $text-accent" if move == current else style))
    return parts


def _where(task: "ExactTask", played: Played, move: int) -> str:
    world, state, action = task.world, played.states[move], played.actions[move]
    if world.map:
        return "{} {},{}".format(world.map.action_arrows[action], *world.map.cells([state])[0])
    label = ",".join(map(str, np.ravel(world.label(state))))
    return printable(f"{world.action_names[action]} at {label}")
