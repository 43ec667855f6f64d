"""The worked episodes that an agent is fed, smallest first."""

import math
import random
from collections.abc import Iterator

from mcterm.analysis.agent_check.report import Episode
from mcterm.analysis.agent_check.subject import ACTIONS, END, Script

A, B, C = 0, 1, 2
RANDOM_SCRIPTS = 8


def scripts(step_size: float) -> list[Script]:
    """`step_size` says how large a reward it takes to give a state values of its own."""
    scale = 10.0 ** math.ceil(-math.log10(step_size or 1) - 1e-3)

    def valued(state: int, *rewards: float) -> list[Episode]:
        return [[(state, action, reward * scale)] for action, reward in enumerate(rewards)]

    mixed, negative = valued(B, 2, -4, 8, 6), valued(B, -6, -2, -8, -10)
    return [
        Script(0.5, [[(A, 0, 4)]]),
        Script(0.5, [[(A, 0, 1), (B, 1, 4)]]),
        Script(1, [[(A, 0, -1), (A, 0, -1)]]),
        Script(1, [[(A, 0, -1), (A, 1, -1)]]),
        Script(0.5, [[(A, 0, 4)], [(A, 0, 10)]]),
        Script(0.5, [[(A, 0, 4)], [(A, 1, 10)]]),
        Script(0.5, [[(A, 0, 4)], [(B, 0, 10)]]),
        Script(0.5, [[(A, 0, 1), (A, 0, 4)]]),
        Script(0.5, [[(A, 0, 1), (B, 1, 4), (C, 2, 16)]]),
        Script(0.5, [[(A, 0, 4)], [(A, 0, 10)], [(A, 0, -5)]]),
        Script(1, [[(A, 0, -1), (B, 1, -1), (A, 0, -1), (B, 0, -1)]]),
        Script(0.5, [[(A, 0, 1), (A, 0, 4)], [(A, 0, 10)]]),
        Script(0.5, [[(A, 0, 4)], [(A, 0, 0)]]),
        Script(0.5, [*mixed, [(A, 1, 1), (B, 0, 4)]]),
        Script(0.5, [*negative, [(A, 0, 1), (B, 2, 4)]]),
        Script(0.5, [*valued(B, 8, 8, 8, 8), [(A, 0, 1)]], end=B),
        Script(0.5, [*valued(B, 8, 8, 8, 8), [(A, 0, 1), (B, 0, 4)]]),
        Script(0.9, [*mixed, *valued(A, -3, 5, 1, -7), [(A, 3, 1), (B, 3, 2), (A, 1, -3)]]),
        *_random_scripts(),
    ]


def _random_scripts() -> Iterator[Script]:
    rng = random.Random(0)
    for number in range(RANDOM_SCRIPTS):
        states = (2, 3, END)[number % 3]
        lengths = [rng.randint(1, 7) for _ in range(6)] if number else [70, 3]
        episodes = [
            [
                (rng.randrange(states), rng.randrange(ACTIONS), rng.randint(-40, 40) / 4)
                for _ in moves
            ]
            for moves in map(range, lengths)
        ]
        yield Script((0.9, 1, 0.5, 0.99)[number % 4], episodes)


def smaller(script: Script) -> Iterator[Script]:
    """The script without one of its episodes, or without one move."""
    episodes = list(script.episodes)
    if len(episodes) > 8:
        yield script._replace(episodes=episodes[: len(episodes) // 2])
    for index in range(len(episodes) if len(episodes) > 1 else 0):
        yield script._replace(episodes=episodes[:index] + episodes[index + 1 :])
    for index, episode in enumerate(episodes):
        for move in range(len(episode) if len(episode) > 1 else 0):
            shorter = [*episode[:move], *episode[move + 1 :]]
            yield script._replace(episodes=[*episodes[:index], shorter, *episodes[index + 1 :]])
