from contextlib import asynccontextmanager

import numpy as np
import pytest

from mcterm.maze.load import load_maze
from mcterm.maze.model import Maze, Tile
from mcterm.ui.look import Ink, LookApp, palette_of
from mcterm.ui.maze_view import Legend, MazeView, Scene
from mcterm.ui.styles import STYLESHEET


class Viewer(LookApp):
    CSS_PATH = STYLESHEET

    def __init__(self, *widgets):
        super().__init__()
        self.widgets, self.clicked = widgets, []

    def compose(self):
        yield from self.widgets

    def on_maze_view_clicked(self, message):
        self.clicked.append(message.cell)


@pytest.fixture(autouse=True)
def rich_terminal(monkeypatch):
    monkeypatch.setattr("textual.constants.COLOR_SYSTEM", "truecolor")
    for name in ("NO_COLOR", "MCTERM_ASCII"):
        monkeypatch.delenv(name, raising=False)


def field(rows, cols):
    tiles = np.zeros((rows, cols), np.uint8)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
    return Maze(tiles)


@asynccontextmanager
async def viewing(maze, scene=None, size=(52, 20), **options):
    view = MazeView(load_maze(maze).maze if isinstance(maze, str) else maze, scene, **options)
    async with Viewer(view).run_test(size=size) as pilot:
        yield view, pilot


def lines(widget):
    return widget.render_lines(widget.size.region)


def text(widget):
    return "\n".join(line.text for line in lines(widget))


def at(view, cell):
    """The character at a cell's middle, and the colours in it."""
    x, y = view.offset_of(cell)
    (segment,) = [each for each in lines(view)[y].crop(x, x + 1) if each.text]
    return segment.text, (segment.style.color, segment.style.bgcolor)


def in_view(view, cell):
    return view.offset_of(cell) in view.size


def whole(view):
    return in_view(view, (0, 0)) and in_view(view, (view.maze.rows - 1, view.maze.cols - 1))


@pytest.mark.parametrize("name", ["contest", "grid33"])
async def test_the_standard_mazes_show_every_cell_beside_a_panel_at_80_by_24(name):
    maze = load_maze(name).maze
    levels = np.arange(maze.tiles.size).reshape(maze.tiles.shape) % 16
    async with viewing(maze, Scene(heat=levels + 0.5, scale=(0, 16))) as (view, pilot):
        assert whole(view)
        assert not view.overview
        colours = palette_of(pilot.app).colours
        for cell in maze.find(Tile.FLOOR):
            assert colours[Ink.HEAT + levels[cell]] in at(view, cell)[1]


async def test_heat_is_clipped_to_the_scale_and_unvisited_cells_differ():
    heat = np.array([[0, -np.inf, -5, np.nan, 99, 0]])
    async with viewing(field(1, 6), Scene(heat=heat, scale=(-10, 0))) as (view, pilot):
        inks = (Tile.START, Ink.HEAT, Ink.HEAT + 8, Tile.FLOOR, Ink.HEAT + 15, Tile.GOAL)
        colours = palette_of(pilot.app).colours
        assert [at(view, (0, col))[1][1] for col in range(6)] == [colours[ink] for ink in inks]


async def test_arrows_route_and_robot_are_drawn_and_redrawn():
    policy = np.array([[1, 1, 2], [0, 3, -1], [1, -1, 0]])
    policy[2, 2] = -1
    route = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)]
    scene = Scene(policy=policy, route=route, robot=(2, 1))
    async with viewing(field(3, 3), scene, size=(9, 3)) as (view, _):

        def glyphs():
            return ["".join(at(view, (row, col))[0] for col in range(3)) for row in range(3)]

        assert glyphs() == ["S━┓", "↑←┃", "→●★"]
        view.show(Scene(trail=[(0, 0), (1, 0), (1, 1)], robot=(1, 1)))
        assert glyphs() == ["S  ", "╰● ", "  ★"]


async def test_a_huge_maze_opens_as_an_overview_with_its_landmarks():
    async with viewing(field(513, 513), Scene(robot=(200, 300))) as (view, _):
        assert view.overview
        assert [at(view, cell)[0] for cell in ((0, 0), (200, 300), (512, 512))] == list("S●★")


