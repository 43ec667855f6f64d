"""Comments, settings, and writing what was read."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mcterm.errors import McTermError
from mcterm.maze.model import FORMAT_1_SETTINGS, Maze, Tile, wall_bits
from mcterm.maze.read import read_maze
from mcterm.maze.write import maze_text
from tests.maze.samples import SAMPLES, read

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

EXERCISE = """\
; mcterm maze 1
; title: Thin ice
; slip: 0.2
; pit_reward: -50
; Mind the hole.
S.H
..G
"""


def test_one_file_is_a_whole_exercise():
    maze = read(EXERCISE).maze
    assert (maze.title, maze.comments) == ("Thin ice", ("Mind the hole.",))
    assert maze.settings == {"slip": 0.2, "pit_reward": -50}
    assert maze_text(maze) == EXERCISE


@pytest.mark.parametrize("line", ["; Step reward = -2", ";step-reward: −2", "; step_reward -2"])
def test_a_setting_may_be_typed_loosely(line):
    assert read(f"{line}\nS.G\n").maze.settings == {"step_reward": -2}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("; slip: 2", "line 1, column 3: slip must be from 0 to 1"),
        ("; slip: 0,2", "slip must be a number such as 0.2, not '0,2'"),
        ("; goal_reward: inf", "must be a number"),
        ("; pit_rewad: -5", "did you mean 'pit_reward'?"),
        ("; slip: 0.1\n; slip: 0.2", "line 2, column 3: slip is set twice"),
        ("; mcterm maze 3", "version 3 of the format"),
    ],
)
def test_a_bad_setting_is_not_taken_for_a_comment(lines, cause):
    with pytest.raises(McTermError) as caught:
        read(f"{lines}\nS.G\n")
    assert cause in str(caught.value)


def test_the_version_line_turns_guessing_off():
    grid = "#.###\n#...#\n###.#\n"
    assert read(grid).maze.starts == [(0, 1)]
    assert read(f"; mcterm maze 1\n{grid}").maze.starts == []


@st.composite
def mazes(draw):
    rows, cols = draw(st.integers(1, 6)), draw(st.integers(1, 6))
    tiles = draw(arrays(np.uint8, (rows, cols), elements=st.sampled_from(Tile)))
    walls = None
    if draw(st.booleans()):
        walls = wall_bits(
            draw(arrays(bool, (rows + 1, cols))), draw(arrays(bool, (rows, cols + 1)))
        )
    words = st.text(max_size=12) | st.sampled_from(["slip: 1", "title: x", "a;b", '"x"', " x "])
    values = st.dictionaries(st.sampled_from(FORMAT_1_SETTINGS), st.floats(0, 1))
    return Maze(tiles, walls, draw(words), tuple(draw(st.lists(words, max_size=3))), draw(values))


@quick
@given(mazes())
@example(Maze(np.array([[2, 3]], np.uint8), comments=("a;b",) * 5))
def test_write_then_read_is_the_identity(maze):
    reading = read(maze_text(maze))
    assert reading.maze == maze
    assert reading.native


@st.composite
def damaged_samples(draw):
    text = draw(st.sampled_from([sample.text for sample in SAMPLES.values()]))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        patch = draw(st.text("#.SG01239 \n\t,;|+-_o[]\"'│─é", max_size=3))
        text = text[:at] + patch + text[at + draw(st.integers(0, 8)) :]
    return text.encode()


@settings(quick, max_examples=600)
@given(st.binary(max_size=60) | st.text(max_size=40).map(str.encode) | damaged_samples())
def test_any_bytes_give_a_maze_or_our_own_error(data):
    with suppress(McTermError):
        maze = read_maze(data).maze
        assert maze.tiles.size
        assert read(maze_text(maze)).maze == maze


def test_a_learners_setting_is_not_passed_over_as_a_comment():
    with pytest.raises(McTermError, match="give it as --epsilon"):
        read_maze(b"; epsilon: 0.9\nS.G\n")
