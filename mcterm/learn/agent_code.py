"""A user's agent as code: loading it, and pointing to the line where it fails."""

import inspect
import linecache
import operator
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from mcterm.errors import McTermError

MAX_FILE_BYTES = 2**22
MODULE = "user_agent"
_LONGEST_QUOTE = 200
_TRIES_TO_REPEAT = 2000


class AgentError(McTermError):
    """The user's code failed, or broke the interface."""


@dataclass(frozen=True)
class AgentFile:
    """The text is read once, so that what runs and what is quoted are the same."""

    path: Path
    text: bytes

    @classmethod
    def read(cls, name: str | Path) -> "AgentFile":
        path = Path(name).expanduser()
        if path.exists() and not path.is_file():
            raise McTermError(f"the agent {name} is not a file")
        try:
            with path.open("rb") as file:
                text = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise McTermError(f"cannot read the agent {name}: {error.strerror}") from None
        if len(text) > MAX_FILE_BYTES:
            raise McTermError(f"the agent {name} is over {MAX_FILE_BYTES // 2**20} MB")
        return cls(path.absolute(), text)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def filename(self) -> str:
        return str(self.path)

    def load(self) -> type:
        """Run the file, and return its class. Only a process of the agent's own may call this."""
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__, sys.argv = self.filename, [self.filename]
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        try:
            code = compile(self.text, self.filename, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            raise AgentError(_syntax_error(self.name, error)) from None
        lines = decode_source(self.text).splitlines(keepends=True)
        linecache.cache[self.filename] = len(self.text), None, lines, self.filename
        with blaming(self):
            exec(code, vars(module))
        if not callable(found := getattr(module, "Agent", None)):
            raise AgentError(f"{self.name} has no class called Agent")
        return found  # type: ignore[no-any-return]


@dataclass(frozen=True)
class AgentClass:
    """A class that the user's own program or notebook has defined."""

    agent: type

    @property
    def name(self) -> str:
        return self.agent.__name__

    @property
    def filename(self) -> str:
        act = getattr(self.agent, "act", None)
        return str(act.__code__.co_filename) if inspect.isfunction(act) else ""

    def load(self) -> type:
        return self.agent


AgentCode = AgentFile | AgentClass


def new_agent(
    code: AgentCode, agent_class: type, states: int, actions: int, gamma: float, rng: object
) -> Any:
    _check_arguments(code, agent_class, "Agent", "states, actions, gamma, rng")
    with blaming(code):
        agent = agent_class(states, actions, gamma, rng)
    if not hasattr(agent, "act"):
        raise AgentError(f"{code.name}: Agent has no act(self, state)")
    if not (hasattr(agent, "learn") or hasattr(agent, "observe")):
        raise AgentError(f"{code.name}: Agent has neither learn(self, episode) nor observe")
    for name, parameters in (
        ("act", "state"),
        ("learn", "episode"),
        ("observe", "state, action, reward, next_state, terminated"),
    ):
        if hasattr(agent, name):
            _check_arguments(code, getattr(agent, name), name, parameters)
    return agent


@contextmanager
def blaming(code: AgentCode) -> Iterator[None]:
    """Turn whatever the user's code raises, even SystemExit, into a message with their line."""
    try:
        yield
    except (McTermError, KeyboardInterrupt):
        raise
    except BaseException as error:
        what = f"{type(error).__name__}: {error}".removesuffix(": ")[:_LONGEST_QUOTE]
        frames = list(traceback.walk_tb(error.__traceback__))
        raise AgentError(pointing_to(code, frames, what)) from error


def pointing_to(code: AgentCode, frames: list[tuple[FrameType, int]], what: str) -> str:
    """Say `what` happened at the innermost of `frames` that is the user's."""
    for frame, line in reversed(frames):
        if frame.f_code.co_filename == code.filename:
            line = line or frame.f_code.co_firstlineno  # a jump may belong to no line
            return _at_line(code, code.filename, line, frame.f_code.co_name, what)
    return f"{code.name}: {what}"


def checked_action(code: AgentCode, agent: Any, state: int, action: object, actions: int) -> int:
    if _is_action(action, actions):
        return operator.index(action)  # type: ignore[arg-type]
    what = f"act({state}) returned {action!r:.60}, not a whole number from 0 to {actions - 1}"
    if frames := _bad_return(code, agent, state, actions):
        raise AgentError(pointing_to(code, frames, what))
    raise AgentError(_at_definition(code, agent.act, what))


def _is_action(action: Any, actions: int) -> bool:
    try:
        return 0 <= operator.index(action) < actions
    except TypeError:
        return False


def _bad_return(
    code: AgentCode, agent: Any, state: int, actions: int
) -> list[tuple[FrameType, int]]:
    """Call `act` again, watching, until it returns something bad. Returns where it did."""
    returns: list[tuple[FrameType, int]] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code.co_filename == code.filename:
            returns[:] = [(frame, frame.f_lineno)]

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        with suppress(Exception):
            if not all(_is_action(agent.act(state), actions) for _ in range(_TRIES_TO_REPEAT)):
                return returns
    finally:
        sys.setprofile(profiler)
    return []


def _check_arguments(code: AgentCode, function: Any, name: str, parameters: str) -> None:
    try:
        inspect.signature(function).bind(*parameters.split())
    except TypeError:
        what = f"{name} must take (self, {parameters})"
        defined = vars(function).get("__init__") if isinstance(function, type) else function
        raise AgentError(_at_definition(code, defined, what)) from None
    except ValueError:
        return  # compiled functions have no signature to check


def _at_definition(code: AgentCode, function: Any, what: str) -> str:
    if (body := getattr(function, "__code__", None)) is None:
        return f"{code.name}: {what}"
    return _at_line(code, body.co_filename, body.co_firstlineno, body.co_name, what)


def _at_line(code: AgentCode, filename: str, line: int, function: str, what: str) -> str:
    inside = "" if function.startswith("<") else f", in {function}"
    return _quoting(f"{code.name}, line {line}{inside}: {what}", linecache.getline(filename, line))


def _syntax_error(name: str, error: SyntaxError | ValueError) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        what = f"{name}, line {error.lineno}: {type(error).__name__}: {error.msg}"
        return _quoting(what, error.text or "")
    return f"{name} is not Python source in UTF-8: {error}"


def _quoting(message: str, line: str) -> str:
    return f"{message}, at `{line.strip()[:_LONGEST_QUOTE]}`" if line.strip() else message
