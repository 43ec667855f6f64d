"""The first screen: a list of worlds, beside a robot that is learning the one in hand."""

import asyncio
import os
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.color import Gradient
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from mcterm.errors import McTermError, printable
from mcterm.session.catalogue import Catalogue, Entry, Preview
from mcterm.session.opening import Opening
from mcterm.session.pace import automatic
from mcterm.session.threads import in_thread
from mcterm.session.worker import Session, View
from mcterm.storage.autosave import Slot
from mcterm.terminal import ASKING
from mcterm.ui import messages
from mcterm.ui.background import outcome
from mcterm.ui.dialogs import Field, PromptDialog
from mcterm.ui.footer import KeyBar
from mcterm.ui.live import HELP_AND_QUIT, LiveScreen
from mcterm.ui.look import palette_of
from mcterm.ui.playground.stage import Stage, walked
from mcterm.ui.text import Line, Part
from mcterm.words import count

_WORDMARK = (
    "█▄ ▄█ ▄▀▀ ▀█▀ █▀▀ █▀▄ █▄ ▄█",
    "█ ▀ █ █    █  █▀  █▀▄ █ ▀ █",
    "▀   ▀  ▀▀  ▀  ▀▀▀ ▀ ▀ ▀   ▀",
)
_DEMONSTRATION = "contest"
_INVITATION = (
    "The robot has no map, and learns from how its episodes end. Press enter to play with it."
)
# The user's other files come after the bundled worlds, so that those stay in view.
_FILES_FIRST = 4
# Scrolling through the list starts no runs, and a demonstration that never rests is stopped.
_DWELL_SECONDS, _LONGEST_SECONDS = 0.15, 120
_MOST_CELLS_TRAINED = 20_000
# Until the robot finds the goal the maze is grey, and a visitor should not wait long for colour.
_SEARCH_PACE = 200
_LIST_WIDTH = 25


class Wordmark(Widget):
    def render(self) -> Content:
        if palette_of(self.app).ascii_only:
            return Content.styled("m c t e r m", "bold")
        theme, width = self.app.current_theme, len(_WORDMARK[0])
        ramp = Gradient.from_colors(*map(str, (theme.secondary, theme.primary, theme.success)))
        colours = [ramp.get_color(column / width).hex for column in range(width)]
        lines = (Content.assemble(*zip(line, colours, strict=True)) for line in _WORDMARK)
        return Content("\n").join(lines)


