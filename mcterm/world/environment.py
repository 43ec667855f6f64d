"""Making a Gymnasium environment, and calling it so that its faults become clear errors."""

import copy
import math
import os
import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.spaces import Discrete
from gymnasium.wrappers import TimeLimit

from mcterm.errors import McTermError
from mcterm.world.random_states import layers, seed_python_generators, seeded

Env = gym.Env[Any, Any]
# Observation, reward, terminated, truncated and info.
Step = tuple[Any, float, bool, bool, dict[str, Any]]

# Otherwise pygame greets standard output, and SDL takes SIGTERM for itself.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")

# Ids that need no `module:` in front, since only one well-known package has them.
_PACKAGES = {"MiniGrid-": "minigrid", "BabyAI-": "minigrid"}
_ACTION_NAMES = {
    "TaxiEnv": ("south", "north", "east", "west", "pick up", "drop off"),
    "BlackjackEnv": ("stick", "hit"),
    "CartPoleEnv": ("push left", "push right"),
    "MountainCarEnv": ("push left", "coast", "push right"),
}


def is_registered(env_id: str) -> bool:
    return env_id in gym.registry


def well_known_package(name: str) -> str | None:
    """The package that has this id, if it is one that may be imported without asking."""
    module, _, env_id = name.rpartition(":")
    for start, package in _PACKAGES.items():
        if module == package or (not module and env_id.startswith(start)):
            return package
    return None


def id_meant(name: str) -> str | None:
    """The newest id that `name` is close to, if it only lacks a version or is misspelt."""
    if well_known_package(name):
        return f"{name}-v0"
    by_version = sorted(gym.registry.values(), key=lambda spec: spec.version or 0)
    ids = {spec.name.lower(): spec.id for spec in by_version if not spec.namespace}
    close = get_close_matches(re.sub(r"[-_ ]?v\d+$", "", name.lower()), ids, 1, 0.8)
    return ids[close[0]] if close else None


