import pytest

from mcterm import routing
from mcterm.maze.draw import draw
from mcterm.maze.route import survey
from tests.maze.samples import SAMPLES, read
from tests.world.making import jumble


def surveyed(grid):
    return survey(read("; mcterm maze 1\n" + grid.replace("/", "\n")).maze)


@pytest.mark.parametrize(
    ("grid", "moves", "problems"),
    [
        ("G..S.G", 2, []),
        ("SHG/...", 4, []),
        ("SCG/.~.", 4, []),
        ("SHG", None, ["no route from a start to a goal"]),
        ("S#S.G", 2, ["the start at 0,0 cannot reach a goal"]),
        (
            "#######/#S.M.G#/#######",
            None,
            ["no route from a start to a goal that avoids the guards"],
        ),
        ("..G", None, ["no start"]),
        ("...", None, ["no start", "no goal"]),
    ],
)
def test_survey(grid, moves, problems):
    found = surveyed(grid)
    assert (found.shortest, found.problems) == (moves, problems)


def test_pits_and_goals_are_entered_but_not_crossed():
    assert surveyed(".HSGG.").reachable.tolist() == [[False, True, True, True, True, False]]


def test_a_cliff_is_in_reach_from_its_edge():
    assert surveyed("SC#C/.G#.").reachable.tolist() == [[True, True, False, False]] * 2


@pytest.mark.parametrize("seed", range(6))
def test_large_and_small_mazes_are_searched_alike(seed, monkeypatch):
    maze = jumble(seed, guards=seed % 2)
    small = survey(maze)
    monkeypatch.setattr(routing, "FEW_MOVES", 0)
    large = survey(maze)
    assert (small.route, small.problems) == (large.route, large.problems)
    assert (small.reachable == large.reachable).all()


def test_drawing_a_block_maze():
    maze = read("S.#\n#.G\n").maze
    assert draw(maze, survey(maze).route) == "S ↓ ██\n██→ G"
    assert draw(maze, ascii_only=True, marks={(0, 1): "R"}) == "S R ##\n##. G"


def test_drawing_thin_walls():
    maze = read(SAMPLES["micromouse"].text).maze
    assert draw(maze, survey(maze).route).splitlines() == [
        "┌───────────┐",
        "│ S   →   ↓ │",
        "├───────╴   │",
        "│ G   ←   ← │",
        "└───────────┘",
    ]
