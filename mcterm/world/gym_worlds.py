"""Opening a Gymnasium id: as a table if it publishes one, and otherwise to be stepped."""

import warnings
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete

from mcterm.errors import McTermError
from mcterm.maze.model import Maze, Tile
from mcterm.world.blackjack import blackjack_world
from mcterm.world.maze_world import MOVE_NAMES, MazeWorld
from mcterm.world.model import Ending, TableWorld, World, number_states
from mcterm.world.stepped import SteppedWorld
from mcterm.world.table import Table

Env = gym.Env[Any, Any]

_TAXI_ACTIONS = ("south", "north", "east", "west", "pick up", "drop off")
_LAKE_TILES: dict[Any, Tile] = {b"S": Tile.START, b"G": Tile.GOAL, b"H": Tile.PIT}


def is_registered(env_id: str) -> bool:
    return env_id in gym.registry


def make_env(env_id: str, options: Mapping[str, Any]) -> Env:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            env = gym.make(env_id, **{"disable_env_checker": True, **options})
    except Exception as error:  # an environment's constructor may raise anything
        reason = str(error).strip().partition("\n")[0].partition(" was raised from the env")[0]
        raise McTermError(f"Gymnasium cannot make {env_id}: {reason or repr(error)}") from None
    if not isinstance(env.action_space, Discrete):
        kind = type(env.action_space).__name__
        raise McTermError(f"{env_id} has {kind} actions, and a Q table needs Discrete ones")
    return env


def gym_world(env_id: str, options: Mapping[str, Any], buckets: int, seed: int) -> World:
    with closing(make_env(env_id, options)) as env:
        known = table_world(env)
    return known or SteppedWorld(make_env(env_id, options), buckets, seed)


def table_world(env: Env) -> TableWorld | None:
    """The world that `env` plays out, if that can be known without playing."""
    game, spec = env.unwrapped, env.spec
    if spec and spec.additional_wrappers:
        return None
    if type(game) is BlackjackEnv:
        return blackjack_world(natural=game.natural, sab=game.sab)
    publishes = hasattr(game, "P") and hasattr(game, "initial_state_distrib")
    # A fickle passenger's change of mind is not in Taxi's table.
    if not publishes or getattr(game, "fickle_passenger", False):
        return None
    if not isinstance(game.observation_space, Discrete) or game.observation_space.start:
        return None

    maze, directions = _as_maze(game)
    table, position, endings = _published_table(game, maze)
    limit = spec.max_episode_steps if spec else None
    if maze is None:
        names = _TAXI_ACTIONS if isinstance(game, TaxiEnv) else map(str, range(table.actions))
        shape = (int(game.observation_space.n),)
        return TableWorld(table, shape, position, endings, tuple(names), limit)
    moves = tuple(MOVE_NAMES[direction] for direction in directions)
    return MazeWorld(
        table, maze.tiles.shape, position, endings, moves, limit,
        maze=maze, directions=directions,
    )  # fmt: skip


def _as_maze(game: Env) -> tuple[Maze | None, tuple[int, ...]]:
    if isinstance(game, FrozenLakeEnv):
        tiles = [[_LAKE_TILES.get(letter, Tile.FLOOR) for letter in row] for row in game.desc]
        return Maze(np.array(tiles, np.uint8), title="FrozenLake"), (3, 2, 1, 0)
    if isinstance(game, CliffWalkingEnv):
        cliff = np.zeros(game.shape, np.uint8)
        cliff[-1] = Tile.START, *[Tile.CLIFF] * (game.shape[1] - 2), Tile.GOAL
        return Maze(cliff, title="CliffWalking"), (0, 1, 2, 3)
    return None, ()


def _published_table(game: Any, maze: Maze | None) -> tuple[Table, Any, Any]:
    """Node n is observation n, and node n + count is the same observation as an ending."""
    count, actions = int(game.observation_space.n), int(game.action_space.n)
    rows = [
        [outcome for outcome in game.P[state][action] if outcome[0] > 0]
        for state in range(count)
        for action in range(actions)
    ]
    outcomes = max(map(len, rows))
    padded = np.array([row + [(0, *row[0][1:])] * (outcomes - len(row)) for row in rows], float)
    chance, observation, reward, ends = np.moveaxis(padded.reshape(count, -1, 4), -1, 0)
    after = (observation + ends * count).astype(np.int32)

    ending = np.zeros(2 * count, np.uint8)
    if maze is not None:
        ending[count:] = np.where(maze.tiles.ravel() == Tile.GOAL, Ending.GOAL, Ending.PIT)
    else:
        ending[count:] = Ending.OTHER
        best_paid = reward[ends > 0].max(initial=-np.inf)
        ending[after[(ends > 0) & (reward == best_paid)]] = Ending.GOAL

    start_chance = np.asarray(game.initial_state_distrib, float)
    starts = np.flatnonzero(start_chance)
    nodes, number, live = number_states(after, ending, starts)
    table = Table(
        next_state=number[after[nodes[:live]]],
        reward=reward[nodes[:live]],
        move=np.arange(actions * outcomes).reshape(actions, outcomes),
        chance=chance[nodes[:live]].reshape(live, actions, outcomes),
        starts=number[starts],
        start_chance=start_chance[starts],
        wins=int((ending[nodes] == Ending.GOAL).sum()),
    )
    return table, nodes % np.int32(count), ending[nodes[live:]]
