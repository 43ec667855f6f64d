import numpy as np

from mcterm.present.text_chart import Line, text_chart

X = np.arange(1.0, 21)


def plain(rows):
    return ["".join(text for text, _ in row) for row in rows]


def test_two_lines_keep_their_own_styles_and_heights():
    rows = text_chart([Line(X, X * 0 + 5, "a"), Line(X, X * 0, "b")], 27, 4, log_x=False)
    assert rows[0] == [("     5│", "faint"), ("⠉" * 20, "a")]
    assert rows[2] == [("     0│", "faint"), ("⣀" * 20, "b")]
    assert plain(rows)[3] == "       1           20 steps"


def test_a_band_the_optimum_and_a_mark():
    line = Line(X, X * 0 + 5, band=(X * 0 + 2.5, X * 0 + 7.5), symbol="o")
    rows = text_chart([line], 12, 6, log_x=False, best=10, marks=[20], limits=(0, 10))
    assert [row[7:] for row in plain(rows)[:5]] == ["╌╌╌╌┊", "░░░░┊", "ooooo", "░░░░┊", "    ┊"]


def test_values_beyond_the_limits_are_left_out():
    assert plain(text_chart([Line(X, X * 0 - 50)], 12, 3, limits=(0, 1)))[1] == "     0│     "


def test_nothing_is_drawn_without_values():
    assert text_chart([Line(X, X * np.nan)], 40, 5) == text_chart([], 40, 5) == []


def test_lines_that_run_together_are_both_seen():
    rows = text_chart([Line(X, X * 0, symbol="o"), Line(X, X * 0, symbol="x")], 13, 2)
    assert plain(rows)[0].endswith("│oxoxox")
