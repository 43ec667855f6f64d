"""How many moves a second a watched run makes."""

import math

PACES = (1, 4, 15, 60, 250, 1000, 10_000, 100_000, 1_000_000, 10_000_000, math.inf)
FLAT_OUT = PACES[-1]

# The automatic pace grows by a factor of e in this many seconds, or in a hurry in this many.
_GROWTH_SECONDS, _HURRY_SECONDS = 4.5, 1.0
_SLOWEST, _STROLL = 8, 30
_LEAST_EFFORT = 3000


def automatic(steps: float, effort: float, solved_at: float | None, is_blank: bool) -> float:
    """Slow enough to follow at first, then ever faster, so that `effort` takes some 18 seconds.

    It hurries while the heatmap `is_blank`, and when learning takes more than `effort`.
    Once the run is solved the pace holds while the rest of the heatmap settles, and then drops.
    """
    if solved_at is not None and steps > 5 * solved_at + effort:
        return _STROLL
    steps = min(steps, solved_at or steps)
    overdue = steps if is_blank else max(0, steps - max(effort, _LEAST_EFFORT))
    return max(_SLOWEST, effort / 240) + steps / _GROWTH_SECONDS + overdue / _HURRY_SECONDS


def next_pace(rate: float, direction: int) -> float:
    if direction > 0:
        return next((pace for pace in PACES if pace > rate), FLAT_OUT)
    return next((pace for pace in reversed(PACES) if pace < rate), PACES[0])
