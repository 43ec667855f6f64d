import io
import os
import pickle
import random
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from mcterm.api import open_run
from mcterm.cli.main import main
from mcterm.errors import McTermError
from mcterm.storage.saving import load_run
from tests.saving.tools import everything, members_of, npy, pack, with_header, with_tables


@pytest.fixture
def saved(tmp_path):
    def save(world="dyna", episodes=102, **options):
        open_run(world, **options).train(episodes).save(tmp_path / "a.run")
        return tmp_path / "a.run"

    return save


def refusal(path):
    with pytest.raises(McTermError) as caught:
        load_run(path)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value).removeprefix(f"{path}: ")


def test_a_file_cut_anywhere_is_refused(saved):
    path = saved()
    for size in reversed([*range(4, 60), *range(60, path.stat().st_size, 97)]):
        os.truncate(path, size)
        assert refusal(path) == "this saved run is damaged or cut short"


def test_a_flipped_bit_is_refused_unless_it_changes_nothing(saved):
    path, dice = saved(), random.Random(0)
    data, truth, refused = path.read_bytes(), everything(load_run(path)), 0
    for _ in range(300):
        damaged = bytearray(data)
        damaged[dice.randrange(-dice.choice([1500, len(data)]), 0)] ^= 1 << dice.randrange(8)
        path.write_bytes(damaged)
        try:
            assert everything(load_run(path)) == truth
        except McTermError:
            refused += 1
    assert refused > 150


def test_foreign_files(tmp_path):
    path = tmp_path / "a.run"
    assert refusal(path) == "No such file or directory"
    assert refusal(tmp_path) == "this is not a saved run"
    for data in (b"", b"S.G\n", pickle.dumps({"q": 1})):
        path.write_bytes(data)
        assert refusal(path) == "this is not a saved run"
    for members in ({"q.npy": npy(np.zeros(3))}, {"run.json": b'{"format": "other"}'}):
        assert refusal(pack(path, members)) == "this is a zip file, but not a saved run"
    os.mkfifo(tmp_path / "pipe")
    assert refusal(tmp_path / "pipe") == "this is not a saved run"


def test_a_newer_format_is_named_whatever_else_it_holds(tmp_path):
    path = pack(tmp_path / "a.run", {"run.json": b'{"format": "mcterm run", "version": 3}'})
    assert refusal(path) == "it was saved by a newer mcterm, in format 3; this one reads up to 2"


def test_an_edit_with_a_zip_tool_is_noticed(saved):
    path = saved()
    members = members_of(path)
    for edit in ({"maze.txt": b"S.G\n"}, {"q.npy": npy(np.ones(3))}, {"extra.py": b""}):
        pack(path, members | edit, reseal=False)
        assert refusal(path) == "it has been altered since it was saved"
    assert load_run(pack(path, members)).episodes == 102


