"""Random numbers as a pure function of the seed, the episode and the move.

With no generator to carry along, pausing, saving and evaluating cannot disturb a run.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling import at, inlined
from mcterm.world.table import Floats

Luck = Any  # 64 random bits, unsigned

_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)


@inlined
def roll(luck: Luck, number: int) -> Luck:
    """Roll `number` of the sequence that `luck` seeds: SplitMix64 (Steele et al. 2014)."""
    bits = luck + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def happens(luck: Luck, chance: float) -> bool:
    """Uses the low half of the bits, so the high half is still free for `pick` or `draw`."""
    return bool(np.int64(luck & _LOW_HALF) < np.int64(chance * 2.0**32))


@inlined
def pick(luck: Luck, count: int) -> int:
    """A number below `count`, each as likely as the next."""
    return int(np.int64((luck >> _HALF) * np.uint64(count) >> _HALF))


@inlined
def draw(lots: NDArray[np.uint32], first: int, count: int, luck: Luck) -> int:
    """A weighted choice in constant time, from `count` of the lots made by `make_lots`."""
    lot = 3 * (first + pick(luck, count))
    threshold, below, above = lots[at(lot)], lots[at(lot + 1)], lots[at(lot + 2)]
    is_over = (luck >> _HALF) * np.uint64(count) & _LOW_HALF >= threshold
    # Arithmetic, since a branch here would be guessed wrong as often as the world is random.
    return int(np.int64(below ^ (below ^ above) & -np.int64(is_over)))


def make_lots(chance: Floats, prize: NDArray[np.integer]) -> NDArray[np.uint32]:
    """Walker's alias method: split each row of chances into equal lots of at most two prizes.

    A lot is a threshold, the prize below it and the prize above it.
    """
    count = chance.shape[-1]
    prize = np.broadcast_to(prize, chance.shape).reshape(-1, count)
    share = chance.reshape(-1, count) * count
    rows = np.arange(len(share))
    lots = np.empty((len(share), count, 3), np.uint32)
    for lot in range(count):
        least, most = np.nanargmin(share, axis=1), np.nanargmax(share, axis=1)
        kept = share[rows, least]
        lots[:, lot, 0] = np.clip(kept * 2.0**32, 0, 2**32 - 1)
        lots[:, lot, 1] = prize[rows, least]
        lots[:, lot, 2] = prize[rows, most]
        share[rows, most] -= 1 - kept
        share[rows, least] = np.nan
    return lots.ravel()
