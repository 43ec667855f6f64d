"""Each rule of movement by hand, and the rules together."""

import numpy as np
import pytest

from mcterm.errors import McTermError
from mcterm.maze.labels import labels
from mcterm.maze.mechanics import describe
from mcterm.maze.mechanics.racetrack import NAMES
from mcterm.maze.model import Tile
from mcterm.maze.route import survey
from mcterm.referee.routes import fewest_moves
from mcterm.world.maze_world import maze_world
from tests.world.making import DOWN, LEFT, RIGHT, UP, outcomes, ruled


def walk(text, *actions):
    """The cell and the reward after each of some certain moves from the first start."""
    world = maze_world(ruled(text))
    state, seen = int(world.table.starts[0]), []
    for action in actions:
        action = NAMES.index(action) if isinstance(action, str) else action
        [(_, state, reward)] = outcomes(world.table, state, action)
        seen.append((world.label(state)[:2], reward))
    return seen


def cells(text, *actions):
    return [cell for cell, _ in walk(text, *actions)]


def rewards(text, *actions):
    return [reward for _, reward in walk(text, *actions)]


def test_cells_and_exits_pay_their_own_numbers():
    assert rewards("S (-3) (0.5) +7", RIGHT, UP, RIGHT, RIGHT) == [-3, -3, 0.5, 7]


def test_a_blocked_move_can_have_its_own_reward():
    assert rewards("; wall_reward: -9/S (-3) G", LEFT, RIGHT, UP, RIGHT) == [-9, -3, -9, -1]


@pytest.mark.parametrize(("end", "payoff"), [("+7", 7), ("G", 4), ("H", -6)])
def test_a_textbook_exit_pays_one_move_later(end, payoff):
    text = f"; textbook_exits: on/; goal_reward: 4/; pit_reward: -6/G S {end}"
    assert walk(text, RIGHT, LEFT) == [((0, 2), -1), ((0, 2), payoff)]


def test_only_an_exit_that_is_a_goal_is_a_win():
    world = maze_world(ruled("-1 S +1/. +9 ."))
    ends = np.arange(world.table.states, len(world.position))
    won = {world.label(state): bool(world.table.is_win(state)) for state in ends}
    assert won == {(0, 0): False, (0, 2): True, (1, 1): True}


def test_a_one_way_cell_is_neither_entered_nor_left_against_its_arrow():
    moves = RIGHT, LEFT, RIGHT, LEFT
    assert cells("S>.G", *moves) == [(0, 1), (0, 1), (0, 2), (0, 2)]


def test_a_door_opens_to_its_own_key():
    text = "aSBG/#b##"
    assert cells(text, RIGHT, LEFT, RIGHT, RIGHT) == [(0, 1), (0, 0), (0, 1), (0, 1)]
    assert cells(text, DOWN, UP, RIGHT) == [(1, 1), (0, 1), (0, 2)]


def test_the_heatmap_and_the_maze_follow_the_keys_in_hand():
    world = maze_world(ruled("aSAG"))
    assert [world.variant_name(variant) for variant in (0, 1)] == ["no key", "key a"]
    by_state = world.variant[: world.table.states].astype(float)
    np.testing.assert_equal(world.by_cell(by_state, 0), [[np.nan, 0, np.nan, np.nan]])
    np.testing.assert_equal(world.by_cell(by_state, 1), [[1, 1, 1, np.nan]])
    assert world.maze_in(1) == ruled(".S.G")


def test_taking_a_key_does_not_rename_a_jump():
    assert labels(maze_world(ruled("; jump: 0,4 to 0,1/aSAGJ")).maze_in(1))[0, 4] == "B"


def test_a_fall_keeps_the_keys():
    assert survey(ruled("S>aC/A###/G###")).route == [(0, 0), (0, 1), (0, 2), (0, 0), (1, 0), (2, 0)]


def test_wind_is_that_of_the_cell_left_and_stops_at_walls():
    text = "; wind: 0 2 0/..#/.../.H./S../..G"
    assert cells(text, RIGHT, RIGHT) == [(3, 1), (1, 2)]
    assert cells(text, RIGHT, UP, RIGHT) == [(3, 1), (0, 1), (0, 1)]
    assert cells("; wind: 1 0/../SG", DOWN) == [(1, 0)]
    assert cells("; wind_right: 2/S.A.aG", RIGHT) == [(0, 1)]


def test_every_move_out_of_a_jump_takes_it():
    for action in range(4):
        assert walk("; jump: A to a, pays 3/SA#aG", RIGHT, action) == [((0, 1), -1), ((0, 3), 3)]
    assert rewards("; jump: A to 0,3/SA#~G", RIGHT, UP) == [-1, -5]
    assert rewards("; jump: A to 0,3, pays 2/S A # +5", RIGHT, UP) == [-1, 7]


def test_a_slip_is_blown_and_blocked_like_any_move():
    world = maze_world(ruled("; slip: 0.2/; wind: 0 1 0/.../>S./..G"))
    found = outcomes(world.table, int(world.table.starts[0]), DOWN)
    assert {world.label(state): chance for chance, state, _ in found} == pytest.approx(
        {(0, 2): 0.1, (1, 1): 0.8, (0, 1): 0.1}
    )


