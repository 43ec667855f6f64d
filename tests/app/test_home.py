import pytest

from mcterm.api import open_run
from mcterm.session.catalogue import Catalogue
from mcterm.storage.autosave import saved_work
from tests.app.user import opened

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def plays(user, optimum=None):
    await user.waits_until(lambda: user.workspace and user.session.views)
    await user.waits_until(lambda: optimum is None or user.run.task.shortest == optimum)


async def test_it_opens_on_a_robot_that_is_learning_and_saves_nothing():
    async with opened(None) as user:
        home = user.app.screen
        await user.waits_until(lambda: home.session.views and home.session.views[0].steps)
        await user.waits_for("learning")
        assert "Micromouse" in user.sees and "Resume" not in user.sees
        await user.press("escape")
        assert user.app.screen is home
    assert not saved_work()


async def test_a_file_is_demonstrated_and_opened_and_then_a_bundled_maze(tmp_path):
    (tmp_path / "[b]mine.txt").write_text("S..G\n")
    async with opened(None) as user:
        await user.highlights("[b]mine.txt")
        await user.waits_for("solved · 3 moves")
        await user.press("enter")
        await plays(user, 3)
        await user.press("o")
        await user.highlights("dyna")
        await user.press("enter")
        await plays(user, 14)


async def test_a_file_that_is_no_maze_says_why_and_the_screen_stays(tmp_path):
    (tmp_path / "empty.txt").touch()
    async with opened(None) as user:
        await user.highlights("empty.txt")
        await user.waits_for("is empty")
        await user.press("enter")
        assert user.workspace is None and user.app.is_running


async def test_the_random_maze_that_is_shown_is_the_one_that_opens():
    async with opened(None) as user:
        await user.highlights("A random maze")
        await user.waits_for("A new one each time")
        shown = user.app.screen.query_one("MazeView").maze
        await user.press("enter")
        await plays(user)
        assert user.run.task.source.maze == shown and user.run.task.has_route


async def test_a_maze_can_be_drawn_and_trained_on():
    async with opened(None) as user:
        await user.press("d")
        await user.waits_for("Editing untitled")
        await user.press("right space m")
        await plays(user)
        assert user.run.task.source.maze == user.workspace.document.maze
        assert user.workspace.has_edits


async def test_the_last_run_is_resumed_and_a_replaced_one_is_in_the_list():
    async with opened("dyna") as user:
        await user.waits_until(lambda: user.run.steps)
        replaced = user.run.identity
        await user.press("r")
        await user.waits_until(lambda: user.run.identity != replaced)
        last = user.run.identity
    async with opened(None) as user:
        await user.press("r")
        await plays(user)
        assert user.run.identity == last
        await user.press("o")
        await user.waits_until(lambda: user.app.screen.check_action("shortcut", ("r",)))
        await user.press("r")
        await user.waits_for("Set aside before a change")
        await user.press("enter")
        await user.waits_until(lambda: user.session.views and user.run.identity == replaced)


def test_a_look_at_a_saved_run_makes_no_environment(tmp_path):
    open_run("FrozenLake-v1").save(tmp_path / "lake.run")
    (entry,) = Catalogue().files()
    assert entry.preview() == ("lake.run", "A saved run on FrozenLake-v1.", None)
