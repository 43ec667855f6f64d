"""The tutorial is read from its page, so the two cannot drift apart."""

import re
import shlex
from pathlib import Path

from mcterm.cli.main import main
from tests.app.user import opened

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
IN_THE_APP, *HEADLESS = (shlex.split(line) for line in re.findall(r"(?m)^\$ mcterm (.*)", PAGE))


async def test_the_walk_in_the_app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world, _, preset = IN_THE_APP
    steps = re.findall(r"(?m)^\| (`.*?`) \| (.*?) \|", PAGE)
    async with opened(world, pace=None, preset=preset) as user:
        for keys, text in steps:
            await user.press(keys.replace("`", "").replace("esc", "escape"))
            await user.waits_for(text)
    assert (tmp_path / "contest.png").read_bytes().startswith(b"\x89PNG")


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert [main(words) for words in HEADLESS] == [0, 0, 0]
    printed = capsys.readouterr().out
    assert "The goal is never reached" in printed
    assert re.search(r"auto +100%", printed) and re.search(r"classic +0%", printed)
    assert (tmp_path / "solved.png").read_bytes().startswith(b"\x89PNG")
