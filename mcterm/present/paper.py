"""The page, colours and axes that all Matplotlib pictures share."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from PIL import Image

from mcterm.errors import printable
from mcterm.words import brief

INK, GREY, LINE, OPTIMAL = "#1f2430", "#5b6270", "#0b6f85", "#1c7a3d"
# A user's matplotlibrc must not hand titles to TeX, and "$" in a title is only a dollar.
STYLE: Any = ["default", {"text.parse_math": False, "axes.edgecolor": GREY}]
# In inches.
MARGIN, HEADER, FOOTER = 0.2, 0.8, 0.45


def page(title: str, detail: str, width: float, body: float, footer: float = MARGIN) -> Figure:
    """A titled figure with `body` inches left to draw in. `detail` may have two lines."""
    height = MARGIN + HEADER + body + footer
    figure = Figure((width, height))
    room = (MARGIN / width, footer / height, 1 - 2 * MARGIN / width, body / height)
    figure.set_layout_engine("constrained", rect=room, h_pad=0.07, w_pad=0.07)
    title, longest = printable(title), int(7 * width)
    if len(title) > longest:
        title = f"{title[:longest]}…"
    left, top = MARGIN / width, 1 - MARGIN / height
    figure.text(left, top, title, va="top", size=14, weight="bold", color=INK)
    figure.text(left, top - 0.3 / height, detail, va="top", size=10, color=GREY, linespacing=1.4)
    return figure


def dress(axes: Axes, title: str) -> None:
    axes.set_title(title, fontsize=10, loc="left", color=INK)
    axes.tick_params(which="both", labelsize=8, colors=GREY)
    axes.grid(color="#e8eaee", lw=0.7)
    axes.spines[["top", "right"]].set_visible(False)


def log_steps(axes: Axes, first: float, last: float) -> None:
    """A logarithmic axis across, labelled 1k, 10k and so on."""
    first, last = max(1, first), max(1, last)
    axes.set_xscale("log")
    axes.set_xlim(first / 1.2, last * 1.2)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if last > 200 * first else (1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda steps, _: brief(steps)))
    axes.xaxis.set_minor_formatter(NullFormatter())


def rendered(figure: Figure, dpi: int) -> Image.Image:
    figure.set_dpi(dpi)
    canvas: Any = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
