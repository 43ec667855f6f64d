"""A user's agent in mcterm against the same agent in a bare Python loop, in steps a second."""

import runpy
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium as gym
import numpy as np

import mcterm
from benchmarks import Figure
from mcterm.learn.user_agent import template
from mcterm.run.run import Run
from mcterm.words import brief

SECONDS = 3
# The quickest agent shows the cost of everything round it most clearly.
QUICK = """
import random

class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.q, self.gamma, self.actions = [[0.0] * actions for _ in range(states)], gamma, actions

    def act(self, state):
        row = self.q[state]
        return random.randrange(self.actions) if random.random() < 0.1 else row.index(max(row))

    def learn(self, episode):
        G = 0.0
        for state, action, reward in reversed(episode):
            G = reward + self.gamma * G
            self.q[state][action] += 0.1 * (G - self.q[state][action])
"""


def bare_maze(agent_class: type, run: Run) -> float:
    table, settings = run.task.world.table, run.task.settings
    after, rewards, states = table.next_state.tolist(), table.reward.tolist(), table.states
    agent = agent_class(states, table.actions, settings.gamma, np.random.default_rng(0))
    steps, start, began = 0, int(table.starts[0]), time.perf_counter()
    while steps < run.steps:
        state, episode = start, []
        for _ in range(settings.step_limit):
            action = agent.act(state)
            episode.append((state, action, rewards[state][action]))
            if (state := after[state][action]) >= states:
                break
        agent.learn(episode)
        steps += len(episode)
    return steps / (time.perf_counter() - began)


def bare_environment(agent_class: type, run: Run) -> float:
    env, key, numbers = gym.make(run.task.source.name), run.task.world.key, {}
    agent = agent_class(6**4, 2, run.task.settings.gamma, np.random.default_rng(0))
    steps, began = 0, time.perf_counter()
    while steps < run.steps:
        observation, episode, is_over = env.reset()[0], [], False
        while not is_over:
            state = numbers.setdefault(key(observation), len(numbers))
            action = agent.act(state)
            observation, reward, terminated, truncated, _ = env.step(action)
            episode.append((state, action, reward))
            is_over = terminated or truncated
        agent.learn(episode)
        steps += len(episode)
    return steps / (time.perf_counter() - began)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        quick = Path(folder, "quick.py")
        quick.write_text(QUICK)
        for path in (Path(template.__file__), quick):
            agent_class = runpy.run_path(str(path))["Agent"]
            for world in ("dyna", "contest", "loops65", "CartPole-v1"):
                run = mcterm.train(world, agent=path, seconds=SECONDS)
                bare = (bare_maze if run.task.world.table else bare_environment)(agent_class, run)
                rate = run.steps / run.seconds
                yield f"{path.stem} agent, {world}", f"{rate / bare:.2f}× ({brief(rate)}/s)", "0.8×"
