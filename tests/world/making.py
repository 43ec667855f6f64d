"""Small worlds for the tests of every layer above the maze."""

from dataclasses import replace

import gymnasium as gym
import numpy as np

from mcterm.maze.generate import KINDS, generate
from mcterm.maze.model import SYMBOLS, Maze, Tile
from mcterm.maze.read import read_maze
from mcterm.world.maze_world import maze_world
from mcterm.world.rewards import Physics

UP, RIGHT, DOWN, LEFT = range(4)
TAXI = max(env_id for env_id in gym.registry if env_id.startswith("Taxi-v"))


def maze(picture):
    """Rows of our own symbols, with spaces between the rows."""
    return Maze(np.array([list(map(SYMBOLS.index, row)) for row in picture.split()], np.uint8))


def world(picture, **physics):
    return maze_world(maze(picture), Physics(**physics))


def ruled(text):
    """A maze in format 2, with `/` between its lines."""
    return read_maze(f"; mcterm maze 2/{text}".replace("/", "\n").encode()).maze


def jumble(seed, side=9, guards=0):
    """A generated maze with a pit, a cliff, mud, and a second start and goal dropped into it."""
    made = generate(KINDS[seed % 3], side, side + 2, loops=0.5, seed=seed, thin=seed % 2 == 0)
    extras = [Tile.PIT, Tile.CLIFF, Tile.START, Tile.GOAL, *[Tile.MUD] * 6, *[Tile.GUARD] * guards]
    tiles = made.tiles.copy()
    floor = np.random.default_rng(seed).permutation(np.flatnonzero(tiles == Tile.FLOOR))
    tiles.flat[floor[: len(extras)]] = extras
    return replace(made, tiles=tiles)


def outcomes(table, state, action):
    """The (chance, next state, reward) of each thing that the action can lead to."""
    chances = table.chance[state % len(table.chance), action]
    return [
        (chance, int(table.next_state[state, move]), float(table.reward[state, move]))
        for chance, move in zip(chances.tolist(), table.move[action], strict=True)
        if chance
    ]
