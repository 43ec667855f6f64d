"""Whatever is pressed, in whatever order, the app stays open and the worker goes on."""

import asyncio
import random

import pytest
from textual import events

from tests.app.user import opened

pytestmark = pytest.mark.slow

KEYS = [*"emtdvxcugilrzyosnfwakp123", "space", "question_mark", "up", "down", "left", "right"]
KEYS += ["escape"] * 8 + ["enter"] * 3


@pytest.mark.parametrize("world", ["dyna", "keys", "Blackjack-v1", None])
@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_do_not_end_the_app(tmp_path, monkeypatch, world, seed):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(f"{world} {seed}")
    async with opened(world, pace=300) as user:
        for key in chance.choices(KEYS, k=80):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await asyncio.sleep(chance.choice([0, 0, 0.01, 0.05]))
        await user.waits_until(lambda: user.app.typeahead.is_idle)
        assert user.app.return_code is None
        assert not (user.workspace and user.session.failure)
