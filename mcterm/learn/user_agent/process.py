"""A process of its own for a user's agent, where it cannot print on the screen or block a key.

The process holds one object. Requests to call its methods, and the replies, are pickled through
its standard input and output. A second thread there reports where the agent's code is.
"""

import codecs
import faulthandler
import io
import json
import os
import pickle
import queue
import re
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import IO, Any, NamedTuple

from mcterm.errors import McTermError, printable
from mcterm.learn.agent_code import AgentError, AgentFile, blaming, pointing_to

PULSE_SECONDS = 0.1
# Starting Python, importing a library and compiling are slow through no fault of the agent.
LOADING_SECONDS = 60.0
# Inside one long call to a built-in function, such as sum(), the process cannot report.
SILENT_SECONDS = 3.0
_NO_ANSWER = "it has not returned"
_LOADER = re.compile("importlib|numba")
_START = (
    "import sys, json; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__name__} import serve; serve()"
)


_RUNNING: "weakref.WeakSet[AgentProcess]" = weakref.WeakSet()


class Pulse(NamedTuple):
    seconds: float  # that the agent has spent in one call
    where: str
    is_loading: bool


class Reply(NamedTuple):
    value: Any = None
    error: McTermError | None = None


class AgentProcess:
    """Holds `build(file, *arguments)`. No call of the agent may take over `patience` seconds."""

    def __init__(
        self,
        build: Callable[..., object],
        file: AgentFile,
        *arguments: object,
        patience: float,
        prints: bool = False,
    ) -> None:
        self._file, self._patience = file, patience
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, json.dumps(list(map(str, sys.path)))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if prints else subprocess.DEVNULL,
            env={
                "OPENBLAS_NUM_THREADS": "1",
                **os.environ,
                "MPLBACKEND": "agg",
                "PYTHONIOENCODING": "utf-8",
            },
            start_new_session=True,  # Ctrl-C is for mcterm, which then ends this process
        )
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._messages: queue.SimpleQueue[Pulse | Reply | None] = queue.SimpleQueue()
        printer = _in_background(_forward_prints, self._process.stderr, sys.stderr)
        self.close = weakref.finalize(self, _end, self._process, self._requests, printer)
        _RUNNING.add(self)
        self.pulse, self._silence = _idle(file, is_loading=True), 0.0
        _in_background(_write_all, self._requests, self._process.stdin)
        _in_background(_read_all, self._process.stdout, self._messages)
        self._requests.put(pickle.dumps(file) + pickle.dumps((build, arguments)))

    def ask(self, method: str, *arguments: object) -> None:
        self._requests.put(pickle.dumps((method, arguments)))

    def answer(self, seconds: float) -> Any:
        """What the method returned, or None if it has not in that time. It may raise AgentError."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                message = self._messages.get(timeout=PULSE_SECONDS)
            except queue.Empty:
                self._silence += PULSE_SECONDS
            else:
                self._silence = 0.0
                if isinstance(message, Pulse):
                    self.pulse = message
                elif message and not message.error:
                    self.pulse = _idle(self._file)
                    return message.value
                else:
                    raise self._failure(message.error if message else self._death())
            allowed = LOADING_SECONDS if self.pulse.is_loading else self._patience
            if self.pulse.seconds > allowed or self._silence > allowed + SILENT_SECONDS:
                what = f"{_NO_ANSWER} after {allowed:g} seconds"
                raise self._failure(Hang(self.pulse.where.replace(_NO_ANSWER, what, 1)))
            if time.monotonic() >= deadline:
                return None

    def _death(self) -> McTermError:
        if not self.close.alive:
            return McTermError(f"{self._file.name} has been stopped")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        return AgentError(f"{self._file.name} ended Python, with status {self._process.returncode}")

    def _failure(self, error: McTermError | None) -> McTermError:
        assert error is not None
        self.close()
        return error


class SameProcess:
    """For a class from the user's own program, where their debugger and their prints work."""

    def __init__(self, held: object) -> None:
        self._held = held
        self._call: Callable[[], Any] = bool

    def ask(self, method: str, *arguments: object) -> None:
        self._call = partial(getattr(self._held, method), *arguments)

    def answer(self, seconds: float) -> Any:
        return self._call()

    def close(self) -> None:
        pass


