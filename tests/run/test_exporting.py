import csv
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

import mcterm
from mcterm.maze.read import read_maze
from mcterm.present import animation
from mcterm.present.exporting import free_name

GOAL, NO_VALUE, ROBOT = (0xFF, 0x9D, 0x1F), (0xDF, 0xE2, 0xE8), (0xFF, 0x2D, 0x95)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def share_of(image, colour):
    return (abs(np.asarray(image.convert("RGB"), int) - colour) < 6).all(axis=2).mean()


def test_numpy_files_hold_the_arrays():
    run = mcterm.train("dyna")
    run.export("q.npy", "q")
    run.export("h.npy", "history")
    np.testing.assert_array_equal(np.load("q.npy"), run.q)
    assert np.load("h.npy").tobytes() == run.history.tobytes()


def test_q_as_csv_has_a_row_for_each_pair():
    mcterm.train(read_maze(b"#S.G").maze, steps=2000).export("q.csv", "q")
    rows = rows_of("q.csv")
    assert list(rows[0]) == ["row", "col", "action", "q", "visits", "exact_q"]
    assert [(row["col"], row["action"], row["q"]) for row in rows[3:6]] == [
        ("1", "left", "-3.0"),
        ("2", "up", "-2.0"),
        ("2", "right", "-1.0"),
    ]


@pytest.mark.parametrize("world", ["contest", "guard", "Blackjack-v1", "CartPole-v1"])
@pytest.mark.parametrize("what", ["q", "history"])
def test_a_csv_cell_is_a_number_a_word_or_blank(world, what):
    mcterm.train(world, steps=25_000 if "jack" in world else 3000).export("t.csv", what)
    cells = {cell for row in rows_of("t.csv") for cell in row.values()}
    assert len(cells) > 3
    assert not cells & {"nan", "inf"}
    assert all(np.isfinite(float(cell)) for cell in cells if cell and not cell[0].isalpha())


@pytest.mark.slow
@pytest.mark.parametrize("world", ["contest", "guard", "lake", "Blackjack-v1", "CartPole-v1"])
def test_a_picture_shows_a_map_where_there_is_one(world):
    mcterm.train(world, steps=5000).export("p.png")
    assert (share_of(Image.open("p.png"), GOAL) > 0.001) == ("-v" not in world)


def test_a_title_is_neither_maths_nor_tex():
    maze = read_maze("; title: $\\frac{$ 迷路 \x1b[2J\nSG".encode()).maze
    with matplotlib.rc_context({"text.usetex": True}):
        mcterm.train(maze, episodes=0).export("p.png")
    assert Image.open("p.png").format == "PNG"


@pytest.mark.slow
def test_an_animation_shows_the_robot_going_from_nothing_known_to_the_whole_map(monkeypatch):
    monkeypatch.setattr(animation, "SCENES", 3)
    run = mcterm.train("dyna", steps=10_000)
    before = run.q
    run.export("a.gif")
    film, places = Image.open("a.gif"), set()
    assert share_of(film, NO_VALUE) > 0.2
    for frame in range(film.n_frames):
        film.seek(frame)
        is_robot = (abs(np.asarray(film.convert("RGB"), int) - ROBOT) < 12).all(axis=2)
        places.add(tuple(np.argwhere(is_robot).mean(axis=0) // 20))
    assert len(places) >= 15  # the cells of the shortest route
    assert share_of(film, NO_VALUE) < 0.01
    np.testing.assert_array_equal(run.q, before)


def test_a_file_is_replaced_only_by_force():
    run = mcterm.train("open4")
    Path("q.csv").write_text("precious")
    with pytest.raises(mcterm.McTermError, match="exists"):
        run.export("q.csv", "q")
    assert Path("q.csv").read_text() == "precious"
    run.export("q.csv", "q", force=True)
    assert len(rows_of("q.csv")) == 15 * 4


@pytest.mark.parametrize(
    ("name", "what", "cause"),
    [
        ("a.jpg", "picture", ".png or .gif"),
        ("no/a.csv", "q", "no folder"),
        ("a.csv", "Q", "one of"),
    ],
)
def test_refusals(name, what, cause):
    with pytest.raises(mcterm.McTermError, match=cause):
        mcterm.open_run("open4").export(name, what)


def test_a_free_name_is_plain_and_unused():
    Path("my-maze.png").touch()
    assert free_name("far/-my maze.txt", ".png") == Path("my-maze-2.png")
    assert free_name("-", ".png") == Path("maze.png")
