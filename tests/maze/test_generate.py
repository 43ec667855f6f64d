import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcterm.errors import McTermError
from mcterm.maze.generate import KINDS, generate
from mcterm.maze.model import Tile
from mcterm.maze.route import survey
from mcterm.maze.write import maze_text


def passages(maze):
    here = np.arange(maze.tiles.size)[:, None]
    return np.count_nonzero((maze.neighbours() != here)[maze.tiles.ravel() != Tile.WALL]) // 2


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.sampled_from(KINDS),
    st.tuples(st.integers(1, 20), st.integers(1, 20)).filter(lambda size: size != (1, 1)),
    st.fixed_dictionaries(
        {
            "loops": st.floats(0, 1),
            "pits": st.floats(0, 1),
            "seed": st.integers(0, 2**64),
            "thin": st.booleans(),
        }
    ),
)
def test_every_maze_is_solvable_and_repeatable(kind, size, options):
    maze = generate(kind, *size, **options)
    assert maze.tiles.shape == size
    assert survey(maze).problems == []
    assert maze_text(generate(kind, *size, **options)) == maze_text(maze)


@pytest.mark.parametrize("kind", KINDS)
def test_seeds_differ(kind):
    assert len({generate(kind, 21, 21, seed=seed).tiles.tobytes() for seed in range(5)}) == 5


@pytest.mark.parametrize("kind", ["depth-first", "prim"])
def test_without_loops_a_maze_is_a_tree(kind):
    assert passages(generate(kind, 6, 7, thin=True)) == 6 * 7 - 1
    assert passages(generate(kind, 6, 7, thin=True, loops=1)) == 5 * 7 + 6 * 6


def test_pits_spare_the_shortest_route():
    plain, dug = generate("prim", 15, 15), generate("prim", 15, 15, pits=1)
    assert survey(dug).route == survey(plain).route
    assert len(dug.find(Tile.FLOOR)) == survey(plain).shortest - 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "spiral"}, "choose depth-first, prim, rooms"),
        ({"rows": 5000}, "not 5000x9"),
        ({"loops": float("nan")}, "loops is a share"),
        ({"seed": -1}, "0 or more"),
    ],
)
def test_bad_requests(change, cause):
    with pytest.raises(McTermError, match=cause):
        generate(**{"kind": "prim", "rows": 9, "cols": 9} | change)
