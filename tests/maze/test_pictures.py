"""Mazes drawn as generators and puzzle sites draw them."""

import io
import random
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from mcterm.errors import McTermError
from mcterm.maze.formats.pictures import colours
from mcterm.maze.model import Maze, Tile, wall_bits
from mcterm.maze.read import SymbolsInDoubt, maze_from, read_maze
from mcterm.maze.route import survey
from tests.maze.samples import picture


def carved(rows, cols, dice):
    """The walls of a depth-first maze, as blocks."""
    blocks = np.ones((2 * rows + 1, 2 * cols + 1), bool)
    blocks[1, 1], stack = False, [(1, 1)]
    while stack:
        r, c = stack[-1]
        near = [(r + 2, c), (r - 2, c), (r, c + 2), (r, c - 2)]
        near = [(y, x) for y, x in near if 0 < y < 2 * rows and 0 < x < 2 * cols and blocks[y, x]]
        if near:
            stack.append(dice.choice(near))
            y, x = stack[-1]
            blocks[y, x] = blocks[(y + r) // 2, (x + c) // 2] = False
        else:
            stack.pop()
    return blocks


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def drawing(
    dice,
    *,
    wall=2,
    corridor=14,
    margin=10,
    ink="black",
    paper="white",
    page=None,
    ends="gaps",
    marks=("green", "red"),
    solution=None,
    title=False,
    letters=False,
    scale=1,
    rim=0,
    size=None,
):
    """A picture, and the maze that it shows."""
    rows, cols = size or (dice.randint(4, 16), dice.randint(4, 16))
    blocks = carved(rows, cols, dice)
    start, goal = (1, 2 * dice.randrange(cols) + 1), (2 * rows - 1, 2 * dice.randrange(cols) + 1)
    if ends == "gaps":
        start, goal = (0, start[1]), (2 * rows, goal[1])
        blocks[start] = blocks[goal] = False
    tiles = blocks.astype(np.uint8)
    tiles[start], tiles[goal] = Tile.START, Tile.GOAL
    maze = Maze(tiles)

    ys, xs = (
        np.cumsum([margin, wall + rim, *[corridor, wall] * (n - 1), corridor, wall + rim]).tolist()
        for n in (rows, cols)
    )
    image = Image.new("RGBA", (xs[-1] + margin, ys[-1] + margin), page or paper)
    pen = ImageDraw.Draw(image)
    for (r, c), solid in np.ndenumerate(blocks):
        pen.rectangle((xs[c], ys[r], xs[c + 1] - 1, ys[r + 1] - 1), ink if solid else paper)

    def centre(cell):
        return (xs[cell[1]] + xs[cell[1] + 1]) // 2, (ys[cell[0]] + ys[cell[0] + 1]) // 2

    if solution:
        pen.line(list(map(centre, survey(maze).route)), solution, max(1, corridor // 4))
    for cell, colour in zip((start, goal), marks, strict=True) if ends == "marks" else ():
        pen.circle(centre(cell), corridor * 0.35, colour)
    for cell, letter in zip((start, goal), "SE", strict=True) if letters else ():
        pen.text(centre(cell), letter, ink, anchor="mm", font_size=corridor * 0.7)
    if title:
        pen.text((margin + 5, 3), "My maze, 2 of 9", ink)
    if scale != 1:
        image = image.resize([round(side * scale) for side in image.size], Image.Resampling.LANCZOS)
    if wall != corridor:
        cells = np.zeros((rows, cols), np.uint8)
        for tile, (r, c) in ((Tile.START, start), (Tile.GOAL, goal)):
            cells[min(r // 2, rows - 1), c // 2] = tile
        maze = Maze(cells, wall_bits(blocks[::2, 1::2], blocks[1::2, ::2]))
    return image, maze


CLEAR = (0, 0, 0, 0)
STYLES = {
    "thin": {},
    "hairline": {"wall": 1, "corridor": 9, "margin": 0},
    "tiny": {"wall": 1, "corridor": 2, "margin": 3},
    "a pixel a block": {"wall": 1, "corridor": 1, "margin": 0},
    "blocks": {"wall": 10, "corridor": 10, "margin": 0},
    "blocks with a margin": {"wall": 8, "corridor": 8, "margin": 8},
    "nearly blocks": {"wall": 10, "corridor": 14},
    "thick walls": {"wall": 12, "corridor": 5, "margin": 20},
    "thick outer wall": {"rim": 4},
    "inverted": {"ink": "white", "paper": "black"},
    "inverted blocks": {"ink": "white", "paper": "black", "wall": 6, "corridor": 6, "margin": 20},
    "coloured": {"ink": "navy", "paper": "wheat", "page": "white"},
    "on a grey page": {"page": "silver", "margin": 60},
    "transparent": {"paper": CLEAR},
    "white on transparent": {"paper": CLEAR, "ink": "white"},
    "anti-aliased": {"wall": 6, "corridor": 40, "scale": 0.37},
    "anti-aliased hairline": {"wall": 3, "corridor": 40, "scale": 0.36},
    "enlarged blocks": {"wall": 5, "corridor": 5, "scale": 1.73},
    "titled": {"margin": 25, "title": True},
    "lettered": {"letters": True, "corridor": 40, "margin": 30, "size": (4, 5)},
    "marks": {"ends": "marks"},
    "marks on blocks": {"ends": "marks", "wall": 9, "corridor": 9, "margin": 0},
    "smooth marks": {"ends": "marks", "wall": 6, "corridor": 40, "scale": 0.41},
    "a plot's colour map": {
        "ink": "#31688e",
        "paper": "#440154",
        "ends": "marks",
        "marks": ("#35b779", "#fde725"),
        "wall": 12,
        "corridor": 12,
        "margin": 0,
    },
    "blue to red": {"ends": "marks", "marks": ("blue", "red")},
    "two marks alike": {"ends": "marks", "marks": ("orange", "orange")},
    "solved": {"solution": "red"},
    "solved blocks": {"solution": "blue", "wall": 8, "corridor": 8},
    "solved between marks": {"solution": "blue", "ends": "marks", "size": (12, 9)},
    "solved in the goal's colour": {"solution": "red", "ends": "marks", "size": (14, 9)},
    "only a solution": {"solution": "red", "ends": "trail", "size": (9, 12)},
}


@pytest.mark.parametrize("style", STYLES)
def test_a_drawing_is_read_exactly(style):
    dice = random.Random(style)
    for _ in range(2):
        image, maze = drawing(dice, **STYLES[style])
        assert picture(read_maze(saved(image)).maze) == picture(maze)


@pytest.mark.parametrize("kind", ["GIF", "BMP", "JPEG"])
def test_other_kinds_of_file(kind):
    image, maze = drawing(random.Random(kind), ends="marks")
    assert picture(read_maze(saved(image.convert("RGB"), kind)).maze) == picture(maze)


def test_an_animation_is_read_at_its_end():
    image, maze = drawing(random.Random(1))
    blank = Image.new("RGB", image.size, "black")
    data = saved(blank, "GIF", save_all=True, append_images=[image.convert("RGB")])
    assert picture(read_maze(data).maze) == picture(maze)


def test_a_legend_names_colours():
    image, maze = drawing(random.Random(2), ends="marks")
    swapped = read_maze(saved(image), legend="start=red,goal=green").maze
    assert (swapped.starts, swapped.goals) == (maze.goals, maze.starts)


@pytest.mark.parametrize(
    ("colour", "width"), [("black", 4), ("grey", 1), ("white", 2), ("blue", 1)]
)
def test_lines_ruled_between_blocks_are_not_walls(colour, width):
    image, maze = drawing(random.Random(colour), wall=24, corridor=24, margin=0, ends="marks")
    pen = ImageDraw.Draw(image)
    for at in range(0, max(image.size) + 1, 24):
        pen.line((at, 0, at, image.height), colour, width)
        pen.line((0, at, image.width, at), colour, width)
    assert picture(read_maze(saved(image)).maze) == picture(maze)


@pytest.mark.parametrize("gap", [6, 14, 25])
def test_the_frame_of_a_plot_is_not_the_outer_wall(gap):
    image, maze = drawing(random.Random(gap), margin=40, size=(12, 15))
    corner = 39 - gap
    frame = (corner, corner, image.width - corner, image.height - corner)
    ImageDraw.Draw(image).rectangle(frame, outline="black")
    assert picture(read_maze(saved(image)).maze) == picture(maze)


def test_an_outer_wall_with_a_corridor_all_round_is_no_frame():
    image = Image.new("RGB", (202, 202), "white")
    pen = ImageDraw.Draw(image)
    for inset in (0, 20):
        pen.rectangle((inset, inset, 201 - inset, 201 - inset), outline="black", width=2)
        pen.rectangle((inset + 42, inset, inset + 59, inset + 1), "white")
    assert read_maze(saved(image)).maze.tiles.shape == (10, 10)


def test_a_colour_bar_is_no_part_of_the_maze():
    image, maze = drawing(random.Random(5), wall=12, corridor=12, margin=50, size=(9, 12))
    bar = Image.linear_gradient("L").resize((14, image.height - 60))
    image.paste(bar, (image.width - 30, 30))
    frame = (image.width - 31, 29, image.width - 16, image.height - 30)
    ImageDraw.Draw(image).rectangle(frame, outline="black")
    assert picture(read_maze(saved(image)).maze) == picture(maze)


def tiled(text, size=12):
    paints = {"#": (0, 0, 0), ".": (255,) * 3, "S": (0, 200, 0), "G": (255, 0, 0), "H": (0, 0, 255)}
    pixels = np.array([[paints[char] for char in row] for row in text.split("/")], np.uint8)
    return saved(Image.fromarray(pixels.repeat(size, axis=0).repeat(size, axis=1)))


def test_rooms_of_blocks():
    rooms = (
        "#########/#S..#...#/#.......#/#...#...#/##.###.##/#...#...#/#......G#/#...#...#/#########"
    )
    assert picture(read_maze(tiled(rooms)).maze) == rooms


@pytest.mark.parametrize(
    ("text", "legend"),
    [
        ("S..#./.#.../...#G/#....", "wall=black,floor=white"),
        ("#######/#S..#.#/#.#H..#/#..#.G#/#######", "start=green,goal=red,pit=blue"),
    ],
)
def test_colours_in_doubt_are_asked_about(text, legend):
    with pytest.raises(SymbolsInDoubt):
        read_maze(tiled(text))
    expected = maze_from(text.split("/"))
    assert replace(read_maze(tiled(text), legend=legend).maze, lines={}) == expected


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_photograph_is_refused_by_name(kind):
    image, _ = drawing(random.Random(3), wall=4, corridor=25, margin=40)
    page = image.convert("RGB").rotate(4, Image.Resampling.BICUBIC, fillcolor="sienna")
    pixels = np.asarray(page.filter(ImageFilter.GaussianBlur(1.2)), float)
    pixels = pixels * np.linspace(0.5, 0.9, image.width)[:, None]
    pixels += np.random.default_rng(0).normal(0, 4, pixels.shape)
    with pytest.raises(McTermError, match="photograph"):
        read_maze(saved(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), kind))


@pytest.mark.parametrize("framed", [False, True])
def test_a_round_maze_is_refused(framed):
    image = Image.new("RGB", (300, 300), "white")
    pen = ImageDraw.Draw(image)
    for ring in range(1, 8):
        pen.arc(
            (20 * ring, 20 * ring, 300 - 20 * ring, 300 - 20 * ring),
            50 * ring,
            50 * ring + 340,
            0,
            2,
        )
    if framed:
        pen.rectangle((0, 0, 299, 299), outline=0, width=2)
    with pytest.raises(McTermError, match="no maze with square cells"):
        read_maze(saved(image))


def test_bad_pictures(monkeypatch):
    data = saved(drawing(random.Random(4))[0])
    with pytest.raises(McTermError, match="damaged"):
        read_maze(data[:200])
    with pytest.raises(McTermError, match="no maze"):
        read_maze(saved(Image.new("L", (9, 9))))
    monkeypatch.setattr(colours, "MAX_PIXELS", 1000)
    with pytest.raises(McTermError, match="too large"):
        read_maze(data)
