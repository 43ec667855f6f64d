"""The picture of a world: a maze, Blackjack's grids, or for anything else its charts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from mcterm.maze.model import Cell, Maze
from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.session.worker import View
from mcterm.ui.maze_view import Legend, MazeView, Scene

MOVE_NAMES = ("up", "right", "down", "left")
_LONGEST_TRAIL = 4096

States = Sequence[int] | NDArray[np.integer[Any]]


def walked(view: View) -> States:
    """The states of the episode in hand, up to where the robot has got."""
    return view.walk.states[: view.moves + 1] if view.walk else ()


class Stage(Vertical):
    """`maze` is shown until there is a snapshot."""

    DEFAULT_CSS = "Stage { width: 1fr; }"

    def __init__(self, maze: Maze | None) -> None:
        super().__init__()
        self.maze_view = MazeView(maze, follow="robot") if maze else None
        self.legend = Legend(label=LAYERS["value"])
        self.layer_name = "value"
        self.move: int | None = None  # the one move whose Q is shown, in the actions layer
        self._other: Any = None
        self._scales: dict[str, tuple[float, float]] = {}

    def compose(self) -> ComposeResult:
        if self.maze_view:
            yield self.maze_view
        self.legend.display = self.maze_view is not None
        yield self.legend

    def show(self, snapshot: Snapshot, states: States = (), **changes: Any) -> None:
        """`states` are the robot's so far. `changes` replace fields of a maze's Scene."""
        world: Any = snapshot.task.world
        if hasattr(world, "maze"):
            if self.maze_view is None:
                self.maze_view = self._add(MazeView(world.maze, follow="robot"))
                self.maze_view.focus()
            self.maze_view.show(
                replace(self._scene(snapshot, world, states), **changes), world.maze
            )
        elif world and world.axes[0] == "sum":
            from mcterm.ui.playground.blackjack import BlackjackView

            self._other = self._other or self._add(BlackjackView())
            name = "value" if self.layer_name in ("policy", "actions") else self.layer_name
            self.legend.names_marks = False
            self._other.show(snapshot, name, self._scale(snapshot, name, LAYERS[name]))
        else:
            from mcterm.ui.lab.charts import ChartGrid

            self._other = self._other or self._add(ChartGrid())
            self.legend.display = False
            self._other.show(snapshot)

    def _add(self, widget: Widget) -> Any:
        self.mount(widget, before=self.legend)
        self.legend.display = True
        return widget

    def _scale(self, snapshot: Snapshot, name: str, label: str) -> tuple[float, float]:
        scale = self._scales[name] = snapshot.scale(name, self._scales.get(name))
        self.legend.show(scale, label, "↑→↓←" if name == "policy" else "")
        return scale

    def _scene(self, snapshot: Snapshot, world: Any, states: States) -> Scene:
        name, label = self.layer_name, LAYERS[self.layer_name]
        here = int(states[-1]) if len(states) else int(world.table.starts[0])
        phase = world.phase(here)
        heat, by_move = snapshot.grid(name, phase if name == "policy" else None), None
        if name == "actions" and self.move is None:
            heat, by_move = snapshot.grid("value"), heat
        elif name == "actions":
            heat, label = heat[..., self.move], f"Q of {MOVE_NAMES[self.move or 0]}"
        trail = world.cells(np.asarray(states[-_LONGEST_TRAIL:], np.intp))
        robot: Cell = tuple(world.cells([here])[0].tolist())
        return Scene(
            heat=heat,
            scale=self._scale(snapshot, name, label),
            action_heat=by_move,
            policy=snapshot.arrows(phase),
            trail=trail,
            route=snapshot.route_cells if name in ("value", "policy") else (),
            robot=robot,
            guards=world.guards(here) if world.patrols.size else None,
        )