async def test_zoom_pan_and_fit():
    async with viewing(field(65, 65), Scene(robot=(32, 32)), follow="robot") as (view, pilot):
        await pilot.press("plus", "plus")
        assert not view.overview
        assert view.offset_of((33, 33)) - view.offset_of((32, 32)) == (2, 1)
        before = view.offset_of((32, 32))
        await pilot.press("shift+right", "shift+up")
        assert view.offset_of((32, 32)) - before == (-13, 5)
        for _ in range(20):
            view.action_pan(-1, -1)
        assert view.offset_of((0, 0)) == (0, 0)
        await pilot.press("0")
        assert whole(view)


async def test_the_view_follows_the_robot_unless_the_user_has_panned(monkeypatch):
    monkeypatch.setattr("mcterm.ui.maze_view.view._SECONDS_BETWEEN_JUMPS", 0)
    async with viewing(field(99, 99), Scene(robot=(1, 1)), follow="robot") as (view, _):
        view.action_zoom(2)
        for robot in ((90, 5), (98, 98), (40, 60)):
            view.show(Scene(robot=robot))
            assert at(view, robot)[0] == "●"
        view.action_pan(1, 0)
        view.show(Scene(robot=(1, 1)))
        assert not in_view(view, (1, 1))


@pytest.mark.parametrize("name", ["contest", "loops65"])
async def test_every_zoom_fills_every_size(name):
    maze = load_maze(name).maze
    q = np.random.default_rng(0).normal(size=(*maze.tiles.shape, 4))
    scene = Scene(heat=q.max(axis=2), action_heat=q, policy=q.argmax(axis=2), robot=maze.starts[0])
    async with viewing(maze, scene, follow="robot") as (view, pilot):
        for width, height in ((1, 1), (200, 3), (13, 40), (120, 45)):
            await pilot.resize_terminal(width, height)
            await pilot.pause()
            view.action_fit()
            assert whole(view)
            for _ in range(10):
                view.action_zoom(1)
                assert [len(line.text) for line in lines(view)] == [width] * height


async def test_a_click_names_its_cell():
    async with viewing("dyna") as (view, pilot):
        await pilot.click(view, offset=view.offset_of((4, 7)))
        await pilot.pause()
        assert pilot.app.clicked == [(4, 7)]


@pytest.mark.parametrize("name", ["contest", "grid33", "dyna", "loops65"])
@pytest.mark.parametrize(("setting", "marks"), [("MCTERM_ASCII", "SG@"), ("NO_COLOR", "S★●")])
async def test_poor_terminals_get_glyphs_for_start_goal_and_robot(
    monkeypatch, name, setting, marks
):
    monkeypatch.setenv(setting, "1")
    maze = load_maze(name).maze
    floor, shape = maze.find(Tile.FLOOR), maze.tiles.shape
    scene = Scene(np.ones(shape), policy=np.ones(shape, int), route=floor[:9], robot=floor[-20])
    async with viewing(maze, scene) as (view, _):
        assert set(marks) <= set(text(view))
        for _ in range(8):
            assert text(view).isascii() or setting == "NO_COLOR"
            view.action_zoom(1)


async def test_a_new_theme_recolours_the_maze():
    async with viewing("dyna") as (view, pilot):
        assert at(view, (0, 0))[1][1].name == "#30353f"
        pilot.app.action_toggle_dark()
        await pilot.pause()
        assert at(view, (0, 0))[1][1].name == "#b9bdc6"


async def test_the_legend_keeps_its_numbers_when_it_is_narrow():
    legend = Legend()
    legend.show((-1800, 0.25), "[b]Q", [(Ink.ROBOT, "", "robot"), (Ink.ROUTE, "", "route")])
    async with Viewer(legend).run_test(size=(100, 1)) as pilot:
        wide = "[b]Q -1,800 0.25 ● robot ━━ route"
        assert " ".join(text(legend).split()) == wide
        await pilot.resize_terminal(24, 1)
        await pilot.pause()
        assert text(legend).split() == ["-1,800", "0.25"]
