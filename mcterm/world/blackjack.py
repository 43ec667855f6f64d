"""Gymnasium's Blackjack, dealt from an endless deck, as an exact table.

A state is (player's sum, dealer's card, ace): ace is 0 with no usable ace, 1 with one, and 2 for
a natural. Gymnasium shows a natural as any other soft 21, but may pay it differently.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.tiles import Ending
from mcterm.world.model import TableWorld
from mcterm.world.table import Table

STICK, HIT = range(2)
HARD, SOFT, NATURAL = range(3)
SHAPE = (22, 11, 3)
DECK = [*range(1, 10), 10, 10, 10, 10]
_CARDS = {card: DECK.count(card) / len(DECK) for card in DECK}

Hand = tuple[int, int]  # sum and ace


@dataclass(frozen=True, eq=False)
class BlackjackWorld(TableWorld):
    @property
    def axes(self) -> tuple[str, ...]:
        return "sum", "dealer", "ace"

    def policy_called(self, name: str) -> NDArray[np.intp] | None:
        stick = re.fullmatch(r"stick[-_ :]*(?:on[-_ ]*)?(\d{1,2})", name)
        sums = np.unravel_index(self.live_position, SHAPE)[0]
        return np.where(sums >= int(stick[1]), STICK, HIT) if stick else None


def blackjack_world(*, natural: bool, sab: bool) -> BlackjackWorld:
    hands = [(total, HARD) for total in range(4, 22)] + [(total, SOFT) for total in range(12, 22)]
    states = sorted(
        (total, shown, ace) for (total, ace), shown in product([*hands, (21, NATURAL)], _CARDS)
    )
    number = {state: index for index, state in enumerate(states)}
    win, draw, loss = range(len(states), len(states) + 3)

    # The moves are the ten cards that a hit can bring, then the three results of sticking.
    next_state, reward, chance = [], [], []
    for total, shown, ace in states:
        hit = [_plus((total, ace), card) for card in _CARDS]
        after = [number.get((new_total, shown, new_ace), loss) for new_total, new_ace in hit]
        prize = 1.5 if ace == NATURAL and natural and not sab else 1.0
        next_state.append([*after, win, draw, loss])
        reward.append([*(-1.0 * (state == loss) for state in after), prize, 0.0, -1.0])
        sticking = _showdown(total, shown, beats_21=sab and ace == NATURAL)
        chance.append([[*sticking, *[0.0] * 7], list(_CARDS.values())])

    dealt: Counter[int] = Counter()
    for first, second, shown in product(_CARDS, repeat=3):
        total, ace = _plus(_plus((0, HARD), first), second)
        state = number[total, shown, NATURAL if total == 21 else ace]
        dealt[state] += _CARDS[first] * _CARDS[second] * _CARDS[shown]  # type: ignore[assignment]

    table = Table(
        next_state=np.array(next_state, np.uint32),
        reward=np.array(reward),
        move=np.array([[10, 11, *[12] * 8], range(10)]),
        chance=np.array(chance),
        starts=np.array(list(dealt), np.uint32),
        start_chance=np.array(list(dealt.values())),
        wins=1,
    )
    position = np.ravel_multi_index(np.transpose([*states, *[(0, 0, 0)] * 3]), SHAPE)
    endings = np.array([Ending.GOAL, Ending.OTHER, Ending.OTHER], np.uint8)
    return BlackjackWorld(
        table, SHAPE, position.astype(np.int32), endings, ("stick", "hit"), can_repeat=False
    )


def _plus(hand: Hand, card: int) -> Hand:
    low = hand[0] - 10 * (hand[1] != HARD) + card
    has_ace = hand[1] != HARD or card == 1
    return (low + 10, SOFT) if has_ace and low <= 11 else (low, HARD)


@cache
def _dealer_totals(hand: Hand) -> tuple[float, ...]:
    """The chance of each final sum, with a bust as 0. The dealer draws to 17."""
    if hand[0] >= 17:
        return tuple(np.eye(22)[hand[0] if hand[0] <= 21 else 0])
    after = [_dealer_totals(_plus(hand, card)) for card in _CARDS]
    return tuple(np.dot(list(_CARDS.values()), after))


def _showdown(total: int, shown: int, *, beats_21: bool) -> tuple[float, float, float]:
    """The chances to win, draw and lose by sticking."""
    if beats_21:
        dealers_natural = _CARDS[11 - shown] if shown in (1, 10) else 0.0
        return 1 - dealers_natural, dealers_natural, 0.0
    dealer = _dealer_totals(_plus((0, HARD), shown))
    return sum(dealer[:total]), dealer[total], sum(dealer[total + 1 :])
