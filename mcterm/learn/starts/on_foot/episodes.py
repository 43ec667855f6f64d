"""What each episode on foot is for. The first of these that applies is done.

new start   Search from a start that the robot has never left.
check       The way in to the best ending has changed, so walk it.
search      Return to the nearest state with an action worth trying, and search from there.
test        Open with one action in one state, in the order of frontier starts.

A search ends, since an action is worth trying again only when its state has become cheaper to
reach. Tests then go round every pair for ever, so nothing is starved and Q comes to Q*.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.memory import (
    CHECKING,
    CUT_OFF,
    FOLLOWING,
    LOST,
    RETURNING,
    SEARCHING,
    TERMINATED,
    Arrays,
    Episode,
    Memory,
    record_type,
)
from mcterm.learn.method import NEVER, Hyperparameters, Method
from mcterm.learn.policy import PAIR, epsilon_greedy, is_unknown, least_tried
from mcterm.learn.randomness import pick, random_bits
from mcterm.learn.rollout import NO_PAIR, Rollouts, episode_in, take
from mcterm.learn.simulator import Simulator
from mcterm.learn.starts.base import Range, Starts
from mcterm.learn.starts.frontier import Frontier
from mcterm.learn.starts.on_foot import priority_queue
from mcterm.learn.starts.on_foot.priority_queue import PriorityQueue, new_queue, pop, push
from mcterm.learn.starts.on_foot.search import SEARCH, goes_round, search
from mcterm.learn.starts.on_foot.ways_in import (
    CLEARLY_LESS,
    UNKNOWN_ACTION,
    Ways,
    arrive,
    forget,
    is_unfinished,
    lay_out,
    new_ways,
    retrace,
)
from mcterm.learn.tuned import follow_greedy, follow_laid_out
from mcterm.world.table import Floats

TO_SEARCH, TO_CHECK, TO_TEST, TO_FOLLOW = range(4)
NO_STATE = -1
# Among tests, one episode in this many just follows the best route.
FOLLOW_EVERY = 8
# Once a whole sweep has changed nothing, only one episode in this many is a test.
TEST_EVERY = 256
WANDERING = 20  # moves for each state
# So many states of one cell may differ only in which way the robot faces.
FACINGS = 4

# The robot walks to `target`, the end of `moves` moves from `start`, and there takes `opening`.
# It leaves its policy on move `detour`, and stops after move `last_move`.
PLAN = record_type("purpose target start moves opening detour last_move found_more is_made")
# `ending` is the last pair of the best episode that the ways in offer, and `checksum` is of its way
# when last walked. `searched` counts the starts whose own search is over.
PROGRESS = record_type(
    "turns searched is_past_best last_length news_at is_settled ending checksum",
    real="ending_reward",
)


class OnFootMemory(NamedTuple):
    plan: NDArray[np.void]  # one PLAN record
    course: NDArray[np.void]  # one SEARCH record
    progress: NDArray[np.void]  # one PROGRESS record
    ways: Ways
    unfinished: PriorityQueue  # the states with an action worth trying, the cheapest first
    lateness: Floats  # [state] multiplies its cost in that queue
    frontier: Frontier


class OnFoot(OnFootMemory, Starts):
    TITLE = "on foot"

    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        plan, course, progress = (np.zeros(1, kind) for kind in (PLAN, SEARCH, PROGRESS))
        progress["ending"] = NO_PAIR
        ways, frontier = new_ways(states, actions), Frontier.new(states, actions)
        return cls(plan, course, progress, ways, new_queue(states), np.ones(states), frontier)

    @inlined
    def pick_start(
        self, method: Method, memory: Memory, starts: NDArray[np.uint32], drawn: int
    ) -> int:
        """A search finds the best route only from the start nearest to the goal. So if there are
        a few, each has a search to itself. For many, the tests are quicker."""
        progress = self.progress[0]
        if len(starts) > 1 and len(starts) ** 2 * 4 <= len(self.ways.cost):
            if progress.searched < len(starts) and progress.is_past_best:
                progress.searched += 1
                if progress.searched < len(starts):
                    forget(self.ways)
                    while self.unfinished.heap_size[0]:
                        pop(self.unfinished)
                    progress.ending = NO_PAIR
            if progress.searched < len(starts):
                drawn = signed(starts[progress.searched])
        self.make_plan(method, memory, drawn)
        return signed(self.plan[0].start)

    @inlined
    def make_plan(self, method: Method, memory: Memory, start: int) -> None:
        plan, progress, ways = self.plan[0], self.progress[0], self.ways
        plan.is_made, progress.turns = True, progress.turns + 1
        if ways.cost[start] > 0:
            ways.way_in[start], ways.cost[start] = NO_PAIR, 0.0
            self.aim(method, TO_SEARCH, start, NO_PAIR)
            return
        while self.unfinished.heap_size[0]:
            if is_unfinished(method, ways, signed(self.unfinished.heap[0])):
                break
            pop(self.unfinished)
        if progress.ending != NO_PAIR:
            state = progress.ending // method.actions
            if progress.checksum != NEVER and retrace(method, ways, state)[2] != progress.checksum:
                self.aim(method, TO_CHECK, state, progress.ending)
                return
        if self.unfinished.heap_size[0]:
            self.aim(method, TO_SEARCH, signed(self.unfinished.heap[0]), NO_PAIR)
            progress.checksum = min(progress.checksum, NEVER - 1)
            return
        progress.checksum = NEVER  # the ways in are final, so there is nothing to check
        test = self.frontier.test[0]
        follows = progress.turns % FOLLOW_EVERY == 0
        if progress.is_settled:
            follows = progress.turns % TEST_EVERY != 0
        if follows:
            self.aim(method, TO_FOLLOW, start, NO_PAIR)
            return
        while test.trial == test.trials or ways.cost[test.state] == math.inf:
            self.frontier.begin_test(method, memory)
        self.aim(method, TO_TEST, test.state, test.state * method.actions + test.trial)

    @inlined
    def aim(self, method: Method, purpose: int, target: int, opening: int) -> None:
        plan = self.plan[0]
        plan.purpose, plan.target, plan.opening, plan.detour = purpose, target, opening, NEVER
        plan.start, plan.moves, _ = retrace(method, self.ways, target)

    @inlined
    def set_out(
        self,
        method: Method,
        hyper: Hyperparameters,
        memory: Memory,
        episode: Episode,
        start: int,
        bits: int,
    ) -> None:
        plan, course, robot, ways = self.plan[0], self.course[0], episode.robot, self.ways
        if not plan.is_made:
            self.make_plan(method, memory, start)
        robot.patience = self.frontier.test[0].patience
        if plan.start != start:
            # The world chose another start, so the plan must wait. A detour may still find a gain.
            self.aim(method, TO_SEARCH, start, NO_PAIR)
            plan.detour = pick(random_bits(bits, 1), max(1, self.progress[0].last_length))
            # If this start has no return, it wanders until it meets a state that has.
            robot.patience = len(ways.cost) * (
                1 if self.progress[0].ending == NO_PAIR else WANDERING
            )
        elif plan.purpose == TO_CHECK:
            self.progress[0].checksum = retrace(method, ways, plan.target)[2]
        elif self.unfinished.heap_size[0] and self.unfinished.heap[0] == plan.target:
            pop(self.unfinished)
        plan.is_made = plan.found_more = False
        plan.last_move = plan.moves + len(ways.cost) + hyper.horizon
        robot.explores_from = plan.moves
        lay_out(method, ways, plan.target, plan.moves, episode)

        course.is_trying, course.to_undo, course.followed = True, 0, 0
        # If every move costs, no better ending lies past this cost. If not, its turn comes later.
        best_cost = -self.best_gain(method)
        is_past_best = ways.cost[plan.target] >= best_cost
        course.ceiling = math.inf if is_past_best else best_cost
        is_past_best &= plan.purpose == TO_SEARCH and best_cost > 0
        self.progress[0].is_past_best = is_past_best or plan.purpose >= TO_TEST
        if plan.purpose == TO_CHECK:
            robot.activity = CHECKING
        elif plan.purpose == TO_FOLLOW:
            robot.activity = FOLLOWING
        else:
            robot.activity = SEARCHING if is_unknown(memory, start) else RETURNING

    @inlined
    def best_gain(self, method: Method) -> float:
        """What the best ending pays, less the cost of the way to it."""
        progress = self.progress[0]
        if progress.ending == NO_PAIR:
            return -math.inf
        return float(progress.ending_reward - self.ways.cost[progress.ending // method.actions])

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
        plan, robot = self.plan[0], episode.robot
        if move == 0:
            self.set_out(method, hyper, memory, episode, state, bits)
        elif plan.purpose <= TO_CHECK or self.ways.cost[state] == math.inf:
            pair, reward = signed(episode.pairs[move - 1]), episode.rewards[move - 1]
            arrive(method, self.ways, pair, reward, state)
            plan.found_more = True
        if move < robot.explores_from:
            if episode.pairs[move] // method.actions == state:
                return signed(episode.pairs[move])
            robot.explores_from = move  # it has gone astray, so moves are not certain after all
        if move == robot.explores_from and plan.opening // method.actions == state:
            return signed(plan.opening)

        bits = random_bits(bits, 0)
        if plan.purpose == TO_SEARCH:
            pair = search(method, memory, self.ways, self.course[0], episode, move, state, bits)
            if pair != NO_PAIR:
                return pair
            if move == plan.detour or is_unknown(memory, state):
                self.course[0].followed = 0
            elif goes_round(self.course[0], state):
                robot.ending = LOST
                return NO_PAIR
        elif move > plan.last_move:
            # The greedy policy is going round for ever, and the return has stopped changing.
            robot.ending = CUT_OFF
            return NO_PAIR
        if is_unknown(memory, state):
            robot.patience -= 1
            # With no ending in sight and nothing left to search, a long walk is all there is.
            has_better_to_do = plan.purpose == TO_SEARCH or self.progress[0].ending != NO_PAIR
            if robot.patience < 0 and has_better_to_do and move > robot.explores_from:
                robot.ending = LOST
                return NO_PAIR
            return state * method.actions + pick(bits, method.actions)
        if move == plan.detour:
            return least_tried(method, memory, state)
        if method.explores:
            return epsilon_greedy(method, memory, state, episode.epsilon, bits)
        return signed(memory.greedy[state] & PAIR)

    @inlined
    def play(
        self,
        method: Method,
        hyper: Hyperparameters,
        world: Simulator,
        memory: Memory,
        rollouts: Rollouts,
    ) -> None:
        episode, plan = episode_in(rollouts, 0), self.plan[0]
        is_plain = method.outcomes == 1 and not method.explores and not method.watches_stalls
        is_plain, move = is_plain and plan.purpose >= TO_TEST, 0
        if is_plain:
            move = follow_laid_out(method, world, episode, min(plan.moves, hyper.step_limit) - 1)
        pair = signed(episode.pairs[move])
        while pair != NO_PAIR:
            if is_plain and move >= episode.robot.explores_from:
                last_move = min(plan.last_move, hyper.step_limit - 1)
                move = follow_greedy(method, world, memory, episode, move, last_move)
                pair = signed(episode.pairs[move])
            bits = random_bits(episode.robot.random_state, move)
            pair = take(method, hyper, world, memory, self, episode, move, pair, bits)
            move += 1

    @inlined
    def review(
        self, method: Method, hyper: Hyperparameters, memory: Memory, episode: Episode
    ) -> None:
        plan, progress, robot, ways = self.plan[0], self.progress[0], episode.robot, self.ways
        progress.last_length = robot.length
        if plan.purpose == TO_TEST:
            self.note_test(method, memory, episode)
        if robot.length <= robot.explores_from:
            return  # the target is too far for the step limit, so it is dropped
        last, reward = signed(episode.pairs[robot.length - 1]), episode.rewards[robot.length - 1]
        if robot.ending == TERMINATED:
            if reward - ways.cost[last // method.actions] > self.best_gain(method):
                progress.ending, progress.ending_reward, progress.checksum = last, reward, -1
            # It is worth taking again from a way in that would make it the best ending.
            cost = min(reward - self.best_gain(method), ways.cost[last // method.actions])
            ways.worth_below[last] = cost * CLEARLY_LESS
        elif robot.ending != LOST:
            arrive(method, ways, last, reward - hyper.limit_penalty, robot.state)
        if robot.ending != TERMINATED:
            self.queue_if_unfinished(method, robot.state)
        if plan.found_more or plan.purpose == TO_SEARCH:
            for move in range(robot.length):
                self.queue_if_unfinished(method, episode.pairs[move] // method.actions)

    @inlined
    def note_test(self, method: Method, memory: Memory, episode: Episode) -> None:
        robot, test = episode.robot, self.frontier.test[0]
        move, before = robot.explores_from + 1, self.frontier.last_value[test.state]
        landing = episode.pairs[move] // method.actions if move < robot.length else robot.state
        self.frontier.note_trial(method, memory, landing)
        progress = self.progress[0]
        if self.frontier.last_value[test.state] != before or self.plan[0].found_more:
            progress.news_at = test.swept
        progress.is_settled = test.swept - progress.news_at > len(self.ways.cost)

    @inlined
    def queue_if_unfinished(self, method: Method, state: int) -> None:
        if is_unfinished(method, self.ways, state):
            push(self.unfinished, state, self.ways.cost[state] * self.lateness[state])

    def meet(self, state: int, alike: int) -> None:
        """A new cell is more promising than one more way for the doors to stand."""
        self.lateness[state] = 1 + alike // FACINGS

    @property
    def sweeps(self) -> float:
        return self.frontier.sweeps

    @property
    def is_finished(self) -> bool:
        return bool(self.progress[0]["is_settled"] and not self.unfinished.heap_size[0])

    def arrays(self) -> Arrays:
        own: Arrays = {"progress": self.progress, "lateness": self.lateness}
        own |= self.ways._asdict() | self.unfinished._asdict()
        return own | self.frontier.arrays()

    def ranges(self, states: int, actions: int, in_hand: int) -> Iterable[Range]:
        ways, test = self.ways, self.frontier.test[0]
        yield ways.way_in, NO_PAIR, states * actions - 1
        yield self.progress["ending"], NO_PAIR, states * actions - 1
        yield self.progress["searched"], 0, states
        yield ways.cost, 0, math.inf
        yield ways.undo, UNKNOWN_ACTION, actions - 1
        yield test["trials"], 0, actions
        yield in_hand, 0, 0
        yield from priority_queue.ranges(self.unfinished)
        yield from self.frontier.ranges(states, actions, 0)
