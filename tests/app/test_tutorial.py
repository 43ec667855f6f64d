"""The tutorial is read from its page, so the two cannot drift apart."""

import re
import shlex
from pathlib import Path

import pytest

from mcterm.cli.main import main
from tests.app.user import opened

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
WATCH, WRITE, CHECK, _ = PAGE.split("\n## ")[1:]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def commands(section):
    return [shlex.split(line) for line in re.findall(r"(?m)^\$ mcterm (.*)", section)]


async def follow(section, user):
    steps = re.findall(r"(?m)^\|( `.*?` | )\| (.*?) \|", section)
    assert steps
    for keys, text in steps:
        await user.press(keys.replace("`", "").replace("esc", "escape"))
        await user.waits_for(text)
    assert user.session.pace is None


async def test_watching_the_robot():
    [[world]] = commands(WATCH)
    async with opened(world, pace=None) as user:
        await follow(WATCH, user)
    assert Path("dyna.png").read_bytes().startswith(b"\x89PNG")


async def test_writing_an_agent():
    new, (world, _, agent) = commands(WRITE)
    assert main(new) == 0
    async with opened(world, pace=None, agent=agent) as user:
        await follow(WRITE, user)


def test_checking_it(capsys):
    new, [check] = commands(WRITE)[0], commands(CHECK)
    assert (main(new), main(check)) == (0, 0)
    right, wrong = re.findall(r"(?m)^[-+]( .*)", CHECK)
    file = Path("mine.py")
    file.write_text(file.read_text("utf-8").replace(right, wrong), "utf-8")
    assert main(check) == 1
    assert "expected" in capsys.readouterr().out
