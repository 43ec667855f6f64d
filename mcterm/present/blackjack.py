"""Blackjack's layout as two grids, which the app, the summary and pictures all follow."""

from typing import Any

from numpy.typing import NDArray

from mcterm.world.blackjack import HARD, SOFT

HANDS = {"No usable ace": HARD, "Usable ace": SOFT}
SUMS = range(21, 10, -1)  # of the player's cards, from the top row down
DEALER = ("A", *map(str, range(2, 10)), "T")  # the card shown, from left to right
LETTERS = "SH"  # of the actions
KEY = "S sticks, H hits"


def hand_grids(arranged: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """From an array in the world's shape, each hand's grid of SUMS by DEALER."""
    return {name: arranged[list(SUMS), 1:, ace] for name, ace in HANDS.items()}


def strategy_text(policy: NDArray[Any]) -> str:
    """Hits are dots, so that the border stands out. A wrong action is given as 2 more."""
    dealer = " ".join(DEALER)
    titles = "".join(f"{name.lower():21}" for name in HANDS)
    lines = [
        "  S sticks, . hits; s and h where the referee knows better",
        f"       {titles}",
        f"       {dealer}  {dealer}",
    ]
    for total, *rows in zip(SUMS, *hand_grids(policy).values(), strict=True):
        grids = (" ".join("S.sh "[action] for action in row) for row in rows)
        lines.append(f"  {total:3}  {'  '.join(grids)}")
    return "\n".join(line.rstrip() for line in lines)
