"""Keys typed ahead, as they are on a slow link, wait for the screen that they are for."""

import asyncio
import time
from collections import deque
from typing import Any

from textual import events
from textual.app import App

# The group of workers that are about to put a question on the screen.
ASKING = "ask"
# A key's effects pass from task to task. They are over once this many turns have been quiet.
_QUIET_TURNS = 16
_PATIENCE = 1.0


class Typeahead:
    """Hands input to the app one event at a time, each once the last has had its effect."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self._task is None or self._task.done()

    def admits(self, event: events.Event) -> bool:
        """If not, the event is posted to the app again when its turn comes."""
        if event is self._released:
            return True
        self._waiting.append(event)
        if self.is_idle:
            self._task = asyncio.create_task(self._release())
        return False

    async def _release(self) -> None:
        await self._settle(0)
        while self._waiting and self._app.is_running:
            self._released = event = self._waiting.popleft()
            self._app.post_message(event)
            if not isinstance(event, events.MouseMove):
                await self._settle(_PATIENCE)

    async def _settle(self, patience: float) -> None:
        app, deadline, quiet = self._app, time.monotonic() + patience, 0
        while app.is_running and app.screen_stack and quiet < _QUIET_TURNS:
            is_patient = time.monotonic() < deadline
            if not app.screen.is_mounted or (is_patient and self._is_asking()):
                quiet = 0
                await asyncio.sleep(0.005)
            else:
                quiet = 0 if is_patient and self._has_messages() else quiet + 1
                await asyncio.sleep(0)

    def _is_asking(self) -> bool:
        screen = self._app.screen
        return any(each.group == ASKING and each.node is screen for each in self._app.workers)

    def _has_messages(self) -> bool:
        app = self._app
        nodes = [*app.screen_stack, *(app.focused or app.screen).ancestors_with_self]
        return any(node.message_queue_size for node in nodes)
