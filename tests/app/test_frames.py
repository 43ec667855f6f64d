import re

import pytest

from tests.app.user import opened
from tests.world.making import TAXI

pytestmark = pytest.mark.slow


async def test_the_taxi_drives_in_its_own_frames(monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")  # a poor terminal gets the picture in ASCII
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    async with opened(TAXI) as user:
        await user.press("e")
        await user.waits_for("|R: | : :G|")
        await user.waits_until(lambda: re.search(r"episode \d+: [2-9]\d* moves", user.sees))
        await user.press("E")
        await user.waits_for("▀")
        await user.press("escape")
        await user.waits_until(lambda: "moves, reward" not in user.sees)


async def test_a_grid_replays_on_its_map_and_offers_its_frames():
    async with opened("FrozenLake-v1", starts="start") as user:
        await user.press("e")
        assert "FHFH" not in user.sees
        await user.press("E")
        await user.waits_for("HFFG")
