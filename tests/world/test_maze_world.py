from dataclasses import replace

import numpy as np
import pytest

from mcterm.errors import McTermError
from mcterm.maze.edit import blank, set_walls
from mcterm.maze.model import Tile
from mcterm.maze.tiles import Ending
from mcterm.world.maze_world import maze_world
from mcterm.world.rewards import Physics
from tests.world.making import DOWN, LEFT, RIGHT, UP, maze, outcomes, world


def move(made, cell, action, phase=0):
    """Where a certain move ends up, what it pays, and how the episode stands."""
    [(_, state, reward)] = outcomes(made.table, made.state_at(cell, phase), action)
    return made.label(state)[:2], reward, made.ending(state)


@pytest.mark.parametrize(("rows", "cols"), [(2, 7), (7, 2)])
def test_every_move_in_a_maze_that_is_not_square(rows, cols):
    picture = " ".join(["." * cols] * rows)
    made = world(f"S{picture[1:-1]}G")
    assert made.table.states == rows * cols - 1
    for row, col in list(np.ndindex(rows, cols))[:-1]:
        assert [move(made, (row, col), action)[0] for action in range(4)] == [
            (max(row - 1, 0), col),
            (row, min(col + 1, cols - 1)),
            (min(row + 1, rows - 1), col),
            (row, max(col - 1, 0)),
        ]


def test_each_tile():
    made = world(".H.# ~.C. .#.. S..G")
    assert move(made, (1, 1), UP) == ((0, 1), -100, Ending.PIT)
    assert move(made, (1, 1), RIGHT) == ((3, 0), -100, Ending.NONE)
    assert move(made, (1, 1), DOWN) == ((1, 1), -1, Ending.NONE)
    assert move(made, (1, 1), LEFT) == ((1, 0), -5, Ending.NONE)
    assert move(made, (1, 0), LEFT) == ((1, 0), -5, Ending.NONE)
    assert move(made, (3, 2), RIGHT) == ((3, 3), -1, Ending.GOAL)
    # Walls, ends, cliffs and cells that cannot be reached are no states.
    assert [made.state_at(cell) for cell in [(2, 1), (0, 1), (1, 2), (0, 2), (3, 3)]] == [None] * 5


def test_every_reward_can_be_set():
    rewards = {"step": -2, "goal": 7, "pit": -11, "cliff": -13, "mud": -17}
    made = world(".H. ~SC .G.", **{f"{name}_reward": value for name, value in rewards.items()})
    assert [move(made, (1, 1), action)[1] for action in range(4)] == [-11, -13, 7, -17]
    assert move(made, (1, 0), UP)[1] == -2


def test_a_file_s_own_settings_apply():
    made = maze_world(replace(maze("S.G"), settings={"slip": 0.5, "step_reward": -3}))
    assert outcomes(made.table, 0, RIGHT) == [(0.25, 0, -3), (0.5, 1, -3), (0.25, 0, -3)]


def test_a_thin_wall_blocks_from_both_sides():
    tiles = maze("S.. ..G").tiles
    walled = set_walls(
        replace(blank(2, 3, thin=True), tiles=tiles), np.array([(0, 0)]), RIGHT, True
    )
    made = maze_world(walled)
    assert move(made, (0, 0), RIGHT)[0] == (0, 0)
    assert move(made, (0, 1), LEFT)[0] == (0, 1)
    assert move(made, (1, 0), RIGHT)[0] == (1, 1)
    assert move(made, (0, 1), DOWN)[0] == (1, 1)


def test_several_starts_are_equally_likely_and_a_fall_leads_to_the_nearest():
    made = world("S.C....C.S ....G.....")
    assert made.cells(made.table.starts).tolist() == [[0, 0], [0, 9]]
    assert made.table.start_chance.tolist() == [0.5, 0.5]
    assert move(made, (0, 3), LEFT)[0] == (0, 0)
    assert move(made, (0, 6), RIGHT)[0] == (0, 9)


@pytest.mark.parametrize("action", range(4))
def test_slip_goes_to_either_side_and_never_back(action):
    made = world("... .S. ..G", slip=0.2)
    around = [(0, 1), (1, 2), (2, 1), (1, 0)]
    found = outcomes(made.table, made.state_at((1, 1)), action)
    assert {made.label(state): chance for chance, state, _ in found} == pytest.approx(
        {around[action - 1]: 0.1, around[action]: 0.8, around[(action + 1) % 4]: 0.1}
    )


def test_a_slip_pays_for_where_it_lands():
    made = world("#H# #S. #~G", slip=0.2, pit_reward=-50)
    found = outcomes(made.table, made.state_at((1, 1)), RIGHT)
    assert [reward for *_, reward in found] == [-50, -1, -5]


def test_a_guard_paces_its_longer_corridor_and_turns_at_the_ends():
    made = world("S#.## ..M.. ####G")
    assert made.shape == (3, 5, 8)
    assert [made.guards(made.state_at((0, 0), phase)) for phase in range(8)] == [
        [(1, col)] for col in (2, 3, 4, 3, 2, 1, 0, 1)
    ]


def test_a_guard_catches_by_meeting_and_by_passing():
    made = world("S...M #G###")  # the guard is at columns 4, 3, 2, 1, 2, 3
    pit = made.physics.pit_reward
    assert move(made, (0, 1), RIGHT, phase=1) == ((0, 2), pit, Ending.CAUGHT)
    assert move(made, (0, 1), RIGHT, phase=2) == ((0, 2), pit, Ending.CAUGHT)
    assert move(made, (0, 1), UP, phase=2) == ((0, 1), pit, Ending.CAUGHT)
    assert move(made, (0, 1), LEFT, phase=2) == ((0, 0), -1, Ending.NONE)
    # Following in its footsteps is safe.
    assert move(made, (0, 0), RIGHT, phase=3) == ((0, 1), -1, Ending.NONE)


def test_a_guard_s_heading_is_part_of_the_state():
    made = world("S...M #G###")
    coming, going = made.state_at((0, 0), 2), made.state_at((0, 0), 4)
    assert coming != going
    assert made.guards(coming) == made.guards(going) == [(0, 2)]


def test_two_guards_repeat_together():
    assert world("M..# S##G M...").variants == 12


def test_too_many_patrols_are_refused():
    rows = [f"M{'.' * length}".ljust(40, "#") for length in (37, 31, 29, 23)]
    with pytest.raises(McTermError, match="fewer guards"):
        world(f" {'#' * 40} ".join([*rows, "SG".ljust(40, "#")]))


@pytest.mark.parametrize(("picture", "missing"), [("..G", "start"), ("S..", "goal")])
def test_a_missing_marker_is_named(picture, missing):
    with pytest.raises(McTermError, match=f"no {missing}"):
        world(picture)


def test_states_are_numbered_depth_first_as_saved_runs_expect():
    made = world(".S. .H. G..")
    assert made.cells(range(made.table.states)).tolist() == [
        [0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [0, 0], [1, 0],
    ]  # fmt: skip


def test_states_are_never_folded_together():
    tiles = np.zeros((300, 301), np.uint8)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL
    made = maze_world(replace(maze("SG"), tiles=tiles), Physics())
    assert len(np.unique(made.table.next_state)) == len(np.unique(made.position)) == 300 * 301
    assert move(made, (299, 298), UP)[0] == (298, 298)
