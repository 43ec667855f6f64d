"""Arrays, wall bits, lists of walls and payoffs."""

import io
import pickle
from itertools import permutations

import numpy as np
import pytest

from mcterm.errors import McTermError
from mcterm.maze.model import Tile
from mcterm.maze.read import SymbolsInDoubt, maze_from, read_maze
from mcterm.maze.route import survey
from tests.maze.samples import picture, read

# North 1, east 2, south 4, west 8.
WALLS = np.array([[13, 5, 1, 3], [9, 3, 14, 10], [14, 12, 5, 6]])


def npy(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["i8", "u1", ">i2", "f4", "f8", "U1", "S1"])
@pytest.mark.parametrize("order", "CF")
def test_an_npy_file_is_a_digit_matrix(dtype, order):
    array = np.array([[2, 0], [1, 3]]).astype(dtype, order=order)
    assert picture(read_maze(npy(array)).maze) == "S./#G"


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the array was unpickled",)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (npy(np.array([[Trap()]]), allow_pickle=True), "pickled objects"),
        (npy(np.eye(3))[:-8], "cut short"),
        (npy(np.eye(3)).replace(b"(3, 3), }        ", b"(99999, 999999),}"), "cut short"),
        (npy(np.eye(3))[:20], "damaged"),
        (npy(np.zeros((2, 2, 3))), r"shape \(2, 2, 3\)"),
        (npy(np.zeros((2, 2), complex)), "complex"),
        (npy(np.zeros((1, 2050), bool)), "too large"),
        (npy(np.arange(2000).reshape(40, 50)), "too many for a maze"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_npy_file_that_is_no_maze(data, cause):
    with pytest.raises(McTermError, match=cause):
        read_maze(data)


@pytest.mark.parametrize(
    "value",
    [
        "S.#\n#.G",
        ["S.#", "#.G"],
        ("S.#\n", "#.G\n"),
        [[2, 0, 1], [1, 0, 3]],
        [["r", 0, 1], [1, 0, "g"]],
        [list("S.#"), list("#.G")],
        np.array([[2.0, 0, 1], [1, 0, 3]]),
        np.array([["S", 0, 1], [1, 0, "G"]], object),
        np.asarray(["SF#", "#FG"], "c"),
    ],
)
def test_python_values(value):
    assert picture(maze_from(value)) == "S.#/#.G"


def test_python_values_take_a_legend_and_ends():
    assert picture(maze_from([" S#", "  G"])) == ".S#/..G"
    assert picture(maze_from(np.eye(2, dtype=bool), start=(0, 1), goal=(1, 0))) == "#S/G#"
    assert picture(maze_from([[5, -1], [0, 0.5]], legend="start=5,wall=-1,goal=0.5")) == "S#/.G"


@pytest.mark.parametrize("value", [[[0, 1], [0]], [], 3, None, [[None, 1]], {"a": 1}, ""])
def test_python_values_that_are_no_maze(value):
    with pytest.raises(McTermError):
        maze_from(value)


def test_a_doubt_crosses_between_processes():
    with pytest.raises(SymbolsInDoubt) as caught:
        read("S?G")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("flip", [0, 15])
def test_wall_bits_in_every_order(flip):
    for order in permutations((1, 2, 4, 8)):
        numbers = sum((WALLS >> side & 1) * bit for side, bit in enumerate(order)) ^ flip
        text = "\n".join(" ".join(map(str, row)) for row in numbers)
        assert np.array_equal(read(text).maze.walls, WALLS), text


@pytest.mark.parametrize("text", ["13 3\n13 6\n", "13,3,\n\n13,6,\n,,\n", "[[13, 3], [13, 6]]"])
def test_the_smallest_wall_bits(text):
    assert read(text).maze.walls.tolist() == [[13, 3], [13, 6]]


def test_gym_maze_marks_each_opening_once_and_puts_x_first():
    # Down the left side, up the middle and down the right.
    maze = maze_from(np.array([[4, 1, 1], [4, 4, 8], [8, 1, 1]]))
    assert maze.walls.tolist() == [[11, 9, 3], [10, 10, 10], [12, 6, 14]]
    assert survey(maze).shortest == 8


def sides(row, col):
    return {side: WALLS[row, col] >> bit & 1 for bit, side in enumerate("NESW")}


def pyamaze_lines():
    return ["  cell  ,E,W,N,S"] + [
        f'"({row + 1}, {col + 1})",' + ",".join(str(1 - sides(row, col)[side]) for side in "EWNS")
        for col in range(4)
        for row in range(3)
    ]


def test_pyamaze():
    maze = read("\r\n".join(pyamaze_lines())).maze
    assert np.array_equal(maze.walls, WALLS)
    assert (maze.starts, maze.goals) == ([(2, 3)], [(0, 0)])


def test_a_list_of_walls_must_be_whole_and_agree():
    lines = pyamaze_lines()
    with pytest.raises(McTermError, match="11 cells are listed"):
        read("\n".join(lines[:3] + lines[4:]))
    with pytest.raises(McTermError, match="line 4, column 1: expected a cell"):
        read("\n".join([*lines[:3], '"(3, 1)",0,0,?,0', *lines[4:]]))
    with pytest.raises(McTermError, match=r"line 2: .* east disagree"):
        read("\n".join([lines[0], '"(1, 1)",0,0,0,0', *lines[2:]]))


def test_mms_counts_from_the_bottom_left():
    lines = [
        f"{x} {y} " + " ".join(map(str, sides(2 - y, x).values()))
        for x in range(4)
        for y in range(3)
    ]
    maze = read("\n".join(lines)).maze
    assert np.array_equal(maze.walls, WALLS)
    assert (maze.starts, maze.goals) == ([(2, 0)], [(1, 1), (1, 2)])


def test_maz():
    cells = np.zeros((16, 16), np.uint8)  # by x, then y
    cells[:, -1] |= 1
    cells[-1] |= 2
    cells[:, 0] |= 4
    cells[0] |= 8
    cells[0, 0] |= 2 | 16
    cells[1, 0] |= 8
    maze = read_maze(cells.tobytes()).maze
    assert maze.walls[15, :3].tolist() == [14, 12, 4]
    assert (maze.starts, len(maze.goals), survey(maze).shortest) == ([(15, 0)], 4, 14)


@pytest.mark.parametrize(
    ("text", "exits"),
    [
        ("0 0 5\n0 X -5\nS 0 0", {(0, 2): 5, (1, 2): -5}),
        ("0\t0\t1\n0\tX\t-0.5\nS\t0\t0", {(0, 2): 1, (1, 2): -0.5}),
        ("_ _ +100\n_ # -100\nS _ _", {(0, 2): 100, (1, 2): -100}),
        ("0,0,1\n0,0,-1\nS,0,0", {(0, 2): 1, (1, 2): -1}),
        ("0;0;1,00E+01\n0;X;−0,5\nS;0;0", {(0, 2): 10, (1, 2): -0.5}),
        ("| | |+1|\n| |#|-1|\n|S| | |", {(0, 2): 1, (1, 2): -1}),
    ],
)
def test_numbers_are_payoffs(text, exits):
    maze = read(text).maze
    assert {cell: maze.number(cell) for cell in maze.find(Tile.EXIT)} == exits
    assert (maze.starts, maze.goals) == ([(2, 0)], [(0, 2)])


def test_a_legend_can_make_numbers_rewards():
    text = "2 0 -3\n0 -3 10"
    with pytest.raises(SymbolsInDoubt):
        read(text)
    maze = read(text, legend="bonus=-3,exit=10").maze
    assert maze.numbers.tolist() == [[0, 0, -3], [0, -3, 10]]
    assert maze.goals == [(1, 2)]
    with pytest.raises(McTermError, match="no number"):
        read("S.T", legend="exit=T")


@pytest.mark.parametrize(
    ("text", "legend", "moves"),
    [
        ("K.S.D.G", "key=K,door=D", 8),
        ("xSXyYG", "key=xy,door=XY", 6),
        ("ySXxYG", "key=xy,door=XY", None),
        ("+-+-+-+-+\n|k S d G|\n+-+-+-+-+", "key=k,door=d", 4),
    ],
)
def test_a_legend_can_name_keys_and_doors(text, legend, moves):
    assert survey(read(text, legend=legend).maze).shortest == moves
