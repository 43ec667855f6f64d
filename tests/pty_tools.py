"""Runs a command under a pty, behind a link that may be slow, stalled or cut."""

import contextlib
import fcntl
import math
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time
from collections import deque

import pyte

# What OpenSSH holds before it stops reading.
LINK_BUFFER = 1 << 20
# 256 kbit/s with a 50 ms round trip: `Terminal(command, **SLOW_LINK)`.
SLOW_LINK = {"rate": 32_000, "round_trip": 0.05}
SSH = {"SSH_CONNECTION": "192.0.2.1 50000 192.0.2.2 22"}

_DESCRIBE_A_TERMINAL = (
    *("SSH_", "TMUX", "STY", "ZELLIJ", "TERM", "COLORTERM", "NO_COLOR", "FORCE_COLOR"),
    *("COLUMNS", "LINES", "LC_", "LANG", "TEXTUAL", "MCTERM_"),
)


class _Screen(pyte.Screen):
    def report_device_status(self, mode, **_private):
        super().report_device_status(mode)

    def select_graphic_rendition(self, *codes, private=False):
        if not private:
            super().select_graphic_rendition(*codes)


class Terminal:
    """Use it in a `with` block. Bytes move only inside `run`, `settle` and the `wait` methods.

    `env` is laid over a true-colour UTF-8 xterm; a value of None removes a name. `rate` is in
    bytes a second. Unless `controlling`, closing the pty sends the command no SIGHUP.
    """

    def __init__(
        self,
        command,
        *,
        size=(80, 24),
        env=None,
        cwd=None,
        rate=math.inf,
        round_trip=0.0,
        controlling=True,
        emulated=True,
    ):
        self.rate, self.round_trip = rate, round_trip
        # While this is true nothing is read, as if the link's buffer were full. Keys still arrive.
        self.stalled = False
        # All that has reached the screen.
        self.received = bytearray()
        # How many bytes the command has written, whether or not they have arrived.
        self.written = 0
        self.screen = _Screen(*size)
        self.screen.write_process_input = self.send
        self._stream = pyte.ByteStream(self.screen) if emulated else None
        self._down, self._up, self._link_free_at = deque(), deque(), 0.0

        self._master, self._slave = pty.openpty()
        self.resize(*size)
        self._modes = termios.tcgetattr(self._slave)
        names = {k: v for k, v in os.environ.items() if not k.startswith(_DESCRIBE_A_TERMINAL)}
        names |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        names |= env or {}
        self.process = subprocess.Popen(
            command,
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            cwd=cwd,
            env={name: str(value) for name, value in names.items() if value is not None},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.close()
        self.process.wait()

    @property
    def text(self):
        return "\n".join("".join(cell[0] for cell in line) for line in self.cells())

    def cells(self):
        """Lines of (character, colour, background, bold, reverse). A blank has no colour."""
        lines, columns = range(self.screen.lines), range(self.screen.columns)
        return [
            [
                (c.data, c.fg if c.data != " " or c.reverse else None, c.bg, c.bold, c.reverse)
                for c in map(self.screen.buffer[y].__getitem__, columns)
            ]
            for y in lines
        ]

    @property
    def restored(self):
        """Whether the modes, main screen, cursor and mouse are as a shell expects them."""
        last = self.received.rfind
        return (
            termios.tcgetattr(self._slave) == self._modes
            and last(b"\x1b[?1049l") > last(b"\x1b[?1049h")
            and last(b"\x1b[?25h") > last(b"\x1b[?25l")
            and last(b"\x1b[?1003l") > last(b"\x1b[?1003h")
        )

    def send(self, keys):
        """Type text or bytes."""
        data = keys.encode() if isinstance(keys, str) else keys
        self._up.append((time.monotonic() + self.round_trip / 2, data))
        self._deliver_keys()

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def stall(self):
        """Stop reading and fill the pty, so that the command's next write blocks."""
        self.stalled = True
        filler = os.open(os.ttyname(self._slave), os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
        # The kernel moves a pty's bytes along in the background, which makes room again.
        for _ in range(5):
            with contextlib.suppress(BlockingIOError):
                while True:
                    os.write(filler, bytes(64))
            time.sleep(0.02)
        os.close(filler)

    def close(self):
        """Make the terminal vanish."""
        if self._master is not None:
            os.close(self._master)
            os.close(self._slave)
            self._master = None

    def run(self, seconds):
        """Let time pass, and return how many bytes the command wrote in it."""
        before, deadline = self.written, time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._pump()
        return self.written - before

    def wait_until(self, condition, timeout=30):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting. The screen:\n{self.text}"
            self._pump()

    def wait_for(self, text, timeout=30):
        looked_at = None

        def shown():
            nonlocal looked_at
            fresh, looked_at = looked_at != len(self.received), len(self.received)
            return fresh and text in self.text

        self.wait_until(shown, timeout)

    def settle(self, quiet=0.5, timeout=30):
        """Wait until nothing has been written for `quiet` seconds, and all of it has arrived."""
        self.wait_until(lambda: not self.run(quiet) and not self._down, timeout)

    def wait_exit(self, timeout=30):
        """Wait for the command to end, take what it left, and return its exit status."""
        self.wait_until(lambda: self.process.poll() is not None, timeout)
        self.stalled = False
        self.settle(0.05)
        return self.process.returncode

    def _deliver_keys(self):
        while self._up and self._up[0][0] <= time.monotonic() and self._master is not None:
            os.write(self._master, self._up.popleft()[1])

    def _pump(self):
        full = self.written - len(self.received) >= LINK_BUFFER
        reading = self._master is not None and not self.stalled and not full
        if select.select([self._master] * reading, [], [], 0.005)[0]:
            data = os.read(self._master, 65536)
            self.written += len(data)
            self._link_free_at = max(self._link_free_at, time.monotonic())
            for start in range(0, len(data), 512):
                packet = data[start : start + 512]
                self._link_free_at += len(packet) / self.rate
                self._down.append((self._link_free_at + self.round_trip / 2, packet))
        while self._down and self._down[0][0] <= time.monotonic():
            packet = self._down.popleft()[1]
            self.received += packet
            # pyte would print the tail of the requests for the kitty keyboard protocol.
            if self._stream:
                self._stream.feed(packet.replace(b"\x1b[<u", b""))
        self._deliver_keys()
