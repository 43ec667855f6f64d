"""The inset that shows the heat of the whole maze, and where a zoomed view lies in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from textual.geometry import Region

from mcterm.maze.model import Cell, Tile
from mcterm.ui.look import Ink
from mcterm.ui.maze_view.canvas import Canvas
from mcterm.ui.maze_view.scene import Scene
from mcterm.ui.maze_view.window import Window


@dataclass(frozen=True)
class Minimap:
    window: Window
    # In characters, with a frame one pixel thick.
    region: Region

    @classmethod
    def of(cls, window: Window) -> "Minimap | None":
        """None if the whole maze is in view, or there is no room."""
        x, y = window.layout.x.length, window.layout.y.length
        if window.layout.fits(window.width, window.height) or min(window.width, window.height) < 12:
            return None
        scale = (min(window.width // 3, window.height, 36) - 2) / max(x, y, 1)
        width, height = max(2, round(x * scale)) + 2, max(1, int(y * scale / 2)) + 1
        # Keep to the side with more maze beyond it, so that panning uncovers what is beneath.
        left = 0 if 2 * window.left + window.width > x + 1 else window.width - width
        top = 0 if 2 * window.top + 2 * window.height > y + 1 else window.height - height
        return cls(window, Region(left, top, width, height))

    def cell_at(self, x: int, y: int) -> Cell:
        maze, region = self.window.maze, self.region
        down, right = (y - region.y + 0.5) / region.height, (x - region.x + 0.5) / region.width
        return int(down * maze.rows), int(right * maze.cols)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        window, maze = self.window, self.window.maze
        pixels = np.full((2 * self.region.height, self.region.width), Tile.WALL, np.uint8)
        inner = pixels[1:-1, 1:-1]

        def pixel(row: int, col: int) -> Cell:
            return row * inner.shape[0] // maze.rows, col * inner.shape[1] // maze.cols

        top, left = pixel(window.ys.cell[0], window.xs.cell[0])
        bottom, right = pixel(window.ys.cell[-1], window.xs.cell[-1])
        inner[:] = Tile.FLOOR
        if scene.walked is not None:
            inner[_highest(scene.walked, inner.shape)] = Ink.WALKED
        if scene.heat is not None:
            heat = _highest(scene.heat, inner.shape)
            known = ~np.isnan(heat)
            inner[known] = canvas.palette.heat_inks(heat[known], scene.scale)
        for y, x in ((top, left), (top, right), (bottom, left), (bottom, right)):
            inner[y, max(left, x - 1) : min(right, x + 1) + 1] = Ink.WHITE
            inner[max(top, y - 1) : min(bottom, y + 1) + 1, x] = Ink.WHITE
        for goal in window.goals:
            inner[pixel(*goal)] = Tile.GOAL
        if scene.robot is not None:
            inner[pixel(*scene.robot)] = Ink.ROBOT
        canvas.paste(Canvas(pixels, canvas.palette), *self.region.offset)


def _highest(grid: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """For each pixel, the highest of four cells in it, since any one may well be a wall."""
    rows, cols = (
        np.minimum((np.arange(pixels) * cells // pixels)[:, None] + (0, 1), cells - 1)
        for pixels, cells in zip(shape, grid.shape, strict=True)
    )
    return np.asarray(np.fmax.reduce(grid[rows[:, None, :, None], cols[:, None]], axis=(2, 3)))
