"""The agent under test: making new ones, and feeding them episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.analysis.agent_check.report import Episode, Move
from mcterm.learn.agent_code import AgentCode, blaming, checked_action, new_agent
from mcterm.learn.user_agent.values import read_q

STATES, ACTIONS = 9, 4
END = STATES - 1

Values = list[list[float]]


class Script(NamedTuple):
    """Episodes for a new agent. The last ends in the state `end`, and the others in END."""

    gamma: float
    episodes: Sequence[Episode]
    end: int = END


class Transcript(NamedTuple):
    """A script as it was played, with Q at the beginning and after each episode."""

    script: Script
    values: list[Values]

    def end_of(self, index: int) -> int:
        return self.script.end if index == len(self.script.episodes) - 1 else END


class Trial:
    """One new agent. It is called just as in training: `act`, `observe`, and at last `learn`."""

    def __init__(self, subject: "Subject", gamma: float, states: int, actions: int, seed: int):
        self._code, self._subject = subject.code, subject
        self.states, self.actions = states, actions
        rng = np.random.default_rng(seed)
        self._agent = new_agent(self._code, subject.agent_class(), states, actions, gamma, rng)
        self._observe = getattr(self._agent, "observe", None)
        self._learn = getattr(self._agent, "learn", None)

    @property
    def observes(self) -> bool:
        return self._observe is not None

    def q(self) -> NDArray[np.float64]:
        q = read_q(self._code, self._agent, self.states, self.actions, self.states)
        return np.where(np.isinf(q), np.nan, q)

    def act(self, state: int) -> int:
        action = self._agent.act(state)
        return checked_action(self._code, self._agent, state, action, self.actions)

    def observe(self, move: Move, next_state: int, terminated: bool) -> None:
        if self._observe:
            self._observe(*move, next_state, terminated)

    def finish(self, episode: Episode, end: int = END) -> None:
        self._subject.latest = episode
        self.observe(episode[-1], end, True)
        if self._learn:
            self._learn(list(episode))
        self._subject.latest = ()

    def play(self, episode: Episode, end: int = END) -> list[Move]:
        """Returns the moves as made, which differ if the subject chooses its own actions."""
        made: list[Move] = []
        for state, action, reward in episode:
            if made:
                self.observe(made[-1], state, False)
            chosen = self.act(state)
            own_choice = made and self._subject.chooses
            made.append((state, chosen if own_choice else action, float(reward)))
        self.finish(made, end)
        return made


class Subject:
    def __init__(self, code: AgentCode) -> None:
        self.code, self._class = code, code.load()
        self.latest: Episode = ()  # the one being learned from, to show if the agent fails
        self.chooses = self._reloads = False

    def get_to_know(self) -> None:
        script = Script(0.5, [[(0, 0, 4)], [(0, 0, 8)]])
        # Values kept in the class or in a global would pass from one new agent to the next.
        first, second = (self.transcript(script).values for _ in range(2))
        self._reloads = not np.array_equal(first, second, equal_nan=True)
        # SARSA must be left to take the action that it has learned from.
        self.chooses = self._learns_during_episodes()

    def agent_class(self) -> type:
        return self.code.load() if self._reloads else self._class

    def trial(
        self, gamma: float = 0.5, states: int = STATES, actions: int = ACTIONS, seed: int = 0
    ) -> Trial:
        return Trial(self, gamma, states, actions, seed)

    def transcript(self, script: Script) -> Transcript:
        trial = self.trial(script.gamma)
        values, episodes = [trial.q().tolist()], []
        with blaming(self.code):
            for number, episode in enumerate(script.episodes, 1):
                end = script.end if number == len(script.episodes) else END
                episodes.append(trial.play(episode, end))
                values.append(trial.q().tolist())
        return Transcript(script._replace(episodes=episodes), values)

    def _learns_during_episodes(self) -> bool:
        trial = self.trial()
        if not trial.observes:
            return False
        seen = []
        for state in range(END):
            action = trial.act(state)
            seen.append(trial.q()[0])
            trial.observe((state, action, 10.0), state + 1, False)
        return not np.array_equal(seen[0], seen[-1], equal_nan=True)
