"""What the check has to say."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Move = tuple[int, int, float]  # state, action, reward
Episode = Sequence[Move]


class Example(NamedTuple):
    """After these episodes, a new agent has the wrong value for this state and action."""

    gamma: float
    episodes: Sequence[Episode]
    state: int
    action: int
    expected: float
    got: float
    note: str = ""

    def lines(self) -> list[str]:
        which = "this episode" if len(self.episodes) == 1 else "these episodes"
        return [
            f"A new agent with gamma {self.gamma:g} is given {which} of (state, action, reward):",
            *(f"  {spelled(episode)}" for episode in self.episodes),
            *([self.note] if self.note else []),
            f"q[{self.state}][{self.action}]: expected {self.expected:.6g}, got {self.got:.6g}",
        ]


class Fault(NamedTuple):
    name: str
    title: str
    advice: str
    seen: str = ""  # the evidence, where that is not an example
    example: Example | None = None

    @property
    def evidence(self) -> list[str]:
        return self.example.lines() if self.example else [self.seen]

    def fields(self) -> dict[str, Any]:
        words = {"name": self.name, "title": self.title, "evidence": "\n".join(self.evidence)}
        numbers = self.example._asdict() if self.example else {}
        numbers.pop("note", None)
        return words | {"advice": self.advice} | numbers


class Report(NamedTuple):
    rule: str | None
    faults: list[Fault]


def spelled(episode: Episode) -> str:
    return "[" + ", ".join(f"({s}, {a}, {reward:g})" for s, a, reward in episode) + "]"
