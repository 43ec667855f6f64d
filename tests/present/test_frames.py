import sys

import numpy as np
import pytest

import mcterm
from mcterm.present.frames import Film, image_lines, text_lines
from tests.world.environments import Corridor, opened
from tests.world.making import TAXI


def test_the_optimal_taxi_delivers_its_passenger():
    task = mcterm.open_run(TAXI).task
    assert task.world.environment.render_modes == ("ansi", "rgb_array")
    film = Film(task.world, task.referee.policy, "ansi", seed=0)
    film.advance(200)
    assert (film.is_over, film.reward) == (True, 21 - film.moves)
    assert film.frame()[-1].plain.strip() == "(Dropoff)"


def test_colours_are_kept_and_no_escape_gets_through():
    link, title = "\x1b]8;;https://example.com\x1b\\here\x1b]8;;\x1b\\", "\x1b]0;title\x07"
    first, *rest = text_lines(f"\x1b[2J\x1b[31;5m[b]red\x1b[0m\r\n{link}\n{title}\x9b2J\x08")
    assert (first.plain, str(first.spans[0].style)) == ("[b]red", "color(1)")
    assert all(line.plain.isprintable() for line in rest)
    assert not any(span.style.link for line in rest for span in line.spans)


def test_a_frame_that_is_printed_is_caught(capsys):
    env = Corridor()
    env.render = lambda: print("@...G")
    assert Film(opened(env), [], "ansi", 0).frame()[0].plain == "@...G"
    assert capsys.readouterr().out == ""


def test_an_image_keeps_its_shape_and_colours():
    image = np.zeros((20, 40, 3), np.uint8)
    image[:5, :, 0] = 255
    lines = image_lines(image, 8, 50, in_colour=True)
    assert [line.plain for line in lines] == ["▀" * 8, " " * 8]
    assert str(lines[0].spans[0].style) == "rgb(255,0,0) on rgb(0,0,0)"
    assert image_lines(image, 16, 50, in_colour=False)[0].plain == "@" * 16


@pytest.mark.slow
def test_the_pole_is_drawn_without_its_blank_margins():
    rows, cols, _ = Film(opened("CartPole-v1"), [], "rgb_array", 0).frame().shape
    assert (rows, cols) == (200, 600)


def test_a_missing_pygame_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(mcterm.McTermError, match="pip install pygame-ce"):
        Film(opened("CartPole-v1"), [], "rgb_array", 0).frame()
