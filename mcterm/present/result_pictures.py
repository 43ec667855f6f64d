"""Comparisons and predictions drawn with Matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from mcterm.maze.model import Tile
from mcterm.present.band_charts import BandChart
from mcterm.present.blackjack import DEALER, HANDS, SUMS, hand_grids
from mcterm.present.maps import HEAT, draw_cells, ink_on
from mcterm.present.paper import (
    FOOTER,
    GREY,
    INK,
    LINE,
    OPTIMAL,
    STYLE,
    dress,
    encoded,
    log_steps,
    page,
    rendered,
)
from mcterm.present.presenters import presenter_of
from mcterm.run.statistics import Estimate
from mcterm.words import brief, figure
from mcterm.world.model import TableWorld
from mcterm.world.table import Floats

_COLOURS = ("#1668c1", "#d6403a", "#1c8a4a", "#d98a00", "#7b4fc9", "#0b8f9c", "#8c564b", "#c2429a")
_DASHES = ("-", "--", ":", "-.")
_BRIEFLY = FuncFormatter(lambda value, _: brief(value))
_MOST_ACROSS = 3
# A cell needs to be this many points across to hold its value.
_ROOM_FOR_NUMBERS = 24


def charts_picture(title: str, detail: str, charts: Sequence[BandChart]) -> bytes:
    labels = list(charts[0].bands)
    across = max(1, (110 if len(charts) > 1 else 75) // (8 + max(map(len, labels))))
    footer = FOOTER + 0.2 * ((len(labels) - 1) // across)
    with style.context(STYLE):
        sheet = page(title, detail, 11 if len(charts) > 1 else 7.5, 3.9, footer)
        for number, chart in enumerate(charts):
            axes = sheet.add_subplot(1, len(charts), number + 1)
            _draw_bands(axes, chart)
        lines = axes.get_lines()
        sheet.legend(lines, labels, loc="lower center", ncols=across, frameon=False, fontsize=9)
        return _png(sheet)


def _draw_bands(axes: Any, chart: BandChart) -> None:
    for number, band in enumerate(chart.bands.values()):
        round_, index = divmod(number, len(_COLOURS))
        colour, known = _COLOURS[index], np.isfinite(band.value)
        episodes, value, low, high = (part[known] for part in band)
        axes.fill_between(episodes, low, high, color=colour, alpha=0.18, lw=0)
        marker = "." if len(episodes) < 30 else None
        axes.plot(episodes, value, color=colour, lw=1.3, ls=_DASHES[round_ % 4], marker=marker)
    if (limits := chart.limits) and limits[0] < limits[1]:
        margin = (limits[1] - limits[0]) / 12
        axes.set_ylim(limits[0] - margin, limits[1] + margin)
    if chart.log_x:
        log_steps(axes, 1, max(band.episodes[-1] for band in chart.bands.values()))
    else:
        axes.xaxis.set_major_formatter(_BRIEFLY)
        axes.margins(x=0.01)
    axes.set_xlabel("episodes", size=9, color=GREY)
    dress(axes, chart.title)


def standings_picture(
    title: str, detail: str, estimates: Mapping[str, tuple[Mapping[str, Estimate], bool]]
) -> bytes:
    """By heading, each label's estimate, and whether those are shares."""
    labels = list(next(iter(estimates.values()))[0])
    with style.context(STYLE):
        sheet = page(title, detail, 11, min(0.8 + 0.35 * len(labels), 40))
        row = sheet.subplots(1, len(estimates), sharey=True, squeeze=False)[0]
        for axes, (heading, (by_label, is_share)) in zip(row, estimates.items(), strict=True):
            value, low, high = np.transpose(list(by_label.values()))
            if is_share:
                axes.set_xlim(-0.04, 1.04)
                axes.xaxis.set_major_formatter(PercentFormatter(1))
            else:
                value = np.where(value > 0, value, np.nan)
                if np.isfinite(value).any():
                    log_steps(axes, np.nanmin(value) / 3, np.nanmax(value) * 3)
                    axes.xaxis.set_minor_formatter(NullFormatter())
            axes.hlines(range(len(labels)), low, high, color=LINE, alpha=0.4, lw=4)
            axes.plot(value, range(len(labels)), "o", color=LINE)
            dress(axes, heading)
        row[0].set_yticks(range(len(labels)), labels, size=9, color=INK)
        row[0].set_ylim(len(labels) - 0.5, -0.5)
        return _png(sheet)


def values_picture(
    title: str, detail: str, world: TableWorld, estimates: Mapping[str, Floats], exact: Floats
) -> bytes:
    """Each array of values has the world's shape."""
    draw = {"map": _maps, "cards": _surfaces, "charts": _against_exact}[presenter_of(world).view]
    with style.context(STYLE):
        return _png(draw(title, detail, world, {**estimates, "Exact": exact}))


