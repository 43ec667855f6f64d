"""The picture of a world: a maze, Blackjack's grids, or for anything else its charts."""

from dataclasses import replace
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from mcterm.maze.model import MOVE_NAMES, Maze
from mcterm.run.snapshot import LAYERS, Snapshot
from mcterm.session.worker import View
from mcterm.ui.maze_view import Legend, MazeView
from mcterm.ui.maze_view.scene import ARROWS
from mcterm.ui.playground.blackjack import BlackjackView
from mcterm.ui.playground.scenes import SceneMaker, legend_entries, map_of
from mcterm.ui.plots import ChartGrid
from mcterm.world.maps import States

Added = TypeVar("Added", bound=Widget)


def walked(view: View) -> States:
    """The states of the episode in hand, up to where the robot has got."""
    return view.walk.states[: view.moves + 1] if view.walk else ()


class Stage(Vertical):
    """`maze` is shown until there is a snapshot."""

    def __init__(self, maze: Maze | None, *, drawing: bool = False) -> None:
        super().__init__()
        self.maze_view = MazeView(maze, follow="robot", drawing=drawing) if maze else None
        self.legend = Legend(label=LAYERS["value"])
        self.layer_name = "value"
        self.move: int | None = None  # the one move whose Q is shown, in the actions layer
        self._cards: BlackjackView | None = None
        self._charts: ChartGrid | None = None
        self._scenes = SceneMaker()
        self._scales: dict[str, tuple[float, float]] = {}

    def compose(self) -> ComposeResult:
        if self.maze_view:
            yield self.maze_view
        self.legend.display = self.maze_view is not None
        yield self.legend

    @property
    def has_layers(self) -> bool:
        return self._charts is None

    def pick_layer(self, name: str = "") -> None:
        """With no name, the next. Picking the actions layer again shows its moves one by one."""
        names = list(LAYERS)
        if name == self.layer_name == "actions":
            self.move = {None: 0, 0: 1, 1: 2, 2: 3, 3: None}[self.move]
        else:
            self.move = None
        self.layer_name = name or names[(names.index(self.layer_name) + 1) % len(names)]

    def show(self, snapshot: Snapshot, states: States = (), **changes: Any) -> None:
        """`states` are the robot's so far. `changes` replace fields of a maze's Scene."""
        from mcterm.present.presenters import presenter_of  # which loads SciPy

        view = presenter_of(snapshot.task.world).view
        self.legend.display = view != "charts"
        if view == "map":
            self._show_map(snapshot, states, changes)
        elif view == "cards":
            self._cards = self._cards or self._add(BlackjackView())
            name = "value" if self.layer_name in ("policy", "actions") else self.layer_name
            scale = self._scale(snapshot, name)
            self._cards.show(snapshot, name, scale)
            self.legend.show(scale, LAYERS[name])
        else:
            self._charts = self._charts or self._add(ChartGrid())
            self._charts.show(snapshot)

    def _add(self, widget: Added) -> Added:
        self.mount(widget, before=self.legend)
        return widget

    def _scale(self, snapshot: Snapshot, name: str) -> tuple[float, float]:
        self._scales[name] = snapshot.scale(name, self._scales.get(name))
        return self._scales[name]

    def _show_map(self, snapshot: Snapshot, states: States, changes: dict[str, Any]) -> None:
        name, label = self.layer_name, LAYERS[self.layer_name]
        if name == "policy" and not map_of(snapshot).aims:  # Its actions have no arrows.
            name, label = "value", LAYERS["value"]
        # The worst moves would stretch a scale of their own until the good ones all looked alike.
        scale = self._scale(snapshot, "value" if name == "actions" else name)
        layout = self.maze_view.cell_layout if self.maze_view else None
        scene, maze = self._scenes.make(snapshot, states, name, self.move, layout)
        scene = replace(scene, scale=scale, **changes)
        if self.maze_view is None:
            self.maze_view = self._add(MazeView(maze, follow="robot"))
            self.maze_view.focus()
        self.maze_view.show(scene, maze)
        if self.move is not None and map_of(snapshot).directions:
            label = f"Q of {MOVE_NAMES[self.move]}"
        names = ARROWS[: len(map_of(snapshot).aims)] if name == "policy" else ""
        entries = legend_entries(snapshot, scene, self.maze_view)
        self.legend.show(scale, label, entries, names)
