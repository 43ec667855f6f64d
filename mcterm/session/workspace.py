"""One open world: its maze, its run, and what is saved when."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, NamedTuple

from mcterm.errors import McTermError
from mcterm.learn.settings import Settings
from mcterm.learn.user_agent.process import end_all
from mcterm.maze.load import load_maze
from mcterm.maze.model import Maze
from mcterm.run.snapshot import Snapshot
from mcterm.run.source import Source
from mcterm.session.keeping import Keeper
from mcterm.session.opening import Opening
from mcterm.session.reloading import AgentWatch
from mcterm.session.threads import in_thread
from mcterm.session.undo import EDIT, Step, Steps
from mcterm.session.watching import Watching
from mcterm.session.worker import Session
from mcterm.storage.autosave import Slot, unsaved_edits

if TYPE_CHECKING:
    from mcterm.run.run import Run

# A user's agent lives in a process, which only this many of the runs set aside may keep.
_MOST_PROCESSES = 8


class Notice(NamedTuple):
    message: str
    severity: Literal["information", "warning", "error"] = "information"


class Workspace:
    """Screens read it and call it from one thread. What takes time is handed to the `session`."""

    def __init__(self, opening: Opening, pace: float | None = None) -> None:
        self.opening, self.document = opening, opening.document
        self.keeper = None if opening.watching else Keeper(opening, self._warn)
        self.session = self._new_session(pace)
        # While the editor is open, the run stays on the maze as it was.
        self.is_editing = False
        self.exporting: set[Path] = set()
        # Why the run is still on the maze as it was before an edit, and under which settings.
        self.refusal, self._refused_with = "", Settings()
        self._trained_on = opening.source.maze
        self._agent_watch = AgentWatch()
        self._steps = Steps()
        self._notices = [Notice(opening.notice, "warning")] if opening.notice else []

    @property
    def snapshot(self) -> Snapshot:
        """The latest. There is one once `session.views` is not empty."""
        return self.session.views[0].snapshot

    @property
    def has_edits(self) -> bool:
        return self.document is not None and self.document.dirty

    @property
    def undoable(self) -> str:
        """What `undo` would take back, such as "edit" or "reset", or else nothing."""
        return self._steps.done[-1].what if self._steps.done else ""

    @property
    def redoable(self) -> str:
        return self._steps.undone[-1].what if self._steps.undone else ""

    def restart(self, settings: Settings, what: str = "fresh start") -> Future[None]:
        """Start afresh on the same world. `what` names the cause, for `undoable`."""
        return self.replace_run(
            lambda run: replace(self.opening, source=run.task.source, settings=settings).new_run(),
            what,
        )

    def replace_run(self, successor: "Callable[[Run], Run]", what: str) -> Future[None]:
        """The one way to start afresh: it can be undone, and the run before it stays on disk."""
        step = self._steps.record(what, self._trained_on)

        def begin(run: "Run") -> None:
            try:
                step.run = successor(run)
            except Exception:
                self._steps.forget(step)
                raise
            self._exchange_run(step)

        return self.session.submit(begin, changes=True)

    def retune(self, settings: Settings) -> Future[None]:
        """Go on with other settings, keeping what was learned."""
        return self.session.submit(lambda run: self._retune(run, settings), changes=True)

    def edit(self, maze: Maze, *, amend: bool = False) -> bool:
        """Change the maze under the robot, which keeps what it has learned.

        With `amend`, as in a drag, one undo takes back both this and the edit before.
        """
        assert self.document is not None
        if not self.document.change(maze, amend=amend):
            return False
        if not (amend and self.undoable == EDIT):
            self._steps.record(EDIT, self._trained_on)
        self._follow_document()
        return True

    def undo(self) -> str:
        """Take back the last edit or fresh start. Returns which, or nothing if there was none."""
        return self._go_back(self._steps.done, self._steps.undone)

    def redo(self) -> str:
        return self._go_back(self._steps.undone, self._steps.done)

    def train_on_document(self, *, keep: bool = True) -> None:
        """Bring the run up to date with the maze. Without `keep`, it starts afresh."""
        assert self.document is not None
        opening, source = self.opening, self._source()
        if not self.session.has_started and not opening.run_file:
            settings = source.after_edit(opening.source, opening.settings)
            self.opening = replace(opening, source=source, settings=settings)
            self._trained_on = source.maze
            return

        def afresh(run: "Run") -> "Run":
            with self._refusing(run):
                settings = source.after_edit(run.task.source, run.settings)
                return replace(opening, source=source, settings=settings).new_run()

        if not keep:
            self.refusal = ""
            self.replace_run(afresh, "fresh start")
            self._trained_on = source.maze
            return
        if source.maze != self._trained_on:
            self._steps.record(EDIT, self._trained_on)
        self._follow_document()

    def poll(self) -> list[Notice]:
        """Follow the maze's file, and autosave new edits. Returns what to tell the user."""
        document = self.document
        if document:
            if news := document.poll():
                is_good = news.kind == "reloaded"
                self._notices.append(Notice(news.message, "information" if is_good else "warning"))
            # This also catches a file that changed while the run was saved and away.
            is_new = document.maze is not self._trained_on
            may_fit_now = self.refusal and self.snapshot.settings != self._refused_with
            if self.session.views and not self.is_editing and (is_new or may_fit_now):
                self.train_on_document()
        if self.session.views and not self.is_editing:
            self._follow_agent()
        if self.keeper:
            self.keeper.save_edits()
        return [self._notices.pop(0) for _ in range(len(self._notices))]

    def earlier_edits(self) -> tuple[Slot, Maze] | None:
        """Edits to this maze's file that another app left unsaved."""
        document = self.document
        if document and document.path and not document.dirty:
            slot = unsaved_edits(document.path)
            with suppress(McTermError):
                if slot and (maze := load_maze(str(slot.edits)).maze) != document.maze:
                    return slot, maze
        return None

    def restore_edits(self, slot: Slot, maze: Maze) -> None:
        assert self.document is not None and self.keeper is not None
        self.document.restore(maze, slot.document)
        self.keeper.save_edits(taken_from=slot)

    def export(self, what: str, path: Path) -> Future[Path]:
        """`what` is "run", or anything that a run can export. Training goes on meanwhile."""
        self.exporting.add(path)
        job = in_thread(lambda: _export(self.session, what, path))
        job.add_done_callback(lambda _: self.exporting.discard(path))
        return job

    def autosave(self) -> None:
        """Returns at once."""
        if self.keeper:
            self.keeper.save(self.session)

    def drop_session(self) -> None:
        """Give up a run that could not begin, so that another can be tried."""
        self.session.stop()
        self.session, self.refusal = self._new_session(self.session.pace), ""

    def close(self, *, keep_edits: bool) -> str | None:
        """Stop and save, from any thread. Returns a line for the user."""
        self.session.stop()
        try:
            return self.keeper.save_last(self.session, edits=keep_edits) if self.keeper else None
        finally:
            end_all()

    def _follow_agent(self) -> None:
        settings = self.snapshot.settings
        if afresh := self.opening.restart_with:
            self.opening = replace(self.opening, restart_with=None)
            self.restart(afresh)
            self._notices.append(Notice("Starting afresh. z brings the saved run back"))
        elif agent := self._agent_watch.newly_saved(settings.agent):
            self.restart(settings.changed({"agent": agent}), "reload")
            self._notices.append(Notice(f"Reloaded {agent.short_name}. z brings the last run back"))

    def _source(self) -> Source:
        assert self.document is not None
        return self.document.as_source(self.opening.source.name, self.document.maze)

    def _follow_document(self) -> None:
        source = self._source()
        self._trained_on, self.refusal = source.maze, ""

        def carry_on(run: "Run") -> None:
            # A drag makes edits faster than a large run can take them up, so only the last counts.
            if source.maze is self._trained_on and source.maze != run.task.source.maze:
                with self._refusing(run):
                    self._retune(run, source.after_edit(run.task.source, run.settings), source)

        self.session.submit(carry_on, changes=True)

    def _retune(self, run: "Run", settings: Settings, source: Source | None = None) -> None:
        if self.keeper:
            self.keeper.back_up(run)
        run.retune(settings, source)

    @contextmanager
    def _refusing(self, run: "Run") -> Iterator[None]:
        try:
            yield
        except McTermError as error:
            self._refused_with, self.refusal = run.settings, f"Change not applied: {error}"
            self._notices.append(Notice(str(error), "error"))
            raise

    def _go_back(self, steps: list[Step], opposite: list[Step]) -> str:
        if not steps:
            return ""
        step = steps.pop()
        opposite.append(step)
        if step.what != EDIT:
            self.session.submit(lambda _: self._exchange_run(step), changes=True)
        if self.document and step.maze:
            maze, step.maze = step.maze, self.document.maze
            self.document.change(maze)
            self._follow_document()
        return step.what

    def _exchange_run(self, step: Step) -> None:
        if (successor := step.run) is not None:
            self.session.runs, step.run = [successor], self.session.runs[0]
            step.run.learner.set_aside()
            for old in [each.run for each in self._steps.done if each.run][:-_MOST_PROCESSES]:
                old.learner.release()
            if self.keeper:
                self.keeper.set_aside(step.run, successor)

    def _warn(self, message: str) -> None:
        self._notices.append(Notice(message, "warning"))

    def _new_session(self, pace: float | None) -> Session:
        if self.opening.watching and self.opening.run_file:
            return Watching(self.opening.run_file)
        return Session(lambda: [self.opening.open_run()], pace)


def _export(session: Session, what: str, path: Path) -> Path:
    """The worker only saves the run, which is quick. The slow part works from that copy."""
    from mcterm.present.exporting import export
    from mcterm.storage.saving import load_run, save_run

    if what == "run":
        session.submit(lambda run: save_run(run, path)).result()
        return path
    with TemporaryDirectory(prefix="mcterm-") as folder:
        copy = Path(folder, "copy.run")
        session.submit(lambda run: save_run(run, copy)).result()
        run = load_run(copy)
    run.settings = session.views[0].snapshot.settings  # with the code of any agent, to replay
    export(run, what, path)
    return path
