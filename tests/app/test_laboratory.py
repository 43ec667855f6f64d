import asyncio
import shlex
import threading

import numpy as np
import pytest
from textual import events

import mcterm
from mcterm.cli.main import main
from mcterm.ui.lab import update
from tests.app.user import opened

pytestmark = pytest.mark.slow


async def test_a_setting_changes_the_running_learner_and_is_marked_on_the_charts():
    async with opened("dyna", preset="textbook") as user:
        await user.waits_until(lambda: user.run.episodes > 100)
        identity = user.run.identity
        await user.tunes("epsilon")
        await user.type("0.3")
        await user.waits_until(lambda: user.run.learner.epsilon == 0.3)
        await user.press("escape c")
        await user.waits_for("epsilon 0.3")
        assert user.run.identity == identity


async def test_a_bad_value_is_refused_in_place():
    async with opened("dyna", preset="textbook") as user:
        await user.tunes("gamma")
        await user.type("[1.5")
        await user.waits_for("gamma must be a number")
        assert user.run.settings.gamma == 0.99 and not user.run.changes


async def test_a_preset_starts_afresh():
    async with opened("dyna") as user:
        await user.tunes("preset")
        await user.press("3")
        await user.waits_until(lambda: user.run.settings.preset == "classic")
        assert user.run.task.settings.gamma == 0.9


async def test_the_command_shown_reproduces_the_run(tmp_path):
    async with opened("dyna", pace=300, preset="textbook", epsilon=0.25, seed=3) as user:
        await user.waits_until(lambda: user.run.episodes > 1)
        await user.pauses()
        await user.press("t c")
        await user.waits_for("bit for bit")
        command, q = user.app.clipboard, await user.asks(lambda run: run.q)
    main([*shlex.split(command)[1:], "--save", str(tmp_path / "again.run")])
    np.testing.assert_array_equal(q, mcterm.open_run(tmp_path / "again.run").q)


async def test_a_driven_episode_flows_back_with_the_learners_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "READING_SECONDS", 1000)
    (tmp_path / "hall.txt").write_text("S.G\n")
    async with opened(tmp_path / "hall.txt", preset="textbook", gamma=0.5, pace=1) as user:
        await user.pauses()
        await user.press("r")
        await user.waits_until(lambda: user.run.steps == 0)
        await user.press("g right left right right")
        await user.waits_for("Only now are the returns known")
        await user.press("right")
        await user.waits_for("G = R = -1")
        await user.press("right")
        await user.waits_for("-1 + 0.5 × (-1) = -1.5")
        assert "Not counted" in user.sees
        await user.press("enter")
        await user.waits_for("0 + (-1.875 − 0)/1 = -1.875")
        assert user.run.q[0, 0, 1] == -1.875


async def test_the_doctor_finds_nothing_wrong_with_a_healthy_run():
    async with opened("dyna") as user:
        await user.waits_for("Solved")
        await user.press("d")
        await user.waits_for("Nothing is wrong")
        assert "referee finds the greedy policy optimal" in user.sees


async def test_a_race_keeps_both_at_equal_steps_and_leaves_the_run_alone():
    async with opened("contest", pace=20_000) as user:
        await user.press("v o")
        await user.type("preset classic")
        race = user.app.screen.session
        await user.waits_until(lambda: race.views and race.views[0].snapshot.is_optimal)
        own = user.run.steps
        await user.waits_until(lambda: race.views[0].steps > 40_000)
        await user.press("space")
        await user.waits_for("paused")
        auto, classic = race.runs
        assert abs(auto.steps - classic.steps) < 300  # less than one episode
        assert not classic.is_optimal and user.run.steps == own


async def test_an_export_never_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.npy").write_text("mine")
    async with opened("open4") as user:
        await user.waits_for("coverage 100%")
        await user.press("x v")
        await user.type("mine.npy")
        await user.waits_for("mine.npy exists")
        await user.type("q.npy")
        await user.waits_for("Wrote q.npy")
    assert (tmp_path / "mine.npy").read_text() == "mine"
    assert np.load(tmp_path / "q.npy")[0, 0].max() == -6


