"""The app asks what a file's symbols mean, and keeps the answer."""

import random
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pytest

from mcterm.maze.load import SymbolsInDoubt, load_maze
from mcterm.session.opening import editing, playing
from mcterm.ui.app import McTermApp
from mcterm.ui.maze_view import MazeView
from mcterm.ui.symbols.chips import Chips
from tests.app.user import User
from tests.app.user import opened as opened_app
from tests.maze.samples import picture
from tests.maze.test_pictures import drawing, saved

pytestmark = pytest.mark.slow

GOLD = "#######\n#S.G.E#\n#######\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@asynccontextmanager
async def opened(content, name="m.txt", open_as=playing):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    app = McTermApp(open_as(name, {}, {}), pace=30_000)
    async with app.run_test(size=(80, 24), notifications=True) as pilot:
        user = User(pilot)
        await user.waits_until(lambda: len(app.screen_stack) > 1)
        yield user


async def maze_opened(user):
    await user.waits_until(lambda: user.workspace)
    return picture(user.workspace.document.maze)


async def test_each_answer_changes_the_route_and_the_last_is_kept():
    async with opened(GOLD) as user:
        await user.waits_for("What does E mean?")
        await user.waits_for("Shortest: 2 moves")
        assert "#S.G.E#" in user.sees
        await user.press("g f")
        await user.waits_for("Shortest: 4 moves")
        await user.waits_for("--legend goal=E,floor=G")
        await user.press("enter")
        assert await maze_opened(user) == "#######/#S...G#/#######"
    assert not playing("m.txt", {}, {}).is_in_doubt
    assert load_maze("m.txt").maze.goals == [(1, 5)]
    assert Path("m.txt").read_text() == GOLD


async def test_enter_accepts_what_is_drawn_and_then_asks_for_the_ends():
    async with opened("0,1,0,0\n0,1,1,0\n0,1,0,0\n0,0,0,0\n") as user:
        await user.press("enter")
        await user.waits_for("Where is the start?")
        await user.press("right s")
        await user.waits_for("That cell is a wall")
        await user.press("left s up g enter")
        assert await maze_opened(user) == "S#../.##./.#.G/...."
    assert load_maze("m.txt").maze.goals == [(2, 3)]


async def test_the_mouse_chooses_a_symbol_and_a_cell():
    async with opened("OOH\nHOH\nHOG\n") as user:
        await user.pilot.click(Chips, offset=(22, 0))
        await user.waits_for("What does O mean?")
        await user.press("f w")
        view = user.app.screen.query_one(MazeView)
        await user.pilot.click(view, view.offset_of((0, 1)) + view.gutter.top_left)
        await user.press("s enter")
        assert await maze_opened(user) == ".S#/#.#/#.G"


async def test_a_bad_answer_is_refused_and_all_can_be_cleared():
    async with opened(GOLD) as user:
        await user.press("x")
        await user.waits_for("'E' is no number")
        await user.press("w w backspace")
        await user.waits_for("What does E mean?")


async def test_it_can_be_saved_in_our_format():
    async with opened(GOLD) as user:
        await user.press("g f ctrl+s")
        await user.waits_for("m-2.txt")
        await user.press("enter")
        assert await maze_opened(user) == "#######/#S...G#/#######"
        assert user.workspace.document.path == Path("m-2.txt")
    assert Path("m-2.txt").read_text() == "; mcterm maze 1\n#######\n#S...G#\n#######\n"


async def test_escape_leaves_with_nothing_kept():
    async with opened(GOLD) as user:
        await user.pilot.press("g", "escape")
        await user.waits_until(lambda: user.app._exit)
    with pytest.raises(SymbolsInDoubt):
        load_maze("m.txt")


async def test_a_reading_that_was_not_in_doubt_can_be_corrected_and_undone():
    async with opened("1 1 1 1 1\n1 2 0 3 1\n1 1 1 1 1\n") as user:
        await user.waits_until(lambda: user.workspace and user.session.views)
        await user.press("L")
        await user.waits_for("Reading m.txt")
        await user.press("right right g right s enter")
        await user.waits_until(
            lambda: picture(user.workspace.snapshot.task.source.maze) == "#####/#G.S#/#####"
        )
        await user.press("z")
        await user.waits_until(
            lambda: picture(user.workspace.snapshot.task.source.maze) == "#####/#S.G#/#####"
        )


async def test_the_editor_asks_first_too():
    async with opened(GOLD, open_as=editing) as user:
        await user.press("g f enter")
        await user.waits_for("Editing m.txt")
        await user.press("L")
        await user.waits_for("Reading m.txt")


async def test_arrays_and_pictures_are_shown():
    np.save("a.npy", [[1, 1, 0.5], [0, 1, 0.9]])
    async with opened(Path("a.npy").read_bytes(), "a.npy") as user:
        await user.waits_for("1 1 0.5")
    image, maze = drawing(random.Random(1), ends="marks")
    image.paste("blue", (28, 28, 38, 38))
    async with opened(saved(image), "a.png") as user:
        await user.waits_for("What does")
        assert "▀" * 10 in "".join(line[:40] for line in user.sees.splitlines())
        meanings = {"blue": "f", "green": "s", "red": "g"}
        symbols = [s.text for s in user.app.screen.reading.symbols if not s.sure]
        await user.press(" ".join(meanings[symbol] for symbol in symbols) + " enter")
        assert await maze_opened(user) == picture(maze)


async def test_from_the_home_screen_escape_goes_back():
    Path("m.txt").write_text(GOLD)
    async with opened_app(None) as user:
        for keys in ("escape", "g f enter"):
            await user.waits_for("Your files")
            await user.press("t")
            await user.type("m.txt")
            await user.waits_for("What does E mean?")
            await user.press(keys)
        assert await maze_opened(user) == "#######/#S...G#/#######"
