import numpy as np
import pytest

import mcterm
from mcterm.maze.load import load_maze
from mcterm.maze.model import DOWN, RIGHT, Tile
from mcterm.maze.route import survey
from mcterm.run.snapshot import Snapshot
from mcterm.session import pace
from mcterm.session.live_edits import Stroke, block_route, move_goal
from tests.app.user import opened


def maze_of(name):
    return load_maze(name).maze


@pytest.mark.parametrize("name", ["dyna", "contest", "loops65"])
def test_blocking_the_route_leaves_a_longer_one(name):
    before = survey(maze_of(name))
    assert survey(block_route(maze_of(name), before.route)).shortest > before.shortest


def test_before_the_robot_has_a_route_the_shortest_is_blocked():
    assert survey(block_route(maze_of("dyna"), [])).shortest == 16


def test_the_only_route_is_not_blocked():
    maze = maze_of("grid33")
    assert block_route(maze, survey(maze).route) is None


def test_a_stroke_drops_walls_on_floor_only_and_one_begun_on_a_wall_lifts():
    maze = maze_of("open4")
    walled = Stroke(maze, (0, 3), 0).reach((0, 0))
    assert walled.tiles[0].tolist() == [Tile.START, Tile.WALL, Tile.WALL, Tile.WALL]
    assert Stroke(walled, (0, 1), 0).reach((0, 3)) == maze


def test_a_thin_wall_keeps_to_its_line():
    maze = maze_of("contest")
    lifts = bool(maze.walls[3, 2] & 1 << DOWN)
    edited = Stroke(maze, (3, 2), DOWN).reach((5, 9))
    assert ((edited.walls[3, 2:10] & 1 << DOWN > 0) != lifts).all()
    assert set(np.nonzero(edited.walls != maze.walls)[0]) <= {3, 4}


def test_a_dragged_exit_keeps_its_payoff_and_harms_nothing_on_the_way():
    maze = maze_of("russell")
    stroke = Stroke(maze, (1, 3), RIGHT)
    for cell in ((1, 2), (1, 1), (2, 0), (2, 1)):
        moved = stroke.reach(cell)
    assert (moved.tiles[2, 1], moved.number((2, 1))) == (Tile.EXIT, -1)
    assert np.argwhere(moved.tiles != maze.tiles).tolist() == [[1, 3], [2, 1]]


def test_a_block_of_goals_moves_as_one():
    assert move_goal(maze_of("contest"), (1, 1)).goals == [(1, 1), (1, 2), (2, 1), (2, 2)]


@pytest.mark.slow
async def test_one_key_blocks_the_route_and_one_takes_that_back():
    async with opened("dyna") as user:
        await user.waits_for("it takes the shortest route, 14 moves")
        await user.press("w")
        await user.waits_for("it takes the shortest route, 16 moves")
        assert "unsaved edits" in user.sees and "z Undo edit" in user.sees
        await user.press("z")
        await user.waits_for("it takes the shortest route, 14 moves")
        assert not user.workspace.has_edits


@pytest.mark.slow
async def test_the_mouse_drops_a_wall_and_drags_the_goal():
    async with opened("open4") as user:
        view, pilot = user.app.screen.stage.maze_view, user.pilot
        await pilot.click(view, view.offset_of((1, 1)))
        await pilot.mouse_down(view, view.offset_of((3, 3)))
        for cell in ((2, 3), (0, 2)):
            await pilot.hover(view, view.offset_of(cell))
        await pilot.mouse_up(view, view.offset_of((0, 2)))
        await user.waits_for("it takes the shortest route, 2 moves")
        await user.press("z")
        maze = user.workspace.document.maze
        assert (maze.goals, maze.find(Tile.WALL)) == ([(3, 3)], [(1, 1)])


@pytest.mark.slow
async def test_the_cursor_shuts_the_robot_in_between_thin_walls_and_lets_it_out():
    async with opened("contest") as user:
        await user.press("up w")
        await user.waits_for("No goal can be reached")
        await user.press("w")
        await user.waits_for("optimal route 58 moves")


@pytest.mark.slow
async def test_a_click_on_a_route_between_thin_walls_blocks_it():
    async with opened("contest") as user:
        await user.waits_for("Solved")
        view, route = user.app.screen.stage.maze_view, user.workspace.snapshot.route_cells
        for index in (20, 21):
            here, there = (row * 16 + col for row, col in route[index : index + 2])
            await user.pilot.click(view, view.offset_of(tuple(route[index])))
            assert there not in user.workspace.document.maze.neighbours()[here]
            await user.press("z")
            await user.waits_until(
                lambda: np.array_equal(user.workspace.snapshot.route_cells, route)
            )


def test_the_smallest_maze_begins_slowly_and_ends_at_a_stroll():
    run = mcterm.train("open4", steps=0)
    assert pace.automatic([Snapshot.of(run)], 0) == 4
    run.train(steps=5000)
    assert pace.is_settled([Snapshot.of(run)], run.steps)
    assert pace.automatic([Snapshot.of(run)], run.steps) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "chosen"),
    [("dyna", {}), ("contest", {}), ("bridge", {}), ("rooms", {"update": "value-iteration"})],
)
def test_the_automatic_pace_makes_learning_last_some_seconds(world, chosen):
    run, clock, seconds = mcterm.train(world, steps=0, **chosen), 0.0, 0.0
    while not (snapshot := Snapshot.of(run)).is_optimal and seconds < 60:
        clock, seconds = clock + 0.25 * pace.automatic([snapshot], clock), seconds + 0.25
        run.train(steps=max(0, int(clock) - run.work))
    assert 4 < seconds < 25
