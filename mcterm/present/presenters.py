"""How each kind of world is shown. Nothing else in the program asks what kind a world is."""

from collections.abc import Callable
from functools import singledispatch
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from mcterm.maze.labels import symbols
from mcterm.maze.model import ARROWS, Tile
from mcterm.present.blackjack import strategy_text
from mcterm.present.plain import can_draw, maze_picture
from mcterm.run.snapshot import Snapshot
from mcterm.world.blackjack import BlackjackWorld
from mcterm.world.maps import Map
from mcterm.world.model import World

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.colors import Normalize
    from matplotlib.figure import FigureBase

Painter = Callable[["FigureBase", Snapshot, "Normalize"], "list[Artist]"]


class Presenter:
    """For a world with nothing to draw, whose charts tell its story."""

    view: Literal["charts", "map", "cards"] = "charts"  # the app's widget for it
    progress = "length"  # the column of the history that shows it learning
    tallness = 1.0  # of its picture, against the width

    def fields(self, snapshot: Snapshot) -> dict[str, Any]:
        """What it adds to `train --json`."""
        return {}

    def text(self, snapshot: Snapshot, *, ascii_only: bool) -> str:
        """The greedy policy, for `train`'s summary."""
        return ""

    def painter(self) -> Painter | None:
        """What draws it in a Matplotlib figure, and returns what a legend should explain."""
        return None


class MapPresenter(Presenter):
    view = "map"

    def __init__(self, map: Map, *, has_goal: bool) -> None:
        self.map, self.tallness = map, map.maze.rows / map.maze.cols
        self.progress = "length" if has_goal else "return"

    def fields(self, snapshot: Snapshot) -> dict[str, Any]:
        arrows = np.frombuffer(ARROWS.encode(), np.uint8)
        tiles = symbols(self.map.maze).astype(np.uint8)
        moves = self._by_cell(snapshot, self._moves(snapshot))
        rows = np.where(moves >= 0, arrows[moves], tiles)
        path = self.map.cells(snapshot.path).tolist()
        return {"path": path, "policy": [row.tobytes().decode() for row in rows]}

    def text(self, snapshot: Snapshot, *, ascii_only: bool) -> str:
        """Where moves slip there is no one route, so the whole policy is drawn."""
        maze, table = self.map.maze, snapshot.task.world.table
        if not can_draw(maze) or table is None or table.deterministic or self.map.accelerations:
            route = [(row, col) for row, col in self.map.cells(snapshot.path).tolist()]
            return maze_picture(maze, route, ascii_only=ascii_only)
        arrows = "^>v<urdl" if ascii_only else "↑→↓←⇑⇒⇓⇐"
        moves = self._by_cell(snapshot, self._moves(snapshot) + 4 * snapshot.wrong)
        marks = {cell: arrows[moves[cell]] for cell in maze.find(Tile.FLOOR) if moves[cell] >= 0}
        picture = maze_picture(maze, [], marks, ascii_only=ascii_only)
        if set(arrows[4:]) & set(marks.values()):
            picture += (
                f"\n\n{' '.join(arrows[4:])} mark moves where the referee knows a better one."
            )
        return picture

    def painter(self) -> Painter:
        from mcterm.present.maps import draw_map

        return draw_map

    def _moves(self, snapshot: Snapshot) -> Any:
        return np.array([*self.map.directions, -1]).take(snapshot.policy, mode="clip")

    def _by_cell(self, snapshot: Snapshot, by_state: Any) -> Any:
        """Each cell shows its first variant in which the robot can be there, or else -1."""
        states, variant = len(snapshot.policy), self.map.variant
        last_first = slice(states) if variant is None else np.argsort(-variant[:states])
        grid = np.full(self.map.maze.tiles.shape, -1, np.int8)
        grid.flat[self.map.place[last_first]] = by_state[last_first]
        return np.where(self.map.has_choice, grid, -1)


class BlackjackPresenter(Presenter):
    view, progress = "cards", "return"

    def text(self, snapshot: Snapshot, *, ascii_only: bool) -> str:
        marked = snapshot.policy.astype(int) + 2 * snapshot.wrong
        return strategy_text(snapshot.task.world.arrange(marked, -1))

    def painter(self) -> Painter:
        from mcterm.present.maps import draw_hands

        return draw_hands


@singledispatch
def presenter_of(world: World) -> Presenter:
    return MapPresenter(world.map, has_goal=world.has_goal) if world.map else Presenter()


presenter_of.register(BlackjackWorld, lambda _: BlackjackPresenter())
