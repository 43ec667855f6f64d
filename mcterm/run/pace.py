"""How many moves a second a watched run makes."""

import math

PACES = (1, 4, 15, 60, 250, 1000, 10_000, 100_000, 1_000_000, 10_000_000, math.inf)
FLAT_OUT = PACES[-1]

# The automatic pace grows by a factor of e in this many seconds.
_GROWTH_SECONDS, _BLANK = 4.5, 0.6
_SLOWEST, _STROLL = 8, 30


def automatic(steps: float, effort: float, solved_at: float | None, is_blank: bool) -> float:
    """Slow enough to follow at first, then ever faster, so that `effort` takes some 18 seconds.

    While the heatmap `is_blank` there is nothing to follow, so the pace picks up much sooner.
    Once the run is solved the pace holds while the rest of the heatmap settles, and then drops.
    """
    if solved_at is not None and steps > 5 * solved_at + effort:
        return _STROLL
    opening = max(_SLOWEST, effort / 240)
    return opening + min(steps, solved_at or steps) / (_BLANK if is_blank else _GROWTH_SECONDS)


def next_pace(rate: float, direction: int) -> float:
    if direction > 0:
        return next((pace for pace in PACES if pace > rate), FLAT_OUT)
    return next((pace for pace in reversed(PACES) if pace < rate), PACES[0])
