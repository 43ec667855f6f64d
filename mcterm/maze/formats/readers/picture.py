"""A clean picture of a rectangular maze. Its colours are its symbols."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from mcterm.errors import McTermError
from mcterm.maze.formats import source
from mcterm.maze.formats.ends import border_gaps
from mcterm.maze.formats.legend import Legend
from mcterm.maze.formats.pictures import colours
from mcterm.maze.formats.pictures.colours import NAMES, RGB, Codes
from mcterm.maze.formats.pictures.lattice import Lattice, find_lattice
from mcterm.maze.formats.pictures.marks import Marks
from mcterm.maze.formats.pictures.outline import over_grid_lines
from mcterm.maze.formats.source import Found
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.model import Tile, wall_lines

# A hairline that falls between two pixels makes each only half as dark.
_WALL_FROM = 0.35
_PHOTOGRAPH = "this is a photograph or a scan; only a clean drawing of a maze can be read"
_NO_MAZE = "this picture shows no maze with square cells; it must be a drawing, not a photograph"


class _Trial(NamedTuple):
    """The picture as read with one colour for the wall and another for the floor."""

    floor: int
    wall: int
    lattice: Lattice
    # The picture without any grid lines.
    codes: Codes


def read_picture(data: bytes, legend: Legend) -> Found:
    codes = colours.load_codes(data)
    if colours.is_photograph(codes):
        raise McTermError(_PHOTOGRAPH)
    main = colours.main_colours(codes)
    pairs = list(permutations(main, 2))
    told = legend.meanings({name for pair in pairs for name in _names(*pair)})
    allowed = [pair for pair in pairs if _agrees(_names(*pair), told)] or pairs
    scored = [(_score(trial), trial) for trial in _trials(codes, allowed)]
    if scored and (best := max(scored, key=lambda each: each[0]))[0]:
        return _read(best[1], legend, walled=True)
    # With no outer wall, nothing shows which colour is the wall, so the user is asked.
    darker_walls = [pair for pair in permutations(main[:2], 2) if _is_darker(*pair)]
    for trial in _trials(codes, darker_walls, walled=False):
        if trial.lattice.corridor >= 4 or codes.size <= 128**2:
            return _read(trial, legend, walled=False)
    raise McTermError(_NO_MAZE)


def _names(floor: int, wall: int) -> tuple[str, str]:
    first, second = (NAMES[number] for number in colours.name_numbers()[[floor, wall]])
    if first != second:
        return first, second
    return ("light", "dark") if _is_darker(floor, wall) else ("dark", "light")


def _is_darker(floor: int, wall: int) -> bool:
    return bool(RGB[wall].sum() < RGB[floor].sum())


def _agrees(names: tuple[str, str], told: dict[str, Tile]) -> bool:
    return told.get(names[0]) != Tile.WALL and told.get(names[1], Tile.WALL) == Tile.WALL


def _trials(drawn: Codes, pairs: Sequence[tuple[int, ...]], *, walled: bool = True) -> list[_Trial]:
    trials = []
    for floor, wall in pairs:
        share, tinted = colours.blend(floor, wall)
        is_wall = (share > _WALL_FROM) & ~tinted
        sources = over_grid_lines(is_wall[drawn])
        codes = drawn[np.ix_(*sources)] if sources else drawn
        if lattice := find_lattice(is_wall[codes], walled=walled):
            # Look between the centres too, where a drawn solution leaves the floor bare.
            seen = [_at(codes, lattice, shift)[~lattice.solid] for shift in (0, 0.3)]
            is_floor = ((abs(share) < _WALL_FROM) & ~tinted)[np.concatenate(seen)]
            # With blocks of a pixel or two, only pure colours tell a maze from any other picture.
            is_blurred = (abs(share - 0.5) < 0.4) & ~tinted
            is_sharp = lattice.corridor >= 3 or is_blurred[_at(codes, lattice)].mean() < 0.01
            if is_sharp and is_floor.size and is_floor.mean() > 0.3:
                trials.append(_Trial(floor, wall, lattice, codes))
    return trials


def _at(codes: Codes, lattice: Lattice, shift: float = 0) -> Codes:
    """The pixel at each cell's centre, or `shift` of a corridor up and to the left of it."""
    ys, xs = ((each - shift * lattice.corridor).astype(int) for each in (lattice.ys, lattice.xs))
    return np.asarray(codes[np.ix_(ys, xs)])


