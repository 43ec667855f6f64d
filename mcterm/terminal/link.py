"""How much may be sent to the terminal, and when. Times are seconds on any steady clock."""

import math
from collections.abc import Mapping

# Asks where the cursor is. The answer shows that the terminal has had all that went before.
PROBE = "\x1b[6n"

# Bytes a second on a slow link: on average, and while spending what a quiet spell has saved up.
# tmux sends on about a sixth more than it is given.
AVERAGE_RATE, _PEAK_RATE = 9_000, 20_000
_MOST_SAVED, _LARGEST_BURST = 16_000, 1_500
# What the answer to a key may borrow. 256 kbit/s carries it in 140 ms.
_KEY_CREDIT = 4_500
# For this long after a key, any change may be the answer to it.
_KEY_SECONDS = 0.4
# Bytes that may be on their way at once, so that a slower or stalled link builds no queue.
_WINDOW = 6_000
# A terminal that never answers faster than this is not on this machine.
_LOCAL_ROUND_TRIP = 0.025
_FIRST_PATIENCE = 2.0


def in_multiplexer(environ: Mapping[str, str]) -> bool:
    named = environ.get("TERM", "").startswith(("screen", "tmux"))
    return named or any(name in environ for name in ("TMUX", "STY", "ZELLIJ"))


def known_slow(environ: Mapping[str, str]) -> bool | None:
    """Whether the link must be treated as slow, or None if only measuring it can tell."""
    if (choice := environ.get("MCTERM_LINK")) in ("slow", "fast"):
        return choice == "slow"
    # A multiplexer answers probes itself, and anyone may attach to it later from afar.
    if "SSH_CONNECTION" in environ or "SSH_TTY" in environ or in_multiplexer(environ):
        return True
    return None


class Link:
    """`answered` may be called from another thread."""

    def __init__(self, slow: bool | None, now: float, *, can_probe: bool = True) -> None:
        self._known_slow, self._can_probe = slow, can_probe
        self._saved, self._burst, self._counted_at = 0.0, 0.0, now
        self._key_at = -math.inf
        self._sent = self._probed = self._arrived = 0
        self._asked_at: float | None = None
        self._asked = self.answers = 0
        self._patience = _FIRST_PATIENCE
        self._best_round_trip: float | None = None

    @property
    def slow(self) -> bool:
        if self._known_slow is not None:
            return self._known_slow
        return (self._best_round_trip or 0) > _LOCAL_ROUND_TRIP

    @property
    def awaiting_answer(self) -> bool:
        """Whether a terminal that is known to answer has yet to."""
        return self._asked_at is not None and self._best_round_trip is not None

    @property
    def unanswered(self) -> bool:
        """Whether any answer may still be on its way, even to a probe that was given up on."""
        return self._asked > self.answers

    def key_pressed(self, now: float) -> None:
        self._key_at = now

    def urgent(self, now: float) -> bool:
        return now - self._key_at < _KEY_SECONDS

    def allowance(self, now: float) -> tuple[float, float]:
        """The bytes that may go now, perhaps negative, and those that a key's answer may add."""
        if not self.slow:
            return math.inf, 0
        self._refill(now)
        budget = min(self._saved, self._burst)
        if self.awaiting_answer:
            budget = min(budget, _WINDOW - (self._sent - self._arrived))
        return budget, _KEY_CREDIT if self.urgent(now) else 0

    def spend(self, count: int, now: float, *, first_screen: bool = False) -> None:
        self._sent += count
        self._refill(now)
        if self.slow:
            self._burst -= count
            self._saved = 0 if first_screen else self._saved - count

    def probe(self, now: float) -> str:
        """PROBE if one should follow what has been sent, else nothing."""
        unsure = self._known_slow is None and self._best_round_trip is None
        if not (self._can_probe and (self.slow or unsure)):
            return ""
        if (asked_at := self._asked_at) is None:
            if self._sent == self._probed and self._best_round_trip is not None:
                return ""
            self._probed = self._sent
        elif self.awaiting_answer and now - asked_at > self._patience:
            # The answer may have been lost. Back off, or a long stall would fill with probes.
            self._patience *= 2
        else:
            return ""
        self._asked_at = now
        self._asked += 1
        return PROBE

    def answered(self, now: float) -> None:
        self.answers += 1
        if self._asked_at is not None:
            self._best_round_trip = min(now - self._asked_at, self._best_round_trip or math.inf)
            self._arrived, self._asked_at, self._patience = self._probed, None, _FIRST_PATIENCE

    def _refill(self, now: float) -> None:
        elapsed, self._counted_at = now - self._counted_at, now
        self._saved = min(self._saved + elapsed * AVERAGE_RATE, _MOST_SAVED)
        self._burst = min(self._burst + elapsed * _PEAK_RATE, _LARGEST_BURST)