class Home(LiveScreen, inherit_bindings=False):
    """Posts `Picked`. It `can_go_back` if a world is open beneath it, whose autosave is `own`."""

    HOLDS_THE_RUN = True
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    AUTO_FOCUS = "OptionList"
    HELP = """\
Move through the list to watch a robot learn each world, and press enter to play with one. \
Brighter cells are worth more, and the line is the best route that the robot knows.

Your files are those in this folder. Earlier work is all that mcterm has autosaved."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "Open", key_display="enter", priority=True, tooltip="Play it"),
        Binding("r", "shortcut('r')", "Resume", tooltip="Carry on where you left off"),
        Binding("n", "shortcut('n')", "Random", tooltip="Open a new random maze"),
        Binding("d", "shortcut('d')", "Draw", tooltip="Draw a maze of your own"),
        Binding("t", "type", "Type a name", tooltip="Any file, saved run or Gymnasium id"),
        Binding("escape", "dismiss", "Back", tooltip="To the world that is open"),
        *HELP_AND_QUIT,
    ]

    def __init__(self, catalogue: Catalogue, *, can_go_back: bool, own: Slot | None) -> None:
        super().__init__(Session(list))
        self._catalogue, self._can_go_back, self._own = catalogue, can_go_back, own
        self._list, self._entries = OptionList(), list[Entry | None]()
        self._shortcuts: dict[str, int] = {}
        self._frame, self._stage = Vertical(id="frame"), Stage(None)
        self._title, self._progress, self._about = Line(id="name"), Line(id="progress"), Static()

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="menu"):
                yield Wordmark()
                yield Static("Watch a robot learn a maze", id="motto")
                yield self._list
            with Vertical(id="show"):
                yield self._frame
                with Vertical(id="caption"):
                    yield from (Horizontal(self._title, self._progress), self._about)
        yield KeyBar()

    def on_mount(self) -> None:
        catalogue, bundled = self._catalogue, self._catalogue.bundled()
        first = bundled[_DEMONSTRATION]

        def invitation() -> Preview:
            return first.preview()._replace(about=_INVITATION)

        self._add(Entry("Play with this maze", first.choice, invitation))
        if not self._can_go_back and (latest := catalogue.latest_work()):
            self._add(latest, "r")
        self._add(self._random_maze(), "n")
        self._add(catalogue.drawing(), "d")
        files = catalogue.files()
        self._add_group("Your files", files[:_FILES_FIRST])
        self._add_group("Bundled worlds", [*bundled.values()])
        self._add_group("Gymnasium", catalogue.environments())
        self._add_group("More of your files", sorted(files[_FILES_FIRST:]))
        self._list.highlighted = 0
        self._list_earlier_work()

    def on_unmount(self) -> None:
        self.session.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "shortcut":
            return parameters[0] in self._shortcuts
        return action != "dismiss" or self._can_go_back

    def _random_maze(self) -> Entry:
        """About as large as can be seen well."""
        width, height = self.app.size
        rows, cols = min(height - 7, 31), min((width - 32) // 2, 51)
        return self._catalogue.random_maze(max(5, rows - 1) | 1, max(5, cols - 1) | 1)

    def _add(self, entry: Entry, shortcut: str = "") -> None:
        if shortcut:
            self._shortcuts[shortcut] = len(self._entries)
        label, note = Content(f" {printable(entry.label)}"), shortcut or entry.note
        if note:
            label = label.truncate(_LIST_WIDTH - len(note) - 1, ellipsis=True, pad=True)
            label += Content.styled(f" {note}", "bold" if shortcut else "dim")
        self._list.add_option(Option(label))
        self._entries.append(entry)

    def _add_group(self, heading: str, entries: list[Entry]) -> None:
        if entries:
            for text in ("", heading):
                self._list.add_option(Option(Content.styled(text, "$text-primary"), disabled=True))
                self._entries.append(None)
        for entry in entries:
            self._add(entry)

    @work
    async def _list_earlier_work(self) -> None:
        found = in_thread(lambda: self._catalogue.earlier_work(self._own))
        if entries := await outcome(self, found):
            self._add_group("Earlier work", entries)
            if self._can_go_back:
                self._shortcuts["r"] = len(self._entries) - len(entries)
                self.refresh_bindings()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index == self._shortcuts["n"]:
            self._entries[event.option_index] = self._random_maze()
        if entry := self._entries[event.option_index]:
            self._demonstrate(entry)

    @work(group="demonstration", exclusive=True)
    async def _demonstrate(self, entry: Entry) -> None:
        self.session.stop()
        if self._frame.children:
            await asyncio.sleep(_DWELL_SECONDS)
        try:
            preview = await asyncio.wrap_future(in_thread(entry.preview))
        except McTermError as error:
            preview = Preview(entry.label, str(error))
        opening = preview.opening
        self.session = Session(lambda: [opening.open_run()] if opening else [])
        self._show(preview)
        if opening and _is_worth_training(opening):
            await asyncio.sleep(_DWELL_SECONDS)  # The frame is drawn before the learner loads.
            try:
                await asyncio.wait_for(asyncio.wrap_future(self.session.start()), _LONGEST_SECONDS)
            except McTermError as error:
                self._about.update(Content(str(error)))
            except TimeoutError:
                self.session.stop()

    def _show(self, preview: Preview) -> None:
        self._stage = Stage(preview.opening.source.maze if preview.opening else None)
        self._frame.remove_children()
        self._frame.mount(self._stage)
        self._title.set((printable(preview.title), "bold"))
        self._about.update(Content(printable(preview.about)))
        self.redraw()

    def draw(self, views: tuple[View, ...]) -> None:
        if views and self._stage.is_mounted:
            snapshot = views[0].snapshot
            self._stage.show(snapshot, walked(views[0]))
            hurried = max(_SEARCH_PACE, automatic([snapshot], views[0].steps))
            self.session.pace = None if snapshot.coverage else hurried
        self._progress.set(*_progress(views[0]) if views else ())
        if self.focused is not self._list:
            self.set_focus(self._list)

    def on_option_list_option_selected(self) -> None:
        self.action_pick()

    def action_pick(self) -> None:
        if entry := self._entries[self._list.highlighted or 0]:
            self.post_message(messages.Picked(entry.choice))

    def action_shortcut(self, key: str) -> None:
        """With a world open, there is no one thing to resume, so `r` only goes to the list."""
        index = self._shortcuts[key]
        if key == "r" and self._can_go_back:
            self._list.highlighted = index
        elif entry := self._entries[index]:
            self.post_message(messages.Picked(entry.choice))

    @work(group=ASKING)
    async def action_type(self) -> None:
        field = Field("World", hint="a file, a saved run or a Gymnasium id")
        if name := await self.app.push_screen_wait(PromptDialog("Open", field, os.path.expanduser)):
            self.post_message(messages.Picked(name))


def _is_worth_training(opening: Opening) -> bool:
    maze = opening.source.maze
    return not opening.edit_first and (maze is None or maze.tiles.size <= _MOST_CELLS_TRAINED)


def _progress(view: View) -> list[Part]:
    snapshot = view.snapshot
    if not snapshot.task.has_route:
        return [("no route", "$text-error")]
    episodes = count(snapshot.totals.episodes, "episode")
    if not snapshot.is_optimal:
        return [("learning", "bold $text-primary"), (f" · {episodes}", "$text-muted")]
    table = snapshot.task.world.table
    if snapshot.route and snapshot.route.won and table and table.deterministic:
        best = f" · {count(snapshot.route.moves, 'move')}"
        return [("solved", "bold $text-success"), (best, "$text-muted")]
    return [("solved", "bold $text-success"), (f" · {episodes}", "$text-muted")]
