"""A training run. The app, the commands and the Python API all drive this one object."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcterm.errors import McTermError
from mcterm.learn.making import kind_of_learner
from mcterm.learn.memory import Played
from mcterm.learn.method import NEVER
from mcterm.learn.settings import GUIDED_STARTS, SPECS, Settings, dashed, spelled
from mcterm.referee.marking import Showing
from mcterm.run.carrying import carried_over
from mcterm.run.episodes import episode_rows
from mcterm.run.evaluation import Evaluation, evaluate
from mcterm.run.greedy import Greedy, judge
from mcterm.run.history import COLUMNS, History
from mcterm.run.setting_up import have_same_returns, make_task, new_learner
from mcterm.run.source import Source
from mcterm.run.task import ExactTask
from mcterm.words import count
from mcterm.world.table import Floats

# Long enough that Python's share is nothing, short enough that a pause or a quit feels instant.
BATCH_SECONDS = 0.025
MAX_CHANGES = 200
MOST_DULL_EPISODES = 200
# A shorter episode shows no return flowing back, so a few of those are passed over.
TELLING_MOVES = 5.0
MAX_BUDGET = 10**18


class Stop(StrEnum):
    OPTIMAL = "optimal"
    FINISHED = "finished"  # with no referee, the learner found nothing more to learn
    BUDGET = "budget"
    LIMIT = "limit"
    NO_ROUTE = "no route"
    INTERRUPTED = "interrupted"


class Change(NamedTuple):
    """Something done to the run by hand, which its seed and settings do not account for."""

    steps: int
    what: str


def check_budget(name: str, amount: object) -> None:
    is_number = isinstance(amount, int | float | np.integer | np.floating)
    number = float(amount) if is_number else np.nan  # type: ignore[arg-type]
    if amount is None or (0 <= number <= MAX_BUDGET and (name == "seconds" or number % 1 == 0)):
        return
    kind = "a number" if name == "seconds" else "a whole number"
    raise McTermError(f"{name} must be {kind} from 0 to {MAX_BUDGET:.0e}, not {amount!r}")


class Run:
    def __init__(
        self, source: Source, settings: Settings, initial_q: ArrayLike | None = None
    ) -> None:
        self.settings, self.has_prior = settings, initial_q is not None
        self.task = make_task(source, settings, has_prior=self.has_prior)
        self.learner = new_learner(self.task, self.task.first_q(initial_q))
        # A watched run goes on unmarked while the referee is still solving a large world.
        self.waits_for_referee = True
        self.log = History(self.task)
        self.changes: list[Change] = []
        self.seconds = 0.0
        self.stop: Stop | None = None
        # Tells a later save of this run from any other run.
        self.identity = os.urandom(8).hex()
        self._batch = 1000

    def train(
        self,
        episodes: int | None = None,
        seconds: float | None = None,
        steps: int | None = None,
        *,
        until_optimal: bool = False,
        progress: Callable[[], object] | None = None,
    ) -> Self:
        """Spend that much more, or with no budget go on until optimal or `step_allowance`.

        `until_optimal` makes a budget only a limit. `progress` is called between batches, and
        stops the run by returning True.
        """
        for name, amount in (("episodes", episodes), ("seconds", seconds), ("steps", steps)):
            check_budget(name, amount)
        unlimited = episodes is None and seconds is None and steps is None
        until_optimal |= unlimited
        if until_optimal and not self.task.has_route:
            self.stop = Stop.NO_ROUTE
            return self
        if until_optimal and self.episodes and self.is_optimal:
            self.stop = Stop.OPTIMAL
            return self
        steps = self.step_allowance if unlimited else steps
        last_step = NEVER if steps is None else self.work + int(steps)
        last_episode = NEVER if episodes is None else self.episodes + int(episodes)
        deadline = np.inf if seconds is None else self.seconds + seconds
        self.stop = Stop.INTERRUPTED  # which stands if an exception, such as Ctrl-C, ends the loop
        if seconds is not None and not until_optimal:
            self.compile()
        while self.work < last_step and self.episodes < last_episode and self.seconds < deadline:
            next_mark = self.log.next_mark
            if self.advance(last_step, last_episode, deadline - self.seconds) and until_optimal:
                self.stop = Stop.OPTIMAL
                return self
            may_stop = until_optimal and not self.task.exact and self.work >= next_mark
            if may_stop and self.learner.is_finished:
                self.stop = Stop.FINISHED
                return self
            if progress and progress():
                return self
        if until_optimal and self.task.exact:
            self.stop = Stop.OPTIMAL if self.is_optimal else Stop.LIMIT
        else:
            self.stop = Stop.BUDGET
        return self

    def compile(self) -> None:
        """Load or compile the learner now, so that it is not timed as training."""
        self.learner.prepare()

    def advance(
        self, last_step: int = NEVER, last_episode: int = NEVER, seconds: float = BATCH_SECONDS
    ) -> bool:
        """Train one short batch. Returns whether it ended on a mark with an optimal policy."""
        began, first_step = time.perf_counter(), self.work
        batch = max(1, int(self._batch * min(1, seconds / BATCH_SECONDS)))
        last_step = min(last_step, self.log.next_mark, first_step + batch)
        self.learner.train(last_step, last_episode, min(seconds, BATCH_SECONDS))
        if self.work >= first_step + batch:
            rate = (self.work - first_step) / (time.perf_counter() - began + 1e-9)
            self._batch = int(min(rate * BATCH_SECONDS, 16 * self._batch)) + 1
        optimal = self.mark()
        if self.learner.is_ready:
            self.seconds += time.perf_counter() - began
        return optimal

    def mark(self) -> bool:
        """Follow up some training, and add to the history if a mark is due."""
        wanted = self.learner.wanted_changes
        if wanted and all(getattr(self.settings, name) == "auto" for name in wanted):
            self.retune(wanted)
        if self.work < self.log.next_mark:
            return False
        exact = self.exact
        if exact and self.learner.has_no_idea(exact.world.table.starts):
            greedy = Greedy()
        elif self.log.is_worth_judging(self.work) or not self.steps:  # a planner's sweeps are few
            greedy = self.greedy()
        else:
            greedy = self.log.last_judged
        self.log.add(self.learner, exact, greedy)
        return greedy.is_optimal

    def retune(self, settings: Settings | Mapping[str, Any], source: Source | None = None) -> None:
        """Go on with other settings or an edited maze, keeping what was learned.

        A mapping names the settings to change. If this raises McTermError, nothing has changed.
        """
        if isinstance(settings, Mapping):
            settings = self.settings.changed(settings)
        elif not isinstance(settings, Settings):
            raise McTermError(f"retune takes settings or a dict of changes, not {settings!r}")
        differences = settings.differences(self.settings)
        for name in differences:
            if SPECS[name].restarts:
                raise McTermError(f"{dashed(name)} cannot change once a run has begun")
        old, source = self.task, source or self.task.source
        if not differences and source == old.source:
            return
        task = make_task(source, settings, has_prior=self.has_prior, before=old)
        is_same_kind = kind_of_learner(task.settings) is kind_of_learner(old.settings)
        if not (task.exact and old.exact) or (is_same_kind and have_same_returns(task, old)):
            self.learner.retune(task.settings)
        else:
            q, counts = carried_over(old.exact, self.learner, task.exact)
            learner = new_learner(task, q)
            learner.carry_on(self.learner, counts)
            self.learner = learner
        self.settings, self.task = settings, task
        edits = ["maze edited"] if source != old.source else []
        self.note(", ".join(edits + [f"{dashed(n)} {spelled(v)}" for n, v in differences.items()]))

    def traced_episode(self, patience: float = 0.5) -> Played:
        """Train on to the next episode that changes Q, with the numbers of its updates.

        Once learning is over none does, and after a while any that was counted will do.
        """
        deadline, wanted_moves = time.monotonic() + patience, TELLING_MOVES
        dull = 0
        while True:
            played = self.learner.traced_episode()
            self.mark()
            has_counted, is_news = played.counted_updates()
            if is_news and len(played.actions) < wanted_moves:
                is_news, wanted_moves = False, wanted_moves - 0.25
            dull += has_counted
            will_do = has_counted and dull >= MOST_DULL_EPISODES
            if is_news or will_do or time.monotonic() > deadline:
                return played

    def learn_from(self, played: Played) -> Played:
        """Learn from an episode that someone else steered."""
        traced = self.learner.learn_from(played)
        self.note("driven by hand")
        self.mark()
        return traced

    def note(self, what: str) -> None:
        self.changes = [*self.changes[1 - MAX_CHANGES :], Change(self.work, what)]
        self.log.follow(self.task, self.work)

    @property
    def changed_at(self) -> int:
        """The work done by the time of the last change by hand."""
        return self.changes[-1].steps if self.changes else 0

    @property
    def exact(self) -> ExactTask | None:
        """The task, if its exact answer can be had now."""
        return self.task.exact if self.task.is_solved or self.waits_for_referee else None

    def showing(self) -> Showing | None:
        """The referee's view of the greedy policy. It is good until the next training."""
        return self.task.exact.showing(self.learner) if self.task.exact else None

    def greedy(self, *, solve: bool = True) -> Greedy:
        return judge(self.task, self.exact, self.learner, solve=solve)

    def evaluate(self, seed: int = 0) -> Evaluation:
        """Try the greedy policy out. Training and its random numbers are not touched."""
        return evaluate(self.task, self.learner, self.showing(), seed)

    def settled_by(self, solved_at: int) -> int:
        """The step by which values off the route have mostly followed a policy solved then."""
        return max(2 * solved_at, 1000 * self.learner.states)

    @property
    def step_allowance(self) -> int:
        """Where a run with no budget gives up."""
        table = self.task.world.table
        if table is None:
            return 10**6
        if self.learner.most_steps < NEVER:
            return self.learner.most_steps
        settings = self.task.settings
        millions = max(10_000 if settings.update == "rounds" else 500, table.states)
        # This method needs about states × the route's length, which a cap would cut short.
        is_uncapped = settings.update == "best" and settings.starts in GUIDED_STARTS
        return (millions if is_uncapped else min(millions, 30_000)) * 10**6

    @property
    def method(self) -> str:
        return self.learner.name

    @property
    def episodes(self) -> int:
        return self.learner.episodes

    @property
    def work(self) -> int:
        """Steps, or the backups of a planner, which takes none."""
        return self.learner.work

    @property
    def steps(self) -> int:
        return self.learner.steps

    @property
    def is_optimal(self) -> bool:
        return self.task.is_optimal(self.showing())

    @property
    def q(self) -> Floats:
        """In the world's shape, with an axis of actions last. NaN where there is no value."""
        return self.task.world.arrange(self.q_by_state)

    @property
    def q_by_state(self) -> Floats:
        is_known = self.learner.trusts_first_values | (self.learner.counts > 0)
        return np.where(is_known, self.learner.q, np.nan)

    @property
    def exact_q(self) -> Floats | None:
        return self.task.world.arrange(self.task.exact.exact_q()) if self.task.exact else None

    @property
    def visits(self) -> Floats:
        return self.task.world.arrange(self.learner.counts.copy(), 0)

    @property
    def policy(self) -> NDArray[np.int64]:
        """The greedy action in the world's shape; -1 where the robot never has to choose."""
        return self.task.world.arrange(self.learner.policy.astype(np.int64), -1)

    @property
    def path(self) -> NDArray[np.int32]:
        """The (row, col) of each cell on the greedy route. Empty unless the world is a maze."""
        map = self.task.world.map
        return map.cells(self.path_states) if map else np.empty((0, 2), np.int32)

    @property
    def path_states(self) -> Sequence[int]:
        """Unlike the screen's route, this is given even while the policy is lost."""
        showing = self.showing()
        return showing.path if showing else self.greedy().path

    @property
    def history(self) -> NDArray[np.void]:
        """A structured array with a row for each mark, and the fields of `history.COLUMNS`."""
        return self.log.rows[list(COLUMNS)].astype([(name, float) for name in COLUMNS])

    @property
    def episode_history(self) -> NDArray[np.void]:
        """A structured array with a row for each of the latest episodes from a start."""
        return episode_rows(self.task, self.learner)

    def __repr__(self) -> str:
        name, stop = self.task.source.name, self.stop or "not stopped"
        spent = f"{count(self.episodes, 'episode')}, {count(self.steps, 'step')}"
        return f"<Run on {name!r}: {spent}, {stop}>"
