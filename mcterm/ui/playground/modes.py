"""The two times that the robot on the screen is not the one in training."""

import time
from typing import TYPE_CHECKING

from mcterm.maze.model import MOVES
from mcterm.run.snapshot import Snapshot
from mcterm.ui.playground.frames import render_modes
from mcterm.ui.playground.scenes import map_of
from mcterm.ui.playground.status import keyed
from mcterm.ui.text import Part
from mcterm.words import count, figure
from mcterm.world.maps import States

if TYPE_CHECKING:
    from mcterm.run.evaluation import Evaluation
    from mcterm.session.driving import Drive

_MOVES_A_SECOND, _LONGEST_SECONDS = 10, 5


class Replay:
    """The greedy policy, move by move. Until `begin`, it is still being worked out."""

    def __init__(self, snapshot: Snapshot, *, in_frames: bool = False) -> None:
        from mcterm.present.presenters import presenter_of  # which loads SciPy

        self.snapshot = snapshot
        # None is our own view, which comes first if it has anything to replay.
        self._views: list[str | None] = [*render_modes(snapshot), None]
        if presenter_of(snapshot.task.world).view != "charts" and not in_frames:
            self._views.insert(0, self._views.pop())
        self.evaluation: Evaluation | None = None
        self._began = 0.0

    def begin(self, evaluation: "Evaluation", snapshot: Snapshot) -> None:
        self.evaluation, self.snapshot, self._began = evaluation, snapshot, time.monotonic()

    @property
    def render_mode(self) -> str | None:
        return self._views[0]

    def next_view(self) -> None:
        self._views.append(self._views.pop(0))

    def skip(self) -> None:
        self._began -= _LONGEST_SECONDS

    @property
    def states(self) -> States:
        if self.evaluation is None or not self.snapshot.task.world.map or self.render_mode:
            return ()
        walk = self.evaluation.walk
        rate = max(_MOVES_A_SECOND, len(walk) / _LONGEST_SECONDS)
        return walk[: 1 + int((time.monotonic() - self._began) * rate)]

    @property
    def is_over(self) -> bool:
        return self.evaluation is not None and len(self.states) in (0, len(self.evaluation.walk))

    @property
    def key_names(self) -> dict[str, str]:
        return {"evaluate": "", "frames": "Next view", "enter": "" if self.is_over else "Skip"}

    def status(self) -> list[Part]:
        if self.evaluation is None or not self.is_over:
            move = (
                f"  The greedy policy, move {len(self.states) - 1:,}." if len(self.states) else ""
            )
            return [("evaluating", "bold $text-accent"), move]
        style = "bold $text-success" if self.evaluation.is_optimal else "bold $text-warning"
        views = "*E* shows the next view, " if len(self._views) > 1 else ""
        return ["Verdict: ", (self.evaluation.verdict, style), *keyed(f"\n{views}*esc* goes back")]


class Driving:
    def __init__(self, snapshot: Snapshot, drive: "Drive") -> None:
        self.snapshot, self.drive, self._map = snapshot, drive, map_of(snapshot)
        self.key_names = {
            "drive": "",
            "back": "Give up",
            "enter": "Learn from it",
            "arrow(0)": "Steer",
        }

    @property
    def states(self) -> States:
        return self.drive.states

    @property
    def takes_numbers(self) -> bool:
        """Whether there are actions that no arrow key stands for."""
        return not self._map.directions

    def action_towards(self, direction: int) -> int | None:
        aims = self._map.aims
        return aims.index(MOVES[direction]) if MOVES[direction] in aims else None

    def status(self) -> list[Part]:
        moves, reward = count(len(self.drive.actions), "move"), figure(sum(self.drive.rewards))
        keys = "*arrows* steer; at the end, or on *enter*, it learns from your episode"
        if self.takes_numbers:
            names = self._map.action_arrows or self.snapshot.task.world.action_names
            keys = "  ".join(f"*{number}* {name}" for number, name in enumerate(names[:9], 1))
            keys += "  change the speed, as *arrows* do" if self._map.accelerations else ""
        return [("driving", "bold $text-accent"), f"  {moves}, reward {reward}\n", *keyed(keys)]
