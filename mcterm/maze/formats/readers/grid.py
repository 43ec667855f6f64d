"""Grids with one symbol a cell: block mazes, digit matrices, FrozenLake and Pacman."""

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.formats import alphabet, source
from mcterm.maze.formats.legend import Legend, Meanings
from mcterm.maze.formats.readers.polarity import zero_may_be_wall
from mcterm.maze.formats.readers.regions import joins_ends, regions
from mcterm.maze.formats.readers.wall_bits import read_wall_bits
from mcterm.maze.formats.source import Found, Line, filled
from mcterm.maze.formats.symbols import SymbolGrid
from mcterm.maze.formats.unwrap.rows import TextGrid, no_grid
from mcterm.maze.model import Tile


def read_grid(lines: list[Line], legend: Legend, *, exact: bool = False) -> Found:
    """With `exact`, the file is known to be ours, so its symbols need no judging."""
    text = TextGrid(lines, legend.characters, exact=exact)
    if exact:
        found = text.cells.read("block", alphabet.OURS, legend)
    else:
        found = read_symbols(text.cells, legend, text.missing)
    found.aside = text.aside
    marked = {Tile.START, Tile.GOAL} <= {symbol.tile for symbol in found.symbols}
    if found.doubt and text.wordy and not text.separator and len(found.tiles) < 3:
        raise no_grid(filled(lines)[0])
    if len(text.aside) > 1 and min(found.tiles.shape) < 3 and not (marked or exact):
        raise no_grid(text.aside[0])

    told = legend.meanings(text.cells.counts)
    plain = all(s.text in (" ", s.tile.symbol) for s in found.symbols)
    found.ours = found.format == "block" and plain and not (told or text.spaced or text.separator)
    if found.ours:
        found.notes.clear()
    if text.doubled:
        found.notes.append("each cell is two characters wide")
    if text.missing.any():
        found.tiles[text.missing] = told.get(" ", Tile.WALL)
        found.notes.append("rows differ in length; the missing cells are filled in")
        if " " not in told and (found.format == "digits" or not _sealed(text.missing, found.tiles)):
            found.question(" ", f"{text.uneven()}; mend it, or say what the blank cells are")
    if text.ruler_doubt:
        found.question("2", text.ruler_doubt)
    if any(text.blank_sides) and marked and found.numbers is None:
        _keep_blank_sides(found, text.blank_sides)
    return found


def _keep_blank_sides(found: Found, sides: tuple[int, int]) -> None:
    """Spaces beside the grid are a margin, unless the only route runs through them."""
    wider = np.pad(found.tiles, ((0, 0), sides), constant_values=Tile.FLOOR)
    without, within = (
        joins_ends(regions(~np.isin(tiles, (Tile.WALL, Tile.PIT, Tile.CLIFF))), tiles)
        for tiles in (found.tiles, wider)
    )
    if within and not without:
        found.tiles = wider
        found.notes.append("the spaces at the sides are floor, since the route needs them")


def read_symbols(
    grid: SymbolGrid, legend: Legend, missing: NDArray[np.bool_] | None = None
) -> Found:
    """`missing` is where short rows were filled out with blanks, which are then wall."""
    if not legend.entries and (found := read_wall_bits(grid)):
        return found
    counts, filling = dict(grid.counts), {}
    if missing is not None and counts.get(" ") == np.count_nonzero(missing):
        del counts[" "]
        filling[" "] = Tile.WALL
    if payoffs := alphabet.payoffs(counts, grid.numbers):
        found = grid.read("payoffs", payoffs | filling, legend)
        found.notes.append("each number but 0 is an exit that pays that much")
        return found
    family, usual = alphabet.choose(counts)
    usual = usual | filling
    if family == "digits":
        return _read_digits(grid, usual, legend)
    if family == "block":
        usual = _judge_border(grid, usual)
    found = grid.read(family, usual, legend, alphabet.contested(counts, usual, legend))
    if family == "pacman":
        found.notes += _pacman_notes(found)
    return found


def _read_digits(grid: SymbolGrid, usual: Meanings, legend: Legend) -> Found:
    zero = " " if usual.get(" ") == Tile.FLOOR and "0" not in grid.counts else "0"
    told = legend.meanings(grid.counts)
    if told.get(zero) == Tile.WALL:
        usual = usual | {"1": Tile.FLOOR}
    elif told.get("1") == Tile.FLOOR and Tile.WALL not in told.values():
        usual = usual | {zero: Tile.WALL}
    found = grid.read("digits", usual, legend, alphabet.contested(grid.counts, usual, legend))
    if not told.keys() & {zero, "1"}:
        zeros, ones = grid.where([zero]), grid.where(["1"])
        if zero_may_be_wall(found.tiles, zeros, ones, list(legend.ends.values())):
            doubt = f"cannot tell whether {zero.strip() or 'a blank'} or 1 is the wall"
            found.question((zero, "1"), found.doubt or f"{grid.place(0, 0)}: {doubt}")
    ends = [s for s in found.symbols if s.tile == Tile.GOAL or s.text in "Cc"]
    if grid.counts.keys() & set("RrGgCc") and sum(symbol.cells for symbol in ends) > 1:
        found.notes.append("PointMaze picks one G or C for each episode; here any G ends it")
    return found


def _judge_border(grid: SymbolGrid, usual: Meanings) -> Meanings:
    """Lines that frame the grid are wall. A tile of ours that frames it may be serving as one."""
    if min(grid.index.shape) < 3:
        return usual
    ring = source.ring(grid.index.shape)
    border = SymbolGrid(grid.index[ring], grid.symbols).counts
    if "|" in border and border["|"] == grid.counts["|"]:
        return usual | {s: Tile.WALL for s in "|+-=" if border.get(s) == grid.counts.get(s)}
    symbol = max(border, key=lambda symbol: border[symbol])
    walled = any(usual.get(each) == Tile.WALL for each in grid.counts)
    if walled or symbol == " " or border[symbol] < 0.75 * ring.sum():
        return usual
    # A rim of floor is usual, unless spaces are the floor inside it.
    if usual.get(symbol) == Tile.FLOOR and " " not in grid.counts:
        return usual
    return {each: tile for each, tile in usual.items() if each != symbol}


def _pacman_notes(found: Found) -> list[str]:
    notes = []
    if any(s.text in "oG1234" and s.tile == Tile.FLOOR for s in found.symbols):
        notes.append("ghosts and capsules are read as floor")
    if np.count_nonzero(found.tiles == Tile.GOAL) > 1:
        notes.append("Pacman must eat every dot; here the first dot reached ends the episode")
    return notes


def _sealed(missing: NDArray[np.bool_], tiles: NDArray[np.uint8]) -> bool:
    """Whether no missing cell touches an open one, so that it cannot matter what they hold."""
    near = np.pad(missing, 1)
    touched = near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
    return bool((tiles[touched] == Tile.WALL).all())
