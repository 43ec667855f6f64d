"""A maze's slip and rewards, and their defaults."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.tiles import Tile
from mcterm.world.table import Floats

SMALLEST_PENALTY = 100.0


@dataclass(frozen=True)
class Physics:
    """Each reward is for a whole move: entering mud pays `mud_reward` instead of `step_reward`.

    None stands for a default that keeps the shortest safe route the best one.
    """

    slip: float | None = None
    step_reward: float | None = None
    goal_reward: float | None = None
    pit_reward: float | None = None
    cliff_reward: float | None = None
    mud_reward: float | None = None
    wall_reward: float | None = None
    textbook_exits: bool = False

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Physics":
        """From those of the settings that are its own."""
        return cls(
            **{each.name: settings[each.name] for each in fields(cls) if each.name in settings}
        )

    @property
    def given(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def by_tile(self) -> Floats:
        return np.array([self.given.get(tile.reward or "", 0.0) for tile in Tile], float)

    def with_defaults(
        self, tile_of_state: NDArray[np.uint8], extra_cost: float, starts: int
    ) -> "Physics":
        """`extra_cost` is the most that the cells' own numbers could take from one route."""
        given = self.given
        slip, step = given.get("slip", 0.0), given.get("step_reward", -1.0)
        mud = given.get("mud_reward", 5 * step if step < 0 else -1.0)
        goal = given.get("goal_reward", step if step < 0 else 1.0)
        # No route enters a state twice, so a pit that costs more than all of them never tempts.
        in_mud = int((tile_of_state == Tile.MUD).sum())
        cost = abs(step) * (len(tile_of_state) - in_mud + 1) + abs(mud) * in_mud + extra_cost
        pit = -max(SMALLEST_PENALTY, math.ceil((cost - min(goal, 0)) / max(1 - slip, 0.1) ** 2))
        # A fall can land on another start, which must not be a short cut.
        cliff = -SMALLEST_PENALTY if starts == 1 else pit
        return replace(Physics(slip, step, goal, pit, cliff, mud), **given)
