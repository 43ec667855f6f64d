"""Noticing that the file of the user's agent has been saved."""

from mcterm.errors import McTermError
from mcterm.learn.agent_choice import AgentChoice


class AgentWatch:
    def __init__(self) -> None:
        self._loaded: AgentChoice | None = None
        self._last_read: AgentChoice | None = None

    def newly_saved(self, running: AgentChoice | None) -> AgentChoice | None:
        """The file's new text, once for each save, so that undo can go back to older text."""
        if running is None or running.code is None:
            return None
        if str(running) != str(self._loaded):
            self._loaded = running
        try:
            now = running.as_saved_now()
        except McTermError:
            return None  # Some editors remove a file before they write it.
        # Others write it in parts, so it has to read the same twice.
        is_steady, self._last_read = now == self._last_read, now
        if not is_steady or now == self._loaded:
            return None
        self._loaded = now
        return None if now == running else now
