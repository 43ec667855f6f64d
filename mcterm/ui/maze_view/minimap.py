"""The inset that shows where a zoomed view lies in the whole maze."""

from dataclasses import dataclass

import numpy as np
from textual.geometry import Region

from mcterm.maze.model import Cell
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
        scale = (min(window.width, 2 * window.height, 80) // 4 - 2) / max(x, y, 1)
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
        pixels = np.full((2 * self.region.height, self.region.width), Ink.WALL, np.uint8)
        inner = pixels[1:-1, 1:-1]

        def pixel(row: int, col: int) -> Cell:
            return row * inner.shape[0] // maze.rows, col * inner.shape[1] // maze.cols

        top, left = pixel(window.ys.cell[0], window.xs.cell[0])
        bottom, right = pixel(window.ys.cell[-1], window.xs.cell[-1])
        inner[:] = Ink.FLOOR
        inner[top : bottom + 1, left : right + 1] = Ink.WHITE
        if scene.robot is not None:
            inner[pixel(*scene.robot)] = Ink.ROBOT
        canvas.paste(Canvas(pixels, canvas.palette), *self.region.offset)
