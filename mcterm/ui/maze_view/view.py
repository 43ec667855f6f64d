"""The widget that shows a maze."""

import time
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, clamp
from textual.message import Message
from textual.strip import Strip

from mcterm.maze.edit import same_frame
from mcterm.maze.model import Cell, Maze
from mcterm.present.tile_styles import MazeLook
from mcterm.ui.look import PaletteWidget, palette_of
from mcterm.ui.maze_view.canvas import Canvas
from mcterm.ui.maze_view.layout import Layout, is_lattice, opening_level, zoom_levels
from mcterm.ui.maze_view.minimap import Minimap
from mcterm.ui.maze_view.paint import paint
from mcterm.ui.maze_view.scene import Scene
from mcterm.ui.maze_view.window import Window

_LEFT_BUTTON = 1
# A view that kept up with a fast robot could not be read, and would flood a slow link.
_SECONDS_BETWEEN_JUMPS = 1.5


class MazeView(PaletteWidget, can_focus=True):
    """A maze under a `Scene`. Call `show` as often as you like: only changes are redrawn.

    It fits the whole maze until the user zooms, and then keeps in view what `follow` names. One
    that follows a robot opens zoomed in if the whole maze would not be legible.
    With `editing` or `drawing`, a drag with the left button is reported instead of panning.
    `editing` also keeps all cells the same size.
    """

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus,equals_sign", "zoom(1)", "Zoom in", show=False, key_display="+",
                tooltip="Larger cells. The mouse wheel zooms too"),
        Binding("minus", "zoom(-1)", "Zoom out", show=False, key_display="-",
                tooltip="Smaller cells"),
        Binding("0", "fit", "Whole maze", show=False, tooltip="Fit the whole maze in view"),
        Binding("shift+up", "pan(0, -1)", "Pan", show=False, key_display="shift+arrows",
                tooltip="Look around a maze that is larger than the view"),
        Binding("shift+down", "pan(0, 1)", "Pan down", show=False),
        Binding("shift+left", "pan(-1, 0)", "Pan left", show=False),
        Binding("shift+right", "pan(1, 0)", "Pan right", show=False),
    ]  # fmt: skip

    @dataclass
    class Pointed(Message):
        """A button did something at a cell.

        `edge` is the cell's nearest side, as an index into MOVES. `on_edge` says that the pointer
        is on the line where a thin wall goes.
        """

        cell: Cell
        edge: int
        on_edge: bool

    class Clicked(Pointed):
        """Pressed and released without moving. Of the left button only when not drawing."""

    class Pressed(Pointed):
        """Sent when drawing, followed by any number of `Dragged` and one `Released`."""

    class Dragged(Pointed):
        pass

    class Released(Pointed):
        pass

    def __init__(
        self,
        maze: Maze,
        scene: Scene | None = None,
        *,
        follow: Literal["robot", "cursor"] | None = None,
        editing: bool = False,
        drawing: bool = False,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.maze, self.look, self.scene = maze, MazeLook(maze), scene or Scene()
        self.follow = follow
        self._editing, self.drawing = editing, editing or drawing
        self._opens_zoomed = follow == "robot"
        self._jump_due = 0.0
        self._levels: list[Layout] = []
        # Counted down from the largest level, which a resize leaves in place. None fits the maze.
        self._zoom: int | None = None
        # The middle of the view, as fractions of the maze's width and height.
        self._middle = (0.5, 0.5)
        self._followed: Cell | None = None
        # Set by panning, so that a moving robot does not snatch the view back.
        self._looking_away = False
        self._window: Window | None = None
        self._canvas: Canvas | None = None
        self._pointer: Offset | None = None
        self._gesture: Literal["click", "pan", "draw"] = "click"

    def show(self, scene: Scene, maze: Maze | None = None) -> None:
        """Draw `scene`, on a new maze if one is given. The two must be of one size."""
        if maze is not None and maze is not self.maze:
            old, self.maze, self.look, self._window = self.maze, maze, MazeLook(maze), None
            if not same_frame(old, maze):
                self._levels, self._zoom = [], None
        self.scene = scene
        self._draw()

    @property
    def overview(self) -> bool:
        """Whether the maze is shrunk too far to show every cell."""
        return self._window is not None and self._window.layout.overview

    @property
    def is_too_small(self) -> bool:
        """Whether there is no zoom at which the view shows every cell."""
        return bool(self._levels) and self._levels[0].overview

    @property
    def cell_layout(self) -> Layout | None:
        """How large the cells are drawn now."""
        return self._window.layout if self._window else None

    def offset_of(self, cell: Cell) -> Offset:
        """The character at a cell's middle, from the content's top left. May be out of view."""
        assert self._window is not None, "the view has no size yet"
        y, x = self._window.middles(np.array([cell]))
        return Offset(int(x[0]), int(y[0]) // 2)

    def centre_on(self, cell: Cell) -> None:
        self._middle = (cell[1] + 0.5) / self.maze.cols, (cell[0] + 0.5) / self.maze.rows
        self._window = None
        self._draw()

    def action_zoom(self, steps: int, about: Offset | None = None) -> None:
        """Zoom, keeping the place at `about` still, or else centring on what is followed."""
        if self._window is None:
            return
        old = self._window.layout
        index = clamp(self._levels.index(old) + steps, 0, len(self._levels) - 1)
        new = self._levels[index]
        self._zoom = None if new is self._fitting() else index - len(self._levels)
        self._looking_away, self._opens_zoomed = about is not None, False
        if about is not None:
            x, y = about.x - self.size.width / 2, about.y - self.size.height / 2
            self._middle = (
                self._middle[0] + x / old.size[0] - x / new.size[0],
                self._middle[1] + y / old.size[1] - y / new.size[1],
            )
        elif target := self._target():
            self.centre_on(target)
            return
        self._window = None
        self._draw()

    def action_fit(self) -> None:
        self._zoom, self._window, self._looking_away = None, None, False
        self._opens_zoomed = False
        self._draw()

    def action_pan(self, right: int, down: int) -> None:
        self._pan(
            Offset(right * max(1, self.size.width // 4), down * max(1, self.size.height // 4))
        )

    def _pan(self, by: Offset) -> None:
        if self._window is not None:
            width, height = self._window.layout.size
            self._middle = self._middle[0] + by.x / width, self._middle[1] + by.y / height
            self._window, self._looking_away = None, True
            self._draw()

    def _target(self) -> Cell | None:
        return {"robot": self.scene.robot, "cursor": self.scene.cursor, None: None}[self.follow]

    def _fitting(self) -> Layout:
        return [level for level in self._levels if level.fits(*self.size)][-1]

    def _place(self) -> Window:
        """The window at the current zoom and middle, moved if need be to stay on the maze."""
        width, height = self.size
        if not self._levels:
            lattice = not self._editing and is_lattice(self.maze)
            self._levels = zoom_levels(self.maze, width, height, lattice=lattice)
            if self._opens_zoomed:
                level = opening_level(self.maze, self._levels)
                self._zoom = self._levels.index(level) - len(self._levels) if level else None
        layout = self._fitting()
        if self._zoom is not None:
            layout = self._levels[max(self._zoom, -len(self._levels))]
        left, top = (
            -((view - whole) // 2)
            if whole <= view
            else clamp(round(at * whole - view / 2), 0, whole - view)
            for at, whole, view in zip(self._middle, layout.size, self.size, strict=True)
        )
        self._middle = (left + width / 2) / layout.size[0], (top + height / 2) / layout.size[1]
        return Window(self.look, layout, left, top, width, height)

    def _keep_up(self, window: Window) -> Window:
        """Jump to the followed cell when it nears an edge. Scrolling would repaint every frame."""
        target, before = self._target(), self._followed
        self._followed = target
        away = self._looking_away and self.follow == "robot"
        if target is None or target == before or away or self._pointer is not None:
            return window
        (y,), (x,) = window.middles(np.array([target]))
        across, down = self._middle
        whole_x, whole_y = window.layout.size
        if abs(x / window.width - 0.5) > 0.25 and whole_x > window.width:
            across = (window.left + int(x)) / whole_x
        if abs(y / 2 / window.height - 0.5) > 0.25 and whole_y > window.height:
            down = (window.top + int(y)) / 2 / whole_y
        if (across, down) == self._middle:
            return window
        is_walking = before and max(abs(np.subtract(target, before))) <= 1
        if (
            before
            and self.follow == "robot"
            and not is_walking
            and time.monotonic() < self._jump_due
        ):
            self._followed = (-2, -2)  # so that the next frame tries again, even if it stands still
            return window
        self._middle, self._jump_due = (across, down), time.monotonic() + _SECONDS_BETWEEN_JUMPS
        return self._place()

    def _draw(self) -> None:
        if not self.size.area:
            return
        old = self._canvas
        if old is not None and old.chars.shape != (self.size.height, self.size.width):
            old, self._levels, self._window, self._followed = None, [], None, None
        self._window = self._keep_up(self._window or self._place())
        self._canvas = paint(self._window, self.scene, palette_of(self.app))
        if old is None or old.palette is not self._canvas.palette:
            self.refresh()
        elif regions := list(self._canvas.changes(old)):
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        if self._canvas is None or self._canvas.chars.shape != (self.size.height, self.size.width):
            self._draw()
        if self._canvas is None or y >= len(self._canvas.chars):
            return Strip.blank(self.size.width, self.plain_style())
        return self._canvas.strip(y, self.plain_style())

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())

    def on_resize(self) -> None:
        self._draw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.action_zoom(1, event.get_content_offset_capture(self))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.action_zoom(-1, event.get_content_offset_capture(self))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at = event.get_content_offset_capture(self)
        if self._window is None:
            return
        minimap = Minimap.of(self._window)
        if minimap and minimap.region.contains(*at):
            self._looking_away = True
            self.centre_on(minimap.cell_at(*at))
        elif self._window.covers(*at):
            self._pointer = at
            self.capture_mouse()
            if event.button != _LEFT_BUTTON:
                self._gesture = "pan" if self._editing else "click"
            elif self.drawing:
                self._gesture = "draw"
                self.post_message(self.Pressed(*self._window.spot(*at)))
            else:
                self._gesture = "click"

    def on_mouse_move(self, event: events.MouseMove) -> None:
        at = event.get_content_offset_capture(self)
        if self._pointer is None or self._window is None or at == self._pointer:
            return
        if self._gesture == "draw":
            self.post_message(self.Dragged(*self._window.spot(*at)))
        else:
            self._gesture = "pan"
            self._pan(self._pointer - at)
        self._pointer = at

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._pointer is None:
            return
        self._pointer = None
        self.release_mouse()
        if self._window is not None and self._gesture != "pan":
            kind = self.Released if self._gesture == "draw" else self.Clicked
            self.post_message(kind(*self._window.spot(*event.get_content_offset_capture(self))))
