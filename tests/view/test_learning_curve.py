import re

import numpy as np
import pytest

import mcterm
from mcterm.present.learning import Learning, TimeScale, ValueScale, learning
from mcterm.present.story import story
from mcterm.run.snapshot import Snapshot
from mcterm.ui.learning_curve import LearningCurve
from tests.view.test_maze_view import Viewer, text


def snapshot(world, **chosen):
    return Snapshot.of(mcterm.train(world, **chosen))


def made_up(steps, changes=(), solved=()):
    steps = np.array(steps, float)
    moves = np.linspace(100, 10, len(steps))
    return Learning(True, steps, moves, moves, 0 * moves, 0 * moves, None, 10, changes, solved)


async def drawn(*snapshots, size=(26, 11), **options):
    curve = LearningCurve()
    async with Viewer(curve).run_test(size=size) as pilot:
        curve.styles.height = "1fr"
        curve.show(*snapshots, **options)
        await pilot.pause()
        return text(curve)


def test_the_descent_keeps_its_room_however_long_the_run_goes_on():
    for last in (1e3, 1e6, 1e12):
        scale = TimeScale([made_up([100, 200, 300, last], solved=(300,))])
        assert scale([100])[0] == 0
        assert scale([300])[0] == pytest.approx(0.65)


def test_an_edit_late_in_a_long_run_gets_most_of_the_width():
    steps = [100, 300, 1e9, 1e9 + 50, 1e9 + 800]
    shares = TimeScale([made_up(steps, changes=(10**9,))])(steps)
    assert (np.diff(shares) >= 0).all()
    assert shares[2:].tolist() == pytest.approx([0.4, 0.4, 1])


def test_the_time_scale_holds_still_between_doublings():
    early, late = (TimeScale([made_up([10, 50, last])])([50]) for last in (700, 1200))
    assert early == late


def test_two_moves_too_many_show_beside_a_thousand():
    run = made_up([1, 2, 3])._replace(episodes=np.array([1000.0, 12, 10]))
    best, near, far = ValueScale([run])(np.array([10.0, 12, 1000]))
    assert near - best > 0.1
    assert near < far <= 1


def test_taxis_target_is_the_optimal_policys_mean():
    curve = learning(snapshot("Taxi-v4", episodes=1))
    assert curve.in_moves
    assert curve.best == pytest.approx(13.07)


@pytest.mark.parametrize(("world", "best"), [("Blackjack-v1", -0.04311), ("russell", 0.7053)])
def test_where_length_means_nothing_the_curve_is_of_returns(world, best):
    curve = learning(snapshot(world, steps=300))
    assert not curve.in_moves
    assert curve.best == pytest.approx(best, abs=1e-4)
    assert curve.success is not None


def test_an_early_death_is_not_a_short_route():
    curve = learning(snapshot("tempt", steps=2000))
    assert np.nanmin(curve.success) == 0
    assert np.nanmin(curve.episodes) >= curve.best == np.nanmin(curve.greedy) == 30


async def test_the_chart_names_the_optimum_the_solving_and_an_edit():
    run = mcterm.train("dyna")
    run.retune({"step_reward": -2})
    run.train(steps=500)
    chart = await drawn(Snapshot.of(run), size=(44, 12))
    for word in ("Moves to the goal", "14", "solved", "edit", "greedy"):
        assert word in chart, chart


@pytest.mark.parametrize("width", [26, 30, 36, 44])
async def test_the_names_of_marks_stay_apart(width):
    run = mcterm.train("dyna")
    for reward in (-2, -3, -1):
        run.retune({"step_reward": reward})
        run.train(steps=200)
    top = (await drawn(Snapshot.of(run), size=(width, 12))).split("\n")[1][6:]
    assert {"edit"} <= set(re.findall("[a-z]{2,}", top)) <= {"edit", "solved"}


@pytest.mark.parametrize("size", [(11, 2), (12, 4), (26, 5), (26, 11), (150, 40)])
async def test_two_runs_share_a_chart_of_any_size(size):
    runs = snapshot("tempt", steps=900), snapshot("tempt", steps=900, preset="classic")
    chart = await drawn(*runs, size=size, names=("ours", "rival"))
    assert [len(line) for line in chart.split("\n")] == [size[0]] * size[1]
    assert size[1] < 11 or all(word in chart for word in ("ours", "rival", "wins"))


@pytest.mark.parametrize(
    ("world", "chosen", "told"),
    [
        ("dyna", {"steps": 0}, "It knows nothing yet"),
        ("contest", {"episodes": 3, "preset": "classic"}, "not found the goal in 3 episodes"),
        ("dyna", {}, "it takes the shortest route, 14 moves."),
        ("starts", {}, "the best route from every start"),
        ("tempt", {"pit_reward": 5}, "these rewards make it best to miss the goal"),
        ("contest", {"episodes": 2, "update": "value-iteration"}, "walking. 2 sweeps so far"),
        ("russell", {"update": "value-iteration"}, "it wins 99%"),
        ("CartPole-v1", {"episodes": 5}, "on average in its last 5 episodes"),
    ],
)
def test_the_story_follows_the_run_and_fits_a_small_terminal(world, chosen, told):
    sentence = story(snapshot(world, **chosen), room=68)
    assert told in sentence
    assert len(sentence) <= 68
