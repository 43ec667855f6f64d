import base64

import numpy as np
import pytest

import mcterm

CELLS = [
    "import mcterm, gymnasium as gym, numpy as np\nmcterm.train('S..\\n.#.\\n..G')",
    "mcterm.train(gym.make('FrozenLake-v1', is_slippery=False), episodes=20)",
    "mcterm.train(gym.make('CartPole-v1'), episodes=30)",
    "mcterm.predict(['S..', '..G'], episodes=50)",
    "mcterm.predict('keys', 'optimal', episodes=[10, 50])",
    "mcterm.predict(gym.make('Taxi-v4'), 'optimal', episodes=20)",
    "mcterm.predict('open4', state='start', seeds=2, episodes=20)",
    "mcterm.compare('open4', seeds=2, steps=500)",
    "mcterm.compare('open4', update=['sarsa', 'q-learning'], seeds=2, episodes=20)",
]


@pytest.mark.slow
def test_results_display_as_pictures_with_short_reprs():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS])
    nbclient.NotebookClient(book, timeout=300).execute()
    for cell in book.cells:
        (output,) = cell.outputs
        assert base64.b64decode(output.data["image/png"]).startswith(b"\x89PNG")
        assert len(output.data["text/plain"]) < 100


@pytest.mark.parametrize(
    ("world", "options"),
    [
        ("S#G\n...", {}),
        ("\n    S#G\n    ...\n", {}),
        (["S#G", "..."], {}),
        ([list("S#G"), list("...")], {}),
        (np.array([[0, 1, 0], [0, 0, 0]]), {"start": (0, 0), "goal": (0, 2)}),
        ([[2, 1, 3], [0, 0, 0]], {"legend": "floor=0,wall=1,start=2,goal=3"}),
    ],
)
def test_a_maze_may_be_text_rows_or_an_array(world, options, tmp_path):
    mcterm.train(world, **options).save(tmp_path / "run")
    path = mcterm.open_run(tmp_path / "run").path
    assert path.tolist() == [[0, 0], [1, 0], [1, 1], [1, 2], [0, 2]]


@pytest.mark.parametrize("world", [7, None, [], np.zeros((2, 2, 2, 2)), ["S.", "G.."], {"a": 1}])
def test_anything_else_is_a_clear_error(world):
    with pytest.raises(mcterm.McTermError):
        mcterm.train(world)


def test_a_comparison_is_still_a_list():
    found = mcterm.compare("S.G", gamma=[0.9, 1], seeds=1)
    assert isinstance(found, list)
    assert [standing.values for standing in found[::-1]] == [{"gamma": 1}, {"gamma": 0.9}]


def test_one_episode_is_not_plural():
    assert "1 episode, " in repr(mcterm.train("open4", episodes=1))
