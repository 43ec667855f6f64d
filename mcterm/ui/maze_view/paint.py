"""Paints a scene as an array of characters, each with its text and ground ink.

Colour goes on first, in pixels. Pairs of pixels become half-block characters, and glyphs go on top.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import MOVES, Cell, Tile
from mcterm.ui.look import Ink, Palette
from mcterm.ui.maze_view.canvas import Canvas, codes
from mcterm.ui.maze_view.layout import Ints
from mcterm.ui.maze_view.minimap import Minimap
from mcterm.ui.maze_view.scene import Scene, as_array
from mcterm.ui.maze_view.window import Window

_TRAIL_SHOWN, _TRAIL_BRIGHT = 4096, 12

_ARROWS = codes("↑→↓←")
# Indexed by the sides that a line leaves through: up 1, right 2, down 4, left 8.
_THIN_LINES, _HEAVY_LINES = codes("·╵╶╰╷│╭├╴╯─┴╮┤┬┼"), codes("•╹╺┗╻┃┏┣╸┛━┻┓┫┳╋")


def paint(window: Window, scene: Scene, palette: Palette) -> Canvas:
    return _Painter(window, scene, palette).paint()


def short_number(value: float, width: int) -> str:
    """`value` to as many digits as fit in `width` characters."""
    for digits in (3, 2, 1):
        text = f"{value:.{digits}g}" if abs(value) < 100 else f"{value:.0f}"
        if len(text) > width and abs(value) < 1:
            text = f"{value:.{digits}f}".replace("0.", ".")
        if len(text) <= width:
            return text
    return f"{value:.0e}".replace("e+0", "e").replace("e+", "e")[:width]


def _links(y: Ints, x: Ints, joined: NDArray[np.bool_], shape: tuple[int, int]) -> NDArray[Any]:
    """Whether each point of a grid is linked to its right-hand neighbour by a path through y, x."""
    height, width = shape
    steps = np.flatnonzero(joined & (y[1:] == y[:-1]) & (y[1:] >= 0) & (y[1:] < height))
    line, here, there = y[steps] * (width + 2), x[steps], x[steps + 1]
    # Column 0 stands for all that is left of the grid.
    begin, end = (
        line + np.clip(f(here, there) + 1, 0, width + 1) for f in (np.minimum, np.maximum)
    )
    size = height * (width + 2)
    opened = np.bincount(begin, minlength=size) - np.bincount(end, minlength=size)
    return (opened.cumsum() > 0).reshape(height, -1)[:, :-1].view(np.uint8)


class _Painter:
    def __init__(self, window: Window, scene: Scene, palette: Palette) -> None:
        self.window, self.scene, self.palette = window, scene, palette
        self.layout = window.layout
        self.split = scene.action_heat is not None and self.layout.cell_height >= 3
        self.trail = as_array(scene.trail[-_TRAIL_SHOWN:])
        self.route = as_array(scene.route)
        guards = [] if scene.guards is None else as_array(scene.guards).tolist()
        self.movers: list[tuple[Cell, Ink]] = [((row, col), Ink.GUARD) for row, col in guards]
        if scene.robot is not None:
            self.movers.append((scene.robot, Ink.ROBOT))

    def paint(self) -> Canvas:
        window, scene = self.window, self.scene
        tiles = window.tiles
        if scene.guards is not None:
            tiles = np.where(tiles == Ink.GUARD.value, np.uint8(Ink.FLOOR), tiles)
        # The robot acts on these tiles too, and their glyphs are enough to mark them.
        acting = np.isin(tiles, (Ink.START, Ink.MUD)) if self.split else False
        pixels = self._ground(np.where(acting, np.uint8(Ink.FLOOR), tiles))
        if not self.layout.roomy:
            self._paths_in_pixels(pixels, tiles)
        self._highlights(pixels)
        if self.palette.ascii_only and self.layout.roomy and window.maze.walls is None:
            # With no half blocks, whole characters give cleaner edges.
            pixels[1::2] = pixels[::2]
        minimap = Minimap.of(window)
        canvas = Canvas(pixels, self.palette)

        if self.layout.roomy:
            self._cell_glyphs(canvas, tiles)
        elif self.palette.poor or self.layout.overview:
            self._badges(canvas, tiles)
        if self.layout.roomy or self.palette.poor or self.layout.overview:
            for cell, ink in self.movers:
                y, x = window.pixels(np.array([cell]))
                canvas.put((y // 2, x), ord(self.palette.glyphs[ink]), ground=pixels[y, x])
        if scene.cursor is not None:
            self._cursor_glyphs(canvas, scene.cursor, pixels)
        if minimap:
            minimap.draw(canvas, scene)
        return canvas

    def _ground(self, tiles: NDArray[np.uint8]) -> NDArray[np.uint8]:
        window, scene = self.window, self.scene
        pixels = tiles.copy()
        floor = tiles == Ink.FLOOR.value
        if scene.dimmed is not None:
            pixels[floor & window.highest(scene.dimmed)] = Ink.DIMMED
        values = self._heat()
        if values is not None:
            low, high = scene.scale
            top = self.palette.levels - 1
            if self.layout.overview:
                floor |= tiles == Ink.WALL.value
            known = floor & ~np.isnan(values)
            with np.errstate(over="ignore"):
                levels = (values[known] - low) * ((top + 1) / (high - low or 1))
            pixels[known] = np.clip(levels, 0, top).astype(np.uint8) + Ink.HEAT.value
        return pixels

    def _heat(self) -> NDArray[Any] | None:
        window, actions = self.window, self.scene.action_heat
        if actions is None or (not self.split and self.scene.heat is not None):
            return None if self.scene.heat is None else window.highest(self.scene.heat)
        by_cell = actions.reshape(-1, 4)
        if not self.split:
            best: NDArray[Any] = np.fmax.reduce(by_cell[np.array(window.sources)], axis=(0, 3))
            return best
        # Each action colours the triangle on its side of the cell.
        down, right = window.ys.across[:, None], window.xs.across
        sides = np.where(
            abs(down) >= abs(right), np.where(down < 0, 0, 2), np.where(right > 0, 1, 3)
        )
        return by_cell.take(4 * window.sources[0] + sides)

    def _path(self, cells: Ints, *, in_characters: bool) -> NDArray[Any]:
        """For each pixel or character: 16 if the path is there, plus the sides it leaves by."""
        window = self.window
        y, x = window.middles(cells)
        shape = (2 * window.height, window.width)
        if in_characters:
            y, shape = y // 2, (window.height, window.width)
        sides = np.zeros(shape, np.uint8)
        if not self.layout.overview:
            # A fall from a cliff is a jump, not a line.
            joined = abs(np.diff(cells[:, 0])) + abs(np.diff(cells[:, 1])) == 1
            across, down = _links(y, x, joined, shape), _links(x, y, joined, shape[::-1]).T
            sides = down[:-1] | across[:, 1:] << 1 | down[1:] << 2 | across[:, :-1] << 3
        seen = (y >= 0) & (y < shape[0]) & (x >= 0) & (x < shape[1])
        sides[y[seen], x[seen]] |= 16
        return sides

    def _paths_in_pixels(self, pixels: NDArray[np.uint8], tiles: NDArray[np.uint8]) -> None:
        free = (tiles == Ink.FLOOR.value) | (tiles == Ink.MUD.value)
        if self.layout.overview:
            free |= tiles == Ink.WALL.value

        def where(cells: Ints) -> tuple[Ints, ...]:
            return np.nonzero(free & (self._path(cells, in_characters=False) > 0))

        ground = pixels.copy()
        if len(self.trail) > _TRAIL_BRIGHT:
            passed = where(self.trail)
            pixels[passed] = self.palette.trodden[pixels[passed]]
        if len(self.route):
            taken = where(self.route)
            pixels[taken] = self.palette.routed[ground[taken]]
        if len(self.trail):
            pixels[where(self.trail[-_TRAIL_BRIGHT:])] = Ink.TRAIL

    def _highlights(self, pixels: NDArray[np.uint8]) -> None:
        window, scene = self.window, self.scene
        if len(scene.preview):
            # Mark each cell's first pixel in view, then spread the marks across the cells.
            rows, cols = as_array(scene.preview).T
            ys, xs = window.ys.cell, window.xs.cell
            seen = (rows >= ys[0]) & (rows <= ys[-1]) & (cols >= xs[0]) & (cols <= xs[-1])
            marks = np.zeros(pixels.shape, np.bool_)
            marks[np.searchsorted(ys, rows[seen]), np.searchsorted(xs, cols[seen])] = True
            marks = marks[np.searchsorted(ys, ys)][:, np.searchsorted(xs, xs)]
            pixels[marks & window.in_cell] = Ink.PREVIEW
        for cell, ink in self.movers:
            pixels[window.area(cell, inset=(self.layout.cell_height - 2) // 4)] = ink
        if scene.cursor is not None:
            on_wall = window.maze.tiles[scene.cursor] == Tile.WALL
            pixels[window.area(scene.cursor)] = Ink.CURSOR_ON_WALL if on_wall else Ink.CURSOR

    def _cell_glyphs(self, canvas: Canvas, tiles: NDArray[np.uint8]) -> None:
        window, scene = self.window, self.scene
        rows, cols = window.rows[:, None], window.cols
        lines, columns = np.broadcast_arrays(window.lines[:, None], window.columns)
        kinds = tiles[2 * lines, columns]
        floor = kinds == Ink.FLOOR.value
        if self.palette.grey and scene.heat is not None:
            unvisited = floor & np.isnan(scene.heat[rows, cols])
            canvas.put((lines[unvisited], columns[unvisited]), ord("·"))
        if scene.policy is not None:
            moves = scene.policy[rows, cols]
            has = floor & (moves >= 0)
            canvas.put((lines[has], columns[has]), _ARROWS[moves[has]])

        passable = (tiles[::2] == Ink.FLOOR.value) | (tiles[::2] == Ink.MUD.value)
        passable &= ~np.isin(canvas.ground, (Ink.ROBOT, Ink.GUARD))
        palette = self.palette
        paths = [
            (self.trail, _THIN_LINES, palette.trail_on),
            (self.route, _HEAVY_LINES, palette.route_on),
        ]
        if not palette.grey:  # In greys it would pass for the route.
            paths.append((self.trail[-_TRAIL_BRIGHT:], _HEAVY_LINES, palette.trail_on))
        for cells, glyphs, ink_on in paths:
            if len(cells):
                sides = self._path(cells, in_characters=True)
                at = np.nonzero(passable & (sides > 0))
                chars = glyphs[sides[at] & 15]
                if palette.ascii_only and cells is self.route:
                    chars[:] = ord("*")
                canvas.put(at, chars, text=ink_on[canvas.ground[at]])

        for ink, glyph in self.palette.glyphs.items():
            has = kinds == ink.value
            if has.any():
                canvas.put((lines[has], columns[has]), ord(glyph))
        if scene.action_heat is not None and self.layout.cell_width >= 11:
            has = floor | (kinds == Ink.START.value) | (kinds == Ink.MUD.value)
            self._action_numbers(
                canvas, scene.action_heat[rows, cols][has], lines[has], columns[has]
            )

    def _action_numbers(
        self, canvas: Canvas, values: NDArray[Any], lines: Ints, columns: Ints
    ) -> None:
        reach, side = (self.layout.cell_height - 2) // 4, self.layout.cell_width // 2
        for four, line, column in zip(
            values.tolist(), lines.tolist(), columns.tolist(), strict=True
        ):
            for move, value in enumerate(four):
                if not np.isnan(value):
                    text = short_number(value, min(side - 1, 5) if move % 2 else 5)
                    outer, centred = side - (len(text) < side - 1), -(len(text) // 2)
                    left = (centred, outer + 1 - len(text), centred, -outer)[move]
                    canvas.write(line + MOVES[move][0] * reach, column + left, text)

    def _badges(self, canvas: Canvas, tiles: NDArray[np.uint8]) -> None:
        """Glyphs for cells smaller than a character, which hide the other half of it."""
        inks = [Ink.START, Ink.GOAL]
        if self.palette.grey:
            inks = [Ink.MUD, Ink.CLIFF, Ink.PIT, Ink.GUARD, *inks]
        middles = np.zeros(self.window.width, np.bool_)
        middles[self.window.columns] = True
        for ink in inks:
            y, x = np.nonzero((tiles == ink.value) & middles & self.window.in_cell)
            canvas.put((y // 2, x), ord(self.palette.glyphs[ink]), ground=ink)

    def _cursor_glyphs(self, canvas: Canvas, cursor: Cell, pixels: NDArray[np.uint8]) -> None:
        y, x = self.window.pixels(np.array([cursor]))
        if not len(y):
            return
        line, column, side = int(y[0]) // 2, int(x[0]), self.layout.cell_width // 2
        if 3 <= self.layout.cell_width < 11:
            canvas.write(line, column - side, "[")
            canvas.write(line, column + side, "]")
        elif self.layout.overview or (self.palette.poor and self.layout.cell_width < 3):
            canvas.put(
                (y // 2, x + self.layout.roomy * (column + 1 < self.window.width)),
                ord("+"),
                ground=pixels[y, x],
            )
