"""How many moves a second a watched run makes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mcterm.run.snapshot import Snapshot

PACES = (1, 4, 15, 60, 250, 1000, 10_000, 100_000, 1_000_000, 10_000_000, math.inf)
FLAT_OUT = PACES[-1]

# A walk begins at a pace that covers each state in this long, and is never slower than the least.
_CROSSING_SECONDS, _LEAST_PACE = 6, 4
# The pace grows by a factor of e in this many seconds: while the learning can be followed, when
# it cannot or is overdue, and when only the values off the route are still to settle.
_GENTLE_GROWTH, _FAST_GROWTH, _SETTLING_GROWTH = 6.0, 1.1, 0.6
# Where moves are certain, the default method seldom needs more than this many steps for each state.
# Any other needs too many to watch, so it is slow only while the robot first gets lost.
_STEPS_ON_FOOT, _OTHER_STEPS = 12, 2
# Where moves are random, only the first few seconds are slow.
_OPENING_SECONDS = 3
# A world this small shows three decimals, which take this many steps or seconds to settle.
_POLISHED_STATES, _POLISHING_STEPS, _POLISHING_SECONDS = 25, 400_000_000, 40
_EXACT_ENOUGH = 1e-6


class _Plan(NamedTuple):
    """Paces are in steps a second, or for a planner in backups."""

    first_pace: float
    gentle_steps: float  # how many are taken before the pace grows fast
    settling_steps: float  # how many more the values may need once the policy is right
    stroll: float  # the pace once all has settled


def automatic(snapshots: Sequence[Snapshot], steps: float) -> float:
    """Slow enough to follow at first, then ever faster, so that learning takes some 15 seconds.

    Once the runs are solved it hurries until the rest of the heatmap has settled, and then drops.
    """
    world = snapshots[0].task.world
    if world.table is None and world.map is None:
        return FLAT_OUT
    plan = min(map(_plan, snapshots), key=lambda each: (each.first_pace, -each.gentle_steps))
    if is_settled(snapshots, steps):
        return plan.stroll
    steps, solved_at = _since_change(snapshots, steps)
    learning = min(steps, solved_at or steps)
    pace = plan.first_pace + steps / _GENTLE_GROWTH
    pace += max(0, learning - plan.gentle_steps) / _FAST_GROWTH
    # There is a moment to see the answer, before the hurry to fill in the rest.
    return pace + max(0, steps - 1.5 * learning) / _SETTLING_GROWTH


def is_settled(snapshots: Sequence[Snapshot], steps: float) -> bool:
    """Whether the runs are solved, and the rest of the heatmap has had time to follow."""
    steps, solved_at = _since_change(snapshots, steps)
    return solved_at is not None and all(
        each.error < _EXACT_ENOUGH or steps > 2 * solved_at + _plan(each).settling_steps
        for each in snapshots
    )


def _plan(snapshot: Snapshot) -> _Plan:
    task, table, map = snapshot.task, snapshot.task.world.table, snapshot.task.world.map
    route, pairs = task.shortest or 10, snapshot.q.size
    if snapshot.units[1] == "sweep":
        return _Plan(pairs * max(1.5, route / 10), 2 * pairs * route, 4 * pairs * route, pairs)
    # A robot covers cells, however many states each has.
    states = table.states if table else math.inf
    places = min(states, map.maze.tiles.size) if map else states
    first_pace, stroll = (
        max(_LEAST_PACE, places / _CROSSING_SECONDS),
        min(max(_LEAST_PACE, route / 4), 60),
    )
    if table and table.deterministic:
        gentle = _STEPS_ON_FOOT if task.settings.starts == "on-foot" else _OTHER_STEPS
        return _Plan(first_pace, gentle * places, 4 * pairs * route, stroll)
    is_polished = states <= _POLISHED_STATES and task.settings.update == "rounds"
    settling = _POLISHING_STEPS if is_polished and snapshot.seconds < _POLISHING_SECONDS else 0
    return _Plan(first_pace, _OPENING_SECONDS * first_pace, settling, stroll)


def _since_change(snapshots: Sequence[Snapshot], steps: float) -> tuple[float, float | None]:
    """The steps taken, and the step by which every run was solved."""
    since = snapshots[0].changes[-1].steps if snapshots[0].changes else 0
    solved = [snapshot.solved_at for snapshot in snapshots]
    solved_at = None if None in solved else max(filter(None, solved), default=0) - since
    return max(0, steps - since), solved_at


def next_pace(rate: float, direction: int) -> float:
    if direction > 0:
        return next((pace for pace in PACES if pace > rate), FLAT_OUT)
    return next((pace for pace in reversed(PACES) if pace < rate), PACES[0])
