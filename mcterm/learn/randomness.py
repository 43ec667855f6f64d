"""Random numbers as a pure function of the seed, the episode and the move.

With no generator to carry along, pausing, saving and evaluating cannot disturb a run.
"""

from collections.abc import Iterator
from itertools import count as count_from
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed, unsigned
from mcterm.world.table import Floats

# The streams of one seed.
TRAINING, EVALUATION, RACING = range(3)
# The draws of an episode that come before its moves, which are numbered from 0.
START_DRAW, OPENING_DRAW = -2, -3

_LOW_HALF, _WORD = 2**32 - 1, 2**64 - 1
_FEW, _BLOCK = 8, 128


@inlined
def random_bits(random_state: int, number: int) -> int:
    """Draw `number` of the sequence that `random_state` seeds: SplitMix64 (Steele et al. 2014)."""
    bits = (unsigned(random_state) + (unsigned(number + 1) * 0x9E3779B97F4A7C15 & _WORD)) & _WORD
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9 & _WORD
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB & _WORD
    return bits ^ (bits >> 31)


def bits_for_moves(random_state: int) -> Iterator[int]:
    """Draws 0, 1, 2 and so on. Past the first few, NumPy makes them quicker than Python does."""
    yield from (random_bits(random_state, move) for move in range(_FEW))
    for first in count_from(_FEW, _BLOCK):
        moves: Any = np.arange(first, first + _BLOCK, dtype=np.uint64)
        yield from np.asarray(random_bits(random_state, moves)).tolist()


@inlined
def random_state_of(seed: int, stream: int, episode: int) -> int:
    return random_bits(random_bits(seed, stream), episode)


@inlined
def happens(bits: int, chance: float) -> bool:
    """Uses the low half of the bits, so the high half is still free for `pick` or `draw`."""
    return signed(bits & _LOW_HALF) < int(chance * 2.0**32)


@inlined
def pick(bits: int, count: int) -> int:
    """A number below `count`, each as likely as the next."""
    return signed((bits >> 32) * at(count) >> 32)


@inlined
def draw(aliases: NDArray[np.uint32], first: int, count: int, bits: int) -> int:
    """A weighted choice in constant time, from `count` entries of an `alias_table`."""
    entry = 3 * (first + pick(bits, count))
    threshold, below, above = aliases[at(entry)], aliases[at(entry + 1)], aliases[at(entry + 2)]
    is_over = (bits >> 32) * at(count) & _LOW_HALF >= threshold
    # Arithmetic, since a branch here would be guessed wrong as often as the world is random.
    return signed(below ^ (below ^ above) & -signed(is_over))


def draw_many(aliases: NDArray[np.uint32], first: Any, count: int, bits: Any) -> NDArray[np.int64]:
    """`draw`, for an array of bits."""
    scaled = ((bits >> 32) * count).astype(np.int64)
    entry = 3 * (first + (scaled >> 32))
    return np.asarray(aliases[entry + 1 + (scaled & _LOW_HALF >= aliases[entry])], np.int64)


def alias_table(chance: Floats, result: NDArray[np.integer]) -> NDArray[np.uint32]:
    """Walker's alias method: split each row of chances into equal shares of at most two results.

    An entry is a threshold, the result below it and the result above it.
    """
    count = chance.shape[-1]
    result = np.broadcast_to(result, chance.shape).reshape(-1, count)
    share = chance.reshape(-1, count) * count
    rows = np.arange(len(share))
    table = np.empty((len(share), count, 3), np.uint32)
    for entry in range(count):
        least, most = np.nanargmin(share, axis=1), np.nanargmax(share, axis=1)
        kept = share[rows, least]
        table[:, entry, 0] = np.clip(kept * 2.0**32, 0, 2**32 - 1)
        table[:, entry, 1] = result[rows, least]
        table[:, entry, 2] = result[rows, most]
        share[rows, most] -= 1 - kept
        share[rows, least] = np.nan
    return table.ravel()
