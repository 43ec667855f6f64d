"""Frontier starts: begin episodes where there is most to learn.

The learner *examines* one state at a time, with episodes that open with each of its actions, and
then improves its policy there. When that raises the state's value, the poorer states that those
openings landed in are examined next, so good news spreads outwards like a wave. With no news, a
sweep goes on examining every state in turn, which makes these true exploring starts.

Only the learner's own values and its last few episodes are used.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling import at, inlined
from mcterm.learn.memory import Memory, Record, record_type
from mcterm.learn.method import ROUNDS, Method
from mcterm.learn.policy import TIED, improve, value_of
from mcterm.world.table import Floats

# Enough episodes from the start to draw a learning curve while one wave crosses the world.
START_EPISODES_PER_SWEEP = 32
MAX_LANDINGS = 16
# Each round measures the present policy afresh, and more precisely than the last.
FIRST_SAMPLES, SAMPLES_GROW, MAX_SAMPLES = 4, 1.5, 50_000
# A robot that slips out of the known states needs some moves to find its way back.
SLIP_PATIENCE = 300
# Where returns are random, a value must rise by this share to be news rather than noise.
NOISE = 0.25

EXAM = record_type("state trial trials patience again since_start swept head waiting")


class Frontier(NamedTuple):
    exam: NDArray[np.void]  # one EXAM record
    queue: NDArray[np.uint32]  # a ring of the states waiting to be examined
    is_queued: NDArray[np.bool_]  # [state]
    last_value: Floats  # [state] as its last examination left it
    landings: NDArray[np.uint32]  # where the examination's latest openings landed
    stride: int


def new_frontier(states: int) -> Frontier:
    # A golden-ratio stride scatters a sweep evenly, and meets every state if it shares no factor.
    stride = int(states * 0.618) + 1
    while math.gcd(stride, states) > 1 and states:
        stride += 1
    return Frontier(
        exam=np.zeros(1, EXAM),
        queue=np.zeros(states, np.uint32),
        is_queued=np.zeros(states, np.bool_),
        last_value=np.full(states, -np.inf),
        landings=np.zeros(MAX_LANDINGS, np.uint32),
        stride=stride,
    )


@inlined
def start_is_due(frontier: Frontier, tally: Record) -> bool:
    """Now and then an episode begins at the real start, for at most half of all the steps."""
    exam = frontier.exam[0]
    is_time = exam.since_start * START_EPISODES_PER_SWEEP >= max(len(frontier.queue), 128)
    due = exam.trial == exam.trials and is_time and 2 * tally.start_steps <= tally.steps
    if due:
        exam.since_start = 0
    return bool(due or tally.episodes == 0)


@inlined
def begin_exam(method: Method, memory: Memory, frontier: Frontier) -> None:
    exam, states = frontier.exam[0], len(frontier.queue)
    exam.patience = SLIP_PATIENCE if method.update == ROUNDS else 0
    if exam.again:
        pass
    elif exam.waiting:
        exam.state = frontier.queue[exam.head]
        frontier.is_queued[exam.state] = False
        exam.head = exam.head + 1 if exam.head + 1 < states else 0
        exam.waiting -= 1
    else:
        exam.state = at(exam.swept * frontier.stride) % at(states)
        # Where moves cannot be undone the wave stalls, so each sweep searches a little further.
        if value_of(memory, exam.state) == -np.inf:
            exam.patience = max(exam.patience, min(exam.swept // states, 100))
        exam.swept += 1
    samples = 1
    if method.update == ROUNDS:
        samples = int(min(FIRST_SAMPLES * SAMPLES_GROW ** (exam.swept / states), MAX_SAMPLES))
        for pair in range(exam.state * method.actions, (exam.state + 1) * method.actions):
            memory.count[pair] = 0
    exam.trial, exam.trials = 0, samples * method.actions
    exam.since_start += 1


@inlined
def note_landing(frontier: Frontier, state: int) -> None:
    exam = frontier.exam[0]
    frontier.landings[at(exam.trial) % MAX_LANDINGS] = state


@inlined
def end_exam(method: Method, memory: Memory, frontier: Frontier) -> None:
    exam = frontier.exam[0]
    if method.update == ROUNDS:
        old_choice = memory.greedy[exam.state] & ~TIED
        improve(method, memory, exam.state)
        # A noisy choice can trap the robot. Trying it out at once shows that before it does harm.
        exam.again = memory.greedy[exam.state] & ~TIED != old_choice
        if exam.again:
            return
    value, last_value = value_of(memory, exam.state), frontier.last_value[exam.state]
    frontier.last_value[exam.state] = value
    if value - (NOISE * abs(value) if method.update == ROUNDS else 0.0) > last_value:
        for index in range(min(exam.trials, MAX_LANDINGS)):
            state = frontier.landings[index]
            is_live = state < len(frontier.queue)
            if is_live and value_of(memory, state) < value and not frontier.is_queued[state]:
                frontier.queue[(exam.head + exam.waiting) % len(frontier.queue)] = state
                frontier.is_queued[state] = True
                exam.waiting += 1
