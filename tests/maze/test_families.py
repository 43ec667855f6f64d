"""Files that must be read, and read right."""

import pytest

from mcterm.errors import McTermError
from mcterm.maze.read import read_maze
from mcterm.maze.route import survey
from tests.maze.samples import BLOCK, SAMPLES, picture, read


def each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines()).encode()


WAYS_OF_SAVING = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n \n".encode(),
    "title": lambda text: f"My first maze\n\n{text}".encode(),
    "comment": lambda text: f"; by hand\n{text}".encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "trailing spaces": each_line(lambda line: line + "  "),
    "indented": each_line(lambda line: "    " + line),
    "tab indented": each_line(lambda line: "\t" + line),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_family(name):
    sample = SAMPLES[name]
    reading = read(sample.text)
    assert (reading.format, picture(reading.maze)) == (sample.format, sample.picture)
    assert survey(reading.maze).shortest == sample.shortest


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_the_way_a_file_was_saved_changes_nothing(way):
    for name, sample in SAMPLES.items():
        assert picture(read_maze(WAYS_OF_SAVING[way](sample.text)).maze) == sample.picture, name


@pytest.mark.parametrize("name", ["ours", "spaces and E", "frozenlake", "micromouse", "hex"])
def test_lower_case_changes_nothing(name):
    assert picture(read(SAMPLES[name].text.lower()).maze) == SAMPLES[name].picture


