import pytest
from textual import events

from tests.app.user import opened

pytestmark = pytest.mark.slow


def burst(user, keys):
    for key in keys.split():
        user.app.post_message(events.Key(key, key if len(key) == 1 else None))


@pytest.mark.parametrize(
    ("keys", "written"),
    [
        ("x v enter", "open4-q.csv"),
        ("x r ctrl+e ctrl+u a . r u n enter", "a.run"),
        ("m right space ctrl+s a enter", "open4.txt"),
        ("m right space m k q s a enter", "open4.txt"),
    ],
)
async def test_keys_reach_a_second_and_a_third_dialog(tmp_path, monkeypatch, keys, written):
    monkeypatch.chdir(tmp_path)
    async with opened("open4") as user:
        burst(user, keys)
        await user.waits_until((tmp_path / written).exists)


async def test_keys_reach_a_dialog_that_waits_for_the_worker():
    async with opened("contest", preset="classic") as user:
        await user.waits_until(lambda: user.session.findings)
        identity = user.run.identity
        burst(user, "d enter")
        await user.waits_until(lambda: user.run.identity != identity)
