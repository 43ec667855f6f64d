"""From a snapshot and a walk to what the maze view draws, and to what its legend names."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze import edit
from mcterm.maze.model import Cell, Maze, Tile
from mcterm.present.tile_styles import WIND_SIGNS
from mcterm.run.snapshot import Snapshot
from mcterm.ui.look import Ink
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.maze_view.cells import shows_exact
from mcterm.ui.maze_view.layout import Layout
from mcterm.ui.maze_view.legend import Entry
from mcterm.ui.maze_view.paint import PLACED
from mcterm.ui.maze_view.scene import ARROWS
from mcterm.world.maps import Map, States

_LONGEST_TRAIL, _MOST_JOINED = 4096, 200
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
    """It remembers what it can, so that a frame costs no more as a walk or a maze grows."""

    def __init__(self) -> None:
        self._snapshot: Snapshot | None = None
        self._grids: dict[object, NDArray[Any]] = {}
        self._moves = 0

    def make(
        self,
        snapshot: Snapshot,
        states: States,
        layer: str,
        move: int | None,
        layout: Layout | None,
    ) -> tuple[Scene, Maze]:
        """What cells have no room for in `layout` is not worked out."""
        if snapshot is not self._snapshot or len(states) < self._moves:
            self._snapshot, self._grids, self._moves = snapshot, {}, 0
        map, table, exact = map_of(snapshot), snapshot.task.world.table, snapshot.exact
        here, variant = robot_state(snapshot, states), robot_variant(snapshot, states)
        sheet = int(map.sheet_of(variant))
        is_placed = table is not None and len(states) > 0 and states[0] not in table.starts
        scene = Scene(
            heat=snapshot.grid("value" if layer in ("actions", "policy") else layer, variant),
            numbers=layer in _NUMBERED,
            walked=self._walked(snapshot, states),
            trail=_joined(map, map.cells(states[-_LONGEST_TRAIL:])),
            route=_joined(map, snapshot.route_cells) if layer in ("value", "policy") else (),
            robot=cell_of(map, here),
            placed=cell_of(map, states[0]) if is_placed else None,
            guards=map.guards(here) or None,
        )
        if map.aims and (layer == "policy" or layout is None or layout.roomy):
            arrows = self._kept(("arrows", variant), lambda: _arrows(snapshot, variant))
            scene = replace(scene, policy=arrows)
            if layer == "policy":
                scene = replace(scene, heat=np.where(arrows < 0, np.nan, arrows))
            if exact:
                scene = replace(
                    scene, wrong=self._kept(("wrong", variant), lambda: _wrong(snapshot, variant))
                )
        if layer == "actions" and map.directions:
            by_move = snapshot.grid(layer, variant)
            if move is None:
                scene = replace(scene, action_heat=by_move)
            else:
                scene = replace(scene, heat=by_move[..., move])
        if layer == "value" and exact and layout and shows_exact(layout):
            best = self._kept(
                ("exact", sheet), lambda: map.by_cell(exact.exact_q().max(axis=1), variant)
            )
            scene = replace(scene, exact=best)
        return scene, map.maze_in(variant)

    def _kept(self, key: object, work_out: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        if key not in self._grids:
            self._grids[key] = work_out()
        return self._grids[key]

    def _walked(self, snapshot: Snapshot, states: States) -> NDArray[np.bool_]:
        map = map_of(snapshot)

        def before() -> NDArray[np.bool_]:
            grid = np.zeros(map.maze.tiles.shape, np.bool_)
            grid.ravel()[map.place[: len(snapshot.visited)][snapshot.visited]] = True
            return grid

        walked = self._kept("walked", before)
        walked.ravel()[map.place[np.asarray(states[self._moves :], np.intp)]] = True
        self._moves = len(states)
        return walked


def _arrows(snapshot: Snapshot, variant: int) -> NDArray[np.int8]:
    map = map_of(snapshot)
    arrow_of = np.array([*(ARROWS.index(each) for each in map.action_arrows), -1], np.float32)
    actions = np.nan_to_num(snapshot.by_state("policy"), nan=-1).astype(np.intp)
    arrows = np.fmax(map.by_cell(arrow_of[actions], variant, exact=True), -1)
    return np.where(map.has_choice, arrows, -1).astype(np.int8)


def _wrong(snapshot: Snapshot, variant: int) -> NDArray[np.bool_]:
    return map_of(snapshot).by_cell(snapshot.wrong.astype(np.float32), variant, exact=True) > 0


def _joined(map: Map, cells: NDArray[np.int32]) -> NDArray[Any]:
    """With the cells in between, where a car or the wind covers several in one move."""
    if not (map.accelerations or map.maze.is_windy) or len(cells) < 2:
        return cells
    pieces: list[Any] = []
    for begin, end in pairwise((row, col) for row, col in cells[-_MOST_JOINED:].tolist()):
        is_thrown = map.maze.tiles[end] == Tile.START or begin in map.maze.jumps
        pieces.append([end] if is_thrown else edit.line(begin, end))
    return np.vstack(pieces)


def legend_entries(snapshot: Snapshot, scene: Scene, view: MazeView) -> list[Entry]:
    """What most needs explaining comes first, since a narrow legend leaves out the last."""
    layout = view.cell_layout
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
    if snapshot.totals.placed:
        entries.append((Ink.TRAIL, f"{PLACED} ", "placed"))
    if layout and layout.roomy and scene.wrong is not None and scene.wrong.any():
        entries.append((Ink.WRONG, "→!", "not best"))
    if layout and shows_exact(layout) and scene.exact is not None:
        entries.append((Ink.NONE, "( )", "exact value"))
    return [
        *entries,
        (Ink.ROUTE, "", "route"),
        (Ink.WALKED, "", "walked"),
        (Tile.FLOOR, "", "unseen"),
        (Tile.START, "", "start"),
    ]
