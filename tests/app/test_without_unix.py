"""The commands and the app in a Python that has been stripped of what Windows lacks."""

import os
import subprocess
import sys

import pytest

from mcterm.storage.autosave import saved_work
from mcterm.storage.runfile import read_header
from tests.pty_tools import Terminal

pytestmark = pytest.mark.slow

# As sitecustomize, it holds in every process that mcterm starts, too. Libraries that choose
# their own code by sys.platform are loaded first, since that still says Unix.
STRIP = """
import asyncio, getpass, multiprocessing.context, multiprocessing.popen_spawn_posix
import multiprocessing.resource_tracker, os, select, signal, subprocess, sys, types, warnings
import platformdirs

def without(module, names):
    lesser = types.ModuleType(module.__name__)
    vars(lesser).update({k: v for k, v in vars(module).items() if k not in names.split()})
    sys.modules[module.__name__] = lesser

for name in "fcntl termios tty pty resource".split():
    sys.modules[name] = None
without(signal, "SIGHUP SIGWINCH SIGTSTP SIGCONT SIGSTOP SIGKILL SIGALRM SIGPIPE SIGUSR1 SIGCHLD "
        "SIGQUIT alarm setitimer pthread_kill pthread_sigmask")
without(select, "poll epoll")
without(os, "fork register_at_fork sched_getaffinity chown fchown killpg setsid setpgid nice "
        "getuid geteuid getpgid waitid O_NONBLOCK O_NOCTTY WNOHANG")
for method in ("fork", "forkserver"):
    del multiprocessing.context._concrete_contexts[method]
multiprocessing.set_start_method("spawn")
warnings.filterwarnings("ignore", "only soft file lock")
"""
APP = """
import sys
from mcterm.cli.play import launch
from mcterm.session.opening import playing, resuming
from mcterm.ui.app import McTermApp

async def use(pilot):
    while not (app.workspace.session.views and app.workspace.snapshot.is_optimal):
        await pilot.pause(0.1)
    await pilot.press(*sys.argv[2:])

opening = resuming({}) if sys.argv[1] == "--resume" else playing(sys.argv[1], {}, {})
app = McTermApp(opening, pace=1e6)
app.run(auto_pilot=use)
sys.exit(app.return_code)
"""


@pytest.fixture
def stripped(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(STRIP)
    return {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        # Textual's Windows driver needs Windows. This is its other driver that needs no Unix.
        "TEXTUAL_DRIVER": "textual.drivers.headless_driver:HeadlessDriver",
    }


def run(stripped, folder, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | stripped,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_the_facilities_really_are_absent(stripped, tmp_path):
    ask = "import os, signal, sys; print(hasattr(os, 'fork'), hasattr(signal, 'SIGHUP'))"
    assert run(stripped, tmp_path, "-c", ask).stdout == "False False\n"


@pytest.mark.parametrize(
    "commands",
    [
        ["new --size 9x9 m.txt", "check m.txt", "train m.txt --save a.run", "report a.run"],
        ["compare open4 --preset auto,textbook --seeds 2 --steps 2000 --jobs 2"],
        ["predict open4 --episodes 100"],
        ["agent new mine.py", "agent check mine.py", "train open4 --agent mine.py --episodes 50"],
        ["train lake --seconds 0.2"],
    ],
    ids=lambda commands: commands[0].split()[0],
)
def test_the_commands(stripped, tmp_path, commands):
    for command in commands:
        done = run(stripped, tmp_path, "-m", "mcterm", *command.split())
        assert done.returncode == 0, done.stderr


def test_training_shows_its_progress_on_a_terminal(stripped):
    command = [sys.executable, "-m", "mcterm", "train", "dyna", "--seconds", "0.5"]
    with Terminal(command, env=stripped) as terminal:
        assert terminal.wait_exit(240) == 0
        assert b"[#" in terminal.received


def test_the_app_saves_on_ctrl_c_and_resumes(stripped, tmp_path):
    assert run(stripped, tmp_path, "-c", APP, "dyna", "ctrl+c").returncode == 130
    (first,) = (read_header(slot.run_file) for slot in saved_work())
    assert run(stripped, tmp_path, "-c", APP, "--resume", "q").returncode == 0
    (second,) = (read_header(slot.run_file) for slot in saved_work())
    assert second.identity == first.identity and second.steps >= first.steps > 0
