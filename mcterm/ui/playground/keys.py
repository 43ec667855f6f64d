"""The playground's keys and its page of help."""

from textual.binding import Binding, BindingType

from mcterm.maze.model import MOVE_NAMES
from mcterm.ui.live import HELP_AND_QUIT, key

HELP = """\
The robot plays episodes and learns from the returns that it gets. Brighter cells are worth more. \
Grey ones have no value yet: one grey for those that it has walked, another for the unseen. The \
white line is where the greedy policy leads from the start. A referee knows the exact answer and \
marks wrong arrows with !, but never helps.

Click or drag to drop or lift walls, and drag the goal or the start to move it. The right button \
inspects a cell, or pans if you drag."""

# What `mcterm watch` leaves out, what needs a map, and what needs the world's table.
CHANGING = {"step", "pace", "flat_out", "reset", "edit", "tune", "update", "drive", "race", "open"}
CHANGING |= {"undo", "redo"}
EDITING = {"wall", "goal", "edit", "save", "symbols"}
FOR_MAPS = {"inspect", "drive", "arrow"}
FOR_TABLES = {"update", "drive"}

# The footer lists keys in this order, those made with `key` last.
# fmt: off
BINDINGS: list[BindingType] = [
    Binding("w", "wall", "Wall", tooltip="Block the route; with the cursor, drop or lift a wall"),
    Binding("z", "undo", "Undo", tooltip="Take back the last edit or fresh start"),
    Binding("v", "race", "Race", tooltip="Against another method, side by side"),
    Binding("g", "drive", "Drive", tooltip="Steer an episode for the robot to learn from"),
    Binding("u", "update", "One update", tooltip="Watch a return flow back, with the numbers"),
    Binding("e", "evaluate", "Replay", tooltip="Replay the greedy policy, and judge it"),
    Binding("l", "layer", "Layer", tooltip="The next heatmap; 1 to 6 pick one"),
    Binding("c", "charts", "Charts", tooltip="The whole run in six curves"),
    Binding("x", "export", "Export", tooltip="A picture, an animation, numbers or the run"),
    Binding("t", "tune", "Tune", tooltip="Change any setting, or the preset"),
    Binding("d", "doctor", "Doctor", tooltip="Why it is failing, and a fix"),
    Binding("m", "edit", "Edit", tooltip="Change anything in the maze, in the editor"),
    Binding("i", "inspect", "Inspect", tooltip="A cell's numbers; enter pins it"),
    Binding("o", "open", "Open", tooltip="Another world"),
    Binding("r", "reset", "Reset", tooltip="Forget everything and begin again"),
    key("up", "arrow(0)", "Cursor", "Show the cursor, and move it", "arrows"),
    key("G", "goal", "Goal here", "Move the goal to the cursor"),
    key("E", "frames", "Frames", "Replay in the environment's own text or pictures"),
    key("L", "symbols", "Symbols", "Say again what the symbols in the file mean"),
    key("y", "redo", "Redo", "Bring back what was undone"),
    key("ctrl+s", "save", "Save the maze", "With any edits"),
    *HELP_AND_QUIT,
    *(Binding(str(n), f"number({n})", show=False) for n in range(1, 10)),
    *(Binding(MOVE_NAMES[move], f"arrow({move})", show=False) for move in (1, 2, 3)),
    Binding("enter", "enter", show=False, key_display="enter"),
    Binding("escape", "back", show=False),
]
# fmt: on
