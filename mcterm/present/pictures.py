"""A run as a figure for a report, or as an animation."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from PIL import Image

from mcterm.errors import printable
from mcterm.present.charts import CHARTS, Curve, curve
from mcterm.present.maps import INK
from mcterm.present.presenters import presenter_of
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.words import brief, count, figure

FRAMES = 40
# In inches.
_MARGIN, _HEADER, _FOOTER = 0.2, 0.8, 0.45
_GREY = "#5b6270"
# A user's matplotlibrc must not hand titles to TeX, and "$" in a title is only a dollar.
_STYLE: Any = ["default", {"text.parse_math": False, "axes.edgecolor": _GREY}]


def still(run: Run) -> bytes:
    snapshot, presenter = Snapshot.of(run), presenter_of(run.task.world)
    paint, tallness = presenter.painter(), presenter.tallness
    curves = [curve(snapshot, name) for name in CHARTS]
    curves = [drawn for drawn in curves if not np.isnan(drawn.values).all()]
    spent = f"{count(run.episodes, 'episode')}, {count(run.steps, 'step')}"
    verdict = run.evaluate().verdict if run.task.has_route else "there is no route"
    detail = f"{run.method} · {spent} · seed {run.settings.seed}\nGreedy policy: {verdict}"
    with style.context(_STYLE):
        if paint is None:
            page = _page(run, detail, 11, 2.6 * max(1, -(-len(curves) // 3)), _FOOTER)
            keys = _draw_curves(page, curves, 2 if len(curves) == 4 else 3)
        else:
            is_wide, high = tallness < 0.6, max(2.4, 9.5 * tallness)
            page = _page(run, detail, *((11, high + 4.4) if is_wide else (14, 6.6)), _FOOTER)
            parts: Any = (
                page.subfigures(2, 1, height_ratios=(high, 4.4))
                if is_wide
                else page.subfigures(1, 2, width_ratios=(1.15, 1), wspace=0.03)
            )
            keys = paint(parts[0], snapshot, Normalize(*snapshot.scale("value")))
            keys += _draw_curves(parts[1], curves, 3 if is_wide else 2)
        page.legend(handles=keys, loc="lower center", ncols=10, frameon=False, fontsize=9)
        return _encoded(_rendered(page, 150), "png", dpi=(150, 150))


def animation(run: Run) -> bytes:
    """The run is played again from its seed, so what was changed by hand is not shown."""
    final, again = Snapshot.of(run), Run(run.task.source, run.settings)
    presenter = presenter_of(run.task.world)
    paint = presenter.painter()
    assert paint is not None
    is_same = not (run.changes or run.has_prior)
    last = run.steps
    if is_same and final.solved_at:
        last = min(last, run.settled_by(int(final.solved_at)))
    scale = Normalize(*final.scale("value"))
    frames: list[Image.Image] = []
    method = run.method if is_same else f"{run.method}, begun afresh"
    for steps in np.unique(np.linspace(0, 1, FRAMES) ** 1.5 * last // 1):
        if frames and steps <= again.steps:
            continue
        now = Snapshot.of(again.train(steps=int(steps) - again.steps))
        detail = f"{method}\n{brief(again.episodes)} episodes, {brief(again.steps)} steps"
        if np.isfinite(now.greedy_return):
            detail += f" · greedy return {figure(now.greedy_return)}"
            detail += " (optimal)" * now.is_optimal
        with style.context(_STYLE):
            page = _page(run, detail, 7, float(np.clip(6 * presenter.tallness, 2.2, 6)), _MARGIN)
            paint(page, now, scale)
            frames.append(_rendered(page, 90))
    # One palette for all, or the colours that stay would flicker.
    some = np.concatenate([np.asarray(frames[n]) for n in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(some).quantize()
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [150] * len(rest) + [2500]
    return _encoded(first, "gif", save_all=True, append_images=rest, duration=durations, loop=0)


def _page(run: Run, detail: str, width: float, body: float, footer: float) -> Figure:
    """A titled figure with `body` inches left to draw in."""
    height = _MARGIN + _HEADER + body + footer
    page = Figure((width, height))
    room = (_MARGIN / width, footer / height, 1 - 2 * _MARGIN / width, body / height)
    page.set_layout_engine("constrained", rect=room, h_pad=0.07, w_pad=0.07)
    title, longest = printable(run.task.source.title), int(7 * width)
    title = title[:longest] + "…" * (len(title) > longest)
    left, top = _MARGIN / width, 1 - _MARGIN / height
    page.text(left, top, title, va="top", size=14, weight="bold", color=INK)
    page.text(left, top - 0.3 / height, detail, va="top", size=10, color=_GREY, linespacing=1.4)
    return page


def _rendered(page: Figure, dpi: int) -> Image.Image:
    page.set_dpi(dpi)
    canvas: Any = FigureCanvasAgg(page)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _draw_curves(part: FigureBase, curves: list[Curve], across: int) -> list[Artist]:
    """Returns what a legend should explain."""
    if not curves:
        part.text(0.5, 0.5, "Too little training for charts", ha="center", color=_GREY)
    keys: dict[object, Artist] = {}
    for number, drawn in enumerate(curves):
        axes = part.add_subplot(-(-len(curves) // across), across, number + 1)
        _draw_curve(axes, drawn)
        if number + across >= len(curves):
            axes.set_xlabel("steps", size=9, color=_GREY)
        keys |= {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
    return list(keys.values())


def _draw_curve(axes: Axes, drawn: Curve) -> None:
    known = ~np.isnan(drawn.values)
    axes.ticklabel_format(axis="y", useOffset=False)
    # A few dreadful early returns would flatten all the rest.
    sizes = abs(drawn.values[known])
    if drawn.best is not None and sizes.max() > 50 * sizes.min() >= 50:
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: brief(value)))
    axes.plot(drawn.steps[known], drawn.values[known], ".-", color="#0b6f85", ms=3, lw=1.4)
    if drawn.best is not None:
        axes.axhline(drawn.best, color="#1c7a3d", ls="--", lw=1, label="optimal")
    for steps in drawn.marks:
        axes.axvline(max(1, steps), color="#a85400", ls=":", lw=1, label="changed by hand")
    first, last = drawn.steps[0], drawn.steps[-1]
    axes.set_xscale("log")
    axes.set_xlim(first / 1.2, last * 1.2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if last > 200 * first else (1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda steps, _: brief(steps)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_title(drawn.title, fontsize=10, loc="left", color=INK)
    axes.tick_params(which="both", labelsize=8, colors=_GREY)
    axes.grid(color="#e8eaee", lw=0.7)
    axes.spines[["top", "right"]].set_visible(False)
