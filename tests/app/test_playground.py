import asyncio
import sys

import numpy as np
import pytest
from textual import events

import mcterm
from mcterm.run.snapshot import LAYERS
from mcterm.ui.playground.screen import Playground
from tests.app.user import opened
from tests.pty_tools import Terminal

pytestmark = pytest.mark.slow


async def test_it_trains_at_once_and_names_the_method_and_the_optimum():
    async with opened("dyna") as user:
        await user.waits_for("greedy route 14 moves")
        for text in ("optimal route 14 moves", "Best-return Monte Carlo", "Solved", "robot"):
            await user.waits_for(text)


@pytest.mark.parametrize("chosen", [{}, {"preset": "textbook"}, {"slip": 0.2}])
async def test_one_seed_gives_one_q_however_it_is_watched(chosen):
    async with opened("dyna", pace=2000, seed=7, **chosen) as user:
        await user.waits_until(lambda: user.run.steps > 500)
        await user.press("space s s n e")
        await user.waits_until(lambda: user.app.screen.mode.evaluation)
        await user.press("enter escape u")
        await user.waits_for("old Q")
        await user.press("escape space f")
        await user.waits_until(lambda: user.run.steps > 300_000)
        await user.pauses()
        episodes, q = await user.asks(lambda run: (run.episodes, run.q))
    np.testing.assert_array_equal(q, mcterm.train("dyna", episodes=episodes, seed=7, **chosen).q)


async def test_the_slowest_pace_still_moves():
    async with opened("open4", pace=1) as user:
        await user.waits_until(lambda: user.session.views[0].steps >= 2)
        await user.waits_for("a second")


async def test_step_makes_one_move_and_next_finishes_the_episode():
    async with opened("dyna", pace=1) as user:
        await user.pauses()
        session = user.session
        before = session.views[0].steps
        await user.press("s")
        await user.waits_until(lambda: session.views[0].steps == before + 1)
        await user.press("n")
        await user.waits_until(lambda: session.views[0].steps == user.run.steps)
        assert user.run.episodes == 1


async def test_reset_forgets_everything():
    async with opened("dyna") as user:
        await user.waits_for("Solved")
        await user.pauses()
        await user.press("r")
        await user.waits_for("greedy route not yet")
        assert user.run.steps == 0


@pytest.mark.parametrize(
    ("world", "chosen", "shown", "verdict"),
    [
        ("dyna", {}, "Solved", "optimal: 14 moves"),
        ("contest", {"preset": "classic"}, "never reached", "loops at"),
        ("tempt", {"pit_reward": 5}, "greedy route dies", "pit"),
    ],
)
async def test_evaluation_ends_with_a_verdict(world, chosen, shown, verdict):
    async with opened(world, **chosen) as user:
        await user.waits_for(shown)
        await user.press("e")
        await user.waits_until(lambda: user.app.screen.mode.evaluation)
        await user.press("enter")
        await user.waits_for("Verdict")
        assert verdict in user.sees


async def test_a_maze_with_no_route_says_so_and_does_not_train(tmp_path):
    (tmp_path / "shut.txt").write_text("#####\n#S#G#\n#####\n")
    async with opened(tmp_path / "shut.txt") as user:
        await user.waits_for("No goal can be reached")
        await user.press("s n")
        assert await user.asks(lambda run: run.steps) == 0


async def test_each_layer_is_named_in_the_legend():
    async with opened("dyna", size=(160, 50)) as user:
        await user.waits_for("Solved")
        for number, label in enumerate(LAYERS.values(), 1):
            await user.press(str(number))
            await user.waits_for(label)


async def test_the_inspector_shows_q_beside_the_exact_values():
    async with opened("open4", size=(120, 40)) as user:
        await user.waits_for("coverage 100%")
        await user.press("i right enter")
        # From 0,1 the goal is five moves away.
        for row in ("↑ -6 -6", "→ -5 -5", "↓ -5 -5", "← -7 -7", "Value of 0,1"):
            await user.waits_for(row)


async def test_a_right_click_inspects_a_cell():
    async with opened("dyna") as user:
        view = user.app.screen.stage.maze_view
        await user.pilot.click(view, view.offset_of((1, 2)), button=3)
        await user.waits_for("1,2 wall")
        assert "never acts here" in user.sees


async def test_titles_are_text_and_never_markup(tmp_path):
    (tmp_path / "[b]a.txt").write_text("; title: [/red] \x1b[31m$x\nS..\n..G\n")
    async with opened(tmp_path / "[b]a.txt") as user:
        await user.waits_for("[/red]")
        await user.press("c")
        assert "[/red]" in user.sees and "\x1b" not in user.sees


