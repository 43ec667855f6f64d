"""Choosing a world to open."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static
from textual.widgets.option_list import Option

from mcterm.errors import McTermError, printable
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.load import load_maze
from mcterm.session.opening import Opening
from mcterm.ui.dialogs import Field, PromptDialog
from mcterm.ui.live import HELP_AND_QUIT
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.text import Heading

_GYMNASIUM = {
    "Blackjack-v1": "Sutton and Barto's card game, with its exact answer.",
    "FrozenLake8x8-v1": "Slippery ice, where two moves in three go sideways.",
    "CartPole-v1": "Balancing a pole: continuous observations, cut into buckets.",
}
_SUFFIXES = (".txt", ".maze", ".map", ".lay", ".csv", ".run")
_MOST_FILES, _LARGEST_PREVIEW = 200, 300_000


class Picker(Screen[Opening | None]):
    HOLDS_THE_RUN = True
    HELP = "Pick a bundled maze, a file in this folder or a Gymnasium world."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "Open", priority=True, tooltip="Open it and start training"),
        Binding("t", "type", "Type a name", tooltip="Any file, saved run or Gymnasium id"),
        Binding("escape", "dismiss(None)", "Back", tooltip="Leave the picker"),
        *HELP_AND_QUIT,
    ]

    def __init__(self, open_name: Callable[[str], Opening]) -> None:
        super().__init__()
        self._open_name = open_name
        self._names: list[str | None] = []
        self._view = MazeView(load_maze(str(bundled_mazes()["open4"])).maze)
        self._view.can_focus = False

    def compose(self) -> ComposeResult:
        # A file of the same name in this folder would win over a bundled maze.
        bundled = [
            str(path) if Path(name).exists() else name for name, path in bundled_mazes().items()
        ]
        groups = {
            "Bundled": bundled,
            "In this folder": _files_here(),
            "Gymnasium": list(_GYMNASIUM),
        }
        options = []
        for heading, names in groups.items():
            options += [Option(Content.styled(heading, "bold"), disabled=True)] * bool(names)
            options += [Option(Content(f" {printable(Path(name).name)}")) for name in names]
            self._names += [None] * bool(names) + [*names]
        yield Heading()
        with Horizontal():
            yield OptionList(*options)
            with Vertical():
                yield self._view
                yield Static(id="about")
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(Heading).set("mcterm", "Pick a world, and watch a robot learn it")
        self.query_one(OptionList).highlighted = 1

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        name, maze = self._names[event.option_index] or "", None
        about = _GYMNASIUM.get(name, "A saved run." if name.endswith(".run") else "")
        try:
            if not about and not (
                Path(name).is_file() and Path(name).stat().st_size > _LARGEST_PREVIEW
            ):
                maze = load_maze(name).maze
                about = " ".join(line.strip() for line in maze.comments)
        except McTermError as error:
            about = str(error)
        self._view.visible = maze is not None
        if maze:
            self._view.show(Scene(), maze)
        title = printable((maze and maze.title) or name)
        self.query_one("#about", Static).update(
            Content.assemble((title, "bold"), "\n", printable(about))
        )

    def on_option_list_option_selected(self) -> None:
        self.action_pick()

    def action_pick(self) -> None:
        try:
            opening = self._open_name(
                self._names[self.query_one(OptionList).highlighted or 1] or ""
            )
        except McTermError as error:
            self.query_one("#about", Static).update(Content.styled(str(error), "$text-error"))
        else:
            self.dismiss(opening)

    @work
    async def action_type(self) -> None:
        field = Field("World", hint="a file, a saved run or a Gymnasium id")
        dialog = PromptDialog("Open", field, lambda text: self._open_name(os.path.expanduser(text)))  # noqa: PTH111
        if opening := await self.app.push_screen_wait(dialog):
            self.dismiss(opening)


def _files_here() -> list[str]:
    with suppress(OSError):
        found = (
            p for p in islice(Path().iterdir(), 20_000) if p.suffix in _SUFFIXES and p.is_file()
        )
        return sorted(map(str, islice(found, _MOST_FILES)))
    return []
