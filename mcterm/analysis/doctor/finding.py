"""One thing that is wrong with a run."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from mcterm.learn.settings import flags


class Finding(NamedTuple):
    name: str
    title: str
    evidence: str
    advice: str
    fix: Mapping[str, Any]  # settings to change, for a fresh run; empty if none would help

    @property
    def flags(self) -> str:
        return shlex.join(flags(self.fix))
