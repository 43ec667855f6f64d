"""What only a real process shows: imports, pipes, encodings, signals and the terminal."""

import os
import subprocess
import sys

import pytest

from tests.pty_tools import Terminal

MCTERM = [sys.executable, "-m", "mcterm"]


def finished(line, **more):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | more
    return subprocess.run([*MCTERM, *line.split()], timeout=120, check=False, **options)


@pytest.mark.parametrize(
    ("line", "allowed"), [("--help", ()), ("train --help", ()), ("check contest", ("numpy",))]
)
def test_light_commands_stay_light(line, allowed):
    done = finished(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    heavy = {"numpy", "numba", "scipy", "textual", "rich", "gymnasium", "matplotlib"}
    assert (done.returncode, imported & heavy) == (0, set(allowed))


def test_the_first_frame_waits_for_no_heavy_library():
    code = "import sys, mcterm.cli.play, mcterm.ui.app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numba", "scipy", "gymnasium", "matplotlib"} & set(done.stdout.split())


@pytest.mark.parametrize("line", ["--help", "check dyna"])
def test_a_closed_pipe_is_quiet(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = finished(line, stdout=writer, env=os.environ | {"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_without_unicode_the_greek_is_spelled_out():
    out = finished("train --help", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "discount gamma" in out


def test_a_terminal_gets_a_bar_and_ctrl_c_gets_a_summary():
    with Terminal([*MCTERM, "train", "open4", "dyna", "--seconds", "1000"]) as terminal:
        terminal.wait_for("steps, ", timeout=120)
        assert terminal.text.startswith("[....")
        terminal.send("\x03")
        assert terminal.wait_exit(timeout=30) == 130
        assert "stopped  interrupted" in terminal.text
        assert "[...." not in terminal.text
        assert "Dyna" not in terminal.text


@pytest.mark.slow
@pytest.mark.parametrize("status", [130, 143])
def test_a_comparison_ends_quietly_and_takes_its_workers_along(status):
    line = "compare contest --preset classic --seeds 5000 --steps 1M"
    with Terminal([*MCTERM, *line.split()]) as terminal:
        terminal.wait_for("of 5000 runs", timeout=120)
        terminal.send("\x03") if status == 130 else terminal.process.terminate()
        assert terminal.wait_exit(timeout=30) == status
        assert terminal.text.strip() == ""
        with pytest.raises(ProcessLookupError):
            os.killpg(terminal.process.pid, 0)
