"""The right learner for a world and its settings."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mcterm.learn.learner import Learner
from mcterm.learn.planning import PolicyIteration, ValueIteration
from mcterm.learn.rounds.learner import RoundsLearner
from mcterm.learn.settings import Settings
from mcterm.learn.table_learner import TableLearner
from mcterm.world.table import Floats, Table

if TYPE_CHECKING:
    from mcterm.world.stepped import SteppedWorld

# The updates that bring a learner of their own. Each is made as TableLearner is.
LEARNERS: dict[str, type[Learner]] = {
    "rounds": RoundsLearner,
    "value-iteration": ValueIteration,
    "policy-iteration": PolicyIteration,
}


def kind_of_learner(settings: Settings) -> type[Learner]:
    """While this stays the same, `retune` can follow a change of settings."""
    return LEARNERS.get(settings.update, TableLearner)


def make_learner(
    world: "Table | SteppedWorld",
    settings: Settings,
    first_q: Floats | None = None,
    place: NDArray[np.int32] | None = None,
    target: NDArray[np.integer] | None = None,
) -> Learner:
    """`settings` are resolved. States that share a `place` are one spot to a stalled robot.

    With `target`, an action for each state, it measures that policy and never changes it.
    """
    if not isinstance(world, Table):
        from mcterm.learn.stepped_learner import SteppedLearner  # which imports Gymnasium

        return SteppedLearner(world, settings)
    if first_q is None:
        first_q = np.full((world.states, world.actions), settings.initial_q)
    if place is None:
        place = np.arange(world.states, dtype=np.int32)
    if target is not None:
        return TableLearner(world, settings, first_q, place, target)
    return kind_of_learner(settings)(world, settings, first_q, place)  # type: ignore[call-arg,arg-type]
