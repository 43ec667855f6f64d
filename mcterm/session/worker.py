"""Runs that are being watched. One thread trains and publishes; any other polls and submits."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mcterm.errors import McTermError
from mcterm.learn.memory import Played
from mcterm.run.snapshot import Snapshot
from mcterm.session.pace import automatic, is_settled
from mcterm.session.threads import explained, fulfil, in_thread

if TYPE_CHECKING:
    from mcterm.analysis.doctor import Finding
    from mcterm.run.run import Run

Result = TypeVar("Result")

TICK = 1 / 30
# Up to this many moves a tick, the robot walks an episode before its update is shown.
WALKING = 20
# Publishing and diagnosing may each take this share of the time.
OVERHEAD = 0.025
DIAGNOSE_SECONDS = 1.0
# A solved run rests once it has been left alone this long: at the automatic pace, or another.
REST_SECONDS, CHOSEN_PACE_REST_SECONDS = 10.0, 60.0


class View(NamedTuple):
    snapshot: Snapshot
    walk: Played | None
    moves: int  # of the walk, so far
    steps: int


class Session:
    """With several runs it is a race, and they are kept at equal steps.

    `pace` is in moves a second, and None is automatic.
    """

    def __init__(self, open_runs: "Callable[[], list[Run]]", pace: float | None = None) -> None:
        self.pace, self.paused = pace, False
        self.held = False  # by a screen that needs the run to keep still
        self.layer = "value"
        self.views: tuple[View, ...] = ()
        self.findings: list[Finding] = []
        self.resting = False  # solved, and left alone since
        self.rate = 0.0
        self.failure = ""
        self.runs: list[Run] = []
        self._open_runs = open_runs
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self.has_started = self._stopping = False
        self._lock = threading.Lock()  # held while the runs are changing
        self._clock = 0.0  # the step that the robot has been shown to reach
        self._publish_at = self._diagnose_at = 0.0
        self._timed = (time.monotonic(), 0.0)
        self._stirred_at = time.monotonic()  # by the user, or by a policy that is not optimal

    @property
    def news(self) -> tuple[str, str]:
        """A word for the state of a trainer in another process, and a sentence. Here, none."""
        return "", ""

    def start(self) -> Future[None]:
        """The future ends after `stop`, or with the McTermError that kept the runs from opening."""
        self.has_started = True
        return in_thread(self.serve)

    def serve(self) -> None:
        """The worker's loop. It returns soon after `stop`."""
        self._adopt(self._open_runs())
        last = time.monotonic()
        while not self._stopping:
            began = time.monotonic()
            try:
                with explained():
                    is_running = self._tick(min(began - last, 4 * TICK))
            except McTermError as error:
                self.failure, self.rate, is_running = str(error), 0.0, False
            last = began
            with suppress(Empty):
                wait = max(0.0, began + TICK - time.monotonic()) if is_running else 0.2
                self._jobs.get(timeout=wait)()
                last = last if is_running else time.monotonic()

    def stop(self) -> None:
        self._stopping = True
        self.wake()

    def wake(self) -> None:
        """Look at the controls now, and end any rest."""
        self._stirred_at, self.resting = time.monotonic(), False
        self._jobs.put(bool)

    def submit(self, job: "Callable[[Run], Result]", *, changes: bool = False) -> Future[Result]:
        """Do `job` to the first run between batches. With `changes`, show the run afresh after."""
        future: Future[Result] = Future()

        def work() -> Result:
            if not changes:
                return job(self.runs[0])
            with self._lock:
                result = job(self.runs[0])
            self._adopt(self.runs)
            return result

        self._jobs.put(lambda: fulfil(future, work))
        return future

    def step(self, *, whole_episode: bool = False) -> None:
        """One move, or on to the end of the episode."""

        def advance(run: "Run") -> None:
            if self.can_train:
                self._advance(math.floor(self._clock) + 1, walking=True)
                if whole_episode or run.learner.last_episode() is None:  # a sweep has no moves
                    self._clock = max(self._clock, run.work)
                self._publish(walking=True)

        self.submit(advance)

    def borrow(self, use: "Callable[[Run], Any]", patience: float) -> bool:
        """Stop for good, and call `use` in this thread once the first run is still."""
        self.stop()
        if not self.runs or not self._lock.acquire(timeout=patience):
            return False
        try:
            use(self.runs[0])
        finally:
            self._lock.release()
        return True

    @property
    def can_train(self) -> bool:
        return not self.failure and all(run.task.has_route for run in self.runs)

    @property
    def wanted_rate(self) -> float:
        if self.pace is not None or not self.views:
            return self.pace or 0.0
        return automatic([view.snapshot for view in self.views], self._clock)

    def _adopt(self, runs: "list[Run]") -> None:
        self.runs, self.failure = runs, ""
        self._clock = min(run.work for run in runs)
        self._timed, self._diagnose_at = (time.monotonic(), self._clock), 0.0
        self._stirred_at, self.resting = time.monotonic(), False
        for run in runs:
            run.waits_for_referee = False
        self._publish()

    def _tick(self, elapsed: float) -> bool:
        """Returns whether there is more to do without being asked."""
        now = time.monotonic()
        self._rest_if_left_alone(now)
        is_running = self.can_train and not (self.paused or self.held or self.resting)
        if is_running:
            moves = self.wanted_rate * elapsed if elapsed else 0.0
            self._advance(self._clock + moves, walking=moves <= WALKING)
            if now >= self._publish_at or moves <= WALKING:
                self._publish(walking=moves <= WALKING)
        elif self.views[0].steps != int(self._clock):
            self._publish()
        if any(view.snapshot.exact is not run.exact for view, run in self._shown()):
            self._publish()  # the referee has just finished
        if now - self._timed[0] >= 0.5:
            self.rate = (self._clock - self._timed[1]) / (now - self._timed[0]) if is_running else 0
            self._timed = now, self._clock
        if now >= self._diagnose_at and (is_running or not self._diagnose_at):
            self._diagnose()
        return is_running

    def _shown(self) -> "Iterator[tuple[View, Run]]":
        return zip(self.views, self.runs, strict=True)

    def _rest_if_left_alone(self, now: float) -> None:
        snapshots = [view.snapshot for view in self.views]
        is_automatic = self.pace is None
        is_done = all(snapshot.is_optimal for snapshot in snapshots) and (
            not is_automatic or is_settled(snapshots, self._clock)
        )
        if self.paused or self.held or not is_done:
            self._stirred_at = now
        patience = REST_SECONDS if is_automatic else CHOSEN_PACE_REST_SECONDS
        self.resting = now - self._stirred_at > patience

    def _diagnose(self) -> None:
        from mcterm.analysis.doctor import diagnose

        if self.runs[0].task.is_solved:  # The doctor would wait for the referee.
            began = self._diagnose_at = time.monotonic()
            self.findings = diagnose(self.runs[0])
            cost = min(time.monotonic() - began, 0.1)
            self._diagnose_at = time.monotonic() + max(DIAGNOSE_SECONDS, cost / OVERHEAD)

    def _advance(self, target: float, *, walking: bool) -> None:
        """Train until every run has reached `target`, or a tick's time is up."""
        deadline, last_step = time.monotonic() + TICK, math.ceil(min(target, 2**62))
        if walking and any(
            view.snapshot.work < run.work < last_step for view, run in self._shown()
        ):
            self._clock = min(run.work for run in self.runs)
            self._publish()  # the last walk is over, and the next is drawn on what it taught
        while not self._stopping:
            if time.monotonic() > deadline:  # Only let the one behind catch up.
                deadline, last_step = math.inf, min(last_step, max(r.work for r in self.runs))
            behind, *others = sorted(self.runs, key=lambda run: run.work)
            if behind.work >= last_step:
                break
            try:
                with self._lock, explained():
                    if not self._stopping:
                        behind.advance(
                            min(last_step, others[0].work + 10**5) if others else last_step
                        )
            except McTermError as error:
                self.failure = str(error)
                break
        self._clock = min(target, *(run.work for run in self.runs))
        if walking and len(self.runs) == 1 and (walk := self.runs[0].learner.last_episode()):
            # Steps that were taken between episodes have nothing to show.
            self._clock = max(self._clock, self.runs[0].work - len(walk.actions))

    def _publish(self, *, walking: bool = False) -> None:
        began, views = time.monotonic(), []
        for index, run in enumerate(self.runs):
            old = self.views[index] if walking and self.views else None
            walk, ahead = run.learner.last_episode(), run.work - int(self._clock)
            if old and (ahead > 0 or old.snapshot.work == run.work):
                snapshot = old.snapshot
            else:
                snapshot = Snapshot.of(run)
                # Here and not in the thread that draws, whose cost must not grow with the maze.
                if run.task.world.map:
                    snapshot.grid(self.layer, 0)
            moves = max(0, len(walk.actions) - ahead) if walk else 0
            views.append(View(snapshot, walk, moves, int(self._clock)))
        if not walking or any(
            new[::3] != old[::3] for new, old in zip(views, self.views, strict=True)
        ):
            self.views = tuple(views)
        self._publish_at = began + (time.monotonic() - began) / OVERHEAD
