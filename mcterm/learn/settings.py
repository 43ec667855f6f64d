"""Every setting of a run, with its help and range. Flags, the panel and the docs come from here."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from mcterm.errors import McTermError
from mcterm.learn.agent_choice import AgentChoice
from mcterm.learn.rules import UPDATES
from mcterm.learn.starts import STARTS

MAX_STEP_LIMIT = 10_000_000
# These choose what to try, so they need no ε.
GUIDED_STARTS = ("frontier", "on-foot")
_MANY = 10**12
_REWARD = (-1e9, 1e9)


@dataclass(frozen=True)
class Spec:
    """What one setting accepts. A default of None is written "auto", and `help` explains it."""

    group: str
    help: str
    kind: type
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    optional: bool = False
    restarts: bool = False  # it only means something at the beginning of a run

    @property
    def accepts(self) -> str:
        if self.kind is AgentChoice:
            return "the path of a Python file, or auto"
        if self.limits is None:
            return ", ".join(self.choices) or "on, off"
        low, high = (f"{limit:,}".removesuffix(".0") for limit in self.limits)
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {low} to {high}" + (", or auto" if self.optional else "")

    def allows(self, value: object) -> bool:
        if value is None:
            return self.optional
        if self.kind is AgentChoice:
            return isinstance(value, AgentChoice)
        if self.limits is None:
            return value in self.choices if self.choices else isinstance(value, bool)
        if isinstance(value, bool) or not isinstance(value, self.kind | int):
            return False
        return self.limits[0] <= value <= self.limits[1]  # type: ignore[operator]

    def parse(self, text: str) -> Any:
        """The value that `text` spells, or the text itself, for `Settings` to refuse."""
        word = text.strip().lower()
        if self.optional and word in ("auto", "none", ""):
            return None
        if self.kind is AgentChoice:
            return text.strip()
        if self.kind is bool:
            return {"on": True, "true": True, "off": False, "false": False}.get(word, text)
        try:
            if self.kind is int and not word.lstrip("-").isdigit() and float(word).is_integer():
                return int(float(word))
            return self.kind(word.replace("−", "-"))
        except ValueError:
            return text


def _setting(default: Any, group: str, help: str, accepts: Any = None, **more: Any) -> Any:
    """`accepts` is a string of choices, or a (low, high) whose type is the setting's."""
    if isinstance(accepts, str):
        spec = Spec(group, help, str, choices=tuple(accepts.split()), **more)
    elif accepts is AgentChoice:
        spec = Spec(group, help, AgentChoice, optional=True, **more)
    elif accepts:
        spec = Spec(group, help, type(accepts[0]), accepts, optional=default is None, **more)
    else:
        spec = Spec(group, help, bool, **more)
    return field(default=default, metadata={"spec": spec})


