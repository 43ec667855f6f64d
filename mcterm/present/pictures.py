"""A run as a figure for a report."""

from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import FigureBase
from matplotlib.ticker import FuncFormatter

from mcterm.present import paper
from mcterm.present.charts import CHARTS, Curve, curve
from mcterm.present.presenters import presenter_of
from mcterm.present.rules import spent
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.words import brief


def still(run: Run, dpi: int = 150) -> bytes:
    snapshot, presenter = Snapshot.of(run), presenter_of(run.task.world)
    paint, title = presenter.painter(), run.task.source.title
    curves = [curve(snapshot, name) for name in CHARTS]
    curves = [drawn for drawn in curves if not np.isnan(drawn.values).all()]
    verdict = run.evaluate().verdict if run.task.has_route else "there is no route"
    detail = f"{run.method} · {spent(run)} · seed {run.settings.seed}\nGreedy policy: {verdict}"
    with style.context(paper.STYLE):
        if paint is None:
            page = paper.page(title, detail, 11, 2.6 * max(1, -(-len(curves) // 3)), paper.FOOTER)
            keys = _draw_curves(page, curves, 2 if len(curves) == 4 else 3)
        else:
            is_wide, high = presenter.tallness < 0.6, max(2.4, 9.5 * presenter.tallness)
            size = (11, high + 4.4) if is_wide else (14, 6.6)
            page = paper.page(title, detail, *size, paper.FOOTER)
            parts: Any = (
                page.subfigures(2, 1, height_ratios=(high, 4.4))
                if is_wide
                else page.subfigures(1, 2, width_ratios=(1.15, 1), wspace=0.03)
            )
            keys = paint(parts[0], snapshot, Normalize(*snapshot.scale("value")))
            keys += _draw_curves(parts[1], curves, 3 if is_wide else 2)
        page.legend(handles=keys, loc="lower center", ncols=10, frameon=False, fontsize=9)
        return paper.encoded(paper.rendered(page, dpi), "png", dpi=(dpi, dpi))


def _draw_curves(part: FigureBase, curves: list[Curve], across: int) -> list[Artist]:
    """Returns what a legend should explain."""
    if not curves:
        part.text(0.5, 0.5, "Too little training for charts", ha="center", color=paper.GREY)
    keys: dict[object, Artist] = {}
    for number, drawn in enumerate(curves):
        axes = part.add_subplot(-(-len(curves) // across), across, number + 1)
        draw_curve(axes, drawn)
        if number + across >= len(curves):
            axes.set_xlabel("steps", size=9, color=paper.GREY)
        keys |= {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
    return list(keys.values())


def draw_curve(axes: Axes, drawn: Curve, until: float = np.inf) -> None:
    """The axes suit the whole curve, even if it is drawn only `until` some step."""
    known = ~np.isnan(drawn.values)
    steps, values = drawn.steps[known], drawn.values[known]
    axes.ticklabel_format(axis="y", useOffset=False)
    # A few dreadful early returns would flatten all the rest.
    if drawn.best is not None and abs(values).max() > 20 * abs(values).min() >= 20:
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: brief(value)))
    axes.update_datalim(np.column_stack([steps, values]))
    axes.plot(steps[steps <= until], values[steps <= until], ".-", color=paper.LINE, ms=3, lw=1.4)
    if drawn.best is not None:
        axes.axhline(drawn.best, color=paper.OPTIMAL, ls="--", lw=1, label="optimal")
    for mark in drawn.marks:
        axes.axvline(max(1, mark), color="#a85400", ls=":", lw=1, label="changed by hand")
    paper.log_steps(axes, drawn.steps[0], drawn.steps[-1])
    paper.dress(axes, drawn.title)
