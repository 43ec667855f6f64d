"""Finding out whether the moves of a stepped environment are certain.

They are if the same action in the same state always leads to the same state. The reward may depend
on the number of the move, as MiniGrid's does, but on nothing else.
"""

from collections.abc import Hashable, Iterable
from typing import Any

from mcterm.learn.memory import record_type

# What came of a pair when it was last taken. A checksum cannot be used to look ahead.
OUTCOME = record_type("checksum move", real="reward")
_CHECKSUMS = 251


def are_certain(moves: Iterable[tuple[Hashable, int, int, Hashable, float]]) -> bool:
    """Each is a key, an action, the move's number, the next key and the reward."""
    seen: dict[Hashable, object] = {}
    return all(
        seen.setdefault((key, action), next_key) == next_key
        and seen.setdefault((key, action, number), reward) == reward
        for key, action, number, next_key, reward in moves
    )


def is_a_surprise(last: Any, move: int, next_state: int, reward: float) -> bool:
    """Whether a pair did something other than its `last` OUTCOME, which this replaces."""
    checksum = next_state % _CHECKSUMS + 1
    differs = last.checksum != checksum or (last.move == move and last.reward != reward)
    was_taken = last.checksum > 0
    last.checksum, last.move, last.reward = checksum, move, reward
    return bool(was_taken and differs)
