"""Files that must not be guessed at."""

import shlex

import pytest

from mcterm.errors import McTermError
from mcterm.maze import read as reader
from mcterm.maze.model import MAX_SIDE
from mcterm.maze.read import SymbolsInDoubt
from tests.maze.samples import BLOCK, picture, read


def refusal(text, **options):
    with pytest.raises(McTermError) as caught:
        read(text, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "place", "legend", "expected"),
    [
        ("#####/#S?.#/#.#G#/#####", "line 2, column 3", "floor=?", BLOCK),
        ("A title//  #####/  #S**#/  #.#G#/  #####", "line 4, column 5", "floor=*", BLOCK),
        ("#####/#S  #/# #X#/#####", "line 3, column 4", "goal=X", BLOCK),
        ("#####/#@..#/#.#G#/#####", "line 2, column 2", "start=@", BLOCK),
        ("MMMMM/MS..M/M.MGM/MMMMM", "line 1, column 1", "wall=M", BLOCK),
        ("...../.S  ./. .G./.....", "line 1, column 1", "wall=.", BLOCK),
        ("1, 1, 1, 1/1, 0, 9, 1/1, 1, 1, 1", "line 2, column 7", "goal=9", "####/#.G#/####"),
        ("[[True, False], [True, False]]", "line 1, column 3", "wall=True,floor=False", "#./#."),
        ("2,0,1/1,,0/3,0,1", "line 2, column 3", "floor= ", "S.#/#../G.#"),
        (",,,/,2,1,/,,3,/,,,", "line 1, column 1", "wall= ,floor=1", "####/#S.#/##G#/####"),
        ("S.../../...G", "line 2, column 3", "wall= ", "S.../..##/...G"),
        ("+--+--+/|S  $ |/+--+--+", "line 2, column 5", "goal=$", "o---o---o/| S   G |/o---o---o"),
        ("height 1/width 3/map/@.x", "line 4, column 3", "goal=x", "#.G"),
        # An author's own symbols put ours in doubt.
        ("OOH/HOH/HOG", "line 1, column 1", "floor=O,wall=H", "..#/#.#/#.G"),
        ("#####/#% O#/#####", "line 2, column 2", "start=%,goal=O", "#####/#S.G#/#####"),
        (
            "#######/#S.G.E#/#######",
            "line 2, column 6",
            "floor=G,goal=E",
            "#######/#S...G#/#######",
        ),
        ("WWWWW/WSCCW/WCWGW/WWWWW", "line 2, column 3", "floor=C", BLOCK),
        ("a.A.B", "line 1, column 1", "floor=a,start=A", "..S.G"),
        ("S 0 0/0 X 0/0 0 1", "line 2, column 3", "wall=X,goal=1", "S../.#./..G"),
        ("S../.../..X", "line 3, column 3", "goal=X", "S../.../..G"),
    ],
)
def test_a_doubt_names_its_place_and_exactly_the_symbols_in_doubt(text, place, legend, expected):
    text = text.replace("/", "\n")
    with pytest.raises(SymbolsInDoubt, match=f"^{place}: ") as caught:
        read(text)
    asked = {symbol.text for symbol in caught.value.draft.symbols if not symbol.sure}
    assert asked == {entry.partition("=")[2] for entry in legend.split(",")}
    assert picture(read(text, legend=legend).maze) == expected


def test_a_doubt_shows_counts_and_a_form_that_cannot_be_pasted_unread():
    message = refusal("#S**G#")
    assert "'#' x2 wall, '*' x2 ?, 'G' x1 goal, 'S' x1 start" in message
    form = shlex.split(message.split("--legend ")[1])[0]
    assert form == "?=*"
    assert "cannot follow --legend" in refusal("#S**G#", legend=form)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 0 0 0 0/0 2 1 1 0/0 1 0 3 0/0 0 0 0 0", BLOCK),
        ("0 1 0 0 0/0 1 1 1 0/0 0 0 2 0/0 0 0 0 0", "#.###/#...#/###S#/#####"),
        ("1,1,1,1/1,0,1,1/1,1,1,0/0,1,1,1", "..../.#../...#/#..."),
        (
            "11111111110/" + "11111111111/" * 6 + "01111111110",
            "..........#/" + ".........../" * 6 + "#.........#",
        ),
        ("21111/11101/10111/11110/01113", "S..../...#./.#.../....#/#...G"),
    ],
)
@pytest.mark.parametrize("legend", ["wall=0", "floor=1"])
def test_digits_are_not_read_inside_out(text, expected, legend):
    text = text.replace("/", "\n")
    assert "whether 0 or 1 is the wall" in refusal(text)
    assert picture(read(text, legend=legend).maze) == expected


def test_given_ends_show_which_digit_is_the_floor():
    text = "0,1,0,0\n0,1,1,0\n0,1,0,0\n0,0,0,1"
    assert "whether 0 or 1 is the wall" in refusal(text)
    assert picture(read(text, start=(0, 0), goal=(0, 2)).maze) == "S#G./.##./.#../...#"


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
        ("2 3\n3\n0 0 0 1\n0 1 1 1\n1 1 1 2\n", "line 3, column 1: this is a list of pairs"),
        ("rows=3\ncols=4\nwalls=1,1\n", "this is a list of settings"),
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
