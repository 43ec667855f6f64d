"""Random mazes in the ways that people write them: each is read right, or asked about."""

import json
import random

import pytest

from mcterm.errors import McTermError
from tests.maze.samples import picture, read


def parted_by(separator, end=""):
    return lambda rows: "".join(separator.join(row) + end + "\n" for row in rows)


def as_lists(rows):
    return json.dumps([[int(cell) for cell in row] for row in rows])


def as_table(rows):
    head, *body = [f"| {' | '.join(row)} |" for row in [[""] * len(rows[0]), *rows]]
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


# Floor, wall, start and goal, and how the cells are laid out.
SPELLINGS = {
    "ours": (".#SG", parted_by("")),
    "spaced": (".#SG", parted_by(" ")),
    "dashes": ("-XSE", parted_by("")),
    "digits": ("0123", parted_by("")),
    "spaced digits": ("0123", parted_by(" ")),
    "csv": ("0123", parted_by(",")),
    "csv with a last comma": ("01SG", parted_by(", ", ",")),
    "tabs": ("0123", parted_by("\t")),
    "json": ("0123", as_lists),
    "quoted rows": (" #SG", lambda rows: json.dumps(["".join(row) for row in rows], indent=2)),
    "markdown": (" #SG", as_table),
} | {
    f"blank cells, {marks}, {separator!r}": (["", *marks], parted_by(separator))
    for marks in ("123", "1SG", "#SG", "XSE")
    for separator in ",;\t"
}
TITLES = ("", "", "My maze\n", "Level 2\n\n", "# first try\n")


def random_maze(dice):
    rows, cols = dice.randint(3, 9), dice.randint(3, 9)
    cells = [int(dice.random() < 0.3) for _ in range(rows * cols)]
    start, goal = dice.sample(range(rows * cols), 2)
    cells[start], cells[goal] = 2, 3
    grid = [cells[row * cols :][:cols] for row in range(rows)]
    if dice.random() < 0.5:
        return grid
    return [[1, *row, 1] for row in [[1] * cols, *grid, [1] * cols]]


@pytest.mark.parametrize("name", SPELLINGS)
def test_no_spelling_is_misread(name):
    symbols, lay_out = SPELLINGS[name]
    dice, understood = random.Random(name), 0
    for _ in range(80):
        grid = random_maze(dice)
        text = dice.choice(TITLES) + lay_out([[symbols[tile] for tile in row] for row in grid])
        try:
            found = picture(read(text).maze)
        except McTermError:
            continue
        assert found == "/".join("".join(".#SG"[tile] for tile in row) for row in grid), text
        understood += 1
    # The rest have no border, and make as much sense with wall and floor exchanged.
    assert understood > 60
