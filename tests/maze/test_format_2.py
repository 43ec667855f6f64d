"""Reading, writing and editing mazes with rules."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcterm.errors import McTermError
from mcterm.maze import edit
from mcterm.maze.draw import draw
from mcterm.maze.model import DOWN, LEFT, RIGHT, UP, Jump, Tile
from mcterm.maze.read import read_maze
from mcterm.maze.tiles import NUMBERED_TILES
from mcterm.maze.write import maze_text

EVERYTHING = """\
; mcterm maze 2
; title: A bit of everything
; about: Try it.
; gamma: 0.9
; step_limit: 50
; textbook_exits: on
; wind_up: 0 1 0 -2
; jump: B to b, pays 10
; A remark.
S    B a   +1
> (-3) A -0.5
b    # ~    G
"""


def read(text):
    return read_maze(f"; mcterm maze 2\n{text}".replace("/", "\n").encode()).maze


def test_one_file_is_a_whole_task():
    maze = read_maze(EVERYTHING.encode()).maze
    assert [[Tile(tile).noun for tile in row] for row in maze.tiles] == [
        ["start", "jump", "key", "exit"],
        ["one-way", "bonus", "door", "exit"],
        ["floor", "wall", "mud", "goal"],
    ]
    assert maze.numbers.tolist() == [[0, 0, 0, 1], [RIGHT, -3, 0, -0.5], [0] * 4]
    assert maze.jumps == {(0, 1): Jump((2, 0), 10)}
    assert maze.settings == {"gamma": 0.9, "step_limit": 50, "textbook_exits": True}
    assert (maze.about, maze.wind_up, maze.goals) == ("Try it.", (0, 1, 0, -2), [(0, 3), (2, 3)])
    assert maze_text(maze) == EVERYTHING
    assert draw(maze, ascii_only=True).splitlines() == [
        " S    B    a    +1",
        " >   (-3)  A   -0.5",
        " b   ##### ~    G",
        "      ^         v",
        "      1         2",
    ]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("_ _ 1/S X −1", ". . +1/S # -1"),
        ("```/SaAG/```", "SaAG"),
        ("0 0 5/S 0 0", ". . +5/S . ."),
        ("  S\ta\tA\tG  //", "SaAG"),
        ("#####/#S a#/# AG", "#####/#S.a#/#.AG."),
        ("; jump: (0, 1) -> (0,2) reward 3/S..G", "; jump: A to a, pays 3/SAaG"),
        ("; jump: Q to S/SQG", "; jump: 0,1 to 0,0/SJG"),
        ("; wind down: 0, 1, 0/S.G", "; wind: 0 -1 0/S.G"),
        ("; Racetrack: right and up/S.G", "; racetrack: up right/S.G"),
        ("; wind 0 1 0/S.G", "; wind: 0 1 0/S.G"),
        ("; wind down 0 1 0/S.G", "; wind: 0 -1 0/S.G"),
        ("; step reward -2/S.G", "; step_reward: -2/S.G"),
        ("; jump A to a/SAaG", "; jump: A to a/SAaG"),
        ("; Jump: A => a (+3)/SAaG", "; jump: A to a, pays 3/SAaG"),
        ("; jump: From A to a with reward 3/SAaG", "; jump: A to a, pays 3/SAaG"),
        ("; racetrack/S.G", "; racetrack: on/S.G"),
        ("; racetrack up right/S.G", "; racetrack: up right/S.G"),
        ("; textbook exits/S.G", "; textbook_exits: on/S.G"),
        ("S (-.5) +.5", "S (-0.5) +0.5"),
        ("+---+---+/|S  |+10|/+---+---+", "o---o---o/| S |10 |/o---o---o"),
    ],
)
def test_it_may_be_typed_loosely(typed, clean):
    assert read(typed) == read(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S.c", "line 2, column 3: 'c' is not a tile; a key or a jump is one of a b d"),
        ("S . 1O", "line 2, column 5: '1O' is not a tile"),
        ("S..10", "line 2, column 1: in a grid with numbers, put spaces"),
        ("S . 1/. . ./. .", "line 4, column 4: this row has 2 cells where others have 3"),
        ("S 1e99", "a payoff must be from"),
        ("SJG", "line 2, column 2: say where this jump leads"),
        ("; jump: A to a/SAG", "line 2: the grid has no 'a'"),
        ("; jump: A to a/SAaaG", "line 2: a jump lands on one cell"),
        ("; jump: A to 0,2/SA#G", "line 2: a jump cannot use 0,2, which is a wall"),
        ("; jump: A to 5,2/SAG", "line 2: 5,2 is off the grid"),
        ("; jump: A to S/; jump: A to G/SAG", "line 3: 0,1 cannot be a jump and a jump too"),
        ("; jump: G to S/S.G", "line 2: 0,2 cannot be a jump and a goal too"),
        ("; jump: A/SAG", "line 2, column 3: write a jump as"),
        ("; wind: 1 2/S.G", "line 2: the wind needs a number for each of the 3 columns"),
        ("; wind: 0 0 1/; wind down: 1 0 0/S.G", "line 3, column 3: wind_up is set twice"),
        ("; gamma: 2/S.G", "gamma must be from 0 to 1"),
        ("; gama: 0.9/S.G", "did you mean 'gamma'"),
        ("; noise: 0.2/S.G", "did you mean 'slip'"),
        ("; γ = 0.9/S.G", "did you mean 'gamma'"),
        ("; discount factor: 0.9/S.G", "did you mean 'gamma'"),
        ("; max_steps: 50/S.G", "did you mean 'step_limit'"),
        ("; step_limit: 2.5/S.G", "whole number"),
        ("; racetrack: fast/S.G", "racetrack: up right"),
        ("o---o---o/| S  |G |/o---o---o", "line 3, column 7: '|G' is not a tile"),
        ("o---o---o/| S   G |/o---o- -o", "line 4, column 7: this does not line up"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(McTermError) as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("remark", ["Racetrack", "wind is strong", "jump if you dare", "slip up"])
def test_a_sentence_that_begins_with_a_rule_is_a_remark(remark):
    maze = read(f"; {remark}/S.G")
    assert maze.comments == (remark,) and maze.bare() == read("S.G")


def test_a_grid_of_numbers_does_not_ignore_its_discount():
    with pytest.raises(McTermError, match="did you mean 'gamma'"):
        read_maze(b"; discount: 0.9\n0 0 5\n0 X -5\nS 0 0\n")


def test_a_format_1_remark_survives_an_edit_that_needs_format_2():
    maze = read_maze(b"; mcterm maze 1\n; racetrack\n; wind 0 1 0\n; noise: 3\nS.G\n").maze
    assert maze.comments == ("racetrack", "wind 0 1 0", "noise: 3")
    edited = replace(maze, settings={"gamma": 0.9})
    assert read_maze(maze_text(edited).encode()).maze == edited


def test_a_remark_in_format_1_stays_a_remark():
    text = "; mcterm maze 1\n; wind: strong\n; jump: if you dare\nS.G\n"
    maze = read_maze(text.encode()).maze
    assert maze.comments == ("wind: strong", "jump: if you dare")
    assert maze_text(maze) == text


@pytest.mark.parametrize("grid", ["SaAG", "S . +1\n. # -1"])
def test_new_tiles_under_the_old_version_line_get_a_hint(grid):
    with pytest.raises(McTermError, match="begin the file with '; mcterm maze 2'"):
        read_maze(f"; mcterm maze 1\n{grid}\n".encode())


def test_the_format_is_the_oldest_that_will_do():
    assert maze_text(read("; slip: 0.2/S . G")) == "; mcterm maze 1\n; slip: 0.2\nS.G\n"
    assert maze_text(read_maze(b"; gamma: 0.5\nS.G").maze).startswith("; mcterm maze 2\n")


def test_where_every_exit_costs_the_cheapest_is_the_goal():
    assert read("-5 S -1").goals == [(0, 2)]
    assert read("-5 S -1 G").goals == [(0, 3)]
    assert read("+0 S -1 +2").goals == [(0, 0), (0, 3)]


def test_a_jump_goes_with_its_cell_or_its_landing():
    maze = read("; jump: A to a/SA.aG")
    for cell, tile in (((0, 1), Tile.FLOOR), ((0, 3), Tile.WALL)):
        assert edit.paint(maze, np.array([cell]), tile).version == 1
    assert edit.resize(maze, 1, 3) == read("S..")


def test_resizing_keeps_numbers_and_fits_the_wind():
    maze = edit.resize(read("; wind: 0 1 2/S (4) +1"), 2, 4)
    assert maze == read("; wind: 0 1 2 0/S (4) +1 ./. . . .")


@st.composite
def edits(draw):
    row, col, to = draw(st.integers(0, 9)), draw(st.integers(0, 9)), draw(st.integers(0, 99))
    tile, kind = draw(st.sampled_from(Tile)), draw(st.integers(0, 9))
    amount = draw(st.floats(-1e9, 1e9) | st.integers(-9, 9))
    number = amount if tile in (Tile.EXIT, Tile.BONUS) else to % 4 if tile in NUMBERED_TILES else 0

    def change(maze):
        cell, landing = (row % maze.rows, col % maze.cols), (to % maze.rows, to % maze.cols)
        if kind == 0:
            return edit.resize(maze, row + 1, col + 1 + (row == 0))
        if kind == 1:
            return edit.add_wind(maze, cell, (UP, RIGHT, DOWN, LEFT)[to % 4])
        if kind == 2 and maze.tiles[landing] != Tile.WALL:
            return edit.set_jump(maze, cell, landing, amount or None)
        if kind == 3:
            return replace(maze, racetrack=(to % 4, row % 4), about=f"{'word ' * to}\n"[row:])
        return edit.paint(maze, edit.block(cell, (cell[0], landing[1])), tile, number=number)

    return change


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.booleans(), st.lists(edits(), max_size=8))
def test_any_edits_can_be_saved_and_undone(thin, changes):
    history = edit.History(edit.blank(3, 4, thin=thin))
    seen = [history.maze]
    for change in changes:
        if history.change(change(history.maze)):
            seen.append(history.maze)
    assert read_maze(maze_text(history.maze).encode()).maze == history.maze
    for maze in seen[-2::-1]:
        assert history.undo()
        assert history.maze == maze


def test_a_jump_keeps_the_letter_that_it_was_given():
    assert maze_text(read("; jump: Q to q/SQqG")).endswith("; jump: Q to q\nSQqG\n")


def test_a_picture_shows_the_wind_beside_the_grid():
    maze = read("; wind_up: 0 2 -1/; wind_right: -1 0/S../..G")
    assert draw(maze).splitlines() == ["S · ·  ←1", "· · G", "  ↑ ↓", "  2 1"]


def test_there_can_be_more_jumps_than_letters():
    maze = edit.blank(2, 30)
    for col in range(1, 29):
        maze = edit.set_jump(maze, (0, col), (1, col - 1), col)
    assert read_maze(maze_text(maze).encode()).maze == maze