@dataclass(frozen=True)
class Environment:
    """How to get the same environment again: by its id and options, or by copying `original`."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    original: Env | None = None
    render_modes: tuple[str, ...] = ()  # those that a terminal can show, once they are known

    @property
    def title(self) -> str:
        return re.sub(r"-v\d+$", "", self.name.rpartition(":")[2])

    def seeded(self) -> AbstractContextManager[None]:
        return seeded(self.seed)

    def open(self, render_mode: str | None = None) -> "Guarded":
        return Guarded(self.make(render_mode), self.name)

    def make(self, render_mode: str | None = None) -> Env:
        """It draws nothing by itself, whatever `render_mode` the user gave it."""
        env = self._made(render_mode) if self.original is None else _copied(self.original)
        seed_python_generators(env, self.seed)
        if env.unwrapped.render_mode != render_mode:
            env.unwrapped.render_mode = render_mode
        if not isinstance(getattr(env, "action_space", None), Discrete):
            kind = type(getattr(env, "action_space", None)).__name__
            raise McTermError(f"{self.name} has {kind} actions, and a Q table needs Discrete ones")
        return env

    def _made(self, render_mode: str | None) -> Env:
        options = {"disable_env_checker": True, **self.options}
        options.pop("render_mode", None)
        if render_mode:
            options["render_mode"] = render_mode
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                self._import_package()
                with self.seeded():
                    return gym.make(self.name, **options)
        except McTermError:
            raise
        except (Exception, SystemExit) as error:  # a constructor may raise anything
            reason = str(error).strip().partition("\n")[0].partition(" was raised from the env")[0]
            raise McTermError(
                f"Gymnasium cannot make {self.name}: {reason or repr(error)}"
            ) from error

    def _import_package(self) -> None:
        module, _, env_id = self.name.rpartition(":")
        if package := well_known_package(self.name):
            if not find_spec(package):
                raise McTermError(
                    f"{env_id} needs {package}; install it with: pip install {package}"
                )
            import_module(package)
        elif module:
            # Python looks in the current folder for a script, but not for an installed command.
            if not find_spec(module.partition(".")[0]):
                sys.path.append(str(Path.cwd()))
            import_module(module)


def environment_of(env: object) -> Environment:
    """For a user's own object, which is copied so that neither disturbs the other.

    It is named by its id only if the id and options would make it again.
    """
    if not isinstance(env, gym.Env):
        raise McTermError(f"an environment must be a gymnasium.Env, not {type(env).__name__}")
    spec, original = env.spec, _copied(env)
    if spec is None or spec.additional_wrappers:
        name = f"{spec.id} (wrapped)" if spec else type(env.unwrapped).__name__
        return Environment(name, original=original)
    options = {**spec.kwargs, "max_episode_steps": spec.max_episode_steps or -1}
    return Environment(spec.id, options, original=original)


def _copied(env: Env) -> Env:
    try:
        return copy.deepcopy(env)
    except Exception:  # it may hold a window, a lock or a connection
        return env


class Guarded(gym.Wrapper[Any, Any, Any, Any]):
    """Its actions count from 0, its rewards are floats, and it raises only McTermError."""

    def __init__(self, env: Env, name: str) -> None:
        super().__init__(env)
        space: Any = env.action_space
        self.name, self.actions, self.first_action = name, int(space.n), int(space.start)
        self.action_space = Discrete(self.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        with blamed_on(self.name, "reset"):
            result: Any = self.env.reset() if seed is None else self.env.reset(seed=seed)
        if not (isinstance(result, tuple | list) and len(result) == 2):
            raise McTermError(f"the reset of {self.name} must return (observation, info)")
        return result[0], result[1]

    def step(self, action: int) -> Step:
        # This runs on every move, and `try` costs nothing where `with` would.
        try:
            result = self.env.step(action + self.first_action)
        except (Exception, SystemExit) as error:
            raise _fault(self.name, "step", error) from error
        try:
            observation, reward, terminated, truncated, info = result
            number = float(reward.item() if hasattr(reward, "item") else reward)
            if math.isfinite(number):
                return observation, number, bool(terminated), bool(truncated), info
        except (TypeError, ValueError):
            pass
        raise McTermError(
            f"the step of {self.name} must return (observation, a finite reward, terminated, "
            f"truncated, info), not {result!r:.80}"
        )

    def render(self) -> Any:
        try:
            return self.env.render()
        except (gym.error.DependencyNotInstalled, ImportError) as error:
            missing = getattr(error.__cause__ or error, "name", None) or "pygame"
            package = "pygame-ce" if missing == "pygame" else missing
            raise McTermError(
                f"{self.name} draws with {missing}; install it with: pip install {package}"
            ) from None
        except (Exception, SystemExit) as error:
            raise _fault(self.name, "render", error) from error

    def close(self) -> None:
        with blamed_on(self.name, "close"):
            self.env.close()


def action_names(env: Guarded) -> tuple[str, ...]:
    numbers = range(env.first_action, env.first_action + env.actions)
    known = _ACTION_NAMES.get(type(env.unwrapped).__name__, ())
    return known if len(known) == env.actions else tuple(map(str, numbers))


def render_modes(env: Env, preferred: object) -> tuple[str, ...]:
    """Text comes first, since a terminal has few pixels."""
    offered = (env.metadata or {}).get("render_modes") or ()
    modes = [mode for mode in ("ansi", "rgb_array") if mode in offered]
    return tuple(sorted(modes, key=lambda mode: mode != preferred))


def time_limit(env: Env) -> int | None:
    limits = [each._max_episode_steps for each in layers(env) if isinstance(each, TimeLimit)]
    return min(limits, default=None)


@contextmanager
def blamed_on(name: str, method: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _fault(name, method, error) from error


def _fault(name: str, method: str, error: BaseException) -> McTermError:
    """It names the deepest line that is not in an installed library, if there is one."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    own = [frame for frame in frames if "-packages" not in frame.filename] or frames
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    message = str(error).strip().partition("\n")[0]
    return McTermError(f"{name} raised {type(error).__name__} in {method}{place}: {message}")
