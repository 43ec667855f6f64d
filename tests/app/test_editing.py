import os

import pytest
from textual import events

from tests.app.user import opened

pytestmark = pytest.mark.slow

OPEN = "S...G\n.###.\n.....\n"
BLOCKED = "S.#.G\n.###.\n.....\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "maze.txt").write_text(OPEN)
    return tmp_path / "maze.txt"


@pytest.mark.parametrize(("answer", "is_kept"), [("k", True), ("a", False)])
async def test_block_the_route_watch_it_relearn_save_and_reopen(file, answer, is_kept):
    async with opened(file) as user:
        await user.waits_for("greedy route 4 moves")
        identity = user.run.identity
        await user.press("m right right space m " + answer)
        await user.waits_for("greedy route 8 moves")
        assert "unsaved edits" in user.sees
        assert (user.run.identity == identity) == is_kept
        await user.press("m ctrl+s")
        await user.waits_until(lambda: not user.workspace.document.dirty)
    async with opened(file) as user:
        await user.waits_for("optimal route 8 moves")


async def test_a_file_replaced_by_rename_is_reloaded_and_a_broken_one_is_not(file):
    async with opened(file) as user:
        await user.waits_for("greedy route 4 moves")
        file.with_suffix(".swp").write_text(BLOCKED)
        os.rename(file.with_suffix(".swp"), file)  # noqa: PTH104
        await user.waits_for("greedy route 8 moves")
        file.write_text("S.?.G\n.##")
        await user.waits_until(lambda: user.workspace.document.warning)
        assert user.run.task.optimal_steps == 8


async def test_a_file_without_a_goal_opens_in_the_editor(file):
    file.write_text("S...\n.##.\n")
    async with opened(file) as user:
        await user.waits_for("Editing")
        await user.press("4 right right right space m")
        await user.waits_for("greedy route 3 moves")
        assert user.run.is_optimal


async def test_quitting_with_unsaved_edits_asks(file):
    async with opened(file) as user:
        await user.press("m right right space m k")
        await user.waits_for("unsaved edits")
        await user.press("q")
        await user.waits_for("Save")
        assert user.app.is_running and file.read_text() == OPEN


async def test_a_setting_edited_in_the_file_overrides_the_flag(file):
    async with opened(file, slip=0.3, seed=5) as user:
        file.write_text("; slip: 0\n" + OPEN)
        await user.waits_for("greedy route 4 moves")
        assert (user.run.settings.slip, user.run.settings.seed) == (0, 5)


async def test_the_maze_can_be_saved_from_the_playground(file):
    async with opened(file) as user:
        await user.press("m right right space m k")
        await user.waits_for("unsaved edits")
        await user.press("ctrl+s")
        await user.waits_for("Saved")
    assert BLOCKED in file.read_text()


async def test_an_edit_that_cannot_be_trained_on_is_flagged_until_it_can(file):
    async with opened(file, gamma=1) as user:
        file.write_text("; step_reward: 1\n" + BLOCKED)
        await user.waits_for("Change not applied")
        await user.tunes("gamma")
        await user.type("0.9")
        await user.waits_until(lambda: user.run.task.shortest == 8)
        assert not user.workspace.refusal


async def test_the_command_names_the_file_that_the_maze_was_saved_as(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened("dyna") as user:
        await user.press("m right space m a ctrl+s a")
        await user.type("mine.txt")
        await user.waits_for("Saved mine.txt")
        await user.press("t c")
        assert user.app.clipboard.startswith("mcterm train mine.txt ")


async def test_a_guard_that_cannot_be_passed_is_named(file):
    file.write_text("S.M..G\n")
    async with opened(file) as user:
        await user.waits_for("without meeting a guard. m edits")
        await user.press("d")
        await user.waits_for("No setting can help")


async def test_a_mistyped_id_leaves_the_run_open():
    async with opened("dyna") as user:
        session = user.session
        await user.press("o t")
        await user.type("Nope-v1")
        await user.waits_until(lambda: user.app.screen.query("Toast"))
        await user.waits_for("Nope")
        await user.press("escape")
        await user.waits_for("greedy route")
        assert user.session is session


async def test_keys_left_over_when_the_app_ends_are_dropped(file):
    async with opened(file) as user:
        await user.press("m")
        for _ in range(200):
            user.app.post_message(events.Key("down", None))
    assert not user.app.return_code
