import numpy as np
import pytest

from mcterm.maze import edit
from mcterm.maze.model import Tile
from mcterm.session.opening import resuming
from mcterm.storage.autosave import Mark, saved_work
from mcterm.storage.runfile import read_header
from mcterm.storage.saving import load_run
from tests.app.user import opened

pytestmark = pytest.mark.slow

OPEN = "S...G\n.###.\n.....\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "maze.txt").write_text(OPEN)
    return tmp_path / "maze.txt"


async def test_a_live_edit_keeps_the_run_and_a_drag_is_one_undo(file):
    async with opened(file) as user:
        workspace, identity = user.workspace, user.run.identity
        for column, amend in ((1, False), (2, True)):
            wall = edit.line((0, column), (0, column))
            workspace.edit(edit.paint(workspace.document.maze, wall, Tile.WALL), amend=amend)
        assert await user.asks(lambda run: run.task.shortest) == 8
        assert workspace.has_edits and file.read_text() == OPEN
        await user.press("z")
        assert await user.asks(lambda run: run.task.shortest) == 4
        assert not workspace.has_edits and not workspace.undoable
        await user.press("y")
        assert await user.asks(lambda run: (run.task.shortest, run.identity)) == (8, identity)


@pytest.mark.parametrize("cause", ["r", "preset", "m right right space m a"])
async def test_whatever_starts_afresh_is_undone_with_a_key(file, cause):
    async with opened(file) as user:
        await user.waits_until(lambda: user.run.episodes > 3)
        await user.pauses()
        identity, q = await user.asks(lambda run: (run.identity, run.q))
        if cause == "preset":
            await user.tunes("preset")
            await user.press("3 escape")
        else:
            await user.press(cause)
        await user.waits_until(lambda: user.run.identity != identity)
        await user.press("z")
        assert await user.asks(lambda run: run.identity) == identity
        np.testing.assert_array_equal(await user.asks(lambda run: run.q), q)
        assert not user.workspace.has_edits
        await user.press("y")
        assert await user.asks(lambda run: run.steps) == 0


async def test_the_run_before_a_reset_stays_on_disk_and_resume_gives_the_new_one(file):
    async with opened(file) as user:
        await user.waits_until(lambda: user.run.episodes > 3)
        steps, identity = await user.pauses(), user.run.identity
        await user.press("r r r")
        await user.waits_until(lambda: user.run.identity != identity)
        newest = await user.asks(lambda run: run.identity)
    saved = [read_header(slot.run_file) for slot in saved_work()]
    assert {(each.identity, each.steps) for each in saved} == {(identity, steps), (newest, 0)}
    assert read_header(resuming({}).run_file).identity == newest


async def leaves_edits(file):
    async with opened(file) as user:
        await user.press("m right right space")
        user.app.action_interrupt()
        return user.workspace.document.maze


@pytest.mark.parametrize(
    ("answer", "shortest", "is_kept"), [("r", 8, True), ("l", 4, True), ("d", 4, False)]
)
async def test_opening_a_maze_offers_its_unsaved_edits(file, answer, shortest, is_kept):
    edited = await leaves_edits(file)
    async with opened(file) as user:
        await user.waits_for("never saved")
        await user.press(answer)
        await user.waits_until(lambda: user.run.task.shortest == shortest)
        await user.waits_until(lambda: sum(bool(each.edits) for each in saved_work()) == is_kept)
        if answer == "r":
            user.app.action_interrupt()
    assert (resuming({}).document.maze == edited) == is_kept
    assert file.read_text() == OPEN


async def test_quitting_asks_when_the_file_has_been_deleted(file):
    async with opened(file) as user:
        file.unlink()
        await user.press("q")
        await user.waits_for("has been deleted")
        await user.press("s")
    assert OPEN in file.read_text()


async def test_a_long_run_is_copied_once_before_edits_upset_it(file):
    async with opened(file) as user:
        await user.waits_until(lambda: user.run.episodes > 3)
        await user.pauses()
        user.run.seconds, q = 30.0, await user.asks(lambda run: run.q)
        for column in (1, 2, 3):
            wall = edit.line((0, column), (0, column))
            user.workspace.edit(edit.paint(user.workspace.document.maze, wall, Tile.WALL))
            await user.asks(id)
    (copy,) = (slot for slot in saved_work() if slot.has(Mark.REPLACED))
    np.testing.assert_array_equal(load_run(copy.run_file).q, q)
    assert len(read_header(resuming({}).run_file).changes) == 3
