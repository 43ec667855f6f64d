"""What is written in cells that have room."""

import numpy as np
import pytest

from mcterm.maze.load import load_maze
from mcterm.maze.model import Tile
from mcterm.ui.look import Ink, palette_of
from mcterm.ui.maze_view import Scene
from mcterm.ui.maze_view.numbers import short_number
from tests.view.test_maze_view import at, field, in_view, lines, text, viewing, whole


def in_cell(view, cell):
    """Each character of a cell of a block maze, as a segment, by line."""
    layout, (x, y) = view.cell_layout, view.offset_of(cell)
    left, top = x - (layout.cell_width - 1) // 2, y - (layout.cell_lines - 1) // 2
    rows = lines(view)[top : top + layout.cell_lines]
    return [row.crop(left, left + layout.cell_width) for row in rows]


@pytest.mark.parametrize(
    ("value", "width", "decimals", "written"),
    [
        (0.66, 7, 3, "0.660"),
        (0.66, 4, 3, ".660"),
        (-0.0001, 4, 2, "0.00"),
        (-30.66, 4, 1, "-31"),
        (-123456, 5, 0, "-123k"),
        (-123456, 3, 0, ""),
        (np.nan, 5, 1, ""),
    ],
)
def test_a_number_is_rounded_to_fit_and_never_cut(value, width, decimals, written):
    assert short_number(value, width, decimals) == written


@pytest.mark.parametrize("size", [(15, 6), (21, 9), (33, 15), (60, 30)])
async def test_the_route_hides_no_number(size):
    heat, route = -np.arange(11.0, 20).reshape(3, 3), [(0, 0), (0, 1), (1, 1), (2, 1), (2, 2)]
    scene = Scene(heat, (-20, 0), numbers=True, route=route, policy=np.full((3, 3), 2))
    async with viewing(field(3, 3), scene, size=size) as (view, _):
        assert all(f"-{number}" in text(view) for number in range(11, 19))


async def test_each_q_value_lies_on_the_side_that_it_leads_to():
    q = np.full((1, 3, 4), np.nan)
    q[0, 1] = -11, -22, -33, -44
    scene = Scene(np.zeros((1, 3)), (-50, 0), action_heat=q)
    async with viewing(field(1, 3), scene, size=(33, 5)) as (view, _):
        rows = [row.text.split() for row in in_cell(view, (0, 1))]
        assert [row for row in rows if row] == [["-11"], ["-44", "-22"], ["-33"]]


async def test_lines_cut_no_notch_in_the_robot_or_the_goal_and_the_route_lies_on_top():
    down = [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0)]
    scene = Scene(trail=down, route=down, robot=(3, 0))
    async with viewing(field(5, 1), scene, size=(5, 10)) as (view, pilot):
        colours = palette_of(pilot.app).colours
        for cell, ink, glyph in (((3, 0), Ink.ROBOT, "●"), ((4, 0), Tile.GOAL, "★")):
            rows = in_cell(view, cell)
            assert "".join(row.text for row in rows).strip() == glyph
            assert {part.style.bgcolor for row in rows for part in row} == {colours[ink]}
        assert at(view, (1, 0))[0] == "┃"


async def test_walked_placed_and_wrong_each_have_a_look():
    walked, wrong = np.array([[1, 1, 0, 0, 0, 0]], bool), np.array([[0, 0, 0, 1, 0, 0]], bool)
    scene = Scene(walked=walked, policy=np.where(wrong, 3, -1), wrong=wrong, placed=(0, 4))
    async with viewing(field(1, 6), scene, size=(30, 2)) as (view, _):
        assert at(view, (0, 1))[1] != at(view, (0, 2))[1]
        assert "←!" in text(view)
        assert at(view, (0, 4))[0] == "◎"


@pytest.mark.parametrize(
    ("name", "signs"),
    [("discount", "+1 +10 -10"), ("jumps", "A a B b"), ("keys", "a A b B"), ("windy", "⇡ ⇈")],
)
async def test_the_rules_of_a_maze_are_drawn_on_it(name, signs):
    async with viewing(name, size=(52, 18)) as (view, _):
        assert all(sign in text(view) for sign in signs.split())


async def test_a_maze_too_large_to_read_opens_zoomed_in_on_the_robot():
    maze = load_maze("loops65").maze
    async with viewing(maze, Scene(robot=(33, 33)), (52, 18), follow="robot") as (view, pilot):
        assert not view.overview
        assert in_view(view, (33, 33))
        await pilot.press("0")
        assert whole(view)


async def test_the_view_does_not_chase_a_robot_that_is_too_fast_to_see(monkeypatch):
    monkeypatch.setattr("mcterm.ui.maze_view.view._SECONDS_BETWEEN_JUMPS", 1000)
    async with viewing("loops65", Scene(robot=(33, 33)), follow="robot") as (view, _):
        for robot in ((63, 63), (1, 1)):
            view.show(Scene(robot=robot))
            assert in_view(view, (63, 63))
