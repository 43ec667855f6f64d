"""The editor's keys and its page of help."""

from textual.binding import Binding, BindingType

HELP = """\
Choose a brush with a number key and move with the arrows. Space sets or clears the cell under the \
cursor. Enter lowers the pen, to draw as you move, and lifts it again. For a line or a rectangle, \
press its key at one end, move to the other, and press space. With a mouse, click or drag.

For a locked door, press k and put the key down with space. Then press D and put the door in a gap \
of a wall. Key a opens door A; press k again for another pair. For a racetrack, draw a line of \
starts and a line of goals, press t, and set Racetrack to on.

In a thin-wall maze, w a s d set or clear the walls round the cursor, and the floor brush opens \
every wall that it passes through.

The line from start to goal is the shortest route, and dimmed cells cannot be reached. Press m to \
train on the maze as it stands, saved or not, and m again to come back. Ctrl+s saves it, and \
mcterm FILE opens it another day."""

_DIRECTIONS = ("up", "right", "down", "left")


def _key(keys: str, action: str, name: str, tooltip: str = "", shown: str | None = None) -> Binding:
    return Binding(keys, action, name, show=False, tooltip=tooltip, key_display=shown)


def _alias(key: str, action: str) -> Binding:
    """One of a group of keys that the help lists once."""
    return Binding(key, action, show=False, system=True)


# fmt: off
BINDINGS: list[BindingType] = [
    Binding("space", "dab", "Paint", tooltip="Set or clear this cell, or finish a shape"),
    Binding("u,ctrl+z", "undo", "Undo", tooltip="Take back the last edit"),
    Binding("y,ctrl+y", "redo", "Redo", tooltip="Make the edit again"),
    Binding("ctrl+s", "save", "Save", tooltip="Write the maze to its file"),
    Binding("m", "train", "Train", tooltip="Go back to training, on this maze"),
    Binding("question_mark", "app.help", "Help", key_display="?"),
    Binding("q", "app.quit", "Quit", tooltip="Asks first if there are unsaved edits"),
    _key("up", "move(0)", "Move", "Move the cursor", "arrows"),
    *(_alias(_DIRECTIONS[move], f"move({move})") for move in (1, 2, 3)),
    _key("ctrl+up", "move(0, 8)", "Leap", "Move eight cells", "ctrl+arrows"),
    *(_alias(f"ctrl+{_DIRECTIONS[move]}", f"move({move}, 8)") for move in (1, 2, 3)),
    _key("enter", "draw", "Draw", "Lower or lift the pen; add one more start or goal"),
    _key("1", "brush(0)", "Brush", "Wall, floor, start, goal, pit, cliff, mud, guard", "1-9"),
    *(_alias(str(index + 1), f"brush({index})") for index in range(1, 9)),
    _key("k", "rule('k')", "Key", "Opens the door with its letter. Again: next letter"),
    _key("D", "rule('D')", "Door", "A wall until the robot has its key"),
    _key("e", "rule('e')", "Exit", "Ends the episode, with a reward of its own"),
    _key("b", "rule('b')", "Bonus", "A cell with a bonus or a cost of its own"),
    _key("j", "rule('j')", "Jump", "Space where it begins, and again where it lands"),
    _key("o", "rule('o')", "One-way", "No move against its arrow. Again: turn it"),
    _key("i", "rule('i')", "Wind", "Pushes along a column or a row. Again: turn it"),
    _key("w", "wall(0)", "Thin wall", "Set or clear it above, left, below, right", "w a s d"),
    *(_alias(key, f"wall({side})") for key, side in (("d", 1), ("s", 2), ("a", 3))),
    _key("p", "tool('pen')", "Pen", "Draw freehand"),
    _key("l", "tool('line')", "Line", "Begin a line at the cursor"),
    _key("r", "tool('rectangle')", "Rectangle", "Begin the outline of a rectangle"),
    _key("f", "tool('filled')", "Filled", "Begin a filled rectangle"),
    _key("escape", "back", "Back", "Drop the shape in progress, or else train"),
    _key("n", "new", "New", "Begin an empty maze, with block or thin walls"),
    _key("g", "generate", "Generate", "Make a random maze: depth-first, Prim or rooms"),
    _key("z", "resize", "Resize", "Change the number of rows and columns"),
    _key("t", "details", "Rules", "Title, slip, rewards, gamma, step limit, racetrack"),
    _key("S", "save(True)", "Save as", "Write the maze to another file"),
    _key("L", "symbols", "Symbols", "Say again what the symbols in the file mean"),
    _key("R", "revert", "Reload", "Read the file again; undo brings your edits back"),
]
# fmt: on
