import os
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.pty_tools import SSH, Terminal

pytestmark = pytest.mark.slow

DEMO = str(Path(__file__).with_name("demo_app.py"))
CLEAR = b"\x1b[2J"
# Unless it is told, the app judges a link by how soon it answers, which depends on the load.
FAST = {"MCTERM_LINK": "fast"}


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "saved"


@pytest.fixture
def demo(saved):
    def start(*flags, **options):
        return Terminal([sys.executable, DEMO, str(saved), *flags], **options)

    return start


def finished(terminal):
    terminal.wait_for("paused")
    terminal.wait_for("Count")
    terminal.settle()
    return terminal.cells()


def fill_the_pty(terminal):
    terminal.wait_for("frame=")
    terminal.stall()


def test_one_first_paint_then_only_changes_then_silence(demo, saved):
    with demo("--paused", env=SSH) as terminal:
        picture, first = finished(terminal), terminal.written
        terminal.send("k")
        terminal.wait_for("keys=1.")
        assert terminal.written - first < 80
        terminal.settle(0.1)
        assert terminal.run(0.5) == 0
        assert terminal.received.count(CLEAR) == 1

        before = terminal.written
        terminal.process.send_signal(signal.SIGWINCH)
        terminal.wait_until(lambda: terminal.received.count(CLEAR) == 2)
        assert finished(terminal)[1:] == picture[1:]
        assert first < 1.5 * (terminal.written - before)

        terminal.send("q")
        assert terminal.wait_exit() == 0
        assert terminal.restored
        assert not saved.exists()


def test_dropped_frames_overlays_and_resizing_end_in_the_true_picture(demo):
    with demo("--paused", "--stock-driver", size=(70, 20)) as terminal:
        truth = finished(terminal)
    with demo(env=SSH, rate=32_000, round_trip=0.05) as terminal:
        terminal.wait_for("frame=")
        for key, text in (("o", "an overlay 迷路"), ("c", "another screen")):
            terminal.send(key)
            terminal.wait_for(text)
            terminal.send(key)
            terminal.wait_until(lambda text=text: text not in terminal.text)
        assert terminal.received.count(CLEAR) == 1
        terminal.resize(70, 20)
        terminal.run(0.4)
        terminal.send("p")
        assert finished(terminal) == truth


def test_suspending_restores_the_terminal_and_resuming_repaints_it(demo):
    with demo("--paused") as terminal:
        picture = finished(terminal)
        terminal.send("z")
        terminal.wait_until(lambda: terminal.restored)
        stopped = os.P_PID, terminal.process.pid, os.WSTOPPED | os.WNOHANG
        terminal.wait_until(lambda: os.waitid(*stopped))
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        assert finished(terminal) == picture
        terminal.send("kq")
        assert terminal.wait_exit() == 0
        assert terminal.restored


def test_stray_bytes_do_not_end_the_app(demo):
    with demo("--paused") as terminal:
        terminal.wait_for("keys=0.")
        strays = (b"\xff\xfe", b"\xc3", b"\x1b[M \xc8\xc8", b"\x1b[99999999u", b"\x00\x1b[<;;M")
        for count, stray in enumerate(strays, 1):
            terminal.send(stray)
            terminal.run(0.15)
            terminal.send("k")
            terminal.wait_for(f"keys={count}.")


def test_a_stream_that_is_not_utf8_gets_only_ascii(demo):
    with demo(env={"PYTHONIOENCODING": "latin-1"}) as terminal:
        terminal.wait_for("frame=")
        terminal.send("o")
        terminal.wait_for("an overlay ????")
        assert terminal.received.isascii()


@pytest.mark.parametrize(
    ("cause", "status"),
    [(signal.SIGHUP, 129), (signal.SIGINT, 130), (signal.SIGTERM, 143), ("\x03", 130)],
)
def test_a_hang_up_on_a_stalled_link_saves_once_and_restores(demo, saved, cause, status):
    with demo(env=FAST) as terminal:
        fill_the_pty(terminal)
        for _ in range(2):
            terminal.send(cause) if isinstance(cause, str) else terminal.process.send_signal(cause)
        assert terminal.wait_exit() == status
        assert saved.read_text() == "saved\n"
        assert terminal.restored
        assert terminal.received.endswith(b"all is saved\r\n")


@pytest.mark.parametrize(
    ("key", "status", "before", "after"), [("q", 0, 1, 3), ("q", 0, 3, 3), ("\x03", 130, 1, 0.6)]
)
def test_leaving_on_a_stalled_link_leaves_no_answer_for_the_shell(demo, key, status, before, after):
    with demo(env=SSH) as terminal:
        terminal.wait_for("frame=")
        terminal.run(0.5)
        terminal.stalled = True
        terminal.run(before)
        terminal.send(key)
        terminal.run(after)
        terminal.stalled = False
        assert terminal.wait_exit() == status
        assert terminal.restored
        assert b"^[" not in terminal.received  # as the restored terminal would echo an answer


def test_what_others_print_does_not_reach_the_screen(demo):
    with demo("--paused") as terminal:
        terminal.wait_for("keys=0.")
        terminal.send("nk")
        terminal.wait_for("keys=1.")
        terminal.send("q")
        assert terminal.wait_exit() == 0
        assert b"noise" not in terminal.received and b"goodbye" in terminal.received


def test_a_slow_link_that_recovers_too_late_owes_one_answer_at_most(demo, saved):
    with demo(env=SSH) as terminal:
        terminal.wait_for("frame=")
        # The app's window closes before the pty is full, so its last query is already on its way.
        terminal.stalled = True
        terminal.run(0.5)
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.wait_exit() == 129
        assert saved.read_text() == "saved\n"
        assert terminal.restored
        assert re.search(rb"all is saved\r\n(\^\[\[\d+;\d+R)?\Z", terminal.received)


@pytest.mark.parametrize("controlling", [True, False])
def test_a_vanished_terminal_saves_with_or_without_sighup(demo, saved, controlling):
    with demo(controlling=controlling) as terminal:
        fill_the_pty(terminal)
        terminal.close()
        assert terminal.wait_exit() == 129
        assert saved.read_text() == "saved\n"


def test_ctrl_c_ends_the_app_though_the_loop_and_the_save_are_stuck(demo, saved):
    with demo("--stuck", "--paused") as terminal:
        terminal.wait_for("keys=0.")
        terminal.send("b")
        terminal.wait_until(saved.with_name("blocked").exists)
        terminal.send("\x1b[99;5u")  # Ctrl-C in the kitty keyboard protocol.
        assert terminal.wait_exit() == 130
        assert terminal.restored
        assert b"stopped before saving had finished" in terminal.received


def test_quitting_does_not_wait_for_a_stalled_link(demo, saved):
    with demo() as terminal:
        fill_the_pty(terminal)
        terminal.send("q")
        assert terminal.wait_exit() == 0
        assert terminal.restored
        assert not saved.exists()
