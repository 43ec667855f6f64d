import shlex

import pytest

from mcterm.cli.main import main
from mcterm.maze.read import read_maze


def test_the_recipe_in_a_maze_makes_it_again(capsys):
    assert main(shlex.split("new --kind rooms --size 9x14 --loops 0.1 --pits 0.2 --thin")) == 0
    text = capsys.readouterr().out
    maze = read_maze(text.encode()).maze
    assert maze.walls.shape == (9, 14)
    assert main(shlex.split(maze.comments[0].removeprefix("Made by: mcterm"))) == 0
    assert capsys.readouterr().out == text


def test_a_file_is_replaced_only_by_force(tmp_path, capsys):
    path = tmp_path / "maze.txt"
    path.write_text("precious")
    assert main(["new", str(path)]) == 2
    assert "add --force" in capsys.readouterr().err
    assert path.read_text() == "precious"
    assert main(["new", str(path), "--force", "--size", "7"]) == 0
    assert read_maze(path.read_bytes()).maze.tiles.shape == (7, 7)


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--size=big", "not a size"), ("--size=9999", "2049x2049"), ("--pits=5", "from 0 to 1")],
)
def test_bad_options(option, cause, capsys):
    assert main(["new", option]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert cause in err
