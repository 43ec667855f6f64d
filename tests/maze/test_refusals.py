"""Files that must not be guessed at."""

import shlex

import pytest

from mcterm.errors import McTermError
from mcterm.maze import read as reader
from mcterm.maze.model import MAX_SIDE
from tests.maze.samples import BLOCK, picture, read


def refusal(text, **options):
    with pytest.raises(McTermError) as caught:
        read(text, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("#####\n#S?.#\n#.#G#\n#####\n", "line 2, column 3", BLOCK),
        ("Title here\n\n  #####\n  #S**#\n  #.#G#\n  #####\n", "line 4, column 5", BLOCK),
        ("#####\n#S  #\n# #X#\n#####\n", "line 3, column 4", BLOCK),
        ("#####\n#@..#\n#.#G#\n#####\n", "line 2, column 2", BLOCK),
        ("MMMMM\nMS..M\nM.MGM\nMMMMM\n", "line 1, column 1", BLOCK),
        (".....\n.S  .\n. .G.\n.....\n", "line 1, column 1", BLOCK),
        ("0 0 0 0 0\n0 2 1 1 0\n0 1 0 3 0\n0 0 0 0 0\n", "line 1, column 1", BLOCK),
        ("1, 1, 1, 1\n1, 0, 9, 1\n1, 1, 1, 1\n", "line 2, column 7", "####/#.G#/####"),
        ("[[True, False, True], [True, False, True]]", "line 1, column 3", "#.#/#.#"),
        ("2,0,1\n1,,0\n3,0,1\n", "line 2, column 3", "S.#/#../G.#"),
        (",,,\n,2,1,\n,,3,\n,,,\n", "line 1, column 1", "####/#S.#/##G#/####"),
        ("S...\n..\n...G\n", "line 2, column 3", "S.../..##/...G"),
        ("+---+\n|S..|\n|..G|\n+---+\n", "line 3, column 1", "#####/#S..#/#..G#/#####"),
        ("+--+--+\n|S  $ |\n+--+--+\n", "line 2, column 5", "o---o---o/| S   G |/o---o---o"),
        ("height 1\nwidth 3\nmap\n@.x\n", "line 4, column 3", "#.G"),
    ],
)
def test_a_doubt_names_its_place_and_the_legend_that_settles_it(text, place, expected):
    message = refusal(text)
    assert message.startswith(f"{place}: ")
    legend = shlex.split(message.split("--legend ")[1])[0]
    assert picture(read(text, legend=legend).maze) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("; only a comment\n", "the file holds no maze"),
        ("Dear reader,\nthis is a letter.\n", "line 1, column 1: expected a maze"),
        ("#####\n#S.G#\n#####\n\n#####\n#G.S#\n#####\n", "line 5, column 1: a second maze"),
        ("S..\n.#.\n..G\n\nS#.\n...\n.#G\n", "line 5, column 1: a second maze"),
        ("#####\n#S..#\nhalf way there\n#..G#\n#####\n", "line 3, column 1: text inside"),
        ("#####\n#S..#\n01234\n#..G#\n#####\n", "line 3, column 1: cannot tell what '0'"),
        ("#####\n#S\t#\n#.#G#\n#####\n", "line 2, column 3: a tab has no fixed width"),
        ("S #\n\n# G\n", "line 2, column 1: this blank line may be a row"),
        ("9 5\n#####\n#S.G#\n#####\n", "this says 9 by 5, but the grid has 3 rows of 5"),
        ("1 1 1\n1 2\n1 3 1\n", "line 2, column 4: this row has 2 cells where others have 3"),
        ("o---o---o\n| S   G |\n", "no bottom edge"),
        ("o---o---o\n| S     |\no-- o   o\n| G     |\no---o---o\n", "line 3, column 2: this wall"),
        ("D53\nD46\n", "line 1, column 2: this cell and the one to its south disagree"),
        ("D53\nD56\n\n0,0\n3,1\n", "line 5, column 1: the goal at x=3, y=1 is outside"),
        ("height 3\nwidth 2\nmap\n..\n..\n", "2 rows follow, but the header says height 3"),
        ('{"maze": [[0,1,0],[0,1,0],[0,0,0]], "start": [0,0], "goal": [0,2]}', "give --start"),
        ("9,,,1\n1,1,,1\n2,,,3\n", "line 1, column 1: cannot tell what '9'"),
        ("S.\0G", "binary file"),
        ("[" * 100_000, "nested too deeply"),
        ("S" + "." * MAX_SIDE, "more than 2049 columns"),
        ("#.\n" * (MAX_SIDE + 1), "more than 2049 rows"),
        ("\n" * 100_000 + "SG", "too large"),
        ("height 999999\nwidth 9\nmap\n", "too large"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_refusal_names_the_cause(text, cause):
    assert cause in refusal(text)


def test_the_largest_sides_are_read():
    assert read("S" + "." * (MAX_SIDE - 2) + "G").maze.cols == MAX_SIDE
    assert read("S#\n" + ".#\n" * (MAX_SIDE - 2) + "G#\n").maze.rows == MAX_SIDE


def test_too_many_bytes_are_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 2**20)
    assert "more than 1 MB" in refusal("SG" + " " * 2**20)


def test_another_encoding_is_named():
    with pytest.raises(McTermError, match="line 1, column 1: this is not UTF-8"):
        reader.read_maze("████\n█SG█\n████\n".encode("cp437"))


def test_literals_are_never_run(tmp_path):
    trap = tmp_path / "ran"
    refusal(f"[[1, 1, 1], [1, open({str(trap)!r}, 'w'), 1], [1, 1, 1]]")
    assert not trap.exists()


def test_a_message_cannot_drive_the_terminal():
    assert "\x1b" not in refusal("####\n#S\x1b#\n#.G#\n####\n")


@pytest.mark.parametrize(
    ("legend", "cause"), [("lava=#", "cannot follow --legend"), ("wall=#,floor=#", "two meanings")]
)
def test_a_bad_legend(legend, cause):
    assert cause in refusal("S#G", legend=legend)