# fmt: off
@dataclass(frozen=True)
class Settings:
    preset: str = _setting(
        "auto", "run", "the recipe that the other settings start from",
        "auto textbook classic", restarts=True)
    seed: int = _setting(
        0, "run", "one seed gives one run, however it is paced", (0, 2**63 - 1), restarts=True)

    agent: AgentChoice | None = _setting(  # noqa: RUF009
        None, "learning", "your own agent, such as mine.py (auto: the built-in learner)",
        AgentChoice, restarts=True)
    update: str = _setting(
        "auto", "learning", "how Q changes; q-learning and those after it are not Monte Carlo",
        " ".join(["auto", *UPDATES]))
    planning_steps: int = _setting(
        10, "learning", "updates that dyna-q makes from its model after each move", (0, 10_000))
    visits: str = _setting(
        "auto", "learning", "which visits in an episode count; last is a common tutorial bug",
        "auto first every last")
    switch_after: int | None = _setting(
        None, "learning", "go from first- to every-visit after this many episodes (auto: never)",
        (0, _MANY))
    step_size: float | None = _setting(
        None, "learning", "α for constant and TD updates (auto: 0.1)", (1e-9, 1.0))
    step_size_end: float | None = _setting(
        None, "learning", "α falls in a straight line to this (auto: it stays)", (0.0, 1.0))
    step_size_episodes: int = _setting(
        10_000, "learning", "episodes that α takes to fall", (1, _MANY))
    batch: int = _setting(
        1, "learning", "update a pair once in this many visits, from their mean", (1, 10**9))
    importance: str = _setting(
        "off", "learning", "learn the greedy policy's values off-policy, by importance sampling",
        "off ordinary weighted")
    rollback: bool = _setting(
        False, "learning", "drop very bad episodes and explore more in the next; biased")

    starts: str = _setting(
        "auto", "exploring", "begin at the start, anywhere, at the frontier, or walk to it",
        " ".join(["auto", *STARTS]))
    epsilon: float | None = _setting(
        None, "exploring",
        "chance of a random move (auto: 0.5 if it falls, 0 if frontier or on-foot, else 0.1)",
        (0.0, 1.0))
    epsilon_schedule: str = _setting(
        "constant", "exploring", "how ε falls", "constant exponential stepped")
    epsilon_episodes: int = _setting(
        1000, "exploring", "episodes for ε to fall by e (exponential) or by one step", (1, _MANY))
    epsilon_factor: float = _setting(
        0.95, "exploring", "what each step multiplies ε by", (0.0, 1.0))
    epsilon_floor: float = _setting(
        0.01, "exploring", "ε falls no lower than this", (0.0, 1.0))

    gamma: float | None = _setting(
        None, "returns", "discount γ (auto: 1, or 0.99 where wandering costs nothing)", (0.0, 1.0))
    final_gamma: float | None = _setting(
        None, "returns", "a separate γ for the reward that ends an episode (auto: the same)",
        (0.0, 1.0))
    step_limit: int | None = _setting(
        None, "returns", "cut an episode off after this many moves (auto: grows with the world)",
        (1, MAX_STEP_LIMIT))
    step_limit_routes: float | None = _setting(
        None, "returns", "with no step limit given, cut off at this × the shortest route",
        (0.1, 1e6))
    limit_penalty: float = _setting(
        0.0, "returns", "reward added when an episode is cut off", _REWARD)
    stall_moves: int = _setting(
        0, "returns", "count a stall after this many moves in one place (0: never)",
        (0, MAX_STEP_LIMIT))
    stall_ends: bool = _setting(
        False, "returns", "a stall cuts the episode off")
    shaping: float = _setting(
        0.0, "returns", "potential-based reward for each cell gained on the goal", (0.0, 1e6))

    slip: float | None = _setting(
        None, "maze", "chance that a move goes sideways, or a car ignores an action (auto: 0)",
        (0.0, 1.0))
    step_reward: float | None = _setting(
        None, "maze", "reward for an ordinary move (auto: -1)", _REWARD)
    goal_reward: float | None = _setting(
        None, "maze", "reward for the move into a goal (auto: as a step, or 1 if steps are free)",
        _REWARD)
    pit_reward: float | None = _setting(
        None, "maze", "reward for a pit or a guard (auto: worse than any route)", _REWARD)
    cliff_reward: float | None = _setting(
        None, "maze", "reward for a fall (auto: -100, or as a pit if there are several starts)",
        _REWARD)
    mud_reward: float | None = _setting(
        None, "maze", "reward for a move in mud (auto: five steps)", _REWARD)
    wall_reward: float | None = _setting(
        None, "maze", "reward for a blocked move or a crash (auto: as any move)", _REWARD)
    textbook_exits: bool = _setting(
        False, "maze", "a goal, pit or exit pays one move after the robot enters it")

    initial_q: float = _setting(
        0.0, "beginning", "Q before any learning", _REWARD, restarts=True)
    prior: str = _setting(
        "none", "beginning", "lean the first Q towards the goal, or away from pits",
        "none goal safe", restarts=True)
    prior_strength: float = _setting(
        1.0, "beginning", "how far the prior leans, in units of reward", (0.0, 1e9), restarts=True)
    prior_weight: float | None = _setting(
        None, "beginning", "how many returns the first Q is worth (auto: 5 with a prior, else 0)",
        (0.0, 1e9))
    buckets: int = _setting(
        6, "beginning", "ranges that each continuous observation is cut into", (2, 1000),
        restarts=True)
    # fmt: on

    def __post_init__(self) -> None:
        if self.agent is not None:
            object.__setattr__(self, "agent", AgentChoice.of(self.agent))
        for name, spec in SPECS.items():
            value = getattr(self, name)
            if getattr(value, "size", 0) == 1:  # a NumPy scalar
                value = value.item()
            if not spec.allows(value):
                raise McTermError(f"{dashed(name)} must be {spec.accepts}, not {value!r}")
            as_float = spec.kind is float and value is not None
            object.__setattr__(self, name, float(value) if as_float else value)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        for name in changes.keys() - SPECS.keys():
            raise McTermError(f"there is no setting called {name!r}")
        # A sample average has no step size, so to give it one is to ask for constant-α.
        is_stepped = any(changes.get(name) is not None for name in ("step_size", "step_size_end"))
        implied = {"update": "constant"} if is_stepped and self.update == "average" else {}
        changed = replace(self, **{**implied, **changes})
        # Another rule may not suit the way of exploring that came with the last one.
        is_other_rule = changed.update not in (self.update, "auto", "best") or (
            changed.update == "auto" and (is_stepped or changed.asks_for_averages)
        )
        if is_other_rule and self.starts in GUIDED_STARTS and "starts" not in changes:
            return replace(changed, starts="auto")
        return changed

    @property
    def asks_for_averages(self) -> bool:
        return bool(
            self.visits != "auto"
            or self.switch_after is not None
            or self.batch > 1
            or self.importance != "off"
            or self.rollback
            or self.prior_weight
        )

    def differences(self, other: "Settings") -> dict[str, Any]:
        """The values here that `other` does not share."""
        mine = asdict(self)
        return {name: value for name, value in mine.items() if value != getattr(other, name)}


SPECS: dict[str, Spec] = {entry.name: entry.metadata["spec"] for entry in fields(Settings)}

_FROM_THE_START = Settings(update="average", visits="first", starts="start")
PRESETS = {
    "auto": Settings(),
    "textbook": replace(_FROM_THE_START, preset="textbook", epsilon=0.1, gamma=0.99),
    "classic": replace(
        _FROM_THE_START,
        preset="classic",
        gamma=0.9,
        epsilon=0.3,
        epsilon_schedule="exponential",
        epsilon_episodes=500,
        epsilon_floor=0.02,
        step_reward=-0.1,
        goal_reward=10,
        pit_reward=-10,
        step_limit_routes=3,
        limit_penalty=-10,
    ),
}


def settings_for(
    chosen: Mapping[str, Any], from_file: Mapping[str, float] | None = None
) -> Settings:
    """What the user chose, over what the maze file sets, over the preset."""
    preset = Settings(preset=chosen.get("preset", "auto")).preset
    return PRESETS[preset].changed({**(from_file or {}), **chosen})


def flags(chosen: Mapping[str, Any]) -> list[str]:
    """The words that choose these settings on the command line."""
    words = []
    for name, value in chosen.items():
        flag, text = f"--{dashed(name)}", spelled(value)
        words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


def dashed(name: str) -> str:
    return name.replace("_", "-")


def spelled(value: object) -> str:
    """A value as `Spec.parse` reads it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float) and math.isfinite(value):
        return repr(value).removesuffix(".0")
    return "auto" if value is None else str(value)
