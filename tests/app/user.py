"""Someone at the keyboard of the whole app, who sees only what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from mcterm.session.opening import playing
from mcterm.ui.app import McTermApp

# Long enough to compile a method on a busy machine.
PATIENCE = 120


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def sees(self):
        update = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in update)

    @property
    def workspace(self):
        return self.app.workspace

    @property
    def session(self):
        return self.workspace.session

    @property
    def run(self):
        return self.session.runs[0]

    async def press(self, keys):
        await self.pilot.press(*keys.split())
        await self.waits_until(lambda: self.app.typeahead.is_idle)

    async def type(self, text):
        self.app.focused.value = text
        await self.press("enter")

    async def highlights(self, label):
        """Go down the home screen's list to an entry."""
        options = self.app.screen.query_one("OptionList")

        def places():
            return [n for n, each in enumerate(options.options) if label in str(each.prompt)]

        await self.waits_until(places)
        options.highlighted = places()[-1]
        await self.pilot.pause()

    async def waits_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting. The screen:\n{self.sees}"
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def waits_for(self, text):
        """Spacing and line breaks do not matter."""
        await self.waits_until(lambda: text in " ".join(self.sees.split()))

    async def asks(self, question):
        """What `question` makes of the run, between two batches."""
        return await asyncio.wrap_future(self.session.submit(question))

    async def pauses(self):
        await self.press("space")
        await self.waits_for("paused")
        return await self.asks(lambda run: run.steps)

    async def tunes(self, name):
        """Open the panel at a setting."""
        await self.press("t")
        options = self.app.screen.query_one("OptionList")
        options.highlighted = options.get_option_index(name)
        await self.press("enter")


@asynccontextmanager
async def opened(world, *, pace=30_000, size=(80, 24), **chosen):
    opening = world and playing(str(world), {}, chosen)
    async with McTermApp(opening, pace=pace).run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        if opening and not opening.edit_first:
            await user.waits_until(lambda: user.workspace and user.session.views)
        await pilot.pause()
        yield user
