import sys
from pathlib import Path

import numpy as np
import pytest


def test_with_no_name_it_never_replaces_a_picture(mcterm):
    Path("dyna.png").write_text("precious")
    assert mcterm("report dyna") == (0, "Wrote dyna-2.png\n", "")
    assert Path("dyna.png").read_text() == "precious"
    assert Path("dyna-2.png").read_bytes().startswith(b"\x89PNG")


def test_values_off_the_route_have_settled(mcterm):
    mcterm("report open4 --q q.npy")
    moves_left = np.add.outer([3, 2, 1, 0], [3, 2, 1, 0]).ravel()[:-1]
    np.testing.assert_array_equal(np.load("q.npy").max(axis=2).ravel()[:-1], -moves_left)


def test_a_saved_run_is_reported_as_it_stands(mcterm):
    mcterm("train rooms --episodes 40 --save r.run")
    mcterm("report r.run --q saved.npy")
    mcterm("report rooms --episodes 40 --q fresh.npy")
    np.testing.assert_array_equal(np.load("saved.npy"), np.load("fresh.npy"))


def test_no_route_is_drawn_and_said(mcterm):
    Path("m").write_text("S#G")
    status, out, err = mcterm("report m")
    assert (status, out, "no route" in err) == (1, "Wrote m.png\n", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dyna --q a.csv --history old.csv", "old.csv exists; add --force"),
        ("dyna --q a.csv --history ./a.csv", "named twice"),
        ("dyna --q a.csv -o a.pdf", ".png or .gif"),
        ("CartPole-v1 -o a.png -o a.gif", "no map to animate"),
    ],
)
def test_a_refusal_comes_before_any_work(line, cause, mcterm):
    Path("old.csv").touch()
    status, _, err = mcterm(f"report {line} --seconds 1000")
    assert (status, cause in err, list(Path().iterdir())) == (2, True, [Path("old.csv")])


def test_only_pictures_need_matplotlib(mcterm, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, err = mcterm("report dyna")
    assert (status, "pip install matplotlib" in err) == (2, True)
    assert mcterm("report dyna --q q.csv")[0] == 0


def test_a_link_to_itself_is_refused_in_a_line(mcterm):
    Path("loop.png").symlink_to("loop.png")
    status, _, err = mcterm("report open4 -o loop.png")
    assert (status, err.count("\n")) == (2, 1)
