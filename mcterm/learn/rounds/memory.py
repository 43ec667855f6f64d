"""What Monte Carlo policy iteration remembers, beside Q and the policy."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import LOST, Arrays, Episode, Memory, record_type
from mcterm.learn.method import NEVER, Hyperparameters, Method
from mcterm.learn.policy import UNKNOWN, epsilon_greedy
from mcterm.learn.rollout import NO_PAIR
from mcterm.learn.rounds.crowds import RACE, Crowds
from mcterm.learn.rounds.state_queue import StateQueue, new_queue
from mcterm.learn.starts.base import Range, Starts
from mcterm.world.table import Floats

FIRST_TRIALS = 6  # of each action, in a state that has no policy yet
MAX_CROWD = 2**24

# `ranked` states have a policy. `fruitless` counts those swept since the last one was given one.
SEARCH = record_type("state trial ranked swept fruitless")
# This round has come to `place` in the order, and `state` is being improved. `lead` adds up the
# challenger's races. `credit` is the steps that races may take before the next whole episode, and
# `start_surplus` is how far episodes from the start are ahead of their share of the steps.
CONTEST = record_type(
    """
    round place state holder challenger crowd races landed revisits switches switched_in
    credit start_surplus placed
    """,
    real="lead squares all_traffic",
)


class RoundsMemory(NamedTuple):
    search: NDArray[np.void]  # one SEARCH record
    finished: NDArray[np.int32]  # [action] the trials of this state that reached an end
    landings: NDArray[np.int32]  # where the latest first moves from this state led
    frontier: StateQueue  # states to take next, since a neighbour has news
    order: NDArray[np.int32]  # the states as they were given a policy, so roughly nearest first
    rank: NDArray[np.int32]  # [state] its place in `order`
    contest: NDArray[np.void]  # one CONTEST record
    crowds: Crowds
    advantage: Floats  # [pair] Q(s, a) − Q(s, π(s))
    traffic: Floats  # [state] recent visits by episodes from the start


class Rounds(RoundsMemory, Starts):
    TITLE = "frontier starts"

    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        return cls(
            search=np.zeros(1, SEARCH),
            finished=np.zeros(actions, np.int32),
            landings=np.zeros(actions * FIRST_TRIALS, np.int32),
            frontier=new_queue(states),
            order=np.zeros(states, np.int32),
            rank=np.zeros(states, np.int32),
            contest=np.zeros(1, CONTEST),
            crowds=Crowds(
                surplus=np.zeros(states, np.int64),
                occupied=new_queue(states),
                before_turn=np.zeros(states, np.int64),
                race=np.zeros(1, RACE),
            ),
            advantage=np.zeros(states * actions),
            traffic=np.zeros(states),
        )

    @inlined
    def choose(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        episode: Episode,
        move: int,
        state: int,
        bits: int,
    ) -> int:
        """A trial that is back where it began repeats its opening, and gives up in any other state
        with no policy. An episode from the start wanders there for a while."""
        if move and memory.greedy[at(state)] >= UNKNOWN:
            robot, opening = episode.robot, signed(episode.pairs[0])
            robot.patience -= 1
            is_trial = not robot.from_start
            if robot.patience < 0 or (is_trial and state != opening // method.actions):
                robot.ending = LOST
                return NO_PAIR
            if is_trial:
                return opening
        return epsilon_greedy(method, memory, state, episode.epsilon, bits)

    @property
    def sweeps(self) -> float:
        contest = self.contest[0]
        return float(contest["round"] + contest["place"] / len(self.order))

    def arrays(self) -> Arrays:
        return dict(_flattened(self))

    def ranges(self, states: int, actions: int, in_hand: int) -> Iterable[Range]:
        search, contest, race = self.search[0], self.contest[0], self.crowds.race[0]
        for queue in (self.frontier, self.crowds.occupied):
            head, length = queue.ends[0].item()
            yield queue.ring, 0, states - 1
            yield head, 0, states - 1
            yield length, 0, states
            queued = np.sort(np.roll(queue.ring, -head)[:length])
            yield np.array_equal(queued, np.flatnonzero(queue.is_queued)), True, True
        yield [search["state"], contest["state"]], 0, states - 1
        yield self.order, 0, states - 1
        yield self.landings, 0, states - 1
        yield contest["landed"], 0, len(self.landings)
        yield search["trial"], 0, len(self.landings) - 1
        yield [search["ranked"], contest["place"]], 0, states
        yield [search["swept"], contest["placed"], contest["races"], race["turns"]], 0, NEVER
        yield [contest["holder"], contest["challenger"]], 0, actions - 1
        yield contest["round"], 0, 10**9
        yield contest["crowd"], 0, MAX_CROWD
        yield contest["credit"], -NEVER, 10**9
        yield [race["discount"], race["final_discount"]], 0, 1
        yield self.crowds.surplus, -MAX_CROWD, MAX_CROWD
        yield [contest["lead"], contest["squares"], race["difference"]], -np.inf, np.inf
        yield self.advantage, -np.inf, np.inf
        yield self.traffic, 0, NEVER
        yield contest["all_traffic"], 0, NEVER


def _flattened(arrays: NamedTuple, prefix: str = "") -> Iterable[tuple[str, NDArray[np.generic]]]:
    for name, part in arrays._asdict().items():
        if isinstance(part, np.ndarray):
            yield prefix + name, part
        else:
            yield from _flattened(part, f"{prefix}{name}_")
