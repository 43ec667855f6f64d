"""Drawing the rules of format 2."""

from pathlib import Path

import pytest

from mcterm.maze.load import load_maze
from mcterm.maze.model import RIGHT, UP, Jump
from tests.editor.host import editing

pytestmark = pytest.mark.slow

ROOM = "S.../..../...G"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("m.txt")


def grid(user):
    return " ".join(user.maze.split())


async def test_keys_and_doors_change_the_route_and_are_saved(path):
    async with editing(path, "..S..G") as user:
        await user.press("D right space")
        assert "has no key a" in user.sees
        await user.press("k left left space")
        assert "Shortest: 5 moves" in user.sees
        await user.press("k left space D right right right right space ctrl+s")
        assert grid(user) == "baSABG"
        assert "Shortest: 7 moves" in user.sees
        assert load_maze(str(path)).maze == user.document.maze


async def test_an_exit_takes_a_new_reward_before_it_is_cleared(path):
    async with editing(path, "S..G") as user:
        await user.press("right e enter space e")
        await user.fill_in(reward="lots")
        assert "must be a number" in user.sees
        await user.fill_in(reward="-2.5")
        assert grid(user) == "S +10 . G"
        await user.press("space")
        assert grid(user) == "S -2.5 . G"
        await user.press("space b enter l right space")
        assert grid(user) == "S (-5) (-5) G"


async def test_a_jump_by_keys_is_one_step_of_undo_and_space_removes_it(path):
    async with editing(path, ROOM) as user:
        await user.press("right j")
        await user.fill_in(reward="3")
        await user.press("space down down right space")
        assert user.document.maze.jumps == {(0, 1): Jump((2, 2), 3)}
        assert "Shortest: 3 moves" in user.sees
        await user.press("u")
        assert user.maze == ROOM
        await user.press("y up up left space")
        assert user.maze == ROOM
        await user.press("space down escape")
        assert (user.maze, user.app.outcome) == (ROOM, None)


async def test_rules_with_the_mouse(path):
    async with editing(path, ROOM) as user:
        await user.clicks("jump")
        await user.press("enter")
        await user.drag((0, 1), (2, 2))
        await user.drag((0, 2))
        await user.drag((1, 0))
        assert user.document.maze.jumps == {(0, 1): Jump((2, 2)), (0, 2): Jump((1, 0))}
        await user.clicks("one-way")
        await user.clicks("one-way")
        await user.drag((1, 3))
        assert grid(user).split("/")[1].endswith("v")
        await user.clicks("wind")
        await user.drag((1, 0), (1, 1), (1, 2), (1, 1))
        assert user.document.maze.wind_up == (1, 1, 0, 0)


async def test_wind_adds_up_and_cancels(path):
    async with editing(path, ROOM) as user:
        await user.press("i right space enter right down enter")
        assert user.document.maze.wind_up == (0, 2, 1, 0)
        await user.press("i space i space")
        maze = user.document.maze
        assert (maze.wind_up, maze.wind_right) == ((0, 2, 0, 0), (0, 1, 0))
        assert "floor, wind 1 right" in user.sees


async def test_the_rules_of_the_whole_maze(path):
    async with editing(path, "...G/..../S...") as user:
        await user.press("t")
        await user.fill_in(gamma="0.9", step_limit="50", textbook_exits="on", racetrack="up right")
        await user.waits()
        await user.press("t enter")
        await user.waits()
        await user.press("ctrl+s")
    maze = load_maze(str(path)).maze
    assert maze.settings == {"gamma": 0.9, "step_limit": 50, "textbook_exits": True}
    assert maze.racetrack == (UP, RIGHT)


async def test_the_route_avoids_guards(path):
    async with editing(path, "#######/#S...G#/#######") as user:
        await user.press("8 right right space m")
        assert "No route from a start to a goal that avoids the guards" in user.sees
        assert user.app.outcome is None
