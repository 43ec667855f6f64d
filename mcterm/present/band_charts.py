"""Curves with bands, overlaid: what to draw, and how it looks as text."""

from typing import NamedTuple

import numpy as np

from mcterm.analysis.bands import Band
from mcterm.present.text_chart import AXIS, Line, text_chart

# Blue, red, green, orange, violet and teal, as colours of a 256-colour terminal.
_COLOURS = (33, 203, 35, 214, 135, 37)
_SYMBOLS = "ox+*#@"
_IN_ASCII = str.maketrans("│░╌", "|.-")
_HEIGHT = 13


class BandChart(NamedTuple):
    title: str
    bands: dict[str, Band]  # by label
    log_x: bool = False

    @property
    def limits(self) -> tuple[float, float] | None:
        """A few dreadful early episodes would flatten all the rest, so they may run off."""
        curves = [band.value[np.isfinite(band.value)] for band in self.bands.values()]
        if not sum(map(len, curves)):
            return None
        every = np.concatenate(curves)
        later = np.concatenate([curve[len(curve) // 20 :] for curve in curves])
        reach = np.inf if self.log_x or not np.ptp(later) else np.ptp(later) / 2
        return max(every.min(), later.min() - reach), min(every.max(), later.max() + reach)

    def text(self, width: int, *, in_colour: bool, ascii_only: bool) -> str:
        lines, keys = [], []
        for number, (label, band) in enumerate(self.bands.items()):
            style, symbol = str(number), _SYMBOLS[number % len(_SYMBOLS)]
            has_dots = not ascii_only and (in_colour or len(self.bands) == 1)
            shown = band if self.log_x else _thinned(band, (2 if has_dots else 1) * (width - AXIS))
            x, edges = shown.episodes.astype(float), (shown.low, shown.high)
            lines.append(Line(x, shown.value, style, edges, None if has_dots else symbol))
            keys.append([("━━" if has_dots else symbol * 2, style), (f" {label}", "")])
        rows = text_chart(
            lines, width, _HEIGHT, unit="episodes", log_x=self.log_x, limits=self.limits
        )
        rows = [[(self.title, "")], *rows, *([(" " * (AXIS + 1), ""), *key] for key in keys)]
        drawn = "\n".join(
            "".join(_coloured(*piece) if in_colour else piece[0] for piece in row).rstrip()
            for row in rows
        )
        return drawn.translate(_IN_ASCII) if ascii_only else drawn


def _thinned(band: Band, points: int) -> Band:
    """With many episodes to a column, their mean says more than a blur of them all."""
    if len(band.episodes) <= points:
        return band
    edges = np.linspace(0, len(band.episodes), points, endpoint=False).astype(int)
    known = np.isfinite(band[1:])
    totals = np.add.reduceat(np.where(known, band[1:], 0), edges, axis=1)
    counts = np.add.reduceat(known.astype(float), edges, axis=1)
    episodes = np.linspace(band.episodes[0], band.episodes[-1], points).round().astype(int)
    return Band(episodes, *(totals / np.where(counts > 0, counts, np.nan)))


def _coloured(text: str, style: str) -> str:
    number, _, band = style.partition("-")
    if not number.isdigit():
        return text
    faint = "2;" if band else ""
    return f"\x1b[{faint}38;5;{_COLOURS[int(number) % len(_COLOURS)]}m{text}\x1b[0m"
