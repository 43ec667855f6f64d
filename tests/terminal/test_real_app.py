import os
import re
import signal
import sys

import pytest

from mcterm.api import open_run
from tests.pty_tools import SLOW_LINK, SSH, Terminal

pytestmark = pytest.mark.slow

MCTERM = [sys.executable, "-m", "mcterm"]


def test_on_a_slow_link_the_screen_is_painted_once_and_a_pause_is_silent():
    command = [*MCTERM, "grid33", "--pace", "max"]
    with Terminal(command, env=SSH, **SLOW_LINK) as terminal:
        terminal.wait_for("Solved", 90)
        terminal.send(" ")
        terminal.wait_for("paused")
        terminal.settle(1)
        assert terminal.run(1) == 0
        assert terminal.received.count(b"\x1b[2J") == 1

        sent_piecemeal = terminal.cells()
        terminal.process.send_signal(signal.SIGWINCH)
        terminal.wait_until(lambda: terminal.received.count(b"\x1b[2J") == 2)
        terminal.settle(1)
        assert terminal.cells() == sent_piecemeal


@pytest.mark.parametrize(
    ("env", "marks", "unwanted"),
    [
        ({"COLORTERM": None}, "★●━", rb"[34]8;2;"),
        ({"COLORTERM": None, "TERM": "linux"}, "★●━", rb"[34]8;[25];"),
        # Any true colour that is not a grey.
        ({"NO_COLOR": 1}, "★●━", rb"[34]8;2;(\d+);(?!\1;\1\D)"),
        ({"PYTHONIOENCODING": "latin-1"}, "G@*", rb"[\x80-\xff]|\\u"),
    ],
    ids=["256", "16", "no colour", "latin-1"],
)
def test_a_poor_terminal_gets_only_what_it_can_show(tmp_path, env, marks, unwanted):
    open_run("dyna").train().save(tmp_path / "a.run")
    with Terminal([*MCTERM, tmp_path / "a.run"], env=env) as terminal:
        terminal.wait_for("Solved")

        def picture():
            return [cell for line in terminal.cells()[2:-4] for cell in line[:50]]

        terminal.wait_until(lambda: set(marks) <= {cell[0] for cell in picture()})
        assert len({cell[2] for cell in picture()}) >= 6
        assert not re.search(unwanted, terminal.received)


def test_a_dumb_terminal_gets_a_plain_message():
    with Terminal([*MCTERM, "dyna"], env={"TERM": "dumb"}) as terminal:
        assert terminal.wait_exit() == 2
        assert b"use mcterm train dyna" in terminal.received and b"\x1b" not in terminal.received


def test_ctrl_z_suspends_and_the_theme_is_remembered():
    def background():
        return terminal.cells()[0][0][2]

    with Terminal([*MCTERM, "dyna"]) as terminal:
        terminal.wait_for("Quit")
        dark = background()
        terminal.send("\x14\x1a")
        stopped = os.P_PID, terminal.process.pid, os.WSTOPPED | os.WNOHANG
        terminal.wait_until(lambda: os.waitid(*stopped))
        terminal.wait_until(lambda: terminal.restored)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait_for("Quit")
        terminal.wait_until(lambda: background() != dark)
        light = background()
    with Terminal([*MCTERM, "dyna"]) as terminal:
        terminal.wait_for("Quit")
        terminal.wait_until(lambda: background() == light)