@pytest.mark.parametrize("world", ["guard", "Blackjack-v1", "Taxi-v4", "CartPole-v1"])
async def test_every_view_opens_on_every_kind_of_world_at_any_size(world):
    async with opened(world, pace=3000) as user:
        await user.waits_until(lambda: user.run.episodes > 20)
        for key in ("c", "u", "i", "t", "question_mark", "x", "v", "l", "g"):
            await user.press(key)
            for size in ((12, 4), (200, 60), (80, 24)):
                await user.pilot.resize_terminal(*size)
            await user.press("escape")
        await user.waits_for("training")
        assert len(user.app.screen_stack) == 2


async def test_blackjack_shows_both_hands_and_the_win_rates():
    async with opened("Blackjack-v1") as user:
        await user.waits_for("optimal wins 43.29%")
        assert all(text in user.sees for text in ("No usable ace", "Usable ace", "28.23%"))


async def test_the_help_and_the_palette_list_the_keys():
    async with opened("open4", size=(160, 50)) as user:
        commands = {each.title for each in user.app.get_system_commands(user.app.screen)}
        await user.press("question_mark")
        for name in ("Replay", "Race", "Drive", "One update", "Light or dark", "Zoom in"):
            assert name in user.sees and name in commands


def test_the_real_command_learns_replays_and_quits_under_a_pty():
    with Terminal([sys.executable, "-m", "mcterm", "dyna", "--pace", "max"]) as terminal:
        terminal.wait_for("Solved", 120)
        terminal.send("e")
        terminal.wait_for("optimal: 14 moves")
        terminal.send("q")
        assert terminal.wait_exit() == 0
        assert terminal.restored


@pytest.mark.parametrize(
    "keys",
    ["m right", "o escape", "o o enter", "t enter t", "x x escape", "v a v", "m g m", "u u u"],
)
@pytest.mark.parametrize("gap", [0, 0.002])
async def test_keys_that_arrive_in_a_burst_do_not_end_the_app(keys, gap):
    async with opened("dyna", pace=1) as user:
        for key in keys.split():
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await asyncio.sleep(gap)
        await user.pilot.pause(0.3)
        while not isinstance(user.app.screen, Playground):
            await user.press("escape")
        await user.waits_for("training")
        assert user.app.is_running


async def test_the_book_s_grid_shows_its_values_at_80_by_24():
    async with opened("russell") as user:
        await user.waits_for("Solved")
        await user.pauses()
        for value in [
            "0.812",
            "0.868",
            "0.918",
            "0.762",
            "0.660",
            "0.705",
            "0.655",
            "0.611",
            "0.388",
            "+1",
            "-1",
        ]:
            assert value in user.sees
        assert "slip 0.2" in user.sees
        arrows = user.app.screen.stage.maze_view.scene.policy
        assert arrows.tolist() == [[1, 1, 1, -1], [0, -1, 0, -1], [0, 3, 3, 3]]


async def test_the_footer_offers_the_best_keys_and_says_what_they_do_now():
    async with opened("dyna") as user:
        await user.waits_for("Solved")
        for hint in ("w Wall", "v Race", "g Drive", "u One update", "l Layer", "c Charts"):
            assert hint in user.sees
        assert all(hint in user.sees for hint in ("] Faster", "x Export", "space Pause"))
        await user.pilot.click("KeyBar", (3, 0))
        await user.waits_for("space Go on")
        await user.press("g")
        await user.waits_for("esc Give up")


async def test_a_bundled_maze_says_what_it_teaches_and_names_its_guard():
    async with opened("guard", size=(120, 36)) as user:
        await user.waits_for("The right move depends")
        await user.waits_for("M guard")


async def test_a_start_that_is_left_out_is_named(tmp_path):
    (tmp_path / "two.txt").write_text("S#S..G\n")
    async with opened(tmp_path / "two.txt") as user:
        await user.waits_for("start at 0,0")


async def test_the_heatmap_follows_the_keys_in_hand(tmp_path):
    (tmp_path / "key.txt").write_text("; mcterm maze 2\na . S A G\n")
    async with opened(tmp_path / "key.txt", size=(120, 36)) as user:
        await user.waits_for("error in Q 0")
        view = user.app.screen.stage.maze_view
        await user.press("g")
        assert view.scene.heat[0, 2] == -6
        await user.press("left left")
        await user.waits_for("key a")
        assert view.scene.heat[0, 2] == -2


async def test_a_car_is_driven_by_its_speed():
    async with opened("racetrack", pace=1, slip=0) as user:
        await user.press("g up up 5")
        await user.waits_for("3 moves")
        await user.waits_for("robot 2 up")


async def test_a_planner_counts_backups():
    async with opened("dyna", update="value-iteration") as user:
        await user.waits_for("Solved in")
        await user.waits_for("backups")
        assert "sweeps" in user.sees


async def test_a_healthy_run_s_doctor_is_brief():
    async with opened("dyna") as user:
        await user.waits_for("Solved")
        await user.press("d")
        await user.waits_for("Nothing is wrong")
        assert "entropy" not in user.sees
