from pathlib import Path

import pytest

from mcterm.maze.generate import generate
from mcterm.maze.load import load_maze
from tests.editor.host import editing
from tests.maze.samples import THIN, picture

pytestmark = pytest.mark.slow

ROOM = "S.../..../...G"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("m.txt")


async def test_drawing_with_keys_and_undoing(path):
    async with editing(path, ROOM) as user:
        assert "Shortest: 5 moves" in user.sees
        await user.press("right enter down down enter")
        assert user.maze == "S#../.#../.#.G"
        assert "No route" in user.sees
        assert "6 cells out of reach" in user.sees
        assert "unsaved" in user.sees
        await user.press("u")
        assert user.maze == ROOM
        await user.press("y 7 space")
        assert user.maze == "S#../.#../.~.G"


async def test_escape_drops_a_shape_and_space_draws_it(path):
    async with editing(path, ROOM) as user:
        await user.press("5 f right down escape")
        assert (user.maze, user.app.outcome) == (ROOM, None)
        await user.press("l right space")
        assert user.maze == "S.../.HH./...G"


async def test_drawing_with_the_mouse_alone(path):
    async with editing(path, ROOM) as user:
        await user.drag((0, 1), (0, 3), (1, 3))
        assert user.maze == "S###/...#/...G"
        await user.clicks("mud")
        await user.clicks("filled")
        assert "Drag" in user.sees
        await user.drag((1, 0), (2, 1))
        assert user.maze == "S###/~~.#/~~.G"


async def test_thin_walls_by_key(path):
    async with editing(path, THIN) as user:
        await user.press("s")
        assert "Shortest: 1 move." in user.sees
        await user.press("s d")
        assert "No route" in user.sees


async def test_a_maze_without_ends_says_how_to_place_them(path):
    async with editing(path, "...#/....", can_keep=False) as user:
        await user.press("m")
        assert "Cannot train yet. No start: press 3" in user.sees
        await user.press("3 space down 4 space m")
        assert (user.maze, user.app.outcome) == ("S..#/G...", "afresh")


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [("m", "keep"), ("down space m k", "keep"), ("down space m a", "afresh")],
)
async def test_going_back_to_training(path, keys, outcome):
    async with editing(path, ROOM) as user:
        await user.press(keys)
        assert user.app.outcome == outcome


async def test_forms_keep_comments_and_stay_open_on_a_mistake(path):
    async with editing(path, f"; keep me/{ROOM}") as user:
        await user.press("z")
        await user.fill_in(rows="lots")
        assert "rows must be a whole number" in user.sees
        await user.fill_in(rows="4")
        await user.waits()
        assert user.maze == f"{ROOM}/...."
        await user.press("t")
        await user.fill_in(title="[b]Mine[/]", slip="0.1")
        await user.waits()
        assert "[b]Mine[/]" in user.sees
        await user.press("g")
        await user.fill_in(kind="prim", rows="9", columns="9", loops="0", seed="3")
        await user.waits()
        await user.press("ctrl+s")
    saved = load_maze(str(path)).maze
    assert picture(saved) == picture(generate("prim", 9, 9, seed=3))
    assert (saved.title, saved.settings) == ("[b]Mine[/]", {"slip": 0.1})
    assert saved.comments[0] == "keep me"


async def test_a_large_maze_is_surveyed_in_the_background(path):
    async with editing(path, "/".join(["S" + "." * 119, *["." * 120] * 98, "G" * 120])) as user:
        await user.waits()
        assert "Shortest: 99 moves" in user.sees


async def test_the_screen_follows_the_file(path):
    async with editing(path, ROOM) as user:
        path.write_text("S.G\n")
        user.document.poll()
        assert "Shortest: 2 moves" in user.sees
        path.write_text("S.?G\n")
        user.document.poll()
        assert "line 1, column 3" in user.sees


async def test_a_foreign_file_is_overwritten_only_with_leave(path):
    async with editing(path, "SFF/FFG") as user:
        await user.press("right space ctrl+s")
        assert "changes its format" in user.sees
        await user.press("enter enter")
        assert path.read_text() == "SFF\nFFG\n"
        assert picture(load_maze("m-2.txt").maze) == "S#./..G"
        await user.press("S")
        await user.fill_in(text="m.txt")
        await user.press("o")
        assert picture(load_maze("m.txt").maze) == "S#./..G"


async def test_quitting_asks_and_a_failed_save_keeps_the_edits(path):
    async with editing(path, ROOM) as user:
        path.chmod(0o444)
        await user.press("right space q s")
        assert "read-only" in user.sees
        await user.press("escape")
        assert (user.app.outcome, user.maze) == (None, "S#../..../...G")
        await user.press("q d")
        assert user.app.outcome == "quit"
    assert picture(load_maze(str(path)).maze) == ROOM


async def test_a_new_file_is_saved_on_the_way_out(path):
    async with editing(path) as user:
        await user.press("right space q s")
        assert user.app.outcome == "quit"
        assert load_maze(str(path)).maze == user.document.maze
