"""The edits that can be made on the live heatmap: walls, and where the start and the goal are."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mcterm.maze import edit
from mcterm.maze.model import MOVES, Cell, Maze, Tile
from mcterm.maze.route import survey

_MOVABLE = (Tile.GOAL, Tile.EXIT, Tile.START)
# A survey of a large maze takes a moment, so the search for a place to block is bounded.
_MOST_TRIES, _MOST_CELLS_SURVEYED = 60, 4_000_000


def toggle_wall(maze: Maze, cell: Cell, side: int) -> Maze:
    """Drop or lift the block in `cell`, or in a maze of thin walls the wall on that side of it."""
    return Stroke(maze, cell, side, walls_only=True).reach(cell)


def move_goal(maze: Maze, to: Cell) -> Maze:
    """Bring the nearest goal to a floor cell."""
    if not (goals := maze.goals):
        return maze
    nearest = goals[int(abs(np.subtract(goals, to)).sum(axis=1).argmin())]
    return _move(maze, nearest, to)


def side_towards(here: Cell, there: Cell) -> int | None:
    step = there[0] - here[0], there[1] - here[1]
    return MOVES.index(step) if step in MOVES else None


def block_route(maze: Maze, route: list[Cell]) -> Maze | None:
    """The maze with a wall across `route` that leaves a way round: a longer one, if it can.

    If that route does not arrive, the wall goes across the shortest one.
    """
    found = survey(maze)
    if not route or route[-1] not in maze.goals:
        route = found.route or []
    middle, fallback = len(route) / 2, None
    places = sorted(range(len(route) - 1), key=lambda index: abs(index - middle))
    tries = int(np.clip(_MOST_CELLS_SURVEYED // maze.tiles.size, 3, _MOST_TRIES))
    shortest = found.shortest or 0
    for index in places[:: len(places) // tries + 1]:
        side = side_towards(route[index], route[index + 1])
        if side is None and maze.walls is not None:
            continue
        blocked = toggle_wall(maze, route[index], side or 0)
        if blocked is not maze and (length := survey(blocked).shortest) is not None:
            if length > shortest:
                return blocked
            fallback = fallback or blocked
    return fallback


class Stroke:
    """One drag of the mouse. Where it begins decides whether it drops, lifts or moves."""

    def __init__(self, maze: Maze, cell: Cell, side: int, *, walls_only: bool = False) -> None:
        self._first = self._maze = maze
        self.origin = self._last = cell
        self._side = side
        self.is_moving = not walls_only and maze.tiles[cell] in _MOVABLE
        self._is_thin = maze.walls is not None and maze.tiles[cell] != Tile.WALL
        is_wall = (
            edit.has_wall(maze, cell, side) if self._is_thin else maze.tiles[cell] == Tile.WALL
        )
        self._drops = not is_wall

    def reach(self, cell: Cell) -> Maze:
        """The maze once the pointer has got to there."""
        if self.is_moving:
            moved = _move(self._first, self.origin, cell)
            if moved is not self._first or cell == self.origin:
                self._maze = moved
        elif self._is_thin:
            # The wall runs on along the line where it began, however the hand wavers.
            end = (self.origin[0], cell[1]) if self._side % 2 == 0 else (cell[0], self.origin[1])
            cells = edit.line(self.origin, end)
            self._maze = edit.set_walls(self._maze, cells, self._side, self._drops)
        else:
            old, new = (Tile.FLOOR, Tile.WALL) if self._drops else (Tile.WALL, Tile.FLOOR)
            self._maze = edit.paint(self._maze, edit.line(self._last, cell), new, over=(old,))
        self._last = cell
        return self._maze


def _move(maze: Maze, cell: Cell, to: Cell) -> Maze:
    """Move the tile in `cell`, and those like it that touch it as far as they land on floor."""
    old = np.argwhere(_group(maze, cell))
    tiles = maze.tiles.copy()
    tiles[tuple(old.T)] = Tile.FLOOR
    if to == cell or tiles[to] != Tile.FLOOR:
        return maze
    new = old + np.subtract(to, cell)
    new = new[((new >= 0) & (new < tiles.shape)).all(axis=1)]
    landed = tuple(new[tiles[tuple(new.T)] == Tile.FLOOR].T)
    tiles[landed] = maze.tiles[cell]
    numbers = None if maze.numbers is None else maze.numbers.copy()
    if numbers is not None:
        numbers[landed] = maze.number(cell)
    return replace(maze, tiles=tiles, numbers=numbers)


def _group(maze: Maze, cell: Cell) -> NDArray[np.bool_]:
    from scipy.ndimage import label

    alike = maze.tiles == maze.tiles[cell]
    if maze.numbers is not None:
        alike &= maze.numbers == maze.number(cell)
    groups = label(alike)[0]
    return np.asarray(groups == groups[cell])
