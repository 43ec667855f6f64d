"""A user's agent as a Learner. The agent chooses and learns; all the counting is done here."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.agent_code import AgentError, AgentFile
from mcterm.learn.learner import Learner
from mcterm.learn.memory import CUT_OFF, TERMINATED, Arrays, Played
from mcterm.learn.method import NEVER
from mcterm.learn.settings import Settings
from mcterm.learn.totals import RECENT_EPISODES
from mcterm.learn.user_agent.games import ENDED, WON, Game, SteppedGame, TableGame, stepped_game
from mcterm.learn.user_agent.player import Batch, Limits, Player
from mcterm.learn.user_agent.process import AgentProcess, SameProcess
from mcterm.world.model import TableWorld
from mcterm.world.table import Floats, Table

if TYPE_CHECKING:
    from mcterm.world.stepped import SteppedWorld

# How long one call of the agent may take, and how long to wait for it before returning.
PATIENCE_SECONDS, WAIT_SECONDS = 10.0, 5.0
LONGEST_BATCH_SECONDS = 0.5
# An agent is made for at most this many states of an environment with no table.
MOST_STEPPED_STATES = 250_000


class AgentLearner(Learner):
    """Nothing is run before the first episode, and a saved run has nothing to run."""

    is_ready = False
    most_steps = 10**7

    def __init__(self, settings: Settings, states: int, first_q: Floats) -> None:
        super().__init__(settings)
        assert settings.agent is not None
        self._choice, self._agent_states = settings.agent, states
        self._q, self._counts = first_q, np.zeros_like(first_q)
        self._player: AgentProcess | SameProcess | None = None
        self._on_answer: Callable[[Any], None] | None = None  # set while the player is busy
        self._is_stale = False  # whether the agent has learned since its q was read
        self._failure: McTermError | None = None

    def _game_maker(self, in_this_process: bool) -> Callable[[], Game]:
        raise NotImplementedError

    def train(
        self, until_steps: int = NEVER, until_episodes: int = NEVER, seconds: float = math.inf
    ) -> None:
        deadline, settings = time.monotonic() + seconds, self.settings
        assert settings.step_limit is not None
        self._start()
        while self.steps < until_steps and self.episodes < until_episodes:
            if self._on_answer is None:
                budget = until_steps - self.steps, until_episodes - self.episodes
                limits = settings.step_limit, settings.limit_penalty
                batch_seconds = min(seconds, LONGEST_BATCH_SECONDS)
                self._ask(self._count, "play", Limits(*budget, batch_seconds, *limits))
            self._wait(min(seconds, LONGEST_BATCH_SECONDS))
            if self._failure:
                raise self._failure
            if time.monotonic() > deadline:
                return

    @property
    def q(self) -> Floats:
        """It is read only when it is wanted. While the agent is busy, the last reading stands."""
        if self._is_stale and self._on_answer is None and not self._failure:
            self._ask(self._take_q, "q")
            self._wait(WAIT_SECONDS)
        return self._q

    @property
    def counts(self) -> Floats:
        return self._counts

    @property
    def name(self) -> str:
        return f"Your agent {self._choice.short_name}"

    @property
    def states(self) -> int:
        return len(self._counts)

    @property
    def actions(self) -> int:
        return int(self._counts.shape[1])

    def traced_episode(self) -> Played:
        self._settle()
        before = self.q
        self.train(until_episodes=self.episodes + 1, seconds=WAIT_SECONDS)
        self._settle()
        assert self._last is not None
        return self._traced(self._last, before)

    def set_aside(self) -> None:
        if self._on_answer is not None and self.is_ready:
            self._wait(LONGEST_BATCH_SECONDS)
        if self._on_answer is not None:
            self.release()

    def release(self) -> None:
        if self._player and not self._failure:
            self._player.close()
            self._failure = AgentError(f"{self._choice} has been stopped; start it afresh")

    def arrays(self) -> Arrays:
        return super().arrays() | {"q": self.q, "count": self._counts}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().restore(arrays)
        if not (np.isfinite(self._q) & np.isfinite(self._counts) & (self._counts >= 0)).all():
            raise McTermError("its values or its counts are out of range")

    def _start(self) -> None:
        code, name, settings = self._choice.code, self._choice, self.settings
        if code is None:
            raise AgentError(
                f"this run was trained by {name}, and a saved run never runs code; "
                f"to train again from the beginning, open it with --agent {name}"
            )
        if self._failure:
            raise self._failure
        if self._player:
            return
        is_file = isinstance(code, AgentFile)
        arguments = self._game_maker(not is_file), settings.gamma, settings.seed
        if isinstance(code, AgentFile):
            # Many agents look for a first visit by searching the episode, once for each move.
            patience = round(min(600, PATIENCE_SECONDS + 2e-7 * (settings.step_limit or 0) ** 2))
            self._player = AgentProcess(Player, code, *arguments, patience=patience, prints=True)
        else:
            self._player = SameProcess(Player(code, *arguments))  # type: ignore[arg-type]
        self._ask(self._take_q, "q")

    def _ask(self, on_answer: Callable[[Any], None], method: str, *arguments: object) -> None:
        assert self._player is not None
        self._player.ask(method, *arguments)
        self._on_answer = on_answer

    def _wait(self, seconds: float) -> None:
        assert self._player is not None and self._on_answer is not None
        try:
            answer = self._player.answer(seconds)
        except McTermError as error:
            self._failure, self._on_answer = error, None
        else:
            if answer is not None:
                on_answer, self._on_answer = self._on_answer, None
                on_answer(answer)

    def _settle(self) -> None:
        self._start()
        if self._on_answer is not None:
            self._wait(WAIT_SECONDS)
        if self._failure or self._on_answer is not None:
            raise self._failure or AgentError(f"{self._choice} is still busy")

    def _take_q(self, q: Floats) -> None:
        self._q, self._is_stale, self.is_ready = q, False, True

    def _count(self, batch: Batch) -> None:
        """As `record` does, for many episodes at once."""
        lengths, endings, (pairs, rewards, last_state, _) = batch
        ends, is_over, won = lengths.cumsum(), endings >= ENDED, endings == WON
        rewards[ends[~is_over] - 1] += self.settings.limit_penalty
        begins, totals = ends - lengths, self.running_totals
        earned = undiscounted = np.add.reduceat(rewards, begins)
        if self.settings.gamma != 1:
            powers = (self.settings.gamma or 0.0) ** np.arange(lengths.max())
            discounts = powers.take(np.arange(len(pairs)) - begins.repeat(lengths))
            earned = np.add.reduceat(rewards * discounts, begins)
        numbers = np.arange(len(lengths))
        results = {
            "episodes": totals.episodes + numbers + 1,
            "steps": totals.steps + ends,
            "length": lengths,
            "won": won,
            "terminated": is_over,
            "earned": earned,
            "reward": undiscounted,
        }
        slots = (totals.start_episodes + numbers[-RECENT_EPISODES:]) % RECENT_EPISODES
        for name, column in results.items():
            self.log.recent[name][slots] = column[-RECENT_EPISODES:]
        added = {"episodes": len(lengths), "steps": len(pairs)}
        added |= {"wins": int(won.sum()), "cutoffs": int((~is_over).sum())}
        for name, amount in added.items():
            self.log.totals[name] += amount
            self.log.totals[f"start_{name}"] += amount
        totals.start_win_steps += int(lengths[won].sum())
        # Added one by one, so that the sum does not depend on how the batches fell.
        totals.start_return = float(np.append(totals.start_return, earned).cumsum()[-1])
        np.add.at(self._counts.reshape(-1), pairs, 1.0)
        states, actions = np.divmod(pairs[begins[-1] :].astype(np.int64), self.actions)
        ending = TERMINATED if is_over[-1] else CUT_OFF
        self._last = Played(
            np.append(states, last_state), actions, rewards[begins[-1] :], ending, True
        )
        self._is_stale = True

    def _traced(self, played: Played, before: Floats) -> Played:
        """The true returns beside the change to Q, which is shown at a first visit."""
        states, actions, gamma = played.states[:-1], played.actions, self.settings.gamma or 0.0
        trace, later = np.full((len(actions), 4), np.nan), 0.0
        for t in reversed(range(len(actions))):
            later = trace[t, 0] = played.rewards[t] + gamma * later
        firsts = np.unique(states * self.actions + actions, return_index=True)[1]
        firsts = firsts[states[firsts] < len(before)]
        trace[firsts, 1] = before[states[firsts], actions[firsts]]
        trace[:, 2], trace[:, 3] = self.q[states, actions], self._counts[states, actions]
        return replace(played, trace=trace)


class TableAgentLearner(AgentLearner):
    def __init__(
        self, world: TableWorld, table: Table, settings: Settings, first_q: Floats
    ) -> None:
        numbers, states = world.position.astype(np.int64), math.prod(world.shape)
        if states > max(100_000, 8 * len(numbers)):  # most positions are not states
            numbers, states = np.arange(len(numbers)), len(numbers)
            self._layout: object = object()
        else:
            # An ending that has no place of its own, such as being caught, gets a spare number.
            ends = numbers[table.states :]
            ends[np.isin(ends, numbers[: table.states]) | (ends < 0) | (ends > states)] = states
            states = max(states, int(numbers.max()) + 1)
            self._layout = world.shape, states
        super().__init__(settings, states, first_q)
        self._table, self._numbers = table, numbers

    def _game_maker(self, in_this_process: bool) -> Callable[[], Game]:
        seed = f"moves {self.settings.seed} {self.episodes}"
        return partial(TableGame, self._table, self._numbers, self._agent_states, seed)

    def learn_from(self, played: Played) -> Played:
        self._settle()
        before, (*states, last) = self.q, self._numbers[played.states].tolist()
        episode = list(zip(states, played.actions.tolist(), played.rewards.tolist(), strict=True))
        self._ask(self._take_q, "teach", episode, last, played.ending == TERMINATED)
        self._settle()
        np.add.at(self._counts, (played.states[:-1], played.actions), 1.0)
        self.record(played, bool(self._table.is_win(int(played.states[-1]))))
        return self._traced(played, before)

    def carry_on(self, old: Learner, counts: Floats) -> None:
        """The same agent goes on, unless it was made for another γ or another number of states."""
        assert isinstance(old, TableAgentLearner)
        old.set_aside()
        super().carry_on(old, counts)
        fits = (old._layout, old.settings.gamma) == (self._layout, self.settings.gamma)
        if self._choice.code is None:
            self._counts = counts
        elif fits and old._player and not old._failure:
            self._player, self._counts, old._player = old._player, counts, None
            self._ask(self._take_q, "move_to", self._game_maker(False))
        else:
            self._q = np.zeros_like(self._q)
            old.release()


class SteppedAgentLearner(AgentLearner):
    def __init__(self, world: "SteppedWorld", settings: Settings) -> None:
        states = int(min(world.most_states, MOST_STEPPED_STATES)) + 1
        super().__init__(settings, states, np.zeros((0, world.actions)))
        self._world = world

    @property
    def keys(self) -> Mapping[Any, int]:
        return self._world.numbers

    def _game_maker(self, in_this_process: bool) -> Callable[[], Game]:
        if in_this_process:
            return partial(SteppedGame, self._world, self._agent_states)
        import cloudpickle
        import gymnasium as gym

        environment = self._world.environment
        # An id that was registered by the user's own program is not known in another process.
        spec = gym.registry.get(environment.name) if environment.original is None else None
        try:
            recipe = cloudpickle.dumps((type(self._world), environment, spec))
        except Exception as error:  # pickling runs the environment's own code
            raise McTermError(
                f"{environment.name} cannot be copied to the agent's process ({error}); "
                "import the agent, and give its class in place of its path"
            ) from None
        return partial(stepped_game, recipe, self.settings.buckets, self._agent_states)

    def _count(self, batch: Batch) -> None:
        for key in batch.trail.new_keys:
            self._world.numbers.setdefault(key, len(self._world.numbers))
        self._grow()
        super()._count(batch)

    def _take_q(self, q: Floats) -> None:
        super()._take_q(q[: self.states])

    def _grow(self) -> None:
        if more := len(self._world.numbers) - self.states:
            self._q, self._counts = (
                np.pad(a, ((0, more), (0, 0))) for a in (self._q, self._counts)
            )

    def arrays(self) -> Arrays:
        keys = np.array(list(self.keys)[: self.states], np.int64)
        return super().arrays() | {"keys": keys.reshape(self.states, self._world.key_length)}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        keys = arrays.get("keys", np.empty(0))
        if keys.shape[1:] != (self._world.key_length,) or keys.dtype != np.int64:
            raise McTermError("its states do not fit its environment")
        self._world.numbers.update({tuple(key): number for number, key in enumerate(keys.tolist())})
        self._grow()
        super().restore(arrays)
