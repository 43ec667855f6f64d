"""What is drawn in cells that have room for text: arrows, signs and numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import MOVES, Cell, Tile
from mcterm.ui.look import Ink, Palette
from mcterm.ui.maze_view.canvas import Canvas
from mcterm.ui.maze_view.layout import Ints, Layout
from mcterm.ui.maze_view.numbers import cell_numbers
from mcterm.ui.maze_view.scene import ARROWS, Scene
from mcterm.ui.maze_view.shapes import ARROW_SHAPES, LINES_FOR_SHAPES, radius_for, shape_pixels
from mcterm.ui.maze_view.window import Window

Mask = NDArray[np.bool_]

_LARGE_ARROWS = f"▲▶▼◀{ARROWS[4:]}"
_TILE_SHAPES = {Tile.GOAL: "diamond", Tile.PIT: "cross"}


def shows_exact(layout: Layout) -> bool:
    return layout.cell_lines >= LINES_FOR_SHAPES


class Cells:
    """The cells whose middle is in view. Each array has an entry for each of them."""

    def __init__(
        self, window: Window, tiles: NDArray[np.uint8], scene: Scene, palette: Palette
    ) -> None:
        self.window, self.layout, self.scene, self.palette = window, window.layout, scene, palette
        self.rows, self.cols = (
            each.ravel() for each in np.broadcast_arrays(window.rows[:, None], window.cols)
        )
        self.lines, self.columns = (
            each.ravel() for each in np.broadcast_arrays(window.lines[:, None], window.columns)
        )
        self.tiles = tiles[2 * self.lines, self.columns]
        self.ends = np.isin(self.tiles, list(_TILE_SHAPES))
        self.heat = self._of(scene.heat, np.nan)
        self.is_split = scene.action_heat is not None and self.layout.cell_lines >= 2
        self.moves = self._of(scene.policy, -1)
        self.wrong = self._of(scene.wrong, False) & (self.moves >= 0)
        self.has_shapes = self.layout.cell_lines >= LINES_FOR_SHAPES and not palette.poor
        self.radius = radius_for(self.layout.cell_lines)
        # In two lines, arrows and paths keep left and numbers right, so that none hides another.
        self.shift = -1 if scene.numbers and self.layout.cell_lines == 2 else 0
        # The start is on no path, so there its letter keeps the middle, with the arrow beside it.
        self._is_start = (self.tiles == Tile.START.value) & (self.shift != 0)
        self.taken = np.zeros(len(self.rows), np.bool_)  # by the robot or a guard

    def _of(self, grid: NDArray[Any] | None, missing: float) -> NDArray[Any]:
        return np.full(len(self.rows), missing) if grid is None else grid[self.rows, self.cols]

    def _is(self, cell: Cell) -> Mask:
        return np.asarray((self.rows == cell[0]) & (self.cols == cell[1]))

    def _shape(self, pixels: NDArray[np.uint8], shape: str, has: Mask) -> tuple[Any, Any]:
        return shape_pixels(shape, self.radius, self.lines[has], self.columns[has], pixels.shape)

    def draw_shapes(self, pixels: NDArray[np.uint8], movers: list[tuple[Cell, int]]) -> Mask:
        """Returns the pixels that it covered."""
        before, marked = pixels.copy(), self.palette.marked
        for cell, _ in movers:
            self.taken |= self._is(cell)
        if self.has_shapes:
            for tile, shape in _TILE_SHAPES.items():
                at = self._shape(pixels, shape, (self.tiles == tile.value) & ~self.taken)
                pixels[at] = marked[pixels[at]]
            for move, shape in enumerate(() if self.is_split else ARROW_SHAPES):
                has = (self.moves == move) & ~self.taken
                at = self._shape(pixels, shape, has)
                pixels[at] = marked[pixels[at]]
                pixels[self._shape(pixels, shape, has & self.wrong)] = Ink.WRONG
        for cell, ink in movers:
            if self.has_shapes and not self.is_split:
                pixels[self._shape(pixels, "disc", self._is(cell))] = ink
            elif self.layout.cell_lines < (3 if self.is_split else LINES_FOR_SHAPES):
                pixels[self.window.area(cell)] = ink
            else:  # A badge, which leaves the cell's colour and its numbers in view.
                own = self._is(cell)
                for line, column in zip(self.lines[own], self.columns[own], strict=True):
                    wide, tall = (1, 0) if self.is_split else (2, 1)
                    top, left = max(0, 2 * line - tall), max(0, column - wide)
                    pixels[top : 2 * line + 2 + tall, left : column + wide + 1] = ink
        return np.asarray(pixels != before)

    def _write(
        self,
        canvas: Canvas,
        has: Mask,
        texts: Any,
        down: int = 0,
        right: int | Ints = 0,
        **inks: Any,
    ) -> None:
        """`texts` is one for all, or one for each cell that `has` it."""
        if has.any():
            texts = [texts] * int(has.sum()) if isinstance(texts, str) else texts
            canvas.write(self.lines[has] + down, self.columns[has] + right, texts, **inks)

    def draw_arrows(self, canvas: Canvas, has: Mask) -> None:
        if self.is_split:
            return
        has = has & (self.moves >= (len(ARROW_SHAPES) if self.has_shapes else 0)) & ~self.taken
        if self.layout.cell_width < 5:  # There is room for a tile's glyph or an arrow.
            has &= self.tiles == Tile.FLOOR.value
        arrows = _LARGE_ARROWS if self.layout.cell_lines >= 3 else ARROWS
        self._write(
            canvas,
            has,
            [arrows[move] for move in self.moves[has]],
            right=np.where(self._is_start[has], 1, self.shift),
        )

    def off_route(self, route: Ints) -> Mask:
        """The cells whose arrow says something that the route's line does not."""
        if self.layout.cell_lines >= 3:
            return np.ones_like(self.taken)
        here, steps = route[:-1], np.diff(route, axis=0)
        place, cols = self.rows * self.window.maze.cols + self.cols, self.window.maze.cols
        said = np.zeros_like(self.taken)
        for move, step in enumerate(MOVES):
            leaving = here[(steps == step).all(axis=1)] @ (cols, 1)
            said |= (self.moves == move) & np.isin(place, leaving)
        return np.asarray(self.wrong | ~said | (self.tiles == Tile.START.value))

    def draw_signs(self, canvas: Canvas) -> None:
        """A tile's glyph is in the middle, unless an arrow needs that place."""
        layout, floor = self.layout, self.tiles == Tile.FLOOR.value
        if self.palette.grey and self.scene.heat is not None:
            is_blank = canvas.chars[self.lines, self.columns] == ord(" ")
            self._write(canvas, floor & np.isnan(self.heat) & is_blank, "·")
        aside = (self.moves >= 0) & (layout.cell_width >= 5) & ~self._is_start
        top, edge = (
            -((layout.cell_lines - 1) // 2),
            layout.cell_width // 2 - (layout.cell_width >= 9),
        )
        look = self.window.look
        signed = self._of(look.maze.tiles, 0) >= Tile.EXIT.value
        for cell in look.letters:
            signed |= self._is(cell)
        signs = np.full(len(signed), "", object)
        signs[signed] = [look.sign(cell) for cell in self._cells(signed)]
        signed = signs != ""
        for tile in np.flatnonzero(np.bincount(self.tiles)).tolist():
            if glyph := self.palette.glyphs.get(tile):
                # An exit has its payoff below its glyph, if there is a line for that.
                has = (self.tiles == tile) & (~signed | (tile in _TILE_SHAPES))
                self._write(canvas, has & aside, glyph, top, -edge)
                self._write(canvas, has & ~aside & ~self.taken, glyph)
        lengths = np.array([len(sign) for sign in signs], np.intp)
        ends = signed & self.ends
        fitting = ends & (lengths <= layout.cell_width)
        self._write(canvas, fitting, list(signs[fitting]), self._number_line)
        # Beside an arrow a sign has half a line, or the whole of the line above.
        room = np.where(aside & (top == 0), layout.cell_width // 2, layout.cell_width)
        for length in np.unique(lengths[signed & ~ends]).tolist():
            has = signed & ~ends & (lengths == length)
            for own, place in ((has & aside, (top, length // 2 - edge)), (has & ~aside, (0, 0))):
                self._write(
                    canvas,
                    own,
                    [
                        s if length <= r else s[0]
                        for s, r in zip(signs[own], room[own], strict=True)
                    ],
                    *place,
                )
        if look.maze.is_windy and layout.cell_width >= 3:
            has = self.tiles != Tile.WALL.value
            self._write(canvas, has, [look.wind_sign(cell) for cell in self._cells(has)], top, edge)

    def _cells(self, has: Mask) -> list[Cell]:
        return list(zip(self.rows[has].tolist(), self.cols[has].tolist(), strict=True))

    @property
    def _number_line(self) -> int:
        """How far below the middle it is."""
        lines = self.layout.cell_lines
        return (self.radius + 1) // 2 if lines >= LINES_FOR_SHAPES else int(lines > 1)

    def draw_wrong(self, canvas: Canvas) -> None:
        has = self.wrong & ~self.taken
        if self.has_shapes and not self.is_split:
            self._write(canvas, has, "!")
        elif not self.is_split:
            right = np.where(self._is_start[has], 1, self.shift)
            for aside in (0, 1):  # The arrow takes the colour of its mark.
                columns = np.clip(self.columns[has] + right + aside, 0, self.window.width - 1)
                at = self.lines[has], columns
                chars = ord("!") if aside else canvas.chars[at]
                canvas.put(at, chars, text=self.palette.wrong_on[canvas.ground[at]])

    def draw_numbers(self, canvas: Canvas) -> None:
        layout, scene = self.layout, self.scene
        if self.is_split:
            self._four_values(canvas)
            return
        if not scene.numbers or layout.cell_lines < 2:
            return
        width = min(layout.cell_width - (self.window.maze.walls is None), 7)
        below = self._number_line
        has = ~np.isnan(self.heat) & ~self.ends
        texts = cell_numbers(self.heat[has], scene.scale, width)
        is_centred = (self._is_start | self.taken)[has]
        self._write(canvas, has, texts, below, np.where(is_centred, 0, -self.shift))
        if scene.exact is not None and shows_exact(layout):
            exact = cell_numbers(self._of(scene.exact, np.nan)[has], scene.scale, width)
            exact = [
                f"({it})" if it and it != own else "" for it, own in zip(exact, texts, strict=True)
            ]
            line = below + 1 if below < layout.cell_lines // 2 else -below
            self._write(canvas, has, exact, line)

    def _four_values(self, canvas: Canvas) -> None:
        """Each move's value lies on the side that it leads to, in the colour of that value."""
        layout, scene, palette = self.layout, self.scene, self.palette
        values = np.where(self.ends[:, None], np.nan, self._of(scene.action_heat, np.nan))
        if layout.cell_width < 9:  # Only their colours fit, laid out as the arrow keys are.
            texts = [
                np.where(self.moves == move, _LARGE_ARROWS[move], ARROWS[move]).tolist()
                for move in range(len(MOVES))
            ]
            places = [(0, 0), (1, 1), (1, 0), (1, -1)] if layout.cell_lines < 3 else list(MOVES)
        else:
            room = min(layout.cell_width // 2 - 1, 6)
            numbers = cell_numbers(values.T.ravel(), scene.scale, room)
            width = max(map(len, numbers), default=0)
            texts = np.reshape([text.rjust(width) for text in numbers], (4, -1)).tolist()
            tall, gap = max(1, (layout.cell_lines - 1) // 3), 1 + (room > width)
            places = [(-tall, 0), (0, gap + width // 2), (tall, 0), (0, -gap - (width - 1) // 2)]
        for move, place in enumerate(places):
            has = ~np.isnan(values[:, move])
            own = [text for text, is_known in zip(texts[move], has, strict=True) if is_known]
            self._write(
                canvas, has, own, *place, ground=palette.heat_inks(values[has, move], scene.scale)
            )
        if layout.cell_lines >= 3:
            for has, inks in ((~self.wrong, {}), (self.wrong, {"ground": Ink.WRONG})):
                has = has & (self.moves >= 0) & ~self.taken
                self._write(canvas, has, [ARROWS[move] for move in self.moves[has]], **inks)

    def draw_robot(self, canvas: Canvas, robot: Cell) -> None:
        """It stands on its cell's arrow, so it carries one."""
        has = self._is(robot) & (self.moves >= 0)
        if self.layout.cell_width >= 5 and not self.is_split:
            self._write(canvas, has, [ARROWS[move] for move in self.moves[has]], right=1)