def _score(trial: _Trial) -> float:
    """How much this looks like a maze, or 0 if it does not.

    Read inside out, with its margin for the outer wall, a maze is still a tidy lattice. But then
    its corridors do not all join, its walls are thick and it has no way in.
    """
    lattice = trial.lattice
    free = ~lattice.solid
    if lattice.walls is not None:
        across, upright = wall_lines(lattice.walls)
        free = np.zeros((2 * len(free) + 1, 2 * free.shape[1] + 1), bool)
        free[1::2, 1::2], free[::2, 1::2], free[1::2, ::2] = ~lattice.solid, ~across, ~upright
    sizes = np.bincount(ndimage.label(free)[0].ravel())[1:]
    joined = sizes.max() / sizes.sum()
    if (
        joined < (0.4 if _is_darker(trial.floor, trial.wall) else 0.7)
        or min(lattice.solid.shape) < 2
    ):
        return 0
    has_two_gaps = len(border_gaps(lattice.solid.astype(np.uint8), lattice.walls)) == 2
    signs = (
        (4, joined),
        (1, lattice.wall <= 1.3 * lattice.corridor),
        (1, lattice.rim <= 2 * lattice.wall + 1),
        (0.75, has_two_gaps),
        (0.5, _is_darker(trial.floor, trial.wall)),
    )
    return float(sum(weight * sign for weight, sign in signs))


def _read(trial: _Trial, legend: Legend, *, walled: bool) -> Found:
    lattice, codes = trial.lattice, trial.codes
    source.check_size(*lattice.solid.shape)
    floor, wall = _names(trial.floor, trial.wall)
    share, tinted = colours.blend(trial.floor, trial.wall)
    if min(lattice.ys[0], lattice.xs[0]) > lattice.corridor / 2 + lattice.rim + 1:
        # The page shows through the gaps in the outer wall.
        tinted &= ~colours.shades_of(codes[0, 0])
    marks = Marks(lattice, np.where(tinted, colours.name_numbers() + 1, 0).astype(np.uint8)[codes])

    painted = {floor: ~lattice.solid, wall: lattice.solid}
    if lattice.walls is None and lattice.corridor >= 4:
        painted["shaded"] = ((abs(share - 0.5) < 0.25) & ~tinted)[_at(codes, lattice)]
    # A mark may have the name of the wall's colour in another shade.
    own = {floor: f"{floor}-mark", wall: f"{wall}-mark"}
    painted |= {own.get(colour, colour): cells for colour, cells in marks.areas.items()}
    index = np.zeros(lattice.solid.shape, np.uint8)
    for number, cells in enumerate(painted.values()):
        index[cells] = number
    names = list(painted)
    for spot in marks.spots:
        index[tuple(np.transpose(spot.cells))] = len(names)
        names.append(own.get(spot.colour, spot.colour))

    ends, notes = marks.ends(), []
    usual = {floor: Tile.FLOOR, wall: Tile.WALL}
    if marks.areas and marks.is_solution(ends):
        usual |= {own.get(colour, colour): Tile.FLOOR for colour in marks.areas}
        notes.append("the coloured trail is a drawn solution, and is read as floor")
    roles = dict(zip((Tile.START, Tile.GOAL), ends, strict=False))
    usual |= {own.get(end.colour, end.colour): tile for tile, end in roles.items() if end.colour}
    found = SymbolGrid(index, names).read("picture", usual, legend, () if walled else (floor, wall))
    for tile, end in roles.items():
        if not end.colour and tile not in found.tiles:
            found.tiles[tuple(np.transpose(end.cells))] = tile
            notes.append(f"the {tile.noun} is a gap in the outer wall, or the end of a trail")
    found.walls, found.notes = lattice.walls, found.notes + notes
    return found
