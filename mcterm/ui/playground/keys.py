"""The playground's keys and its page of help."""

from textual.binding import Binding, BindingType

from mcterm.run.snapshot import LAYERS
from mcterm.ui.live import HELP_AND_QUIT, key
from mcterm.ui.playground.stage import MOVE_NAMES

HELP = """\
The robot plays episodes and learns from the returns that it gets. Brighter cells are worth more; \
grey ones are unvisited. The white line is where the greedy policy leads from the start. A referee \
knows the exact answer and marks the work, but never helps."""

# What `mcterm watch` leaves out, and what only a maze can do.
CHANGING = {"step", "pace", "flat_out", "reset", "edit", "tune", "update", "drive", "race", "open"}
CHANGING |= {"undo", "redo"}
FOR_MAZES = {"inspect", "drive", "arrow"}

# fmt: off
BINDINGS: list[BindingType] = [
    Binding("e", "evaluate", "Evaluate", tooltip="Replay the greedy policy, and judge it"),
    Binding("m", "edit", "Edit", tooltip="Change the maze"),
    Binding("t", "tune", "Tune", tooltip="Change any setting, or the preset"),
    Binding("d", "doctor", "Doctor", tooltip="Why it is failing, and a fix"),
    key("E", "frames", "Frames", "Replay in the environment's own text or pictures"),
    key("v", "race", "Race", "Against another method, side by side"),
    key("x", "export", "Export", "A picture, an animation, numbers or the run"),
    key("c", "charts", "Charts", "The whole run in six curves"),
    key("u", "update", "See one update", "Watch a return flow back, with the numbers"),
    key("g", "drive", "Drive", "Steer an episode for the robot to learn from"),
    key("i", "inspect", "Inspect", "A cell's numbers. Or click it; enter pins it"),
    key("l", "layer", "Layer", "The next heatmap; 1 to 6 pick one"),
    key("r", "reset", "Reset", "Forget everything and begin again"),
    key("z", "undo", "Undo", "Take back the last edit or fresh start"),
    key("y", "redo", "Redo", "Bring back what was undone"),
    key("ctrl+s", "save", "Save the maze", "With any edits"),
    key("o", "open", "Open", "Another world"),
    *HELP_AND_QUIT,
    *(Binding(str(n), f"layer('{name}')", show=False) for n, name in enumerate(LAYERS, 1)),
    *(Binding(name, f"arrow({move})", show=False) for move, name in enumerate(MOVE_NAMES)),
    Binding("enter", "enter", show=False),
    Binding("escape", "back", show=False),
]
# fmt: on
