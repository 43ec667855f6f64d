import numpy as np
import pytest

from mcterm.maze import edit
from mcterm.maze.model import Tile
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
