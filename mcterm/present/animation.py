"""A run as a GIF: the robot walks a few of its episodes, over what it knew before each.

Matplotlib draws one backdrop for each episode, and the robot is drawn on copies of it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.colors import Normalize
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mcterm.present import paper
from mcterm.present.charts import Curve, curve
from mcterm.present.pictures import draw_curve
from mcterm.present.presenters import presenter_of
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.words import brief, count, figure
from mcterm.world.maps import States

SCENES = 16
_DPI, _WIDTH, _CURVE_HEIGHT = 90, 7, 1.5
_FRAME_MS, _STILL_MS, _LAST_MS = 60, 450, 2500
# The first walk and the last are the story's two ends, and get more frames than the rest.
_MOST_FRAMES, _MOST_FRAMES_AT_AN_END = 9, 36
_ROBOT, _TRAIL = "#ff2d95", "#ff8fc7"


class Scene(NamedTuple):
    snapshot: Snapshot
    caption: str
    states: States  # the walk, if there is one to show
    is_placed: bool = False


def animation(run: Run) -> bytes:
    """The run is played again from its seed, so what was changed by hand is not shown."""
    again = Run(run.task.source, run.settings)
    is_same = not (run.changes or run.has_prior)
    story = run if is_same else Run(run.task.source, run.settings).train(steps=run.work)
    final = Snapshot.of(story)
    method = run.method if is_same else f"{run.method}, begun afresh"
    scenes = [*_scenes(again, _moments(final)), _last_scene(final)]
    progress = curve(final, presenter_of(run.task.world).progress)
    bounds = final.scale("value")
    frames: list[Image.Image] = []
    durations: list[int] = []
    for scene in scenes:
        is_an_end = scene is scenes[0] or scene is scenes[-1]
        bounds = scene.snapshot.scale("value", bounds)
        with style.context(paper.STYLE):
            backdrop, centres, cell = _backdrop(scene, method, progress, Normalize(*bounds))
        most = _MOST_FRAMES_AT_AN_END if is_an_end else _MOST_FRAMES
        drawn = list(_walk(backdrop, centres, cell, most, scene.is_placed)) or [backdrop]
        frames += drawn
        durations += [_FRAME_MS] * (len(drawn) - 1) + [_STILL_MS // (2 if len(centres) else 1)]
    durations[-1] = _LAST_MS
    # One palette for all, or the colours that stay would flicker.
    some = np.concatenate([np.asarray(frames[n]) for n in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(some).quantize(method=Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    return paper.encoded(
        first, "gif", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )


def _moments(final: Snapshot) -> list[int]:
    """The steps at which to look in: the beginning, and then those where learning happened."""
    rows = final.history
    earned = np.nan_to_num(rows["greedy_return"], nan=-1e300, neginf=-1e300)
    gains = np.diff(np.maximum.accumulate(earned), prepend=earned[:1]) > 0
    news = np.diff(rows["coverage"], prepend=0).clip(0)
    closer = -np.diff(np.nan_to_num(rows["error"]), prepend=0).clip(max=0)
    is_unsolved = rows["steps"] <= (final.solved_at or np.inf)
    # A better policy, newly tried moves and truer values count alike, and so does the search.
    interest = sum(part / (part.sum() or 1) for part in (gains, news, closer, is_unsolved))
    so_far = np.cumsum(interest)
    if not len(so_far):
        return [0]
    picked = so_far.searchsorted(np.linspace(0, so_far[-1], SCENES - 1, endpoint=False))
    return [0, *np.unique(rows["steps"][picked]).astype(int).tolist()]


def _scenes(run: Run, moments: list[int]) -> Iterator[Scene]:
    for steps in moments:
        if steps < run.work:
            continue
        before = Snapshot.of(run.train(steps=steps - run.work))
        played = run.train(episodes=1).learner.last_episode()
        caption = f"Episode {run.episodes:,}"
        if played is None or not run.task.world.map:
            yield Scene(before, f"{caption} · {_standing(before)}", [])
            continue
        how = "" if played.from_start else ", from a placed start"
        caption += f": {count(len(played.actions), 'move')}{how} · {_standing(before)}"
        yield Scene(before, caption, played.states, not played.from_start)


def _last_scene(final: Snapshot) -> Scene:
    spent = f"After {brief(final.history['steps'][-1] if len(final.history) else 0)} steps"
    if final.solved_at:
        spent = f"Solved in {brief(final.solved_at)} steps"
    return Scene(final, f"{spent} · {_standing(final)}", [] if final.has_no_idea else final.path)


def _standing(snapshot: Snapshot) -> str:
    route, table = snapshot.route, snapshot.task.world.table
    verdict = ", optimal" if snapshot.is_optimal else ""
    if route and route.won and (table is None or table.deterministic):
        return f"best route {count(route.moves, 'move')}{verdict}"
    if np.isfinite(snapshot.greedy_return):
        return f"greedy return {figure(snapshot.greedy_return)}{verdict}"
    if route and not (table or route.loops or snapshot.has_no_idea):
        return f"greedy route earns {figure(route.earned)}"
    return "no route known yet"


def _backdrop(
    scene: Scene, method: str, progress: Curve, scale: Normalize
) -> tuple[Image.Image, NDArray[np.float64], float]:
    """The picture, where in it the robot stands after each move, and a cell's width."""
    snapshot = scene.snapshot
    world = snapshot.task.world
    presenter = presenter_of(world)
    paint, high = presenter.painter(), float(np.clip(5.6 * presenter.tallness, 2.2, 5.6))
    assert paint is not None
    detail = f"{method}\n{scene.caption}"
    page = paper.page(snapshot.task.source.title, detail, _WIDTH, high + _CURVE_HEIGHT)
    parts: Any = page.subfigures(2, 1, height_ratios=(high, _CURVE_HEIGHT))
    above, below = parts
    paint(above, snapshot, scale)
    if not np.isnan(progress.values).all():
        title = f"{progress.title}, against steps"
        reached = snapshot.history["steps"].max(initial=0)
        draw_curve(below.subplots(), progress._replace(title=title), reached)
    image = paper.rendered(page, _DPI)
    if not (world.map and len(scene.states)):
        return image, np.empty((0, 2)), 0.0
    to_pixels = above.axes[0].transData.transform
    centres = to_pixels(world.map.cells(scene.states)[:, ::-1]) * (1, -1) + (0, image.height)
    return image, centres, float(np.ptp(to_pixels([(0, 0), (1, 0)])[:, 0]))


def _walk(
    backdrop: Image.Image, centres: NDArray[np.float64], cell: float, most: int, is_placed: bool
) -> Iterator[Image.Image]:
    trail, radius, done = backdrop.copy(), max(4.0, 0.3 * cell), 0
    if is_placed and len(centres):
        ImageDraw.Draw(trail).circle(tuple(centres[0]), 1.8 * radius, outline=_ROBOT, width=2)
    for move in np.linspace(0, len(centres) - 1, min(most, len(centres))).round().astype(int):
        points = [tuple(point) for point in centres[done : move + 1].tolist()]
        ImageDraw.Draw(trail).line(points, _TRAIL, max(1, round(cell / 7)), joint="curve")
        frame, done = trail.copy(), move
        ImageDraw.Draw(frame).circle(points[-1], radius, _ROBOT, "white", 2)
        yield frame
