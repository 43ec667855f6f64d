import pyte
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.color import ColorSystem
from rich.style import Style

from mcterm.terminal.cells import cells_of
from mcterm.terminal.shadow import Shadow


def cells(text, style=""):
    return cells_of(text, Style.parse(style), ColorSystem.TRUECOLOR)


def cleared(width, height, erases=True):
    shadow = Shadow(erases=erases)
    shadow.resize(width, height)
    shadow.take()
    return shadow


def test_only_changed_cells_and_changed_parts_of_the_style_are_sent():
    shadow = cleared(10, 2)
    shadow.put(0, 1, cells("abcdef", "red on blue"))
    assert shadow.take() == "\x1b[2;1H\x1b[31;44mabcdef\x1b[m"
    shadow.put(0, 1, cells("aXcd", "red on blue") + cells("e", "green on blue"))
    assert shadow.take() == "\x1b[2;2H\x1b[31;44mX\x1b[2C\x1b[32me\x1b[m"


def test_a_change_that_is_undone_before_it_goes_costs_nothing():
    shadow = cleared(10, 1)
    shadow.put(0, 0, cells("abc"))
    shadow.put(0, 0, cells("   ", "red"))
    assert shadow.take() == ""
    assert not shadow.behind


def test_long_blanks_are_erased_only_where_erasing_keeps_the_background():
    for erases, sent in ((True, "\x1b[30X"), (False, " " * 30)):
        shadow = cleared(40, 1, erases)
        shadow.put(0, 0, cells(" " * 30, "on blue"))
        assert shadow.take() == f"\x1b[1;1H\x1b[44m{sent}\x1b[m"


def test_wide_combining_and_control_characters():
    assert [cell[0] for cell in cells("迷e\u0301\x1b\x07x")] == ["迷", "", "e\u0301", "x"]


def busy_screen():
    shadow = cleared(60, 20)
    for y in range(20):
        shadow.put(0, y, cells("#" * 50))
    shadow.put(50, 19, cells("key"))
    return shadow


def test_a_small_change_overtakes_a_large_one():
    assert "key" not in busy_screen().take(100)
    sent = busy_screen().take(100, small_first=True)
    assert sent.startswith("\x1b[20;51Hkey")
    assert sent.count("#") == 100


def test_words_overtake_a_picture_in_the_same_columns():
    shadow = cleared(50, 20)
    for y in range(19):
        shadow.put(0, y, cells("#" * 50))
    shadow.put(0, 19, cells("legend".ljust(50)))
    assert shadow.take(1, small_first=True) == "\x1b[20;1Hlegend\x1b[m"


def test_spare_bytes_go_only_to_changes_that_they_finish():
    assert busy_screen().take(-10, spare=200, small_first=True) == "\x1b[20;51Hkey\x1b[m"


def test_lines_that_keep_changing_take_turns():
    shadow, sent = cleared(5, 3), []
    for letter in "abcd":
        for y in range(3):
            shadow.put(0, y, cells(letter))
        sent.append(shadow.take(1))
    assert sent == [f"\x1b[{y};1H{c}\x1b[m" for y, c in zip("1231", "abcd", strict=True)]


STYLES = {
    "": ("default", "default", False),
    "bold red": ("red", "default", True),
    "#102030 on blue": ("102030", "blue", False),
    "green on #405060": ("green", "405060", False),
}
RUNS = st.tuples(
    st.sampled_from(["a", "word", "▄", " ", "迷", " " * 12]), st.sampled_from(list(STYLES))
)
STEPS = st.tuples(st.integers(0, 2), st.lists(RUNS, max_size=5), st.integers(-5, 40), st.booleans())


@settings(derandomize=True, deadline=None)
@given(st.lists(STEPS, max_size=12), st.booleans())
def test_the_terminal_ends_with_the_last_picture_whatever_the_slices(steps, erases):
    shadow, screen, last = cleared(60, 3, erases), pyte.Screen(60, 3), {}
    stream = pyte.Stream(screen)
    for y, runs, budget, small_first in steps:
        last[y] = [*runs, (" " * 60, "")]
        line = [cell for run in last[y] for cell in cells(*run)]
        shadow.put(0, y, line[:25])
        shadow.put(25, y, line[25:])
        stream.feed(shadow.take(budget, small_first=small_first))
    stream.feed(shadow.take())

    for y, runs in last.items():
        x = 0
        for char, style in [(char, style) for text, style in runs for char in text]:
            if x < 60:
                shown, (colour, ground, bold) = screen.buffer[y][x], STYLES[style]
                assert (shown.data, shown.bg, shown.bold) == (char, ground, bold)
                assert char == " " or shown.fg == colour
            x += 2 if char == "迷" else 1
