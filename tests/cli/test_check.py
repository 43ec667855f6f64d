import json
from pathlib import Path

import pytest

from mcterm.cli.main import main
from mcterm.run.source import open_source
from mcterm.storage.runfile import Header, write_run


def test_it_says_how_the_file_was_read_and_draws_it(capsys):
    Path("m.txt").write_text("Level one\nA.#\n#.B\n")
    assert main(["check", "m.txt"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "m.txt",
        "  format    block",
        "            legend: floor '.', wall '#', start 'A', goal 'B'",
        "            not part of the maze: line 1 'Level one'",
        "  size      2 rows, 3 columns",
        "  start     0,0",
        "  goal      1,2",
        "  shortest  3 moves",
        "",
        "S ↓ ██",
        "██→ G",
    ]


def test_json_has_a_line_for_each_file_and_the_status_is_the_worst(capsys):
    Path("blocked").write_text("S#G")
    assert main(["check", "--json", "gone", "blocked", "dyna"]) == 2
    gone, blocked, dyna = map(json.loads, capsys.readouterr().out.splitlines())
    assert gone == {"world": "gone", "error": "gone: no such file or bundled maze"}
    assert (blocked["shortest"], blocked["problems"]) == (None, ["no route from a start to a goal"])
    expected = {"rows": 6, "cols": 9, "starts": [[2, 0]], "goals": [[0, 8]], "shortest": 14}
    assert dyna.items() >= expected.items()


def test_missing_ends_can_be_given(capsys):
    Path("m").write_text("..#\n...\n")
    assert main(["check", "m"]) == 1
    assert "give --start ROW,COL" in capsys.readouterr().out
    assert main(["check", "m", "--start", "0,0", "--goal", "1,2"]) == 0
    assert "shortest  3 moves" in capsys.readouterr().out


def test_a_doubt_is_one_line_and_the_legend_settles_it(capsys):
    Path("m").write_text("#S*G#\n")
    assert main(["check", "m"]) == 2
    assert capsys.readouterr() == (
        "",
        "mcterm: m: line 1, column 3: cannot tell what '*' means. "
        "Its symbols are '#' x2 wall, '*' x1 ?, 'G' x1 goal, 'S' x1 start; "
        "open it in the app to choose, or give --legend '?=*' with each ? changed to "
        "floor, wall, start, goal, pit, cliff, mud, guard, exit, bonus, key or door\n",
    )
    assert main(["check", "m", "--legend", "floor=*"]) == 0


def test_a_title_cannot_drive_the_terminal(capsys):
    Path("m").write_text("; title: \x1b[2J\nS.G\n")
    assert main(["check", "m"]) == 0
    assert capsys.readouterr().out.startswith("m: \\x1b[2J\n")


def test_a_large_maze_is_not_drawn(capsys):
    Path("m").write_text("S" + "." * 300 + "G")
    assert main(["check", "m"]) == 0
    assert "Too large to draw" in capsys.readouterr().out


def test_the_route_follows_the_rules_of_the_world(capsys):
    Path("m").write_text("#######\n#S.M.G#\n#######\n")
    assert main(["check", "m"]) == 1
    assert "no route from a start to a goal that avoids the guards" in capsys.readouterr().out


def test_the_rules_of_format_2_are_described(capsys):
    Path("m").write_text("; mcterm maze 2\n; textbook_exits: on\na S A +5\n")
    assert main(["check", "m"]) == 0
    out = capsys.readouterr().out
    assert "textbook_exits  on" in out
    assert "Key a opens door A." in out


@pytest.mark.parametrize("world", ["dyna", "os_trap:Thing-v0"])
def test_a_saved_run_is_described_and_nothing_is_imported(world, capsys, monkeypatch):
    Path("os_trap.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(".")
    source = open_source(world)
    header = Header(source, source.settings({"seed": 7}), "x", episodes=1200, steps=34_000)
    write_run(Path("a.run"), header, {})
    assert main(["check", "a.run"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert f"format saved run world {world} settings --seed" in out
    assert "1,200 episodes, 34,000 steps" in out
    main(["check", "a.run", "--json"])
    fields = json.loads(capsys.readouterr().out)
    assert (fields["format"], fields["run"]["settings"]) == ("run", {"seed": 7})
    assert fields["shortest"] == (14 if world == "dyna" else None)
