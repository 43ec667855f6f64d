"""Monte Carlo policy iteration (Sutton & Barto, sections 4.3 and 5.3).

1. `first_policy` finds some way to an end from each state.
2. Whole episodes measure the policy: Q(s, π(s)) is the first-visit average of their returns.
3. Between those episodes, `improving` measures how much better or worse the other actions are.
"""

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.loop import begin_turn
from mcterm.learn.memory import FOLLOWING, Episode, Memory
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.randomness import (
    OPENING_DRAW,
    RACING,
    START_DRAW,
    TRAINING,
    random_bits,
    random_state_of,
)
from mcterm.learn.rollout import Rollouts, add_robot, play
from mcterm.learn.rounds.first_policy import next_trial, review_trial
from mcterm.learn.rounds.improving import improve_a_little, note_traffic
from mcterm.learn.rounds.memory import Rounds
from mcterm.learn.simulator import Simulator, first_state
from mcterm.learn.totals import Log
from mcterm.learn.updates import learn

# The steps of races for each step of a whole episode.
RACE_STEPS = 6
# The steps of first trials for each step of an episode from the start.
TRIAL_STEPS = 8
# How often a first trial may repeat its opening, as it must where most moves slip into a wall.
TRIAL_REPEATS = 12


@inlined
def train_in_rounds(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    rounds: Rounds,
    rollouts: Rollouts,
    log: Log,
    until_steps: int,
    until_episodes: int,
) -> None:
    totals, search, contest = log.totals[0], rounds.search[0], rounds.contest[0]
    while totals.steps < until_steps and totals.episodes < until_episodes:
        while contest.credit > 0 and method.actions > 1:
            random_state = random_state_of(hyper.seed, RACING, totals.steps)
            steps = improve_a_little(method, hyper, world, memory, rounds, random_state)
            totals.steps += steps
            contest.credit -= steps

        has_policy = search.ranked == world.states
        begin_turn(hyper, memory, rollouts, totals.episodes)
        episode = begin_episode(method, hyper, world, memory, rounds, rollouts, totals.episodes)
        play(method, hyper, world, memory, rounds, episode)
        robot, rollouts.turn[0].learned = episode.robot, 1
        won = world.states <= robot.state < world.states + world.wins
        learn(method, hyper, memory, episode, log, won)

        if robot.from_start:
            note_traffic(method, hyper, rounds, episode)
            contest.start_surplus += robot.length * (1 if has_policy else TRIAL_STEPS)
        else:
            contest.start_surplus -= robot.length
        if has_policy and method.actions > 1:
            contest.credit += RACE_STEPS * robot.length
        elif not (has_policy or robot.from_start):
            review_trial(method, world, memory, rounds, episode)


@inlined
def begin_episode(
    method: Method,
    hyper: Hyperparameters,
    world: Simulator,
    memory: Memory,
    rounds: Rounds,
    rollouts: Rollouts,
    number: int,
) -> Episode:
    """From the real start when that is due. Otherwise a first trial, or from the next state."""
    search, contest = rounds.search[0], rounds.contest[0]
    from_start = contest.start_surplus <= 0 and search.trial == 0
    # The trials to be compared share their random numbers.
    random_state = random_state_of(hyper.seed, TRAINING, number - search.trial % method.actions)
    episode = add_robot(rollouts, random_state, from_start)
    episode.robot.patience = max(100, world.states) if from_start else TRIAL_REPEATS
    if not from_start and search.ranked < world.states:
        episode.pairs[0] = next_trial(method, memory, rounds)
        return episode
    if from_start:
        state = first_state(world, random_bits(random_state, START_DRAW))
        if search.ranked == world.states:
            episode.robot.activity = FOLLOWING
    else:
        contest.placed += 1
        state = signed(rounds.order[world.states - 1 - contest.placed % world.states])
    bits = random_bits(random_state, OPENING_DRAW)
    episode.pairs[0] = rounds.choose(method, hyper, memory, episode, 0, state, bits)
    return episode
