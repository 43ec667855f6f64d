from dataclasses import replace
from pathlib import Path

import pytest

from mcterm.maze.answers import remember
from mcterm.maze.formats.legend import Legend, legend_text
from mcterm.maze.load import SymbolsInDoubt, load_maze
from mcterm.maze.model import Tile
from mcterm.maze.read import read_maze
from tests.maze.samples import picture


@pytest.fixture(autouse=True)
def answered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m").write_text("..*.\n...T\n")
    remember(load_maze("m", legend="wall=*,goal=T", start=(0, 1)))


def test_an_answer_is_used_and_announced(caplog):
    reading = load_maze("m")
    assert picture(reading.maze) == ".S#./...G"
    note = "read as you answered in the app: --legend 'wall=*,goal=T' --start 0,1"
    assert (reading.notes[-1], caplog.messages) == (note, [f"mcterm: m: {note}"])


def test_flags_come_first():
    assert picture(load_maze("m", start=(1, 0)).maze) == "..#./S..G"
    assert picture(load_maze("m", legend="start=*,goal=T").maze) == "..S./...G"
    with pytest.raises(SymbolsInDoubt):
        load_maze("m", legend="")


def test_it_outlasts_an_edit_but_not_other_symbols():
    Path("m").write_text("...T\n.*..\n")
    assert picture(load_maze("m").maze) == ".S.G/.#.."
    Path("m").write_text("S..G\n.*..\n")
    assert load_maze("m").maze.starts == [(0, 0)]


def test_it_can_be_forgotten():
    remember(replace(read_maze(b"SG"), path=Path("m")))
    with pytest.raises(SymbolsInDoubt):
        load_maze("m")


@pytest.mark.parametrize("text", ["", "[]", '{"legend": 3}', '{"start": ["a"], "file": 0}'])
def test_a_damaged_answer_is_passed_over(state_home, text):
    [note] = state_home.rglob("*.json")
    note.write_text(text)
    with pytest.raises(SymbolsInDoubt):
        load_maze("m")


def test_any_symbol_survives_being_written_as_a_legend():
    meanings = {",": Tile.WALL, " ": Tile.FLOOR, "=": Tile.PIT, "-1": Tile.EXIT, "'": Tile.GOAL}
    assert Legend(legend_text(meanings)).meanings(meanings) == meanings
