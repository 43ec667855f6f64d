"""The real app over a slow link.

It trains flat out on a 65×65 maze at 160×50, behind 256 kbit/s with a 50 ms round trip.
"""

import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import Figure
from mcterm.api import open_run
from mcterm.storage.saving import load_run
from tests.pty_tools import SLOW_LINK, SSH, Terminal

SIZE = (160, 50)
PRESSES, BYTES_SECONDS, PAUSE_SECONDS = 40, 10, 3
# Each key, and the words that answer it. The last two also repaint the whole heatmap.
KEYS = ((" ", "paused"), (" ", "training"), ("4", "visits"), ("1", "max Q"))
# Under the default method the maze is solved at once. Under the other the heatmap never rests.
METHODS = {"auto": {}, "restless": {"update": "constant", "starts": "exploring"}}


def figures() -> Iterator[Figure]:
    """The name, value and target of each."""
    for method, settings in METHODS.items():
        open_run("loops65", **settings).compile()
        with _app(settings, "local") as (terminal, _, state):
            terminal.run(BYTES_SECONDS)
            local_speed = _speed(terminal, state)
        for place in ("ssh", "tmux") if shutil.which("tmux") else ("ssh",):
            for name, value, target in _over_the_link(settings, place, local_speed):
                yield f"{method}, {place}: {name}", value, target
    yield "CPU of a solved run at rest", f"{_resting_cpu():.1%}", "< 3%"
    yield "exit after SIGHUP on a stalled link", f"{_exit_seconds():.2f} s", "≤ 2 s"


def _over_the_link(settings: dict[str, str], place: str, local_speed: float) -> Iterator[Figure]:
    with _app(settings, place) as (terminal, _, state):
        sent = terminal.run(BYTES_SECONDS)
        yield "output, first 10 s", f"{sent / BYTES_SECONDS / 1000:.1f} kB/s", "≤ 12 kB/s"
        share = _speed(terminal, state) / local_speed
        yield "training speed against local", f"{share:.0%}", "about 100% or more"

    with _app(settings, place) as (terminal, pid, _):
        terminal.wait_for("training")
        lags = [_lag(terminal, *KEYS[number % len(KEYS)], number) for number in range(PRESSES)]
        yield "key to screen, p95", f"{statistics.quantiles(lags, n=20)[-1]:.0f} ms", "≤ 300 ms"
        early, late = statistics.median(lags[:12]), statistics.median(lags[-12:])
        yield "median lag, first and last 12 keys", f"{early:.0f}, {late:.0f} ms", "no growth"
        if place == "ssh":  # tmux paints its own window, and then the app's.
            yield "paints of the first screen", str(terminal.received.count(b"\x1b[2J")), "1"

        terminal.send(" ")
        terminal.wait_for("paused")
        terminal.settle(1)
        before = _cpu_seconds(pid)
        yield "output while paused", f"{terminal.run(PAUSE_SECONDS)} bytes", "0 bytes"
        yield "CPU while paused", f"{(_cpu_seconds(pid) - before) / PAUSE_SECONDS:.1%}", "idle"


@contextmanager
def _app(settings: dict[str, str], place: str) -> Iterator[tuple[Terminal, int, Path]]:
    """The app once its first screen has arrived, its pid, and its state folder."""
    flags = [f"--{name}={value}" for name, value in settings.items()]
    command = [sys.executable, "-m", "mcterm", "loops65", "--pace=max", *flags]
    with tempfile.TemporaryDirectory() as folder:
        env = {"XDG_STATE_HOME": folder}
        tmux = ["tmux", "-S", f"{folder}/tmux", "-f", os.devnull]
        if place == "ssh":
            env |= SSH
        elif place == "tmux":  # With no SSH_CONNECTION, as in a session begun before the login.
            command = [*tmux, "new", f"exec {shlex.join(command)}", ";", "set", "status", "off"]
            command += [";", "set", "destroy-unattached", "on"]
        link = {} if place == "local" else SLOW_LINK
        with Terminal(command, size=SIZE, env=env, **link) as terminal:
            pid = terminal.process.pid
            terminal.wait_for("Quit")
            if place == "tmux":
                pid = int(subprocess.check_output([*tmux, "display", "-p", "#{pane_pid}"]))
            yield terminal, pid, Path(folder)
            terminal.send("q")
            terminal.wait_exit()


def _lag(terminal: Terminal, key: str, answer: str, number: int) -> float:
    """In milliseconds. Pauses are kept short, and the waits uneven."""
    terminal.run((0.05 if answer == "training" else 0.6) + number * 0.013 % 0.1)
    assert answer not in terminal.text
    began = time.monotonic()
    terminal.send(key)
    terminal.wait_for(answer)
    return 1000 * (time.monotonic() - began)


def _resting_cpu(seconds: float = 10) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mcterm", "dyna"]
        with Terminal(command, size=SIZE, env={"XDG_STATE_HOME": folder}) as terminal:
            terminal.wait_for("resting", 180)
            terminal.run(PAUSE_SECONDS)
            before = _cpu_seconds(terminal.process.pid)
            terminal.run(seconds)
            return (_cpu_seconds(terminal.process.pid) - before) / seconds


def _exit_seconds() -> float:
    with _app({}, "ssh") as (terminal, _, state):
        terminal.wait_for("training")
        terminal.run(1)
        terminal.stall()
        began = time.monotonic()
        terminal.process.send_signal(signal.SIGHUP)
        terminal.process.wait()
        seconds = time.monotonic() - began
        assert load_run(next(state.rglob("saved.run"))).steps
        return seconds


def _speed(terminal: Terminal, state: Path) -> float:
    """Steps for each second since the first screen."""
    terminal.send("q")
    terminal.wait_exit()
    return load_run(next(state.rglob("saved.run"))).steps / BYTES_SECONDS


def _cpu_seconds(pid: int) -> float:
    """Linux only."""
    fields = re.sub(r".*\) ", "", Path(f"/proc/{pid}/stat").read_text()).split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