def _maps(title: str, detail: str, world: TableWorld, panels: Mapping[str, Floats]) -> Figure:
    assert world.map is not None
    maze, scale = world.map.maze, _scale(panels["Exact"])
    maze = replace(maze, tiles=np.where(maze.tiles == Tile.START, np.uint8(Tile.FLOOR), maze.tiles))
    across = 1 if maze.cols > 2 * maze.rows else min(len(panels), _MOST_ACROSS)
    down = -(-len(panels) // across)
    inches = min(9.5 / across / maze.cols, 5 / maze.rows, 0.9)
    width = max(7, across * (inches * maze.cols + 0.4) + 1.2)
    sheet = page(title, detail, width, down * (inches * maze.rows + 0.7))
    for number, (heading, values) in enumerate(panels.items()):
        axes, grid = (
            sheet.add_subplot(down, across, number + 1),
            world.map.by_cell(world.gather(values)),
        )
        image = draw_cells(axes, maze, grid, scale, 72 * inches)
        axes.set_title(heading, fontsize=10, loc="left", color=INK)
        if 72 * inches >= _ROOM_FOR_NUMBERS:
            lettered = {text.get_position()[::-1] for text in axes.texts}
            for row, col in np.argwhere(~np.isnan(grid)).tolist():
                text, ink = figure(grid[row, col], 3), ink_on(image[row, col])
                below = 0.36 if (row, col) in lettered else 0
                font: Any = {"color": ink, "size": min(11, (14 if below else 20) * inches)}
                axes.text(col, row + below, text, ha="center", va="center", zorder=5, **font)
    sheet.colorbar(ScalarMappable(scale, HEAT), ax=sheet.axes, label="V", shrink=0.8)
    return sheet


def _surfaces(title: str, detail: str, world: TableWorld, panels: Mapping[str, Floats]) -> Figure:
    """As in Sutton and Barto's Figure 5.1, which leaves out the sums below 12."""
    sheet, sums = page(title, detail, max(8, 3.9 * len(panels)), 6.4), np.array(SUMS)
    dealer, player = np.meshgrid(range(len(DEALER)), sums[sums >= 12])
    for row, hand in enumerate(reversed(HANDS)):
        for col, (heading, values) in enumerate(panels.items()):
            axes: Any = sheet.add_subplot(
                2, len(panels), row * len(panels) + col + 1, projection="3d"
            )
            grid = hand_grids(values)[hand][sums >= 12]
            axes.plot_surface(dealer, player, grid, cmap=HEAT, vmin=-1, vmax=1, ec=INK, lw=0.3)
            axes.set(zlim=(-1, 1), zticks=(-1, 0, 1), yticks=(12, 15, 18, 21))
            axes.set_xticks((0, 3, 6, 9), [DEALER[n] for n in (0, 3, 6, 9)])
            axes.set_xlabel("dealer's card", size=8, color=GREY, labelpad=-4)
            axes.set_ylabel("player's sum", size=8, color=GREY, labelpad=-4)
            axes.set_box_aspect((1, 1, 0.55), zoom=0.95)
            axes.tick_params(labelsize=8, colors=GREY, pad=-2)
            axes.set_title(
                f"{heading}\n{hand}" if row == 0 else hand, fontsize=10, color=INK, y=0.95
            )
    return sheet


def _against_exact(
    title: str, detail: str, world: TableWorld, panels: Mapping[str, Floats]
) -> Figure:
    """With no map to draw on, each state is a dot."""
    *estimates, (_, exact) = panels.items()
    across = min(len(estimates), _MOST_ACROSS)
    down, scale = -(-len(estimates) // across), _scale(exact)
    sheet = page(title, detail, max(7, 4 * across), 4 * down)
    for number, (heading, values) in enumerate(estimates):
        axes = sheet.add_subplot(down, across, number + 1)
        ends = np.array([scale.vmin, scale.vmax])
        axes.plot(ends, ends, color=OPTIMAL, ls="--", lw=1)
        axes.plot(exact.ravel(), values.ravel(), ".", color=LINE, alpha=0.5)
        axes.set_xlabel("exact V of each state", size=9, color=GREY)
        axes.set_ylabel("estimate", size=9, color=GREY)
        dress(axes, heading)
    return sheet


def _scale(exact: Floats) -> Normalize:
    known = exact[np.isfinite(exact)]
    low, high = (known.min(), known.max()) if known.size else (0, 0)
    return Normalize(low, high) if low < high else Normalize(low - 1, high + 1)


def _png(sheet: Figure) -> bytes:
    return encoded(rendered(sheet, 110), "png", dpi=(110, 110))
