"""Carrying out a plan move by move, and taking note of how it went."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.memory import (
    CUT_OFF,
    LOST,
    TERMINATED,
    Arrays,
    Episode,
    Memory,
)
from mcterm.learn.method import Hyperparameters, Method
from mcterm.learn.policy import PAIR, UNKNOWN, epsilon_greedy, is_unknown, least_tried
from mcterm.learn.randomness import pick, random_bits
from mcterm.learn.rollout import NO_PAIR, Rollouts, episode_in, take
from mcterm.learn.simulator import Simulator
from mcterm.learn.starts.base import Range, Starts
from mcterm.learn.starts.frontier import Frontier
from mcterm.learn.starts.on_foot import priority_queue
from mcterm.learn.starts.on_foot.plans import PLAN, PROGRESS, TO_CHECK, TO_SEARCH, TO_TEST, Planning
from mcterm.learn.starts.on_foot.priority_queue import new_queue, push
from mcterm.learn.starts.on_foot.search import SEARCH, goes_round, search
from mcterm.learn.starts.on_foot.ways_in import (
    CLEARLY_LESS,
    UNKNOWN_ACTION,
    arrive,
    is_unfinished,
    new_ways,
)
from mcterm.learn.tuned import follow_greedy, follow_laid_out

# So many states of one cell may differ only in which way the robot faces.
FACINGS = 4


class OnFoot(Planning, Starts):
    TITLE = "on foot"

    @classmethod
    def new(cls, states: int, actions: int) -> Self:
        plan, course, progress = (np.zeros(1, kind) for kind in (PLAN, SEARCH, PROGRESS))
        progress["ending"] = NO_PAIR
        ways, frontier = new_ways(states, actions), Frontier.new(states, actions)
        return cls(plan, course, progress, ways, new_queue(states), np.ones(states), frontier)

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
            arrive(method, self.ways, pair, reward, state, not plan.is_first)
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
                move = follow_greedy(method, world, memory, episode, move, last_move, UNKNOWN)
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
        for move in range(1, robot.length if plan.is_first else 0):
            pair, state = signed(episode.pairs[move - 1]), episode.pairs[move] // method.actions
            arrive(method, ways, pair, episode.rewards[move - 1], state, True)
        last, reward = signed(episode.pairs[robot.length - 1]), episode.rewards[robot.length - 1]
        if robot.ending == TERMINATED:
            if reward - ways.cost[last // method.actions] > self.best_gain(method):
                progress.ending, progress.ending_reward, progress.checksum = last, reward, -1
            # It is worth taking again from a way in that would make it the best ending.
            cost = min(reward - self.best_gain(method), ways.cost[last // method.actions])
            ways.worth_below[last] = cost * CLEARLY_LESS
        elif robot.ending != LOST:
            arrive(method, ways, last, reward - hyper.limit_penalty, robot.state, True)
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
