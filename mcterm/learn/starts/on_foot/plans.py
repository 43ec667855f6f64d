"""What each episode on foot is for. The first of these that applies is done.

new start   Search from a start that the robot has never left.
check       The way in to the best ending has changed, so walk it.
search      Return to the nearest state with an action worth trying, and search from there.
test        Open with one action in one state, in the order of frontier starts.

A search ends, since an action is worth trying again only when its state has become cheaper to
reach. Tests then go round every pair for ever, so nothing is starved and Q comes to Q*.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.memory import (
    CHECKING,
    FOLLOWING,
    RETURNING,
    SEARCHING,
    Episode,
    Memory,
    record_type,
)
from mcterm.learn.method import NEVER, Hyperparameters, Method
from mcterm.learn.policy import is_unknown
from mcterm.learn.randomness import pick, random_bits
from mcterm.learn.rollout import NO_PAIR
from mcterm.learn.starts.frontier import Frontier
from mcterm.learn.starts.on_foot.priority_queue import PriorityQueue, pop
from mcterm.learn.starts.on_foot.ways_in import (
    Ways,
    forget,
    is_unfinished,
    lay_out,
    retrace,
)
from mcterm.world.table import Floats

TO_SEARCH, TO_CHECK, TO_TEST, TO_FOLLOW = range(4)
# Among tests, one episode in this many just follows the best route.
FOLLOW_EVERY = 8
# Once a whole sweep has changed nothing, only one episode in this many is a test.
TEST_EVERY = 256
WANDERING = 20  # moves for each state

# The robot walks to `target`, the end of `moves` moves from `start`, and there takes `opening`.
# It leaves its policy on move `detour`, and stops after move `last_move`.
# The first episode takes up short cuts only when it is over. Until then its ways in are the way
# that it came, by which it can go back to everything that it has left untried.
PLAN = record_type(
    "purpose target start moves opening detour last_move found_more is_first is_made"
)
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


class Planning(OnFootMemory):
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
                    progress.ending, progress.turns = NO_PAIR, 0
            if progress.searched < len(starts):
                drawn = signed(starts[progress.searched])
        self.make_plan(method, memory, drawn)
        return signed(self.plan[0].start)

    @inlined
    def make_plan(self, method: Method, memory: Memory, start: int) -> None:
        plan, progress, ways = self.plan[0], self.progress[0], self.ways
        plan.is_made, progress.turns = True, progress.turns + 1
        plan.is_first = progress.turns == 1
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
            has_ending = self.progress[0].ending != NO_PAIR
            robot.patience = len(ways.cost) * (WANDERING if has_ending else 1)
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