def test_oversized_files_and_bombs(saved):
    path = saved()
    members = members_of(path)
    pack(path, members | {"q.npy": bytes(10**7)}, compression=zipfile.ZIP_DEFLATED)
    assert "compression" in refusal(path)

    assert refusal(pack(path, members | {"run.json": b" " * 2**21})) == "its run.json is too large"
    assert "damaged" in refusal(pack(path, members | {"run.json": b"[" * 10**6}))
    assert "not a saved run" in refusal(pack(path, members | {f"{n}": b"" for n in range(2000)}))

    boast = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(boast, header)
    assert "damaged" in refusal(pack(path, members | {"q.npy": boast.getvalue()}))

    with zipfile.ZipFile(pack(path, members), "a") as archive:  # Members that share their bytes.
        archive.filelist += [archive.getinfo("q.npy")] * 30
        archive.comment = b""
    assert "damaged" in refusal(path)

    os.truncate(path, 2**31 + 1)
    assert refusal(path) == "it is too large for a saved run, at over 2 GB"


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickled_table_is_not_unpickled(saved, tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")])
    assert "damaged" in refusal(with_tables(saved(), lambda tables: tables.update(q=trap)))
    assert not (tmp_path / "sprung").exists()


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """A module that registers an environment."""
    entry = "gymnasium.envs.toy_text:FrozenLakeEnv"
    code = f"import gymnasium\ngymnasium.register('Pond-v0', {entry!r})\n"
    (tmp_path / "pond.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("pond", None)
    gym.registry.pop("Pond-v0", None)


@pytest.mark.parametrize("world", ["pond:Pond-v0", "pond:FrozenLake-v1"])
@pytest.mark.parametrize("command", [(), ("train",), ("predict",), ("compare",), ("watch",)])
def test_no_command_imports_the_module_that_a_run_names(saved, plugin, capsys, command, world):
    path = with_header(saved("FrozenLake-v1", 0), world=world)
    assert main([*command, str(path)]) == 2
    assert "opening a run imports nothing" in capsys.readouterr().err
    assert "pond" not in sys.modules


def test_the_user_may_name_the_module(saved, plugin, monkeypatch):
    path = saved("pond:Pond-v0")
    assert load_run(path).episodes == 102
    del sys.modules["pond"], gym.registry["Pond-v0"]
    monkeypatch.setenv("MCTERM_IMPORT", "another")
    assert "MCTERM_IMPORT" in refusal(path)
    monkeypatch.setenv("MCTERM_IMPORT", "pond")
    assert load_run(path).episodes == 102


def test_a_run_names_no_file_to_read_and_no_window_to_open(saved):
    path = with_header(saved("FrozenLake-v1", 0), options={"render_mode": "human"})
    assert load_run(path).task.source.options == {}
    assert (
        refusal(with_header(path, world="dyna")) == "it is a run on dyna, which is not registered"
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"settings": {"gamma": 2}}, "gamma must be"),
        ({"settings": {"colour": 2}}, "no setting called"),
        ({"settings": {"update": "rounds"}}, "does not fit"),
        ({"settings": []}, "damaged"),
        ({"steps": 1}, "do not match"),
        ({"seconds": float("nan")}, "damaged"),
        ({"heartbeat": -1}, "damaged"),
        ({"changes": [[10**400, "x"]]}, "damaged"),
        ({"options": {"start": 5}}, "damaged"),
        ({"version": "1"}, "damaged"),
    ],
)
def test_a_forged_header(saved, fields, words):
    assert words in refusal(with_header(saved(), **fields))


def test_an_environment_that_is_made_differently_is_noticed(saved):
    path = saved("FrozenLake-v1", 0, env_options={"desc": ["SFF", "FFG"]})
    with_header(path, options={"desc": ["SF", "FF", "FG"]})
    assert refusal(path) == "its world is no longer the one that it was trained in"


def test_words_in_a_run_cannot_drive_the_terminal(saved):
    run = load_run(with_header(saved(), changes=[[0, "\x1b[2J"]]))
    assert run.changes[0].what == r"\x1b[2J"


def test_a_missing_or_misshapen_table(saved):
    path = saved()
    members = members_of(path)
    for name in [name for name in members if name.endswith(".npy")]:
        rest = {other: data for other, data in members.items() if other != name}
        for replacement in ({}, {name: npy(np.zeros(3, np.int8))}, {name: npy(np.float64(1))}):
            assert refusal(pack(path, rest | replacement)).startswith("its ")


def forge(table, field, value):
    def change(tables):
        array = tables[table][field] if isinstance(field, str) else tables[table][field:]
        array[...] = value(tables) if callable(value) else value

    return change


def replay_a_cut_off_episode_that_ended_nowhere(tables):
    tables["turn"]["learned"], tables["robots"]["ending"] = 0, 1


@pytest.mark.parametrize(
    ("world", "options", "change"),
    [
        ("dyna", {}, forge("greedy", 0, 10**6)),
        ("dyna", {}, forge("pairs", 0, 10**6)),
        ("dyna", {}, forge("queue", 0, 10**6)),
        ("dyna", {}, forge("turn", "played", 5)),
        ("dyna", {}, forge("robots", "length", 10**9)),
        ("dyna", {}, forge("test", "state", -1)),
        ("dyna", {}, forge("test", "trial", lambda tables: tables["test"]["trials"] + 1)),
        ("dyna", {}, forge("totals", "start_episodes", -1)),
        ("dyna", {}, forge("q", 0, np.nan)),
        ("dyna", {}, forge("history", "steps", np.nan)),
        ("dyna", {"update": "q-learning"}, replay_a_cut_off_episode_that_ended_nowhere),
        ("CartPole-v1", {}, forge("greedy", -1, 10**9)),
    ],
)
def test_no_forged_index_reaches_compiled_code(saved, world, options, change):
    assert refusal(with_tables(saved(world, **options), change)).startswith("its ")