GRID = "#####\n#S..#\n#.#G#\n#####\n"
OPEN = "S.#\n...\n#.G\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"# my maze\n# S start, G goal\n{GRID}", BLOCK),
        (f"// level 1\n{GRID}// end\n", BLOCK),
        (f"{GRID}\n# = wall\n. = floor\nS = start\n", BLOCK),
        (f"MAZE1\n{GRID}", BLOCK),
        (f"Maze\n-----\n{GRID}", BLOCK),
        ("### Maze ###\n############\n#S........G#\n", "############/#S........G#"),
        (f"```\n{OPEN}```\n", "S.#/.../#.G"),
        (f'maze = """\n{GRID}"""\n', BLOCK),
        (GRID.replace("\n", "\n\n"), BLOCK),
        (GRID.replace("S.", "S\u200b."), BLOCK),
        ("⬛\ufe0f⬛\ufe0f⬛\ufe0f\nS⬜\ufe0fG\n", "###/S.G"),
        ("  01234\n0 #####\n1 #S..#\n2 #.#G#\n3 #####\n", BLOCK),
        (",0,1,2,3\n0,2,0,0,1\n1,0,1,0,0\n2,1,1,1,3\n", "S..#/.#../###G"),
        ("0,1,2,3,4\n1,1,1,1,1\n1,2,0,0,1\n1,0,1,3,1\n1,1,1,1,1\n", BLOCK),
        ("S,,#\n,,\n#,,G\n", "S.#/.../#.G"),
        (",,\nS,#,G\n,,\n", ".../S#G/..."),
        ("S;;#\n;#;\n;;G\n", "S.#/.#./..G"),
        ("1,1,1,1\n,,,\n1,2,3,1\n1,1,1,1\n,,,\n", "####/#SG#/####"),
        ("#\t#\t#\t#\n#\tS\t\t#\n#\t\tG\t#\n#\t#\t#\t#\n", "####/#S.#/#.G#/####"),
        ("array([[1., 1., 1., 1.],\n [1., 2., 3., 1.],\n [1., 1., 1., 1.]])", "####/#SG#/####"),
        ("int m[3][4] = {\n {1,1,1,1},\n {1,2,3,1},\n {1,1,1,1}\n};", "####/#SG#/####"),
        ('{"maze": [[1,1,1,1],[1,2,3,1],[1,1,1,1]], "name": "small"}', "####/#SG#/####"),
        ('{\n "rows": 2,\n "grid": ["S#G", "..."]\n}', "S#G/..."),
        ("+---+---+\n| S | # |\n+---+---+\n|   | G |\n+---+---+\n", "S#/.G"),
        ("5 4\n1 1\n3 2\n#####\n#   #\n# # #\n#####\n", BLOCK),
        ("start: x=1, y=0\ngoal: x=0, y=1\n...\n...\n#..\n", ".S./G../#.."),
        ("Start: row 1, col 0\nGoal: col 1, row 0\n...\n...\n#..\n", ".G./S../#.."),
        ("start (y=1, x=1)\nexit (y=1, x=3)\n#.###\n#...#\n###.#\n", "#.###/#S.G#/###.#"),
        ("2,,1\n1,,\n3,,1\n1,,\n", "S.#/#../G.#/#.."),
        ("G,,\n,,\nS,#,\n", "G../.../S#."),
        ("4,5,,,\n1,1,1,1,1\n1,2,,,1\n1,,1,3,1\n1,1,1,1,1\n", BLOCK),
        ("4,4,,\n2,,,1\n,1,,\n,,,\n1,,,3\n", "S..#/.#../..../#..G"),
        ("My maze,,\n,,\nS,#,G\n,,#\n,,\nby hand,,\n", "S#G/..#"),
        ('["    ", " S#G", "  # "]', "..../.S#G/..#."),
        ('[" ##### ", " #S  # ", " # #G# ", " ##### "]', BLOCK),
        ("3\n4\n;;3;\n;1;1;\n2;;;\n", "..G./.##./S..."),
        ('1 1 1\n""\n2 0 3\n1 1 1\n', "###/S.G/###"),
        ("#,#,#,#,#,\n#,S,,,#,\n#,,#,G,#,\n#,#,#,#,#,\n", BLOCK),
        ("\t\t\nS\t#\tG\n\t#\t\n", ".../S#G/.#."),
        ("##  ##\n#    #\n#### #\n", "##SS##/#....#/####G#"),
        ("Exit\n# ###\n#   #\n### #\nStart\n", "#G###/#...#/###S#"),
        ("0,1,2\n1,2,1\n0,0,0\n1,0,3\n", "#S#/.../#.G"),
        ("[[0,1,2],[0,0,0],[3,1,1]]", ".#S/.../G##"),
        ("   0  1  2\n0  2  0  1\n1  0  1  0\n2  0  0  3\n", "S.#/.#./..G"),
        ("1;2;3\nS;0;1\n1;0;G\n", "S.#/#.G"),
        (",0,1,2\n0,2,0,1\n1,1,0,3\n", "S.#/#.G"),
        ("██████████\n██S     ██\n██  ██ G██\n██████████\n", BLOCK),
        ("██  ██████\n██      ██\n██████  ██\n", "#S###/#...#/###G#"),
        ("██████\n██S ██\n█  G██\n██████\n", "######/##S.##/#..G##/######"),
        ("| S | . | # |\n|---|---|---|\n| # | . | G |\n", "S.#/#.G"),
        ("| a | b | c |\n|:-:|:-:|:-:|\n| S |   | # |\n| # |   | G |\n", "S.#/#.G"),
        ("|  |  |  |\n|--|--|--|\n|S |  |# |\n|# |  |G |\n", "S.#/#.G"),
        ("|   | 0 | 1 | 2 |\n|---|---|---|---|\n| 0 | S | . | # |\n| 1 | # | . | G |", "S.#/#.G"),
        ("maze:\n  - '####'\n  - '#SG#'\n  - '####'\n", "####/#SG#/####"),
        ("name: x\nmaze:\n- [1,1,1,1]\n- [1,2,3,1]\n- [1,1,1,1]\n", "####/#SG#/####"),
        ("map:\n- SFFF\n- FHFG\n", "S.../.H.G"),
        ("Maze:\n- - S\n- # -\nG - -\n", "..S/.#./G.."),
        (f'x = """{GRID.strip()}"""\n', BLOCK),
        (f'x = dedent("""\\\n{GRID}""").split()\n', BLOCK),
        ('x = """S #\n       # G\n        ##"""\n', "S.#/#.G/.##"),
        ("\tMy maze\n\n\tS\t\t#\n\t\t#\t\n\t\t\tG\n", "S.#/.#./..G"),
        ("  My maze\n  S\t\t#\n  \t#\t\n  \t\tG\n", "S.#/.#./..G"),
        ("\t2\t0\t1\n\t1\t0\t3\n", "S.#/#.G"),
        ("\tS;;#\n\t;#;\n\t;;G\n", "S.#/.#./..G"),
        ("0,1,0\n0,0,0\n0,1,0\n", ".#./.../.#."),
        ("#...#\n#...#\n#...#\n", "#...#/#...#/#...#"),
        ("   \nS#G\n   \n", ".../S#G/..."),
        ("\n  S#G\n   # \n     \n\n", "S#G/.#./..."),
        ("     \n#####\n#S G#\n#####\n", "#####/#S.G#/#####"),
        ("XXXXXXX\nX     X\nXSCCCGX\nXXXXXXX\n", "#######/#.....#/#SCCCG#/#######"),
        ("XXXXXXXX\nXOOOXOAX\nXBXXXXXX\n", "########/#...#.S#/#G######"),
        ("+---+\n|S..|\n|..G|\n+---+\n", "#####/#S..#/#..G#/#####"),
        ("|S|.|#|\n|#|.|G|\n", "S.#/#.G"),
        ("-------\n|S| |#|\n|#| |G|\n-------\n", "S.#/#.G"),
        ("S | . | #\n# | . | G\n", "S.#/#.G"),
        ("maze = [2 0 1; 1 0 3];\n", "S.#/#.G"),
        ("% a maze [2x3]\nM = [2, 0, 1; ... % top\n     1, 0, 3];\nA = [1 0];", "S.#/#.G"),
        ("m = [\n 2 0 1\n 1 0 3\n]\n", "S.#/#.G"),
        ("####\n#SG#\n####  ; the south wall\n", "####/#SG#/####"),
    ],
)
def test_files_as_people_type_them(text, expected):
    assert picture(read(text).maze) == expected


