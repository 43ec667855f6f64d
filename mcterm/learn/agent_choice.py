"""The value of the `agent` setting."""

import os
from typing import Any

from mcterm.errors import McTermError, printable
from mcterm.learn.agent_code import AgentClass, AgentCode, AgentFile


class AgentChoice(str):
    """The agent's name, as it is shown and saved, together with its code.

    A saved run holds only the name. There `code` is None, so there is nothing to run.
    """

    code: AgentCode | None = None

    @classmethod
    def of(cls, given: object) -> "AgentChoice":
        if isinstance(given, AgentChoice):
            return given
        if isinstance(given, type):
            return cls.named(given.__name__, AgentClass(given))
        if isinstance(given, str | os.PathLike):
            return cls.named(os.fspath(given), AgentFile.read(os.fspath(given)))
        raise McTermError(
            f"agent must be a path or a class, not an object of type {type(given).__name__}"
        )

    @classmethod
    def named(cls, name: str, code: AgentCode | None = None) -> "AgentChoice":
        choice = cls(printable(name))
        choice.code = code
        return choice

    @property
    def short_name(self) -> str:
        return os.path.basename(self)  # noqa: PTH119

    def as_saved_now(self) -> "AgentChoice":
        """With the text that its file has now."""
        if isinstance(self.code, AgentFile):
            return self.named(self, AgentFile.read(self.code.path))
        return self

    def __eq__(self, other: object) -> bool:
        same_code = not isinstance(other, AgentChoice) or self.code == other.code
        return str.__eq__(self, other) is True and same_code

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __deepcopy__(self, _: Any) -> "AgentChoice":
        return self
