"""A first policy that reaches an end, grown outwards from the goal.

A state with no policy tries each action a few times. A trial goes on by the policy, and is given up
if it meets another state that has none. The state takes the action whose trials finished most
often, and among equals the one with the best mean return. Those where its trials landed come next.
"""

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import TERMINATED, Episode, Memory
from mcterm.learn.method import Method
from mcterm.learn.policy import PAIR, UNKNOWN
from mcterm.learn.rounds.memory import Rounds
from mcterm.learn.rounds.state_queue import pop, push, waiting
from mcterm.learn.simulator import Simulator

# After this many sweeps that give no state a policy, the rest keep their first guess.
FRUITLESS_SWEEPS = 2


@inlined
def next_trial(method: Method, memory: Memory, rounds: Rounds) -> int:
    """The pair to open with."""
    search = rounds.search[0]
    if search.trial == 0:
        search.state = state_without_policy(memory, rounds)
        for action in range(method.actions):
            rounds.finished[action] = 0
            memory.count[search.state * method.actions + action] = 0.0
    return signed(search.state * method.actions + search.trial % method.actions)


@inlined
def state_without_policy(memory: Memory, rounds: Rounds) -> int:
    search = rounds.search[0]
    while waiting(rounds.frontier):
        state = pop(rounds.frontier)
        if memory.greedy[at(state)] >= UNKNOWN:
            return state
    while True:
        state = search.swept % len(rounds.order)
        search.swept += 1
        search.fruitless += 1
        if memory.greedy[at(state)] >= UNKNOWN:
            return signed(state)


@inlined
def review_trial(
    method: Method, world: Simulator, memory: Memory, rounds: Rounds, episode: Episode
) -> None:
    search, robot = rounds.search[0], episode.robot
    landing = first_other_state(method, episode)
    rounds.landings[search.trial] = landing if landing < world.states else search.state
    # Stepping straight into a pit ends an episode, but it is no way to the goal.
    if robot.ending == TERMINATED and landing < world.states + world.wins:
        rounds.finished[search.trial % method.actions] += 1
    search.trial = (search.trial + 1) % len(rounds.landings)
    if search.trial == 0:
        choose_first_action(method, memory, rounds)
    if search.trial == 0 and search.fruitless > FRUITLESS_SWEEPS * world.states:
        for state in range(world.states):
            if memory.greedy[state] >= UNKNOWN:
                give_policy(memory, rounds, state, signed(memory.greedy[state] & PAIR))


@inlined
def first_other_state(method: Method, episode: Episode) -> int:
    for move in range(1, episode.robot.length):
        if episode.pairs[move] != episode.pairs[0]:
            return signed(episode.pairs[move]) // method.actions
    return signed(episode.robot.state)


@inlined
def choose_first_action(method: Method, memory: Memory, rounds: Rounds) -> None:
    state, finished, q = rounds.search[0].state, rounds.finished, memory.q
    first, best = state * method.actions, 0
    for action in range(1, method.actions):
        if (finished[action], q[first + action]) > (finished[best], q[first + best]):
            best = action
    if not finished[best]:
        return
    give_policy(memory, rounds, state, first + best)
    for pair in range(first, first + method.actions):
        rounds.advantage[pair] = min(0.0, q[pair] - q[first + best])
    for landing in rounds.landings:
        if memory.greedy[landing] >= UNKNOWN:
            push(rounds.frontier, signed(landing))


@inlined
def give_policy(memory: Memory, rounds: Rounds, state: int, pair: int) -> None:
    search = rounds.search[0]
    memory.greedy[state] = pair
    rounds.order[search.ranked], rounds.rank[state] = state, search.ranked
    search.ranked += 1
    search.fruitless = 0
