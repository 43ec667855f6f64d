import numpy as np
import pytest

from mcterm.api import open_run
from mcterm.maze.load import load_maze
from mcterm.run.source import Source
from tests.saving.tools import everything

# Odd, so that a save falls between episodes that were played side by side.
N = 151

RUNS = {
    "auto": ("dyna", {}),
    "slip": ("dyna", {"slip": 0.2}),
    "textbook": ("dyna", {"preset": "textbook", "seed": 7}),
    "q-learning": ("cliff", {"update": "q-learning"}),
    "guards": ("guard", {}),
    "thin walls, moved ends": ("contest", {"start": (3, 3), "goal": (0, 0)}),
    "blackjack": ("Blackjack-v1", {"env_options": {"sab": False, "natural": True}}),
    "stepped": ("CartPole-v1", {"seed": 3}),
}


@pytest.fixture
def reopened(tmp_path):
    def reopen(run):
        run.save(tmp_path / "a.run", force=True)
        return open_run(tmp_path / "a.run")

    return reopen


@pytest.mark.parametrize("name", RUNS)
def test_n_episodes_a_save_and_n_more_equal_2n(name, reopened):
    world, options = RUNS[name]
    whole = open_run(world, **options).train(2 * N)
    half = open_run(world, **options).train(N)
    second = reopened(half)
    assert everything(second) == everything(half) != everything(whole)
    assert (second.identity, second.seconds, second.stop) == (half.identity, half.seconds, "budget")
    assert everything(second.train(N)) == everything(whole)


@pytest.mark.parametrize(
    ("world", "changes"),
    [
        ("dyna", {"slip": 0.2}),
        ("dyna", {"update": "q-learning"}),
        ("dyna", {"step_limit": 30}),
        ("CartPole-v1", {"epsilon": 0.3}),
    ],
)
@pytest.mark.parametrize("episodes_since", [0, 51])
def test_a_retuned_run_goes_on_the_same(world, changes, episodes_since, reopened):
    run = open_run(world).train(N)
    run.retune(run.settings.changed(changes))
    second = reopened(run.train(episodes_since))
    assert len(second.changes) == 1
    assert everything(second.train(N)) == everything(run.train(N))


def test_a_run_keeps_its_edited_maze_and_needs_no_file(tmp_path, reopened):
    path = tmp_path / "m.txt"
    path.write_text("S...\n.##.\n...G\n")
    run = open_run(path).train(N)
    path.write_text("S#..\n.##.\n...G\n")
    run.retune(run.settings, Source(str(path), load_maze(str(path)).maze))
    path.unlink()
    second = reopened(run)
    assert everything(second.train(N)) == everything(run.train(N))
    assert second.path.tolist() == [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [2, 3]]


def test_a_first_q_from_an_array_is_kept_with_its_weight(reopened):
    first = np.random.default_rng(0).random(open_run("dyna").q.shape)
    run = open_run("dyna", preset="textbook", initial_q=first).train(N)
    assert everything(reopened(run).train(N)) == everything(run.train(N))


@pytest.mark.parametrize("world", ["dyna", "CartPole-v1"])
def test_a_run_that_has_not_begun(world, reopened):
    assert everything(reopened(open_run(world)).train(N)) == everything(open_run(world).train(N))
