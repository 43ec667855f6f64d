"""One thing that is wrong with a run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mcterm.learn.settings import dashed, spelled


class Finding(NamedTuple):
    name: str
    title: str
    evidence: str
    advice: str
    fix: Mapping[str, Any]  # settings to change, for a fresh run

    @property
    def flags(self) -> str:
        return " ".join(f"--{dashed(name)}={spelled(value)}" for name, value in self.fix.items())