class Hang(AgentError):
    """A call of the agent did not return."""


def end_all() -> None:
    """For a program that is about to end without waiting, since a stuck agent would not notice."""
    for process in list(_RUNNING):
        process.close()


def serve() -> None:
    """The other process."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    lock = threading.Lock()

    def send(message: Pulse | Reply) -> None:
        # A reply can wait for hours if mcterm is suspended, and the other thread must go on.
        if not lock.acquire(blocking=isinstance(message, Reply)):
            return
        try:
            pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
        except OSError:
            os._exit(0)  # mcterm has gone
        lock.release()

    file = pickle.load(requests)
    is_busy = threading.Event()
    try:
        with blaming(file):
            build, arguments = pickle.load(requests)
            sys.dont_write_bytecode = True
            send(_idle(file))
            _in_background(_report_calls, file, is_busy, send)
            is_busy.set()
            held = build(file, *arguments)
            while requests.peek(1):
                method, arguments = pickle.load(requests)
                is_busy.set()
                reply = Reply(getattr(held, method)(*arguments))
                is_busy.clear()
                send(reply)
    except McTermError as error:
        send(Reply(error=error))
    os._exit(0)  # without waiting for any thread that the agent has started


def _report_calls(file: AgentFile, is_busy: threading.Event, send: Callable[[Pulse], None]) -> None:
    """Time the agent's calls by looking at the stack now and then, which costs them nothing."""
    call: FrameType | None = None
    seconds, was_loading = 0.0, False
    while True:
        # This needs no GIL, so it ends a process that is stuck even after mcterm has been killed.
        faulthandler.dump_traceback_later(15 * LOADING_SECONDS, exit=True)
        if not is_busy.wait(LOADING_SECONDS):
            continue
        time.sleep(PULSE_SECONDS)
        innermost = sys._current_frames()[threading.main_thread().ident or 0]
        frames = list(traceback.walk_stack(innermost))[::-1]
        names = [frame.f_code.co_filename for frame, _ in frames]
        is_loading = any(map(_LOADER.search, names))
        outermost = frames[names.index(file.filename)][0] if file.filename in names else None
        goes_on = outermost is not None and outermost is call and is_loading == was_loading
        seconds = seconds + PULSE_SECONDS if goes_on else 0.0
        call, was_loading = outermost, is_loading
        send(Pulse(seconds, pointing_to(file, frames, _NO_ANSWER), is_loading))


def _idle(file: AgentFile, is_loading: bool = False) -> Pulse:
    return Pulse(0, pointing_to(file, [], _NO_ANSWER), is_loading)


def _in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _forward_prints(pipe: io.BufferedReader | None, stream: IO[str]) -> None:
    """To standard error as it was at the start. In the app, that is not the screen."""
    if pipe is None:
        return
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    with pipe:
        while chunk := pipe.read1():
            lines = decode(chunk).replace("\r\n", "\n").expandtabs().split("\n")
            with suppress(OSError, ValueError, RuntimeError, LookupError):
                stream.write("\n".join(x if x.isprintable() else printable(x) for x in lines))
                stream.flush()


def _write_all(requests: "queue.SimpleQueue[bytes]", pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while request := requests.get():
            pipe.write(request)
            pipe.flush()


def _read_all(pipe: IO[bytes], messages: "queue.SimpleQueue[Pulse | Reply | None]") -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            messages.put(pickle.load(pipe))
    messages.put(None)


def _end(
    process: "subprocess.Popen[bytes]",
    requests: "queue.SimpleQueue[bytes]",
    printer: threading.Thread,
) -> None:
    process.kill()
    process.wait()
    requests.put(b"")
    if printer is not threading.current_thread():
        printer.join(1)
