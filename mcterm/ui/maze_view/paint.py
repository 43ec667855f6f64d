"""Paints a scene as an array of characters, each with its text and ground ink.

Colour goes on first, in pixels. Pairs of pixels become half-block characters, and glyphs go on top.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Cell, Tile
from mcterm.ui.look import Ink, Palette
from mcterm.ui.maze_view.canvas import Canvas, codes
from mcterm.ui.maze_view.cells import Cells
from mcterm.ui.maze_view.layout import Ints
from mcterm.ui.maze_view.minimap import Minimap
from mcterm.ui.maze_view.paths import path_sides
from mcterm.ui.maze_view.scene import Scene, as_array
from mcterm.ui.maze_view.window import Window

_TRAIL_SHOWN, _TRAIL_BRIGHT = 4096, 8
PLACED = "◎"

# Indexed by the sides that a line leaves through: up 1, right 2, down 4, left 8.
_THIN_LINES, _HEAVY_LINES = codes("·╵╶╰╷│╭├╴╯─┴╮┤┬┼"), codes("•╹╺┗╻┃┏┣╸┛━┻┓┫┳╋")
# Paths stop at these, whose colours must stay whole.
_SOLID = (Tile.WALL, Tile.START, Tile.GOAL, Tile.PIT, Tile.CLIFF, Tile.KEY, Tile.DOOR, Ink.NONE)

Pixels = NDArray[np.uint8]


def paint(window: Window, scene: Scene, palette: Palette) -> Canvas:
    canvas = _Painter(window, scene, palette).paint()
    if minimap := Minimap.of(window):
        minimap.draw(canvas, scene)
    return canvas


class _Painter:
    def __init__(self, window: Window, scene: Scene, palette: Palette) -> None:
        self.window, self.scene, self.palette = window, scene, palette
        self.layout = window.layout
        self.trail = as_array(scene.trail[-_TRAIL_SHOWN:])
        self.route = as_array(scene.route)
        self.tiles = window.tiles
        self.movers: list[tuple[Cell, int]] = []
        if scene.guards is not None:
            self.tiles = np.where(self.tiles == Tile.GUARD.value, np.uint8(Tile.FLOOR), self.tiles)
            self.movers += [
                ((row, col), Tile.GUARD) for row, col in as_array(scene.guards).tolist()
            ]
        if scene.robot is not None:
            self.movers.append((scene.robot, Ink.ROBOT))

    def paint(self) -> Canvas:
        scene, pixels = self.scene, self._ground()
        canvas = self._in_cells(pixels) if self.layout.roomy else self._in_pixels(pixels)
        if self.layout.roomy or self.palette.poor or self.layout.overview:
            for cell, ink in self.movers:
                self._badge(canvas, cell, self.palette.glyphs[ink], ink)
        if scene.placed is not None and scene.placed != scene.robot:
            self._badge(canvas, scene.placed, PLACED, Ink.TRAIL)
        if scene.cursor is not None:
            self._cursor_glyphs(canvas, scene.cursor, pixels)
        return canvas

    def _badge(self, canvas: Canvas, cell: Cell, glyph: str, ground: int) -> None:
        y, x = self.window.pixels(np.array([cell]))
        canvas.put((y // 2, x), ord(glyph), ground=ground)

    def _ground(self) -> Pixels:
        window, scene = self.window, self.scene
        pixels = self.tiles.copy()
        floor = pixels == Tile.FLOOR.value
        if scene.walked is not None:
            pixels[floor & window.highest(scene.walked)] = Ink.WALKED
        if scene.dimmed is not None:
            pixels[floor & window.highest(scene.dimmed)] = Ink.DIMMED
        if scene.heat is not None:
            values = window.highest(scene.heat)
            if self.layout.overview:
                floor |= self.tiles == Tile.WALL.value
            known = floor & ~np.isnan(values)
            pixels[known] = self.palette.heat_inks(values[known], scene.scale)
        return pixels

    def _in_pixels(self, pixels: Pixels) -> Canvas:
        """For cells that are smaller than a character."""
        window, palette = self.window, self.palette
        free = np.isin(self.tiles, (Tile.FLOOR, Tile.MUD))
        if self.layout.overview:
            free |= self.tiles == Tile.WALL.value

        def where(cells: Ints) -> tuple[Ints, ...]:
            return np.nonzero(free & (path_sides(window, cells, in_characters=False) > 0))

        ground = pixels.copy()
        if len(self.trail):
            passed = where(self.trail)
            pixels[passed] = palette.trodden[pixels[passed]]
            pixels[where(self.trail[-_TRAIL_BRIGHT:])] = Ink.TRAIL
        if len(self.route):
            taken = where(self.route)
            pixels[taken] = palette.routed[ground[taken]]
        for cell, ink in self.movers:
            pixels[window.area(cell)] = ink
        self._highlights(pixels)
        canvas = Canvas(pixels, palette)
        if palette.poor or self.layout.overview:
            self._tile_badges(canvas)
        return canvas

    def _in_cells(self, pixels: Pixels) -> Canvas:
        window, palette = self.window, self.palette
        cells = Cells(window, self.tiles, self.scene, palette)
        if cells.is_split:
            is_heat = pixels >= Ink.HEAT.value
            pixels[is_heat] = palette.shaded[pixels[is_heat]]
        free = ~np.isin(self.tiles, _SOLID) & ~cells.draw_shapes(pixels, self.movers)
        self._highlights(pixels)
        if palette.ascii_only and window.maze.walls is None:
            # With no half blocks, whole characters give cleaner edges.
            pixels[1::2] = pixels[::2]
        canvas = Canvas(pixels, palette)
        # A line in a character that is only half free would cut a notch in the other half.
        free = free[::2] & free[1::2]

        def line(path: Ints, glyphs: NDArray[Any], ink_on: NDArray[Any]) -> None:
            if len(path) and not cells.is_split:
                sides = path_sides(window, path, in_characters=True, shift=cells.shift)
                at = np.nonzero(free & (sides > 0))
                canvas.put(at, glyphs[sides[at] & 15], text=ink_on[canvas.ground[at]])

        line(self.trail, _THIN_LINES, palette.trail_on)
        is_small = self.layout.cell_width < 5
        if is_small:  # The newest moves would be lost under the arrows.
            cells.draw_arrows(canvas, np.ones_like(cells.taken))
            line(self.trail[-_TRAIL_BRIGHT:], _THIN_LINES, palette.trail_on)
        line(self.route, codes("*" * 16) if palette.ascii_only else _HEAVY_LINES, palette.route_on)
        cells.draw_arrows(canvas, cells.wrong if is_small else cells.off_route(self.route))
        cells.draw_signs(canvas)
        cells.draw_wrong(canvas)
        cells.draw_numbers(canvas)
        if self.scene.robot is not None:
            cells.draw_robot(canvas, self.scene.robot)
        return canvas

    def _highlights(self, pixels: Pixels) -> None:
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
        if scene.cursor is not None:
            on_wall = window.maze.tiles[scene.cursor] == Tile.WALL
            pixels[window.area(scene.cursor)] = Ink.CURSOR_ON_WALL if on_wall else Ink.CURSOR
            if scene.cursor_side is not None and not self.layout.overview:
                side = window.side(scene.cursor, scene.cursor_side)
                is_wall = window.tiles[side] == Tile.WALL.value
                pixels[side] = np.where(is_wall, Ink.CURSOR_ON_WALL, Ink.WRONG)

    def _tile_badges(self, canvas: Canvas) -> None:
        """Glyphs for cells smaller than a character, which hide the other half of it."""
        tiles = [Tile.START, Tile.GOAL]
        if self.palette.grey:
            tiles = [*(tile for tile in Tile if tile in self.palette.glyphs), *tiles]
        middles = np.zeros(self.window.width, np.bool_)
        middles[self.window.columns] = True
        for tile in tiles:
            y, x = np.nonzero((self.tiles == tile.value) & middles & self.window.in_cell)
            canvas.put((y // 2, x), ord(self.palette.glyphs[tile]), ground=tile)

    def _cursor_glyphs(self, canvas: Canvas, cursor: Cell, pixels: Pixels) -> None:
        y, x = self.window.pixels(np.array([cursor]))
        width = self.layout.cell_width
        if self.layout.roomy and 3 <= width < 9:
            canvas.write(y // 2, x - width // 2, ["["] * len(y))
            canvas.write(y // 2, x + width // 2, ["]"] * len(y))
        elif self.layout.overview or (self.palette.poor and width < 9):
            beside = np.minimum(x + self.layout.roomy, self.window.width - 1)
            canvas.put((y // 2, beside), ord("+"), ground=pixels[y, x])
