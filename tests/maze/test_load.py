import io
import os
from pathlib import Path

import pytest

from mcterm.errors import McTermError
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.load import load_maze
from mcterm.maze.route import survey
from mcterm.maze.write import maze_text
from tests.maze.samples import picture


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("name", "moves"), [("open4", 6), ("dyna", 14), ("cliff.txt", 13)])
def test_textbook_mazes(name, moves):
    assert survey(load_maze(name).maze).shortest == moves


@pytest.mark.parametrize("name", bundled_mazes())
def test_a_bundled_maze_is_solvable_and_as_we_write_it(name):
    reading = load_maze(name)
    assert reading.bundled
    assert reading.maze.title
    assert survey(reading.maze).problems == []
    assert maze_text(reading.maze) == reading.path.read_text()


def test_every_maze_in_the_folder_has_a_name():
    paths = set(bundled_mazes().values())
    assert set(bundled_mazes()["dyna"].parent.glob("*.txt")) == paths


@pytest.mark.parametrize("name", ["dyna", "my 迷路 [1].txt"])
def test_a_file_of_any_name_comes_before_a_bundled_maze(name):
    Path(name).write_text("S.G")
    reading = load_maze(name)
    assert (picture(reading.maze), reading.bundled) == ("S.G", False)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"S#G")))
    reading = load_maze("-")
    assert (picture(reading.maze), reading.path) == ("S#G", None)


def test_what_is_not_a_file():
    Path("folder").mkdir()
    os.mkfifo("pipe")
    causes = {"gone": "no such file", "folder": "this is a folder", "pipe": "nothing was written"}
    for name, cause in causes.items():
        with pytest.raises(McTermError, match=f"^{name}: {cause}"):
            load_maze(name)


def test_given_ends_replace_the_files():
    Path("m").write_text("S.#.G")
    assert picture(load_maze("m", start=(0, 3), goal=(0, 0)).maze) == "G.#S."


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ((1, 0), "off the grid"),
        ((0, -1), "off the grid"),
        ((0, 2), "a wall"),
        ((0, 4), "same cell"),
    ],
)
def test_an_impossible_start(start, cause):
    Path("m").write_text("S.#.G")
    with pytest.raises(McTermError, match=cause):
        load_maze("m", start=start)


def test_a_near_miss_of_a_bundled_name_is_pointed_out():
    with pytest.raises(McTermError, match="did you mean contest"):
        load_maze("Contest")


def test_a_fault_in_a_bundled_maze_gets_no_spelling_hint():
    with pytest.raises(McTermError, match=r"to 5,8$"):
        load_maze("dyna", start=(99, 99))
