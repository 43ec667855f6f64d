"""A maze or a Blackjack table drawn with Matplotlib, coloured by value."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgb
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from mcterm.maze.model import MOVES, Maze, Tile, wall_lines
from mcterm.present.blackjack import DEALER, HANDS, KEY, LETTERS, SUMS, hand_grids
from mcterm.present.paper import INK
from mcterm.present.tile_styles import TILE_STYLES, MazeLook
from mcterm.run.snapshot import Snapshot
from mcterm.words import figure as number
from mcterm.world.maps import Map

_UNVISITED = "#dfe2e8"
HEAT = colormaps["viridis"]
_WRONG = "#ff2020"
# These show their value as heat.
_BARE = (Tile.FLOOR, Tile.GUARD)
_ALWAYS_LETTERED = {Tile.START, Tile.GOAL, Tile.EXIT, Tile.GUARD, Tile.KEY, Tile.DOOR, Tile.JUMP}
_MOST_LETTERS = 200
# Measuring hundreds of letters would make the layout slow, and they never stick out far.
_CENTRED: Any = {"ha": "center", "va": "center_baseline", "in_layout": False}
# A cell needs to be this many points across for these to be more than a smudge.
_ROOM_FOR_VALUES, _ROOM_FOR_ARROWS, _ROOM_FOR_WALLS = 48, 11, 1.5


def draw_map(figure: FigureBase, snapshot: Snapshot, scale: Normalize) -> list[Artist]:
    map = snapshot.task.world.map
    assert map is not None
    axes, (rows, cols) = figure.subplots(), map.maze.tiles.shape
    points = 0.8 * 72 / figure.dpi * np.divide(figure.bbox.size, (cols, rows)).min()  # type: ignore[attr-defined]
    keys = _draw_maze(axes, snapshot, map, scale, float(points))
    # The bar keeps to the maze's side, but stays legible however thin the maze is.
    wide, tall = max(1, rows / cols), max(1, cols / rows / 4)
    bar = axes.inset_axes((1 + 0.03 * wide, (1 - tall) / 2, 0.03 * wide, tall))
    extend = "min" if (scale(_values(snapshot, map)) < 0).any() else "neither"
    figure.colorbar(ScalarMappable(scale, HEAT), cax=bar, label="max Q", extend=extend)
    return keys


def draw_hands(figure: FigureBase, snapshot: Snapshot, scale: Normalize) -> list[Artist]:
    both = figure.subplots(2, 1, sharex=True)
    values, policy = (hand_grids(snapshot.layer(name)) for name in ("value", "policy"))
    for axes, hand in zip(both, HANDS, strict=True):
        draw_hand(axes, values[hand], policy[hand], scale)
        axes.set_title(f"{hand} ({KEY})", fontsize=10, loc="left")
    both[-1].set_xlabel("dealer's card")
    figure.colorbar(ScalarMappable(scale, HEAT), ax=both, label="max Q", aspect=35)
    return []


def _values(snapshot: Snapshot, map: Map) -> NDArray[Any]:
    """With keys, each cell as the greedy route first meets it."""
    met = (map.variant_of(state) for state in snapshot.path)
    values = np.full(map.maze.tiles.shape, np.nan)
    for variant in [*{map.sheet_of(variant): variant for variant in met}.values(), None]:
        values = np.where(np.isnan(values), snapshot.grid("value", variant), values)
    return values


def _draw_maze(
    axes: Axes, snapshot: Snapshot, map: Map, scale: Normalize, points: float
) -> list[Artist]:
    """`points` is about the width of a cell."""
    maze, values = map.maze, _values(snapshot, map)
    image = draw_cells(axes, maze, values, scale, points)
    is_floor = np.isin(maze.tiles, _BARE)
    keys: list[Artist] = []
    route = snapshot.route_cells
    if len(route):
        width = float(np.clip(points / 9, 1.3, 2.6))
        edge = [withStroke(linewidth=width + 1.2, foreground=INK)]
        line: Any = {"lw": width, "path_effects": edge, "solid_capstyle": "round"}
        keys += axes.plot(*route.T[::-1], color="white", label="greedy route", zorder=3, **line)
    if points > _ROOM_FOR_ARROWS and map.variant is None and map.directions:
        has_arrow = ~np.isnan(values) & (is_floor | (maze.tiles == Tile.MUD))
        is_wrong = map.by_cell(snapshot.wrong.astype(np.float32)) > 0
        has_arrow[tuple(route.T)] &= is_wrong[tuple(route.T)]
        _draw_arrows(axes, snapshot.grid("policy"), has_arrow, is_wrong, image)
        if (has_arrow & is_wrong).any():
            keys.append(Line2D([], [], color=_WRONG, label="not the best move", marker=">", ls=""))
    if points > _ROOM_FOR_VALUES:
        for row, col in np.argwhere(~np.isnan(values) & map.has_choice):
            ink = ink_on(image[row, col])
            at = col + 0.25, row + 0.36  # clear of the arrow and the route
            axes.text(*at, number(values[row, col], 3), color=ink, size=8, **_CENTRED)
    shown = [tile for tile in Tile if tile in MazeLook(maze).tiles and tile not in _BARE]
    named = {tile.noun: TILE_STYLES[tile].light for tile in shown if tile != Tile.WALL}
    if (is_floor & np.isnan(values)).any():
        named["no value"] = _UNVISITED
    return keys + [Patch(color=colour, label=name) for name, colour in named.items()]


def draw_cells(
    axes: Axes, maze: Maze, values: NDArray[Any], scale: Normalize, points: float
) -> NDArray[Any]:
    """Tiles, heat, walls and letters. Returns the colour of each cell."""
    look, is_known = MazeLook(maze), np.isin(maze.tiles, _BARE) & ~np.isnan(values)
    colours = [_UNVISITED if tile in _BARE else TILE_STYLES[tile].light for tile in Tile]
    image = np.array([to_rgb(colour) for colour in colours], np.float32)[look.tiles]
    image[is_known] = HEAT(scale(values[is_known]))[:, :3]
    axes.imshow(image, interpolation="nearest" if points > 1.5 else "antialiased")
    if maze.walls is not None and points > _ROOM_FOR_WALLS:
        _draw_walls(axes, maze.walls, min(2.5, points / 8))
    _draw_letters(axes, look, image, points)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.tick_params(length=0, labelsize=8, labelcolor="grey")
    axes.spines[:].set_visible(False)
    return image


def _draw_walls(axes: Axes, walls: NDArray[np.uint8], width: float) -> None:
    across, upright = (np.argwhere(lines)[:, ::-1] - 0.5 for lines in wall_lines(walls))
    ends = [np.stack([at, at + way], 1) for at, way in ((across, (1, 0)), (upright, (0, 1)))]
    lines = LineCollection(list(np.concatenate(ends)), colors=INK, lw=width, capstyle="projecting")
    axes.add_collection(lines, autolim=False).set_clip_on(False)


def _draw_arrows(
    axes: Axes,
    policy: NDArray[Any],
    shown: NDArray[np.bool_],
    is_wrong: NDArray[np.bool_],
    image: NDArray[Any],
) -> None:
    rows, cols = np.nonzero(shown)
    down, right = np.array(MOVES)[policy[shown].astype(int)].T * 0.4
    inks = [
        (_WRONG, 1) if wrong else (ink_on(colour), 0.6)
        for colour, wrong in zip(image[shown], is_wrong[shown], strict=True)
    ]
    in_cells: Any = {"angles": "xy", "units": "xy", "scale_units": "xy", "scale": 1, "width": 0.05}
    if inks:
        axes.quiver(
            cols, rows, right, down, color=inks, pivot="middle", headwidth=4, zorder=3.5, **in_cells
        )


def _draw_letters(axes: Axes, look: MazeLook, image: NDArray[Any], points: float) -> None:
    """Where cells are too small to hold one, a letter brings a disc of its own."""
    maze, size = look.maze, np.clip(points * 0.45, 7, 18)
    is_roomy = points > _ROOM_FOR_ARROWS
    lettered = (set(Tile) - {Tile.FLOOR, Tile.WALL, Tile.MUD}) if is_roomy else _ALWAYS_LETTERED
    cells = [cell for tile in lettered for cell in np.argwhere(maze.tiles == tile)[:_MOST_LETTERS]]
    for row, col in {*map(tuple, cells), *look.letters}:
        style = TILE_STYLES[Tile(look.tiles[row, col])]
        sign = look.sign((row, col)) or style.glyph
        colour = to_rgb(style.light) if style.glyph else image[row, col]
        disc = {"boxstyle": "circle,pad=0.15", "fc": colour, "lw": 0} if len(sign) == 1 else None
        font: Any = {
            "weight": "bold",
            "size": size * min(1, 3 / len(sign)),
            "color": ink_on(colour),
        }
        axes.text(col, row, sign, bbox=disc, zorder=4, **font, **_CENTRED)
    for row, col in np.argwhere(maze.tiles != Tile.WALL) if is_roomy and maze.is_windy else ():
        gust: Any = {"size": size * 0.6, "color": ink_on(image[row, col])}
        axes.text(col + 0.33, row - 0.3, look.wind_sign((row, col)), **gust, **_CENTRED)


def draw_hand(axes: Axes, values: NDArray[Any], policy: NDArray[Any], scale: Normalize) -> None:
    axes.set_facecolor(_UNVISITED)
    axes.imshow(values, HEAT, scale, aspect="auto")
    for row, col in np.argwhere(~np.isnan(policy)):
        ink = ink_on(HEAT(scale(values[row, col])))
        axes.text(col, row, LETTERS[int(policy[row, col])], color=ink, size=8, **_CENTRED)
    # A line between sticking and hitting, as in Sutton and Barto's Figure 5.2.
    for axis, way in ((0, (1, 0)), (1, (0, 1))):
        corners = np.argwhere(abs(np.diff(policy, axis=axis)) > 0)[:, ::-1] + 0.5
        axes.add_collection(LineCollection([[at - way, at] for at in corners], colors="white"))
    axes.set_xticks(range(len(DEALER)), DEALER)
    axes.set_yticks(range(len(SUMS)), map(str, SUMS))
    axes.set_ylabel("player's sum")
    axes.tick_params(length=0, labelsize=9)


def ink_on(colour: Any) -> str:
    return "black" if np.dot(colour[:3], (0.3, 0.6, 0.1)) > 0.5 else "white"
