"""A run drawn with Matplotlib."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from PIL import Image

from mcterm.errors import McTermError, printable
from mcterm.maze.model import MOVES, Tile, wall_lines
from mcterm.run.charts import CHARTS, Curve, curve
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.run.words import brief, count
from mcterm.world.blackjack import HARD, SOFT, BlackjackWorld
from mcterm.world.maze_world import MazeWorld

FRAMES = 40
_HEAT = colormaps["viridis"]
# Indexed by Tile.
_TILES = ListedColormap(
    ["#d9dce3", "#1f2430", "#5fd7ff", "#ff9d1f", "#b81f2d", "#7a2a1c", "#a67c52", "#d9dce3"]
)
_LETTERS = {Tile.START: "S", Tile.GOAL: "G", Tile.PIT: "×", Tile.GUARD: "M"}


def still(run: Run) -> bytes:
    snapshot = Snapshot.of(run)
    has_map = isinstance(run.task.world, MazeWorld | BlackjackWorld)
    figure = Figure((14 if has_map else 9, 7), layout="constrained")
    grid = figure.add_gridspec(1, 1 + has_map, width_ratios=[1.05, 1][not has_map :])
    if has_map:
        _draw_world(figure.add_subfigure(grid[0]), snapshot, _scale(snapshot))
    charts = figure.add_subfigure(grid[-1]).subplots(3, 2, sharex=True)
    for axes, name in zip(charts.flat, CHARTS, strict=True):
        _draw_curve(axes, curve(snapshot, name))
    for axes in charts[-1]:
        axes.set_xlabel("steps")
    spent = (
        f"{count(run.episodes, 'episode')}, {count(run.steps, 'step')}, seed {run.settings.seed}"
    )
    _title(figure, run, f"{spent}. Greedy policy: {run.evaluate().verdict}")
    picture = io.BytesIO()
    _rendered(figure, 130).save(picture, "png")
    return picture.getvalue()


def animation(run: Run) -> bytes:
    """The run is played again from its seed. Changes made by hand along the way are not."""
    if not isinstance(run.task.world, MazeWorld | BlackjackWorld):
        raise McTermError(f"{run.task.source.name} has no map to animate")
    final, again = Snapshot.of(run), Run(run.task.source, run.settings)
    last = min(run.steps, 2 * (final.solved_at or run.steps)) if not run.changes else run.steps
    scale, frames = _scale(final), []
    for steps in np.unique(np.linspace(0, 1, FRAMES) ** 1.5 * last // 1):
        again.train(steps=max(0, int(steps) - again.steps))
        figure = Figure((6.4, 6), dpi=80)
        figure.subplots_adjust(0.04, 0.07, 0.98, 0.88)
        _draw_world(figure, Snapshot.of(again), scale)
        _title(figure, run, f"{brief(again.steps)} steps", size=9)
        frames.append(_rendered(figure, 80))
    picture = io.BytesIO()
    durations = [150] * (len(frames) - 1) + [2500]
    frames[0].save(
        picture, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return picture.getvalue()


def _title(figure: Figure, run: Run, detail: str, size: int = 12) -> None:
    name = printable(run.task.source.title)[:60]
    figure.suptitle(f"{name}: {run.method}\n{detail}", parse_math=False, fontsize=size)


def _rendered(figure: Figure, dpi: int) -> Image.Image:
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _scale(snapshot: Snapshot) -> Normalize:
    return Normalize(*snapshot.scale("value"))


def _draw_world(figure: Any, snapshot: Snapshot, scale: Normalize) -> None:
    world = snapshot.task.world
    if isinstance(world, MazeWorld):
        axes = figure.subplots()
        image = _draw_maze(axes, snapshot, world, scale)
    else:
        axes = figure.subplots(2, 1)
        for each, ace, title in zip(
            axes, (HARD, SOFT), ("No usable ace", "Usable ace"), strict=True
        ):
            image = _draw_hands(each, snapshot, ace, scale)
            each.set_title(f"{title}: S sticks, H hits", fontsize=9)
    figure.colorbar(image, ax=axes, label="max Q (grey: unvisited)", shrink=0.7)


def _draw_maze(axes: Axes, snapshot: Snapshot, world: MazeWorld, scale: Normalize) -> Any:
    maze, side = world.maze, max(world.shape[:2])
    axes.imshow(maze.tiles, cmap=_TILES, vmin=0, vmax=len(Tile) - 1, interpolation="nearest")
    is_floor = np.isin(maze.tiles, (Tile.FLOOR, Tile.GUARD))
    heat = np.where(is_floor, snapshot.grid("value"), np.nan)
    image = axes.imshow(heat, cmap=_HEAT, norm=scale, interpolation="nearest")
    if maze.walls is not None:
        across, upright = (np.argwhere(lines)[:, ::-1] - 0.5 for lines in wall_lines(maze.walls))
        ends = [np.stack([at, at + way], 1) for at, way in ((across, (1, 0)), (upright, (0, 1)))]
        walls = LineCollection(list(np.concatenate(ends)), colors="#10131a", lw=min(3, 40 / side))
        axes.add_collection(walls).set_clip_on(False)
    if side <= 35 and world.phases == 1:
        policy = snapshot.grid("policy")
        rows, cols = np.nonzero(is_floor & ~np.isnan(policy))
        down, right = np.array(MOVES)[policy[rows, cols].astype(int)].T * 0.4
        style: Any = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
        axes.quiver(cols, rows, right, down, color="#00000070", width=0.004, **style)
    if cells := snapshot.route_cells.tolist():
        axes.plot(*np.transpose(cells)[::-1], color="white", lw=np.clip(45 / side, 0.7, 3))
    for tile, letter in _LETTERS.items():
        for row, col in maze.find(tile)[:200]:
            size = np.clip(200 / side, 7, 16)
            axes.text(col, row, letter, ha="center", va="center", weight="bold", size=size)
    axes.set_axis_off()
    return image


def _draw_hands(axes: Axes, snapshot: Snapshot, ace: int, scale: Normalize) -> Any:
    values, policy = (snapshot.layer(name)[12:, 1:, ace] for name in ("value", "policy"))
    axes.set_facecolor("#d9dce3")
    image = axes.imshow(values, _HEAT, scale, origin="lower", extent=(0.5, 10.5, 11.5, 21.5))
    for row, col in np.argwhere(~np.isnan(policy)):
        ink = "black" if scale(values[row, col]) > 0.55 else "white"
        letter = "SH"[int(policy[row, col])]
        axes.text(col + 1, row + 12, letter, ha="center", va="center", color=ink, size=8)
    axes.set_xticks(range(1, 11), ["A", *map(str, range(2, 11))])
    axes.set_yticks(range(12, 22))
    axes.set_aspect("auto")
    return image


def _draw_curve(axes: Axes, drawn: Curve) -> None:
    known = ~np.isnan(drawn.values)
    axes.plot(drawn.steps[known], drawn.values[known], ".-", color="#0b6f85", ms=3)
    if not known.any():
        axes.text(0.5, 0.5, "nothing to show", ha="center", color="grey", transform=axes.transAxes)
    if drawn.best is not None:
        axes.axhline(drawn.best, color="#1c7a3d", ls="--", lw=1, label="optimal")
        axes.legend(frameon=False, fontsize=8)
    for steps in drawn.marks:
        axes.axvline(max(1, steps), color="#a85400", ls=":", lw=1)
    if len(drawn.steps):
        axes.set_xlim(drawn.steps[0] / 1.1, drawn.steps[-1] * 1.1)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.tick_params(which="minor", labelbottom=False)
    axes.set_title(drawn.title, fontsize=10, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
