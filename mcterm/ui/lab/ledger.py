"""An episode as a table: a row for each move, filled in as the return reaches it."""

import math
from typing import TYPE_CHECKING, Any

from mcterm.errors import printable
from mcterm.learn.memory import Played
from mcterm.ui.text import Part
from mcterm.words import figure

if TYPE_CHECKING:
    from mcterm.run.task import Task


def ledger(task: "Task", played: Played, current: int, flowing: bool, room: int) -> list[Part]:
    """Up to `room` rows around the move `current`. Until `flowing`, later moves are not shown."""
    assert played.trace is not None
    world: Any = task.world
    is_maze, length, room = hasattr(world, "maze"), len(played.actions), max(1, room)
    first = max(0, min(current - room // 2, length - room) if flowing else current + 1 - room)
    digits, wide = len(str(length)), 9 if is_maze else 22

    def row(move: object, where: str, reward: str, target: str = "", change: str = "") -> str:
        return f"{move:>{digits}} {where:<{wide}}{reward:>5}{target:>7}{change}"

    heading = "move" if is_maze else f"at {','.join(world.axes)}"
    parts: list[Part] = [(row("t", heading, "R", "G", f"{'Q before':>10} → after"), "$text-muted")]
    for move in range(first, min(first + room, length if flowing else current + 1)):
        label, action = world.label(played.states[move]), played.actions[move]
        if is_maze:
            where = "{} {},{}".format("↑→↓←"[world.directions[action]], *label)
        else:
            state = ",".join(map(str, label)) if isinstance(label, tuple) else label
            where = printable(f"{world.action_names[action]} at {state}")
        target, before, after, seen = played.trace[move]
        learned = "", ""
        if flowing and move >= current and not math.isnan(target):
            is_new = seen == 1 and task.settings.update == "best"
            change = f"{figure(None if is_new else before):>10} → {figure(after)}"
            learned = figure(target), "  not counted" if math.isnan(before) else change
        line = row(move, where, figure(played.rewards[move], 3), *learned)
        parts.append((f"\n{line}", "bold $text-accent" if move == current else ""))
    return parts
