"""What the terminal shows, what it should show, and the order in which to close the gap."""

import math
import re
from collections.abc import Sequence

from mcterm.terminal.cells import BLANK, PLAIN, Cell, Pen

# First and last-plus-one column, which the lines of one widget share, and whether they are words.
# That keeps a legend from waiting for the whole of the picture above it.
Band = tuple[int, int, bool]
_WORD = re.compile("[A-Za-z]{3}")


class Shadow:
    """A newer picture replaces whatever part of an older one has not been sent: nothing queues."""

    def __init__(self, *, erases: bool) -> None:
        self._erases = erases
        self.size = (0, 0)
        self._wanted: list[list[Cell]] = []
        # None until the terminal has been cleared.
        self._shown: list[list[Cell]] | None = None
        # Each band's stale lines, oldest first, with their cost in bytes once it is known.
        self._stale: dict[Band, dict[int, int | None]] = {}

    @property
    def behind(self) -> bool:
        return bool(self._stale)

    def resize(self, width: int, height: int) -> None:
        if (width, height) != self.size:
            self.size = width, height
            lines = self._wanted + [[]] * height
            self._wanted = [(line + [BLANK] * width)[:width] for line in lines[:height]]
            self.forget()

    def forget(self) -> None:
        """Something else has changed the terminal, so paint it afresh."""
        width, height = self.size
        self._shown = None
        self._stale = {(0, width, False): dict.fromkeys(range(height))} if width * height else {}

    def put(self, x: int, y: int, cells: Sequence[Cell]) -> None:
        cells = list(cells[: self.size[0] - x])
        right = x + len(cells)
        if self._wanted[y][x:right] != cells:
            self._wanted[y][x:right] = cells
            words = bool(_WORD.search("".join([cell[0] for cell in cells])))
            self._stale.setdefault((x, right, words), {})[y] = None
            if y in (other := self._stale.get((x, right, not words), {})):
                del other[y]
                if not other:
                    del self._stale[x, right, not words]

    def take(self, budget: float = math.inf, *, spare: float = 0, small_first: bool = False) -> str:
        """Whole lines of changes, until `budget` bytes are spent. They count as shown from now.

        The band that has waited longest goes first, or else the cheapest. A band that can be
        finished within `spare` more bytes may overrun the budget.
        """
        out = []
        if self._shown is None:
            self._shown = [[BLANK] * self.size[0] for _ in self._wanted]
            out.append(f"{PLAIN}\x1b[2J")
        shown, pen = self._shown, Pen(erases=self._erases)
        costs = {band: self._cost(band, shown) if small_first else math.inf for band in self._stale}
        for band in sorted(costs, key=costs.__getitem__):
            (left, right, _), lines = band, self._stale[band]
            whole = costs[band] <= budget + spare
            if not whole and budget <= 0:
                break
            while lines and (whole or budget > 0):
                y = next(iter(lines))
                del lines[y]
                out.append(pen.redraw(shown[y], self._wanted[y], left, right, y))
                shown[y][left:right] = self._wanted[y][left:right]
                budget -= len(out[-1].encode(errors="replace"))
            # An unfinished band goes to the back.
            del self._stale[band]
            if lines:
                self._stale[band] = lines
        text = "".join(out)
        return text and text + PLAIN

    def _cost(self, band: Band, shown: list[list[Cell]]) -> int:
        lines, total = self._stale[band], 0
        for y, cost in lines.items():
            if cost is None:
                text = Pen(erases=self._erases).redraw(shown[y], self._wanted[y], *band[:2], y)
                cost = lines[y] = len(text.encode(errors="replace"))
            total += cost
        return total
