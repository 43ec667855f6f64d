import csv
from pathlib import Path

import pytest

LINE = "compare dyna --preset auto,classic --step-reward -1,-2 --seeds 3 --steps 20k"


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


def test_no_route(mcterm):
    Path("m").write_text("S#G")
    assert mcterm("compare m")[:2] == (1, "m has no route from a start to a goal\n")
