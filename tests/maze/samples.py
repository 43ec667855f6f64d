"""A small file of every family, each with the maze that it holds."""

from typing import NamedTuple

from mcterm.maze.read import read_maze
from mcterm.maze.write import maze_text


class Sample(NamedTuple):
    text: str
    format: str
    # The maze as we would write it, with / between lines.
    picture: str
    shortest: int | None


def picture(maze):
    return "/".join(line for line in maze_text(maze).splitlines() if not line.startswith(";"))


def read(text, **options):
    return read_maze(text.encode(), **options)


BLOCK = "#####/#S..#/#.#G#/#####"
# Right, right, down, left, left.
THIN = "o---o---o---o/| S         |/o---o---o   o/| G         |/o---o---o---o"
GAPS = "o   o---o---o/| S         |/o---o---o   o/| G         |/o   o---o---o"
LAKE = "S..H/.H../H..G"

SAMPLES = {
    "ours": Sample("#####\n#S..#\n#.#G#\n#####\n", "mcterm", BLOCK, 3),
    "every tile": Sample("S.~M\n#HCG\n", "mcterm", "S.~M/#HCG", None),
    "spaces and E": Sample("#####\n#S  #\n# #E#\n#####\n", "block", BLOCK, 3),
    "A and B": Sample("█████\n█A  █\n█ █B█\n█████\n", "block", BLOCK, 3),
    "X and F": Sample("XXXXX\nXS--X\nX-XFX\nXXXXX\n", "block", BLOCK, 3),
    "spaced": Sample("* * * * *\n* S _ _ *\n* _ * G *\n* * * * *\n", "block", BLOCK, 3),
    "size header": Sample("4 5\n#####\n#S..#\n#.#G#\n#####\n", "block", BLOCK, 3),
    "gaps": Sample("# ###\n#   #\n### #\n", "block", "#S###/#...#/###G#", 4),
    "digits": Sample("1 1 1 1 1\n1 2 0 0 1\n1 0 1 3 1\n1 1 1 1 1\n", "digits", BLOCK, 3),
    "packed digits": Sample("11111\n12001\n10131\n11111\n", "digits", BLOCK, 3),
    "csv": Sample("1,1,1,1\n1,2,4,1\n1,0,3,1\n1,1,1,1\n", "digits", "####/#SH#/#.G#/####", 2),
    "json": Sample("[[1,1,1,1,1],[1,2,0,0,1],[1,0,1,3,1],[1,1,1,1,1]]\n", "digits", BLOCK, 3),
    "pointmaze": Sample(
        "U = [[1, 1, 1, 1, 1],\n [1, R, 0, 0, 1],\n [1, 0, 1, G, 1],\n [1, 1, 1, 1, 1]]\n",
        "digits",
        BLOCK,
        3,
    ),
    "frozenlake": Sample("SFFH\nFHFF\nHFFG\n", "frozenlake", LAKE, 5),
    "pasted lake": Sample('[\n  "SFFH",\n  "FHFF",\n  "HFFG",\n]\n', "frozenlake", LAKE, 5),
    "pacman": Sample("%%%%%\n%P G%\n% %.%\n%%%%%\n", "pacman", BLOCK, 3),
    "micromouse": Sample(THIN.replace("/", "\n") + "\n", "micromouse", THIN, 5),
    "plus": Sample(
        "+--+--+--+\n|S       |\n+--+--+  +\n|G       |\n+--+--+--+\n", "thin-wall", THIN, 5
    ),
    "narrow": Sample("+-+-+-+\n|S    |\n+-+-+ +\n|G    |\n+-+-+-+\n", "thin-wall", THIN, 5),
    "box": Sample("┌─────┐\n│S    │\n├───╴ │\n│G    │\n└─────┘\n", "thin-wall", THIN, 5),
    "thin gaps": Sample(
        "+  +--+--+\n|        |\n+--+--+  +\n|        |\n+  +--+--+\n", "thin-wall", GAPS, 5
    ),
    "underscore": Sample(
        " _ _ _\n|_ _  |\n|_ _ _|\n", "underscore", THIN.replace("S", " ").replace("G", " "), None
    ),
    "movingai": Sample(
        "type octile\nheight 2\nwidth 4\nmap\n@.GT\nS.WO\n", "movingai", "#..#/..##", None
    ),
    # D is north, south and west; the exit 0,1 is column 0 of row 1.
    "hex": Sample("D53\nD56\n\n0,0\n0,1\nEESWW\n", "hex", THIN, 5),
}
