"""One open world: its maze, its run, and what is saved when."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from mcterm.errors import McTermError
from mcterm.learn.settings import Settings
from mcterm.run.snapshot import Snapshot
from mcterm.session.keeping import Keeper
from mcterm.session.opening import Opening
from mcterm.session.watching import Watching
from mcterm.session.worker import Session

if TYPE_CHECKING:
    from mcterm.run.run import Run


class Notice(NamedTuple):
    message: str
    severity: Literal["information", "warning", "error"] = "information"


class Workspace:
    """Screens read it and call it from one thread. What takes time is handed to the `session`."""

    def __init__(self, opening: Opening, pace: float | None = None) -> None:
        self.opening, self.document = opening, opening.document
        self.keeper = None if opening.watching else Keeper(opening)
        self.session = self._new_session(pace)
        # While the editor is open, the run stays on the maze as it was.
        self.is_editing = False
        self.exporting: set[Path] = set()
        # Why the run is still on the maze as it was before an edit, and under which settings.
        self.refusal, self._refused_with = "", Settings()
        self._trained_on = opening.source.maze
        self._notices = [Notice(opening.notice, "warning")] if opening.notice else []

    @property
    def snapshot(self) -> Snapshot:
        """The latest. There is one once `session.views` is not empty."""
        return self.session.views[0].snapshot

    @property
    def has_edits(self) -> bool:
        return self.document is not None and self.document.dirty

    def restart(self, settings: Settings) -> Future[None]:
        """Start afresh on the same world."""
        return self.session.restart(Opening(self.snapshot.task.source, settings, None).open_run)

    def retune(self, settings: Settings) -> Future[None]:
        """Go on with other settings, keeping what was learned."""
        return self.session.submit(lambda run: run.retune(settings), changes=True)

    def train_on_document(self, *, keep: bool = True) -> None:
        """Bring the run up to date with the maze. Without `keep`, it starts afresh."""
        assert self.document is not None
        opening, session = self.opening, self.session
        self._trained_on = self.document.maze
        source = self.document.as_source(opening.source.name, self.document.maze)
        if not session.has_started and not opening.run_file:
            settings = source.after_edit(opening.source, opening.settings)
            self.opening = replace(opening, source=source, settings=settings)
            return

        def change(run: "Run") -> None:
            if keep and source.maze == run.task.source.maze:
                return
            try:
                settings = source.after_edit(run.task.source, run.settings)
                if keep:
                    run.retune(settings, source)
                else:
                    session.runs = [Opening(source, settings, None).open_run()]
            except McTermError as error:
                self._refused_with, self.refusal = run.settings, f"Change not applied: {error}"
                self._notices.append(Notice(str(error), "error"))

        self.refusal = ""
        session.submit(change, changes=True)

    def poll(self) -> list[Notice]:
        """Follow the maze's file. Returns what the user has yet to be told."""
        document = self.document
        if document and (self.is_editing or self.session.views):
            if news := document.poll():
                is_good = news.kind == "reloaded"
                self._notices.append(Notice(news.message, "information" if is_good else "warning"))
            # This also catches a file that changed while the run was saved and away.
            is_new = document.maze is not self._trained_on
            may_fit_now = self.refusal and self.snapshot.settings != self._refused_with
            if not self.is_editing and (is_new or may_fit_now):
                self.train_on_document()
        return [self._notices.pop(0) for _ in range(len(self._notices))]

    def export(self, what: str, path: Path) -> Future[Path]:
        """`what` is "run", or anything that a run can export."""

        def write(run: "Run") -> Path:
            if what == "run":
                run.save(path)
            else:
                run.export(path, what)
            return path

        self.exporting.add(path)
        job = self.session.submit(write)
        job.add_done_callback(lambda _: self.exporting.discard(path))
        return job

    def autosave(self) -> None:
        """Returns at once."""
        if self.keeper:
            self.keeper.save(self.session, lambda why: self._notices.append(Notice(why, "warning")))

    def drop_session(self) -> None:
        """Give up a run that could not begin, so that another can be tried."""
        self.session.stop()
        self.session, self.refusal = self._new_session(self.session.pace), ""

    def close(self, *, keep_edits: bool) -> str | None:
        """Stop and save, from any thread. Returns a line for the user."""
        self.session.stop()
        return self.keeper.save_last(self.session, edits=keep_edits) if self.keeper else None

    def _new_session(self, pace: float | None) -> Session:
        if self.opening.watching and self.opening.run_file:
            return Watching(self.opening.run_file)
        return Session(lambda: [self.opening.open_run()], pace)
