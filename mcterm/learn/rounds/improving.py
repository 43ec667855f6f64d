"""Policy improvement, with evidence.

A round takes the states in turn, those near the goal first. In each, every other action challenges
the policy's in a few races (see `crowds`). It is out as soon as it is behind overall, and takes
over only when its lead is well beyond the noise. So the policy does not change by chance, and by
the policy improvement theorem a right change harms no state. Each round has larger crowds.
"""

import math

from mcterm.learn.compiling.plain import at, inlined, signed
from mcterm.learn.memory import Episode, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import PAIR
from mcterm.learn.rounds.crowds import cut_off, move_robots, take_turn
from mcterm.learn.rounds.memory import MAX_CROWD, Rounds
from mcterm.learn.rounds.state_queue import peek, pop, push, waiting
from mcterm.learn.simulator import Simulator

FIRST_CROWD = 8  # and twice as many in each round
FEWEST_RACES, MOST_RACES = 4, 20
STANDARD_ERRORS = 3.0
# Each state is given this share of the average traffic, so that none is neglected.
LEAST_TRAFFIC = 0.5
# Revisits in a round are limited, so that little is spent on the evidence of small crowds.
FEW_REVISITS, REVISITED_SHARE = 32, 1 / 16
# A race that a looping policy never ends is cut off, later in each round.
FIRST_TURNS, MORE_TURNS = 1000, 500
# As a share of a value, this much may be a rounding error.
NEGLIGIBLE = 1e-13
# While the policy is changing, each round leaves older returns this share of their weight. In late
# rounds it changes only between actions that are as good as equal.
KEPT_WEIGHT, LAST_FORGETTING_ROUND = 0.25, 20


@inlined
def improve_a_little(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    rounds: Rounds,
    random_state: int,
) -> int:
    """Begin a race, or play one turn of it. Returns the steps taken."""
    contest, crowds, race = rounds.contest[0], rounds.crowds, rounds.crowds.race[0]
    if not contest.crowd:
        next_state(method, memory, rounds)
    if waiting(crowds.occupied):
        steps = take_turn(method, hyper, world, memory, crowds, rounds.rank, random_state)
    else:
        steps = begin_race(method, world, memory, rounds, random_state)
    most_turns = max(hyper.step_limit, FIRST_TURNS) + MORE_TURNS * contest.round
    if race.turns > most_turns or max(race.discount, race.final_discount) < NEGLIGIBLE:
        cut_off(crowds)
    if not waiting(crowds.occupied):
        end_race(method, memory, rounds)
    return steps


@inlined
def next_state(method: Method, memory: Memory, rounds: Rounds) -> None:
    contest = rounds.contest[0]
    if waiting(rounds.frontier):
        contest.state = pop(rounds.frontier)
        contest.revisits += 1
    else:
        if contest.place == len(rounds.order):
            begin_round(rounds)
        contest.state = rounds.order[contest.place]
        contest.place += 1
    holder = signed(memory.greedy[contest.state] & PAIR)
    contest.crowd, contest.holder = crowd_for(rounds, contest.state), holder % method.actions
    contest.challenger = 1 if contest.holder == 0 else 0
    if contest.round <= min(contest.switched_in + 2, LAST_FORGETTING_ROUND):
        memory.count[holder] = math.ceil(KEPT_WEIGHT * memory.count[holder])


@inlined
def begin_race(method: Method, world: Simulator, memory: Memory, rounds: Rounds, bits: int) -> int:
    contest, crowds, race = rounds.contest[0], rounds.crowds, rounds.crowds.race[0]
    race.turns, race.difference, race.discount, race.final_discount = 0, 0.0, 1.0, 1.0
    holder = signed(memory.greedy[contest.state] & PAIR)
    steps = move_robots(method, world, crowds, holder, -contest.crowd, bits)
    contest.landed = min(waiting(crowds.occupied), len(rounds.landings))
    for place in range(contest.landed):
        rounds.landings[place] = peek(crowds.occupied, place)
    challenger = contest.state * method.actions + contest.challenger
    return steps + move_robots(method, world, crowds, challenger, contest.crowd, bits)


@inlined
def end_race(method: Method, memory: Memory, rounds: Rounds) -> None:
    contest, race = rounds.contest[0], rounds.crowds.race[0]
    lead = race.difference / contest.crowd
    contest.races += 1
    contest.lead += lead
    contest.squares += lead * lead
    races, mean = contest.races, contest.lead / contest.races
    holder = memory.greedy[contest.state] & PAIR
    if mean <= NEGLIGIBLE * abs(memory.q[holder]):
        end_challenge(method, memory, rounds, min(mean, 0.0))
    elif races >= FEWEST_RACES:
        variance = max(0.0, contest.squares - races * mean * mean) / (races - 1)
        sure_lead = mean - STANDARD_ERRORS * math.sqrt(variance / races)
        if sure_lead > 0 or races >= MOST_RACES:
            # Only what is beyond doubt goes into Q, so that the policy is always greedy in it.
            end_challenge(method, memory, rounds, mean if sure_lead > 0 else sure_lead)


@inlined
def end_challenge(method: Method, memory: Memory, rounds: Rounds, advantage: float) -> None:
    contest = rounds.contest[0]
    state = contest.state
    first, holder = state * method.actions, signed(memory.greedy[state] & PAIR)
    challenger = first + contest.challenger
    rounds.advantage[challenger] = advantage
    memory.q[challenger] = memory.q[holder] + advantage
    memory.count[challenger] = memory.count[holder]
    if advantage > 0:
        memory.greedy[state] = challenger
        contest.switches, contest.switched_in = contest.switches + 1, contest.round
        for pair in range(first, first + method.actions):
            rounds.advantage[pair] -= advantage
        if contest.revisits < FEW_REVISITS + REVISITED_SHARE * len(rounds.order):
            revisit_landings(rounds)

    contest.races, contest.lead, contest.squares = 0, 0.0, 0.0
    contest.challenger += 2 if contest.challenger + 1 == contest.holder else 1
    if contest.challenger >= method.actions:
        contest.challenger = contest.crowd = 0


@inlined
def revisit_landings(rounds: Rounds) -> None:
    """The states that the old action led to may now do better to turn round. Waiting for their
    next turn would let that news travel only one cell in a round."""
    contest = rounds.contest[0]
    for place in range(contest.landed):
        landing = signed(rounds.landings[place])
        if landing != contest.state and rounds.rank[landing] < contest.place:
            push(rounds.frontier, landing)


@inlined
def begin_round(rounds: Rounds) -> None:
    contest = rounds.contest[0]
    contest.round += 1
    contest.place = contest.revisits = 0
    contest.all_traffic /= 2
    for state in range(len(rounds.traffic)):
        rounds.traffic[state] /= 2


@inlined
def crowd_for(rounds: Rounds, state: int) -> int:
    """Mistakes cost most where the policy goes most, so those states get the largest crowds."""
    contest = rounds.contest[0]
    traffic = rounds.traffic[state] * len(rounds.traffic) / max(contest.all_traffic, 1.0)
    usual = FIRST_CROWD << min(contest.round, 30)
    return int(min(usual * math.sqrt(LEAST_TRAFFIC + traffic), MAX_CROWD))


@inlined
def note_traffic(method: Method, hyper: Hyperparameters, rounds: Rounds, episode: Episode) -> None:
    weight, total = 1.0, 0.0
    for move in range(episode.robot.length):
        rounds.traffic[at(episode.pairs[at(move)] // method.actions)] += weight
        total += weight
        if method.discounts and weight > 1e-9:
            weight *= hyper.gamma
    rounds.contest[0].all_traffic += total
