"""From a snapshot and a walk to what the maze view draws, and to what its legend names."""

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.model import Cell, Maze, Tile
from mcterm.present.tile_styles import WIND_SIGNS
from mcterm.run.snapshot import Snapshot
from mcterm.ui.look import Ink
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.maze_view.cells import shows_exact
from mcterm.ui.maze_view.legend import Entry
from mcterm.ui.maze_view.paint import PLACED
from mcterm.world.maps import Map, States

_LONGEST_TRAIL = 4096
# The layers whose colour stands for an amount that is worth reading.
_NUMBERED = ("value", "actions", "spread", "error")
_NAMED_BY_SIGN: dict[Tile, list[Entry]] = {
    Tile.EXIT: [(Tile.GOAL, "", "exit"), (Tile.PIT, "", "losing exit")],
    Tile.BONUS: [(Tile.BONUS, "+ ", "bonus"), (Tile.MUD, "- ", "cost")],
    Tile.JUMP: [(Tile.JUMP, "A ", "jumps to a")],
}


def map_of(snapshot: Snapshot) -> Map:
    map = snapshot.task.world.map
    assert map is not None
    return map


def cell_of(map: Map, state: int) -> Cell:
    row, col = map.cells([state])[0].tolist()
    return row, col


def robot_state(snapshot: Snapshot, states: States) -> int:
    """Where the walk has got to, or with none a start."""
    table = snapshot.task.world.table
    return int(states[-1] if len(states) else 0 if table is None else table.starts[0])


def robot_variant(snapshot: Snapshot, states: States) -> int:
    return map_of(snapshot).variant_of(robot_state(snapshot, states))


class SceneMaker:
    """It remembers where the robot has been, so that a frame costs no more as a walk grows."""

    def __init__(self) -> None:
        self._walked = np.zeros((0, 0), np.bool_)
        self._snapshot: Snapshot | None = None
        self._moves = 0

    def make(
        self, snapshot: Snapshot, states: States, layer: str, move: int | None
    ) -> tuple[Scene, Maze]:
        map, table = map_of(snapshot), snapshot.task.world.table
        here, variant = robot_state(snapshot, states), robot_variant(snapshot, states)
        heat, by_move = snapshot.grid(layer, variant), None
        if layer == "actions" and move is not None and map.directions:
            heat = heat[..., move]
        elif layer == "actions":
            heat, by_move = snapshot.grid("value", variant), heat if map.directions else None
        is_placed = table is not None and len(states) > 0 and states[0] not in table.starts
        scene = Scene(
            heat=heat,
            numbers=layer in _NUMBERED,
            walked=self._follow(snapshot, states),
            action_heat=by_move,
            policy=snapshot.arrows(variant),
            trail=map.cells(states[-_LONGEST_TRAIL:]),
            route=snapshot.route_cells if layer in ("value", "policy") else (),
            robot=cell_of(map, here),
            placed=cell_of(map, states[0]) if is_placed else None,
            guards=map.guards(here) or None,
        )
        return scene, map.maze_in(variant)

    def _follow(self, snapshot: Snapshot, states: States) -> NDArray[np.bool_]:
        map = map_of(snapshot)
        if snapshot is not self._snapshot or len(states) < self._moves:
            self._snapshot, self._moves = snapshot, 0
            self._walked = ~np.isnan(snapshot.grid("value"))
        self._walked.flat[map.place[np.asarray(states[self._moves :], np.intp)]] = True
        self._moves = len(states)
        return self._walked


def legend_entries(snapshot: Snapshot, scene: Scene, view: MazeView) -> list[Entry]:
    """What most needs explaining comes first, since a narrow legend leaves out the last."""
    layout, table = view.cell_layout, snapshot.task.world.table
    entries: list[Entry] = [(Ink.ROBOT, "", "robot")]
    if scene.guards is not None:
        entries.append((Tile.GUARD, "", "guard"))
    usual = (Tile.FLOOR, Tile.WALL, Tile.START, Tile.GOAL, Tile.GUARD)
    kinds = view.look.kinds
    for tile in kinds:
        if tile not in usual:
            entries += _NAMED_BY_SIGN.get(tile, [(tile, "", tile.noun)])
    if view.maze.is_windy:
        entries.append((Ink.NONE, WIND_SIGNS[0 if view.maze.wind_up else 1], "wind"))
    if Tile.GOAL in kinds:
        entries.append((Tile.GOAL, "", "goal"))
    if table is not None and snapshot.totals.episodes > snapshot.totals.start_episodes:
        entries.append((Ink.TRAIL, f"{PLACED} ", "placed"))
    if layout and layout.roomy and scene.wrong is not None:
        entries.append((Ink.WRONG, "! ", "not best"))
    if layout and shows_exact(layout) and scene.exact is not None:
        entries.append((Ink.NONE, "( )", "exact value"))
    return [
        *entries,
        (Ink.ROUTE, "", "route"),
        (Ink.WALKED, "", "walked"),
        (Tile.FLOOR, "", "unseen"),
        (Tile.START, "", "start"),
    ]