def test_a_row_that_might_be_column_numbers_is_asked_about():
    text = "0,1,2\n0,0,0\n3,1,1\n"
    with pytest.raises(McTermError, match=r"line 1, .* numbers the columns.* --legend '\?=2'"):
        read(text)
    assert picture(read(text, legend="start=2").maze) == ".#S/.../G##"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 0 1 1 1/1 0 0 0 1/1 1 1 0 0", "SS###/#...#/###GG"),
        ("0,1,2,3/0,0,0,0/1,0,0,0/0,0,1,0", "..../#.../..#."),
        ('"","V1","V2","V3"/"1",2,0,1/"2",1,0,1/"3",1,0,3', "S.#/#.#/#.G"),
        ("Var1,Var2,Var3,Var4/2,0,1,1/1,0,0,3", "S.##/#..G"),
        ("#  #  #  #/#  S  .  #/#  .  G  #/#  #  #  #", "####/#S.#/#.G#/####"),
        ("3 3/S   .   ./.   #   ./.   .   G", "S../.#./..G"),
        ("S  F  F/F  H  G", "S../.HG"),
        ("# # # #/# S   #/# . G #/# # # #", "####/#S.#/#.G#/####"),
        ("S# /## / G ", "S#/##/.G"),
        (" S#/ ##/ G#", ".S#/.##/.G#"),
        ("S  /## /G  ", "S../##./G.."),
        (" S #/ #  /  #G", "S.#/#../.#G"),
        ("    S#/    ##/    G#", "S#/##/G#"),
    ],
)
def test_edges_and_headings(text, expected):
    assert picture(read(text.replace("/", "\n")).maze) == expected


def test_a_legend_for_the_strange_letters_settles_the_usual_ones():
    assert picture(read("S.H.T.G\n", legend="mud=T").maze) == "S.H.~.G"
    assert picture(read("S.E.G\n", legend="pit=E").maze) == "S.H.G"
    with pytest.raises(McTermError, match="what 'G' means"):
        read("S.G.E\n", legend="goal=E")
    with pytest.raises(McTermError, match="what 'H' means"):
        read("OOH\nHOH\nHOG\n", legend="floor=O")


def test_three_gaps_are_not_ends():
    assert survey(read("# # #\n#   #\n## ##\n#####\n## ##\n").maze).problems == [
        "no start",
        "no goal",
    ]


def test_what_is_passed_over_is_noted():
    assert read(f"Level one\n{GRID}").notes == ("not part of the maze: line 1 'Level one'",)


@pytest.mark.parametrize(
    ("text", "native"),
    [
        (GRID, True),
        (f"; a comment\n{GRID}", True),
        (f"Level one\n{GRID}", False),
        (GRID.replace("\n", "\r\n"), False),
        ('"#####"\n"#S.G#"\n"#####"\n', False),
        (SAMPLES["micromouse"].text, False),
        (SAMPLES["digits"].text, False),
    ],
)
def test_a_file_is_native_only_if_saving_would_lose_nothing(text, native):
    assert read(text).native is native
