"""What the editor's brushes and tools do to a maze."""

from typing import Literal

from mcterm.maze import edit
from mcterm.maze.model import Cell, Maze, Tile

Brush = Tile | Literal["thin wall"]
Tool = Literal["pen", "line", "rectangle", "filled"]

THIN_WALL: Literal["thin wall"] = "thin wall"
_TILES = (Tile.FLOOR, Tile.START, Tile.GOAL, Tile.PIT, Tile.CLIFF, Tile.MUD, Tile.GUARD)


def brushes(maze: Maze) -> tuple[Brush, ...]:
    """In the order of their number keys. The first is the maze's usual kind of wall."""
    return (Tile.WALL, *_TILES) if maze.walls is None else (THIN_WALL, *_TILES, Tile.WALL)


def name_of(brush: Brush) -> str:
    return brush.name.lower() if isinstance(brush, Tile) else brush


def draw(
    maze: Maze,
    brush: Brush,
    tool: Tool,
    first: Cell,
    last: Cell,
    *,
    side: int | None = None,
    erase: bool = False,
) -> Maze:
    """Draw one stroke. A line of thin walls runs straight, along `side` of its first cell."""
    if not isinstance(brush, Tile):
        if tool in ("pen", "line"):
            if side is None:
                upright = abs(last[0] - first[0]) > abs(last[1] - first[1])
                side = edit.RIGHT if upright else edit.DOWN
            end = (first[0], last[1]) if side in (edit.UP, edit.DOWN) else (last[0], first[1])
            return edit.set_walls(maze, edit.line(first, end), side, not erase)
        if tool == "filled":
            maze = edit.set_inner_walls(maze, edit.block(first, last), True)
        return edit.enclose(maze, first, last)

    cells: edit.Path | edit.Block
    if tool == "filled":
        cells = edit.block(first, last)
    else:
        cells = edit.outline(first, last) if tool == "rectangle" else edit.line(first, last)
    if erase:
        return edit.paint(maze, cells, Tile.FLOOR, over=(brush,))
    if brush == Tile.FLOOR:
        # The floor brush also clears the thin walls that it passes through.
        if isinstance(cells, tuple):
            maze = edit.set_inner_walls(maze, cells, False)
        else:
            maze = edit.carve(maze, cells)
    # A stroke passes over starts and goals. It takes a single dab to replace one.
    spared = () if first == last else (Tile.START, Tile.GOAL)
    return edit.paint(maze, cells, brush, over=[tile for tile in Tile if tile not in spared])
