"""Following a run that another process keeps current, through its file alone."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.run.source import Source
from mcterm.session.worker import Session
from mcterm.storage.runfile import Header, read_run

if TYPE_CHECKING:
    from mcterm.run.run import Run

# How late a promised save may be, in seconds, before the trainer is given up for dead.
GRACE = 3.0
_ENDINGS = {
    "optimal": "the policy is optimal",
    "budget": "its budget is spent",
    "limit": "not solved within its limit",
    "no route": "there is no route",
}

Contents = tuple[Header, dict[str, NDArray[Any]]]


def _are_drawn_alike(one: Source, other: Source) -> bool:
    """The screen can go from any maze to any other, but not to another kind of world."""
    return one == other or (one.maze is not None and other.maze is not None)


class Watching(Session):
    """It never trains and never writes. Pausing holds the picture, and not the trainer."""

    def __init__(self, path: Path) -> None:
        super().__init__(self._first_look)
        self._path, self._trouble = path, ""
        self._stamp: tuple[int, int] | None = None
        self._heard_at = 0.0
        self._latest: Contents | None = None
        self._drawn: Contents | None = None

    @property
    def news(self) -> tuple[str, str]:
        """A word for the trainer's state, and a sentence."""
        if self._latest is None or self._trouble:
            return "watching", self._trouble
        header = self._latest[0]
        if header.heartbeat is None and header.stop in _ENDINGS:
            return "finished", f"The trainer has finished: {_ENDINGS[header.stop]}"
        if header.heartbeat is None:
            return "stopped", "The trainer was stopped; mcterm train can carry the run on"
        if time.time() - self._heard_at > header.heartbeat + GRACE:
            last = time.strftime("%H:%M:%S", time.localtime(self._heard_at))
            return "died", f"The trainer has died or is suspended: no save since {last}"
        return "watching", ""

    def _first_look(self) -> "list[Run]":
        from mcterm.storage.saving import revive

        self._listen()
        assert self._latest is not None
        self._drawn = self._latest
        return [revive(self._path, *self._latest)]

    def _listen(self) -> None:
        try:
            found = self._path.stat()
        except OSError as error:
            self._stamp = 0, 0
            raise McTermError(f"{self._path}: {error.strerror}") from None
        if (stamp := (found.st_ino, found.st_mtime_ns)) != self._stamp:
            # This machine's clock is trusted over the file's once a change has been seen.
            self._heard_at = time.time() if self._stamp else found.st_mtime
            self._stamp = stamp
            contents = read_run(self._path)
            if self._latest and not _are_drawn_alike(self._latest[0].source, contents[0].source):
                other = contents[0].source.title
                raise McTermError(f"The file now holds a run on {other}; quit and watch it again")
            self._latest, self._trouble = contents, ""

    def _catch_up(self) -> None:
        from mcterm.storage.saving import revive

        assert self._latest is not None and self._drawn is not None
        before, now = self._drawn[0], self._latest[0]
        try:
            run = revive(self._path, *self._latest, into=self.runs[0])
        except McTermError:
            # The run in hand may be half overwritten.
            self._latest = self._drawn
            self.runs = [revive(self._path, *self._drawn)]
            raise
        self._drawn = self._latest
        if now.identity == before.identity and now.seconds > before.seconds:
            self.rate = (now.steps - before.steps) / (now.seconds - before.seconds)
        self._adopt([run])

    def _tick(self, elapsed: float) -> bool:
        try:
            self._listen()
            if self._latest is not self._drawn and not (self.held or self.paused):
                self._catch_up()
        except McTermError as error:
            self._trouble = str(error)
        if self.views[0].snapshot.exact is not self.runs[0].exact:
            self._publish()
        if not self._diagnose_at:
            self._diagnose()
        if self.news != ("watching", ""):
            self.rate = 0.0
        return False
