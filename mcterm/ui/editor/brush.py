"""What the editor's brushes and tools do to a maze."""

from typing import Literal

from mcterm.maze import edit
from mcterm.maze.labels import tile_label
from mcterm.maze.model import DOWN, MOVE_NAMES, RIGHT, UP, Cell, Maze, Tile

Brush = Tile | Literal["thin wall", "wind"]
Tool = Literal["pen", "line", "rectangle", "filled"]

THIN_WALL: Literal["thin wall"] = "thin wall"
WIND: Literal["wind"] = "wind"
_TILES = (Tile.FLOOR, Tile.START, Tile.GOAL, Tile.PIT, Tile.CLIFF, Tile.MUD, Tile.GUARD)
# The brushes for the rules of format 2, by their keys.
RULE_BRUSHES: dict[str, Brush] = {
    "e": Tile.EXIT,
    "b": Tile.BONUS,
    "k": Tile.KEY,
    "D": Tile.DOOR,
    "j": Tile.JUMP,
    "o": Tile.ONE_WAY,
    "i": WIND,
}
# What the number of each of those brushes is.
PAYING: tuple[Brush, ...] = (Tile.EXIT, Tile.BONUS, Tile.JUMP)
LETTERED: tuple[Brush, ...] = (Tile.KEY, Tile.DOOR)
POINTING: tuple[Brush, ...] = (Tile.ONE_WAY, WIND)


def brushes(maze: Maze) -> tuple[Brush, ...]:
    """In the order of their number keys. The first is the maze's usual kind of wall."""
    return (Tile.WALL, *_TILES) if maze.walls is None else (THIN_WALL, *_TILES, Tile.WALL)


def name_of(brush: Brush, number: float | None = None) -> str:
    """Such as "wall", or with its number "exit +10", "door A" and "wind up"."""
    name = brush.noun if isinstance(brush, Tile) else brush
    if number is None or brush not in RULE_BRUSHES.values():
        return name
    if brush in POINTING or not isinstance(brush, Tile):
        return f"{name} {MOVE_NAMES[int(number)]}"
    if brush == Tile.BONUS and number < 0:
        name = "cost"
    return f"{name} {tile_label(Tile.EXIT if brush in PAYING else brush, number)}"


def describe_cell(maze: Maze, cell: Cell) -> str:
    tile, jump = Tile(maze.tiles[cell]), maze.jumps.get(cell)
    words = name_of(tile, jump.reward if jump else maze.number(cell))
    if jump:
        words += f" to {jump.to[0]},{jump.to[1]}"
    for wind, index, ways in ((maze.wind_up, 1, "up down"), (maze.wind_right, 0, "right left")):
        if wind and (strength := wind[cell[index]]):
            words += f", wind {abs(strength)} {ways.split()[strength < 0]}"
    return words


def draw(
    maze: Maze,
    brush: Brush,
    tool: Tool,
    first: Cell,
    last: Cell,
    *,
    side: int | None = None,
    erase: bool = False,
    number: float | None = None,
) -> Maze:
    """Draw one stroke. A line of thin walls runs straight, along `side` of its first cell."""
    if brush == WIND:
        return _blow(maze, first, last, int(number or 0))
    if brush == Tile.JUMP and not erase:
        can_land = first != last and maze.tiles[last] != Tile.WALL
        return edit.set_jump(maze, first, last, number) if can_land else maze
    if not isinstance(brush, Tile):
        if tool in ("pen", "line"):
            if side is None:
                upright = abs(last[0] - first[0]) > abs(last[1] - first[1])
                side = RIGHT if upright else DOWN
            end = (first[0], last[1]) if side in (UP, DOWN) else (last[0], first[1])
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
    over = [tile for tile in Tile if tile not in spared]
    return edit.paint(maze, cells, brush, over, number or 0)


def _blow(maze: Maze, first: Cell, last: Cell, direction: int) -> Maze:
    """One more in each column that the stroke spans, or for a side wind in each row."""
    axis = int(direction in (UP, DOWN))
    low, high = sorted((first[axis], last[axis]))
    for line in range(low, high + 1):
        maze = edit.add_wind(maze, (0, line) if axis else (line, 0), direction)
    return maze
