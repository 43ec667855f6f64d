import numpy as np

from mcterm.maze import edit
from mcterm.maze.model import Tile
from tests.maze.samples import picture, read


def test_a_line_has_no_diagonal_steps():
    assert edit.line((2, 0), (0, 2)).tolist() == [[2, 0], [1, 0], [1, 1], [0, 1], [0, 2]]
    assert edit.line((1, 1), (1, 1)).tolist() == [[1, 1]]


def test_rectangles():
    maze = edit.blank(3, 4)
    assert picture(edit.paint(maze, edit.outline((2, 2), (0, 0)), Tile.MUD)) == "~~~./~.~./~~~G"
    filled = edit.paint(maze, edit.block((1, 1), (0, 0)), Tile.PIT, over=[Tile.FLOOR])
    assert picture(filled) == "SH../HH../...G"
    assert picture(maze) == "S.../..../...G"


def test_a_lone_marker_moves_and_one_of_several_is_added():
    assert picture(edit.move_marker(read("S..G").maze, (0, 1), Tile.START)) == ".S.G"
    assert picture(edit.move_marker(read("S.SG").maze, (0, 1), Tile.START)) == "SSSG"


def test_a_thin_wall_belongs_to_both_cells_and_the_outer_wall_stays():
    maze, corner = edit.blank(1, 2, thin=True), np.array([(0, 0)])
    assert maze.walls.tolist() == [[13, 7]]
    walled = edit.set_walls(maze, corner, edit.RIGHT, True)
    assert walled.walls.tolist() == [[15, 15]]
    assert edit.carve(walled, edit.line((0, 1), (0, 0))) == maze
    assert edit.set_walls(maze, corner, edit.UP, False) is maze


def test_enclosing():
    maze = edit.enclose(edit.blank(3, 3, thin=True), (1, 1), (1, 1))
    assert maze.walls.tolist() == [[9, 5, 3], [10, 15, 10], [12, 5, 6]]


def test_resizing_moves_the_border():
    maze = read("####\n#SG#\n####\n").maze
    assert picture(edit.resize(maze, 4, 5)) == "#####/#SG.#/#...#/#####"
    assert picture(edit.resize(read("S.G").maze, 2, 2)) == "S./.."
    assert edit.resize(edit.blank(1, 2, thin=True), 1, 3).walls.tolist() == [[13, 5, 7]]


def test_history_walks_back_and_forth():
    steps = [edit.blank(2, 2), edit.blank(3, 3, thin=True)]
    steps.append(edit.enclose(steps[-1], (1, 1), (1, 1)))
    history = edit.History(steps[0])
    assert [history.change(maze) for maze in steps] == [False, True, True]
    for maze in steps[1::-1]:
        assert history.undo()
        assert history.maze == maze
    assert not history.undo()
    for maze in steps[1:]:
        assert history.redo()
        assert history.maze == maze


def test_an_amended_step_is_undone_at_once_and_an_edit_ends_redo():
    history = edit.History(read("S..G").maze)
    history.change(read("S#.G").maze)
    history.change(read("S##G").maze, amend=True)
    history.undo()
    assert picture(history.maze) == "S..G"
    history.change(read("S.HG").maze)
    assert not history.redo()


def test_history_forgets_the_oldest_steps_past_its_budget():
    history = edit.History(edit.blank(1, 2), budget=2500)
    for cols in range(3, 9):
        history.change(edit.blank(1, cols))
    assert [history.undo() for _ in range(3)] == [True, True, False]
    assert history.maze.cols == 6