async def test_quitting_waits_for_an_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    go_on = threading.Event()
    async with opened("open4", pace=1) as user:
        user.session.submit(lambda _: go_on.wait(60))
        await user.press("x v enter q")
        await user.waits_for("Quitting once the export is written")
        go_on.set()
        await user.waits_until(lambda: user.app.return_code == 0)
    assert (tmp_path / "open4-q.csv").read_text().startswith("row,col")


async def test_a_typed_rival_keeps_the_world_and_the_seed():
    async with opened("dyna", slip=0.2, seed=5) as user:
        await user.press("v o")
        await user.type("preset textbook, epsilon 0.3")
        race = user.app.screen.session
        await user.waits_until(lambda: race.runs)
        rival = race.runs[1].settings
        assert (rival.preset, rival.epsilon, rival.slip, rival.seed) == ("textbook", 0.3, 0.2, 5)


async def test_a_value_is_dropped_when_another_setting_is_picked():
    async with opened("dyna") as user:
        await user.tunes("step_size")
        await user.press("tab down")
        assert not user.app.screen.query_one("Input").display


async def test_keys_typed_ahead_reach_the_dialog_that_they_are_for():
    async with opened("dyna") as user:
        for key in "vc":
            user.app.post_message(events.Key(key, key))
        await user.waits_for("steps each")
        assert user.app.screen.session.runs[1].settings.preset == "classic"


async def test_quitting_while_a_screen_is_being_built_is_no_crash():
    async with opened("dyna") as user:
        user.app.screen.action_charts()
        user.app.exit()
        await asyncio.sleep(0.1)
    assert user.app.return_code == 0


async def test_the_return_flows_back_by_itself_until_it_is_stepped(monkeypatch):
    monkeypatch.setattr(update, "READING_SECONDS", 0.1)
    async with opened("open4", pace=1) as user:
        await user.press("u")
        screen = user.app.screen
        await user.waits_until(lambda: screen.played)
        last = 2 * len(screen.played.actions)
        await user.waits_until(lambda: screen.position == last)
        await user.press("left")
        await asyncio.sleep(0.6)
        assert screen.position == last - 1


@pytest.mark.parametrize("world", ["keys", "racetrack", "Blackjack-v1", "Taxi-v4"])
async def test_the_update_view_follows_any_world_with_a_table(world):
    async with opened(world, pace=1, preset="textbook", step_limit=30) as user:
        await user.press("u")
        await user.waits_until(lambda: user.app.screen.played)
        await user.press("right left enter enter")
        await user.waits_for("G = R")


async def test_a_race_names_the_winner_and_charts_both():
    async with opened("dyna", size=(120, 36)) as user:
        await user.press("v")
        await user.waits_for("reads the rules")
        await user.press("i")
        await user.waits_for("wins: optimal after")
        await user.waits_for("━ auto ━ value iteration")
        await user.waits_for("needed")


async def test_a_race_with_no_referee_names_the_leader():
    async with opened("CartPole-v1") as user:
        await user.press("v enter")
        await user.waits_for("leads: it earns")


async def test_tune_leaves_the_maze_and_the_figures_in_view():
    async with opened("dyna") as user:
        await user.press("t")
        await user.waits_for("The recipe that")
        assert all(text in user.sees for text in ("optimal route", "★", "epsilon", "slip"))


async def test_a_small_window_shows_whole_mazes_in_a_race_and_then_the_chart():
    async with opened("contest", pace=1) as user:
        await user.press("v enter")
        await user.waits_for("c Chart")
        views = list(user.app.screen.query("MazeView"))
        await user.waits_until(lambda: all(v.cell_layout.fits(*v.size) for v in views))
        assert len(views) == 2 and not any(view.overview for view in views)
        await user.press("f")
        await user.waits_for("━ auto ━ Q-learning")
        await user.press("c")
        await user.waits_for("c Chart")
