"""Strokes, without a screen."""

import pytest

from mcterm.maze import edit
from mcterm.maze.model import DOWN, LEFT, RIGHT, Tile
from mcterm.session.document import MazeDocument
from mcterm.ui.editor.feedback import Feedback
from mcterm.ui.editor.pen import Pen
from tests.maze.samples import picture, read


def pen_on(maze):
    document = MazeDocument(maze)
    pen = Pen(document)
    document.watchers.append(pen.catch_up)
    return pen, document


def drag(pen, first, last, side=RIGHT):
    pen.press(first, side)
    pen.move_to(last)
    pen.release()


@pytest.mark.parametrize(
    ("tool", "expected"),
    [("line", "S.../##../.##G"), ("rectangle", "S##./#.#./###G"), ("filled", "S##./###./###G")],
)
def test_shapes_spare_the_start(tool, expected):
    pen, document = pen_on(edit.blank(3, 4))
    pen.choose(tool)
    pen.move_to((2, 2))
    assert (picture(pen.maze), document.dirty) == (expected, False)
    pen.dab()
    assert picture(document.maze) == expected


def test_a_stroke_that_begins_on_its_own_tile_erases_only_that():
    pen, document = pen_on(read("S#~#G").maze)
    drag(pen, (0, 1), (0, 4))
    assert picture(document.maze) == "S.~.G"


def test_dragging_a_goal_leaves_what_it_passes_over():
    pen, document = pen_on(read("S.#.G").maze)
    pen.brush = Tile.GOAL
    pen.press((0, 3), RIGHT)
    pen.move_to((0, 2))
    pen.move_to((0, 1))
    assert picture(document.maze) == "SG#.."


def test_enter_adds_a_second_start():
    pen, document = pen_on(read("S..G").maze)
    pen.brush = Tile.START
    pen.step(RIGHT)
    pen.lower_or_lift()
    assert picture(document.maze) == "SS.G"


def test_thin_walls_are_dragged_along_a_side_and_carved_by_floor():
    pen, document = pen_on(edit.blank(2, 2, thin=True))
    drag(pen, (0, 0), (0, 1), DOWN)
    assert document.maze.walls.tolist() == [[13, 7], [13, 7]]
    pen.brush = Tile.FLOOR
    drag(pen, (0, 1), (1, 1))
    assert document.maze.walls.tolist() == [[13, 3], [13, 6]]


def test_the_cursor_stays_on_the_maze():
    pen, document = pen_on(edit.blank(4, 4))
    pen.step(LEFT)
    pen.step(DOWN, 8)
    assert pen.cursor == (3, 0)
    document.change(edit.blank(2, 2))
    assert pen.cursor == (1, 0)


def test_guards_that_the_world_would_refuse_stop_training():
    corridors = [f"M{'.' * length}".ljust(40, "#") for length in (17, 19, 23, 29, 31)]
    feedback = Feedback.on(read(f"\n{'#' * 40}\n".join(["SG" + "#" * 38, *corridors])).maze)
    assert not feedback.trainable
    assert "use fewer guards" in feedback.problems[0]
