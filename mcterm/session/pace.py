"""How many moves a second a watched run makes."""

import math
from collections.abc import Sequence

from mcterm.run.snapshot import Snapshot

PACES = (1, 4, 15, 60, 250, 1000, 10_000, 100_000, 1_000_000, 10_000_000, math.inf)
FLAT_OUT = PACES[-1]

# The automatic pace grows by a factor of e in this many seconds, or in a hurry in this many.
_GROWTH_SECONDS, _HURRY_SECONDS = 4.5, 1.0
_SLOWEST, _STROLL = 8, 30
_LEAST_EFFORT = 3000


def automatic(snapshots: Sequence[Snapshot], steps: float) -> float:
    """Slow enough to follow at first, then ever faster, so that learning takes some 18 seconds.

    It hurries while the heatmap is blank, and when learning takes more effort than expected.
    Once the run is solved the pace holds while the rest of the heatmap settles, and then drops.
    """
    if snapshots[0].task.world.table is None:
        return FLAT_OUT
    if is_settled(snapshots, steps):
        return _STROLL
    steps, effort, solved_at = _progress(snapshots, steps)
    is_blank = not any(snapshot.coverage for snapshot in snapshots)
    steps = min(steps, solved_at or steps)
    overdue = steps if is_blank else max(0, steps - max(effort, _LEAST_EFFORT))
    return max(_SLOWEST, effort / 240) + steps / _GROWTH_SECONDS + overdue / _HURRY_SECONDS


def is_settled(snapshots: Sequence[Snapshot], steps: float) -> bool:
    """Whether the runs are solved, and the rest of the heatmap has had time to follow."""
    steps, effort, solved_at = _progress(snapshots, steps)
    return solved_at is not None and steps > 5 * solved_at + effort


def _progress(snapshots: Sequence[Snapshot], steps: float) -> tuple[float, float, float | None]:
    """Steps taken, steps expected, and the step that solved it, all since the last change."""
    first = snapshots[0]
    table, effort = first.task.world.table, 0.0
    if table:
        effort = table.states * (first.task.shortest or 1) / 2 * (1 if table.deterministic else 100)
    since = first.changes[-1].steps if first.changes else 0
    solved = [snapshot.solved_at for snapshot in snapshots]
    solved_at = None if None in solved else max(filter(None, solved)) - since
    return max(0, steps - since), effort, solved_at


def next_pace(rate: float, direction: int) -> float:
    if direction > 0:
        return next((pace for pace in PACES if pace > rate), FLAT_OUT)
    return next((pace for pace in reversed(PACES) if pace < rate), PACES[0])