def test_a_slip_into_a_place_with_no_way_out_counts_as_a_pit():
    world = maze_world(ruled("; slip: 0.2/.<S/##G"))
    found = outcomes(world.table, 0, DOWN)
    assert [(world.ending(state).name, reward) for _, state, reward in found] == [
        ("NONE", -1), ("GOAL", -1), ("TRAPPED", -100),
    ]  # fmt: skip
    assert maze_world(ruled("; slip: 0.2/; gamma: 0.9/.<S/##G")).table.states == 3


def test_a_car_gathers_speed_up_to_four():
    text = f"; racetrack: right/S{'.' * 20}G"
    assert [col for _, col in cells(text, *["right"] * 5, "left", "coast")] == [
        1, 3, 6, 10, 14, 17, 20,
    ]  # fmt: skip


def test_a_car_stands_still_only_on_the_start_line():
    assert cells("; racetrack: on/S...G", "coast", "right", "left") == [(0, 0), (0, 1), (0, 2)]


def test_a_car_cannot_fly_over_a_wall_or_past_the_finish():
    assert cells("; racetrack: right/S.#.G", "right", "right", "coast")[1:] == [(0, 0), (0, 0)]
    assert cells("; racetrack: right/S.G", "right", "right")[-1] == (0, 2)
    assert rewards("; racetrack: right/S.C.G", "right", "right") == [-1, -100]
    assert survey(ruled("; racetrack: right/S.a.A.G")).shortest == 3


def test_a_crash_leads_to_a_random_start_and_noise_keeps_the_velocity():
    world = maze_world(ruled("; racetrack: up right/; slip: 0.1/..G/SS#"))
    chances = {}
    for chance, state, _ in outcomes(world.table, int(world.table.starts[1]), NAMES.index("right")):
        key = world.label(state)[:2], world.variant_name(world.variant_of(state))
        chances[key] = chances.get(key, 0) + chance
    assert chances == pytest.approx({((1, 0), "at rest"): 0.45, ((1, 1), "at rest"): 0.55})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S../.B./..G", "line 3: the door B at 1,1 has no key b"),
        ("; jump: B to 0,2/SBaAG", "line 3: the jump at 0,1 cannot land on a key"),
        (f"Sabdefiklnpqrtuwyz{'.' * 20}G", "line 2: 17 keys can be held in 131,072 ways"),
        ("; racetrack: on/" + "/".join(["S" + "." * 299 + "G"] * 300), "line 2: the car can have"),
    ],
    ids=["door", "jump", "keys", "track"],
)
def test_rules_that_cannot_be_followed_are_named_with_their_line(text, message):
    with pytest.raises(McTermError, match=message):
        maze_world(ruled(text))
    found = survey(ruled(text))
    assert found.problems[0].startswith(message)
    assert not found.trainable


def test_only_a_discounted_task_can_do_without_a_goal():
    with pytest.raises(McTermError, match="no goal"):
        maze_world(ruled("S.."))
    assert maze_world(ruled("S.."), gamma=0.9).table.wins == 0
    assert survey(ruled("; gamma: 0.9/S..")).problems == []


def test_a_start_that_a_guard_cuts_off_is_left_out_by_name():
    maze = ruled("S.M.G.S")
    world = maze_world(maze)
    assert world.cells(world.table.starts).tolist() == [[0, 6]]
    assert world.notes == ("the start at 0,0 cannot reach a goal, so it is left out",)
    assert survey(maze).problems == ["the start at 0,0 cannot reach a goal"]


def test_states_are_matched_across_an_edit_by_the_keys_in_hand():
    old, new = maze_world(ruled(".bSBG")), maze_world(ruled("abSBG"))
    alike = new.states_in(old)
    assert alike[new.state_at((0, 2), 0)] == old.state_at((0, 2), 0)
    assert alike[new.state_at((0, 2), 2)] == old.state_at((0, 2), 1)
    assert (new.states_in(maze_world(ruled("; racetrack: on/..S.G"))) == -1).all()


def jumbled_rules(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation([*"SSGHC~M#aAB><", "+2", "-3", "(-2)", *"." * 14]).reshape(5, 6)
    lines = [
        "; jump: B to {},{}".format(*np.argwhere(labels == ".")[0]),
        "; wind: " + " ".join(map(str, rng.integers(-1, 2, 6))),
        "; racetrack: on" if seed % 3 == 0 else "; wall_reward: -2",
        f"; textbook_exits: {seed % 2}",
        f"; slip: {seed % 4 / 10}",
    ]
    return ruled("/".join(lines + [" ".join(row) for row in labels]))


@pytest.mark.parametrize("seed", range(24))
def test_all_rules_together_give_one_answer_to_check_and_to_training(seed):
    maze = jumbled_rules(seed)
    world = maze_world(maze)
    assert survey(maze).shortest == fewest_moves(world.table)
    assert world.table.chance.sum(axis=2) == pytest.approx(1)
    stood_on = maze.tiles.ravel()[world.place[: world.table.states]]
    assert not np.isin(stood_on, (Tile.WALL, Tile.CLIFF)).any()
    assert len(describe(maze)) == 7 + seed % 2 + bool(seed % 4)
