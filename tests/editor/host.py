"""The least app that can show the editor, and a user to drive it."""

from contextlib import asynccontextmanager

from textual.widgets import Input, Static

from mcterm.session.document import MazeDocument
from mcterm.ui.editor.panel import Panel
from mcterm.ui.editor.saving import confirm_quit
from mcterm.ui.editor.screen import EditorScreen
from mcterm.ui.look import LookApp
from mcterm.ui.maze_view import MazeView
from mcterm.ui.styles import STYLESHEET
from tests.maze.samples import picture


class Host(LookApp):
    CSS_PATH = STYLESHEET

    def __init__(self, document, can_keep):
        super().__init__()
        self.document, self.editor = document, EditorScreen(document, can_keep)
        self.outcome = None

    def on_mount(self):
        self.push_screen(self.editor, self.finish)

    def finish(self, outcome):
        self.outcome = outcome

    async def action_quit(self):
        confirm_quit(self, self.document, lambda: self.finish("quit"))


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.document = pilot, pilot.app, pilot.app.document

    @property
    def maze(self):
        return picture(self.document.maze)

    @property
    def sees(self):
        return "\n".join(str(each.content) for each in self.app.screen.query(Static))

    async def press(self, keys):
        await self.pilot.press(*keys.split())
        await self.pilot.pause()

    async def fill_in(self, **texts):
        for entry in self.app.screen.query(Input):
            entry.value = texts.get(entry.name, entry.value)
        await self.press("enter")

    async def waits(self):
        await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    async def clicks(self, label):
        """In the side panel."""
        panel = self.app.editor.query_one(Panel)
        lines = [panel.render_line(y).text for y in range(panel.size.height)]
        y = next(y for y, line in enumerate(lines) if label in line)
        await self.pilot.click(panel, offset=(lines[y].index(label) + 1, y))
        await self.pilot.pause()

    async def drag(self, *cells):
        view = self.app.editor.query_one(MazeView)
        await self.pilot.mouse_down(view, view.offset_of(cells[0]))
        for cell in cells[1:]:
            await self.pilot.hover(view, view.offset_of(cell))
        await self.pilot.mouse_up(view, view.offset_of(cells[-1]))
        await self.pilot.pause()


@asynccontextmanager
async def editing(path, grid=None, *, can_keep=True):
    if grid is not None:
        path.write_text(grid.replace("/", "\n") + "\n")
    async with Host(MazeDocument.open(str(path)), can_keep).run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        yield User(pilot)
