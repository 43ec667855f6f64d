import csv
from pathlib import Path

import pytest

LINE = "compare dyna --preset auto,classic --step-reward -1,-2 --seeds 3 --steps 20k"


@pytest.mark.slow
def test_the_table_csv_and_json_agree(mcterm, as_json):
    status, found = as_json(LINE)
    rows = list(csv.DictReader(mcterm(f"{LINE} --csv")[1].splitlines()))
    heading, _, *lines = mcterm(LINE)[1].splitlines()
    assert (status, heading) == (0, "dyna: 3 seeds each, up to 20k steps, with 95% intervals")
    assert [result["solved"]["value"] for result in found["results"]] == [1, 1, 0, 0]
    for result, row, line in zip(found["results"], rows, lines, strict=True):
        assert result["values"] == {
            "preset": row["preset"],
            "step_reward": float(row["step_reward"]),
        }
        assert row["steps"] == str(result["steps"]["value"] or "")
        assert float(row["error_high"]) == pytest.approx(result["error"]["high"])
        assert line.startswith(f"  {result['label']} ")
        assert ("100% (44–100%)" if row["steps"] else "0% (0–56%)") in line


CURVES = "compare open4 --update sarsa,q-learning --episodes 20 --seeds 2"


def test_curves_as_a_chart_csv_and_json(mcterm, as_json):
    text = mcterm(f"{CURVES} -o curves.csv")[1]
    assert all(words in text for words in ("Episode length", "20 episodes", "xx update q-learning"))
    assert "\x1b" not in text
    assert Path("curves.csv").read_text() == mcterm(f"{CURVES} --csv")[1]
    rows = list(csv.DictReader(Path("curves.csv").read_text().splitlines()))
    assert [(row["update"], row["episode"]) for row in rows[19:21]] == [
        ("sarsa", "20"),
        ("q-learning", "1"),
    ]
    lengths = as_json(CURVES)[1]["results"][1]["curves"]["length"]["value"]
    assert [float(row["length"]) for row in rows[20:]] == lengths


@pytest.mark.parametrize(
    ("name", "cause"), [("kept.csv", "add --force"), ("a.pdf", ".png or .csv")]
)
def test_a_file_that_cannot_be_written_is_refused_before_the_work(mcterm, name, cause):
    Path("kept.csv").write_text("mine")
    status, _, errors = mcterm(f"compare contest --seeds 30000 -o {name}")
    assert (status, cause in errors, Path("kept.csv").read_text()) == (2, True, "mine")


@pytest.mark.slow
def test_an_agent_s_file_name_is_no_formula(mcterm):
    mcterm("agent new =mine.py")
    rows = mcterm("compare open4 --agent =mine.py --seeds 2 --steps 500 --csv")[1].splitlines()
    assert [row.split(",")[:2] for row in rows] == [
        ["agent", "preset"],
        ["./=mine.py", ""],
        ["", "auto"],
        ["", "textbook"],
    ]


def test_no_route(mcterm):
    Path("m").write_text("S#G")
    assert mcterm("compare m")[:2] == (1, "m has no route from a start to a goal\n")
