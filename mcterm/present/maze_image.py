"""A maze as an array of pixels, quick enough to make a frame of video for every move."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from mcterm.maze.labels import labels
from mcterm.maze.model import Cell, Maze, Tile, wall_lines
from mcterm.present.tile_styles import TILE_STYLES, MazeLook

_SIDE, _LARGEST_CELL, _ROOM_FOR_LETTERS = 512, 64, 12
_ROBOT, _FLOOR = "#ff2d95", "#eceef2"
_INK = TILE_STYLES[Tile.WALL].light


class MazeImage:
    def __init__(self, maze: Maze) -> None:
        # Video encoders want an even width and height.
        size = self._size = int(np.clip(_SIDE // max(maze.tiles.shape), 2, _LARGEST_CELL)) // 2 * 2
        colours = {tile: style.light for tile, style in TILE_STYLES.items()}
        colours |= {Tile.FLOOR: _FLOOR, Tile.GUARD: _FLOOR}
        palette = np.array([ImageColor.getrgb(colours[tile]) for tile in Tile], np.uint8)
        tiles = MazeLook(maze).tiles
        pixels = palette[tiles].repeat(size, axis=0).repeat(size, axis=1)
        if size >= _ROOM_FOR_LETTERS:
            pixels[::size] = pixels[::size] * 0.9
            pixels[:, ::size] = pixels[:, ::size] * 0.9
        self._backdrop = Image.fromarray(pixels)
        pen = ImageDraw.Draw(self._backdrop)
        if maze.walls is not None:
            for lines, way in zip(wall_lines(maze.walls), ((size, 0), (0, size)), strict=True):
                for y, x in (np.argwhere(lines) * size).tolist():
                    pen.line((x, y, x + way[0], y + way[1]), _INK, max(1, size // 8))
        if size >= _ROOM_FOR_LETTERS:
            texts = labels(maze)
            for row, col in np.argwhere(~np.isin(maze.tiles, (Tile.WALL, Tile.GUARD))).tolist():
                if (text := str(texts[row, col])) != Tile.FLOOR.symbol:
                    font = ImageFont.load_default(size * min(0.55, 1.4 / len(text)))
                    ink = _INK if palette[tiles[row, col]].mean() > 110 else "white"
                    pen.text(((col + 0.5) * size, (row + 0.5) * size), text, ink, font, "mm")

    def frame(self, robot: Cell, guards: Sequence[Cell]) -> NDArray[np.uint8]:
        image, size = self._backdrop.copy(), self._size
        pen, radius = ImageDraw.Draw(image), max(2, 0.36 * size)
        guard_colour = TILE_STYLES[Tile.GUARD].light
        for cell, shape, colour in (
            *((guard, pen.rectangle, guard_colour) for guard in guards),
            (robot, pen.ellipse, _ROBOT),
        ):
            y, x = (cell[0] + 0.5) * size, (cell[1] + 0.5) * size
            shape((x - radius, y - radius, x + radius, y + radius), colour)
        return np.array(image)
