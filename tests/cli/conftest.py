import json
import shlex

import pytest

from mcterm.cli.main import main


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mcterm(capsys):
    """Runs a command line, and gives its status, output and errors."""
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


@pytest.fixture
def as_json(mcterm):
    """Runs a command line with --json, and gives its status and then each object."""

    def run(line):
        status, out, _ = mcterm(f"{line} --json")
        return status, *(json.loads(row, parse_constant=pytest.fail) for row in out.splitlines())

    return run
