"""The commands of docs/textbook.md, against published values."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mcterm
from mcterm.present import result_pictures

pytestmark = pytest.mark.slow
PAGE = (Path(__file__).parents[2] / "docs/textbook.md").read_text("utf-8")


def command(part):
    (found,) = [line for line in re.findall(r"mcterm ([^`\n]+)", PAGE) if part in line]
    return found


def is_a_picture(name):
    return len(Image.open(name).getcolors(2**24)) > 200


def test_figure_5_1(as_json):
    few, many = as_json(command("figure-5.1"))[1]["results"]
    assert (few["episodes"], many["episodes"]) == (10_000, 500_000)
    assert many["exact"][13][2][1] == pytest.approx(-0.27726, abs=1e-4)
    errors = [np.array(r["values"], float) - np.array(r["exact"], float) for r in (few, many)]
    (hard, soft), (later, _) = (abs(e[12:21, 1:, :2]).mean(axis=(0, 1)) for e in errors)
    assert later < 0.02 < hard < soft
    assert is_a_picture("figure-5.1.png")


def test_figure_5_2(mcterm):
    assert mcterm(f"{command('figure-5.2')} --q q.npy")[0] == 0
    sticks = np.load("q.npy")[:, 1:].argmax(axis=-1) == 0
    published = [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, *[18] * 7, 19, 19]]
    for ace, lowest in enumerate(published):
        assert (sticks[12:, :, ace] == (np.arange(12, 22)[:, None] >= lowest)).all()
    assert is_a_picture("figure-5.2.png")


def test_figure_5_3(as_json):
    results = as_json(command("figure-5.3"))[1]["results"]
    assert results[0]["exact_start_value"] == pytest.approx(-0.27726, abs=1e-4)
    ordinary, weighted = (np.array(each["squared_error"]["value"]) for each in results)
    assert results[0]["squared_error"]["episodes"][-1] == 10_000
    assert weighted.max() < 0.7 < 2 < ordinary[0]
    assert max(ordinary[-1], weighted[-1]) < 0.002
    assert is_a_picture("figure-5.3.png")


def test_example_6_6(as_json):
    sarsa, q_learning = as_json(command("example-6.6"))[1]["results"]
    late = [np.mean(each["curves"]["reward"]["value"][300:]) for each in (sarsa, q_learning)]
    # The book's curves level off near -25 and -50.
    assert late == pytest.approx([-25, -50], abs=4)
    assert (sarsa["solved"]["value"], q_learning["solved"]["value"]) == (0, 1)
    assert is_a_picture("example-6.6.png")


def test_example_3_5(as_json):
    found = as_json(f"{command('predict jumps')} --episodes 20k")[1]
    assert found["exact"][0] == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)
    assert found["values"][0] == pytest.approx(found["exact"][0], abs=0.15)


def test_example_6_2(as_json):
    Path("walk").write_text("H..S..G")
    found = as_json(command("--pit-reward 0").replace(" - ", " walk --episodes 20k "))[1]
    assert found["values"][0][1:6] == pytest.approx(np.arange(1, 6) / 6, abs=0.02)


def test_example_8_1(as_json):
    results = as_json(command("dyna-q"))[1]["results"]
    none, five, fifty = (np.array(each["curves"]["length"]["value"]) for each in results)
    # In the book, the three take about 25, 5 and 3 episodes to come near the best route.
    assert fifty[2] < 25 and five[2] > 25 > five[7] and none[15] > 25 > none[40]


def test_the_picture_of_example_3_5_has_the_values_of_its_jumps(monkeypatch, tmp_path):
    sheets = []
    monkeypatch.setattr(result_pictures, "_png", lambda sheet: sheets.append(sheet) or b"")
    mcterm.predict("jumps", episodes=10).export(tmp_path / "jumps.png")
    texts = sheets[0].axes[1].texts
    assert {"8.79", "5.32", "A", "B"} <= {text.get_text() for text in texts}
    assert len({text.get_position() for text in texts}) == len(texts)
