"""Following a run that another process keeps current, through its file alone."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.run.runfile import Header, read_run
from mcterm.run.session import Session

if TYPE_CHECKING:
    from mcterm.run.run import Run

# How late a promised save may be, in seconds, before the trainer is given up for dead.
GRACE = 3.0


class Watching(Session):
    """It never trains and never writes."""

    def __init__(self, path: Path) -> None:
        super().__init__(lambda: [self._read(None)])
        self._path, self._trouble = path, ""
        self._header: Header | None = None
        self._stamp: tuple[int, int] | None = None
        self._heard_at = 0.0

    @property
    def news(self) -> tuple[str, str]:
        """A word for the trainer's state, and a sentence."""
        if self._header is None or self._trouble:
            return "watching", self._trouble
        heartbeat, stop = self._header.heartbeat, self._header.stop
        if heartbeat is None and stop in (None, "interrupted"):
            return "stopped", "The trainer was stopped; mcterm train can carry the run on"
        if heartbeat is None:
            why = {"optimal": "the policy is optimal", "budget": "its budget is spent"}
            return "finished", f"The trainer has finished: {why.get(stop or '', 'not solved')}"
        if time.time() - self._heard_at > heartbeat + GRACE:
            last = time.strftime("%H:%M:%S", time.localtime(self._heard_at))
            return "died", f"The trainer has died or is suspended: no save since {last}"
        return "watching", ""

    def _read(self, into: "Run | None") -> "Run":
        from mcterm.run.saving import revive

        found = self._path.stat()
        # This machine's clock is trusted over the file's once a change has been seen.
        self._heard_at = time.time() if self._stamp else found.st_mtime
        self._stamp = found.st_ino, found.st_mtime_ns
        header, arrays = read_run(self._path)
        run = revive(self._path, header, arrays, into)
        self._header = header
        return run

    def _compile(self) -> None:
        """Watching needs no compiled learner."""

    def _tick(self, elapsed: float) -> bool:
        try:
            found = self._path.stat()
            if (found.st_ino, found.st_mtime_ns) != self._stamp and not (self.held or self.paused):
                steps, seconds = self.runs[0].steps, self.runs[0].seconds
                run = self._read(self.runs[0])
                self.rate = max(0.0, (run.steps - steps) / max(run.seconds - seconds, 1e-9))
                self._adopt([run])
                self.findings, self._trouble = run.diagnose(), ""
            elif (found.st_ino, found.st_mtime_ns) != self._stamp:
                self._heard_at = time.time()
        except OSError as error:
            self._trouble = f"Cannot read the run: {error.strerror}"
        except McTermError as error:
            self._trouble = str(error)
        if self.news[0] != "watching":
            self.rate = 0.0
        return False
