"""Text that is set many times a second, and is redrawn only when it changes. It is never markup."""

from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

Part = str | tuple[str, str]


class Line(Static):
    """One line, of a width that does not depend on its text."""

    _parts: tuple[Part, ...] = ()

    def set(self, *parts: Part) -> None:
        if parts != self._parts:
            reshaped = self._shape(parts) != self._shape(self._parts)
            self._parts = parts
            self.update(Content.assemble(*parts), layout=reshaped)

    def _shape(self, parts: tuple[Part, ...]) -> object:
        return None


class Fitted(Line):
    """A line as wide as its text."""

    def _shape(self, parts: tuple[Part, ...]) -> object:
        return parts


class Lines(Line):
    """As tall as it has lines."""

    def _shape(self, parts: tuple[Part, ...]) -> object:
        return sum((part if isinstance(part, str) else part[0]).count("\n") for part in parts)


class Heading(Horizontal):
    def __init__(self) -> None:
        self._title, self._detail = Line(id="title"), Fitted(id="detail")
        super().__init__(self._title, self._detail)

    def set(self, title: str, detail: str = "", note: str = "") -> None:
        self._title.set((title, "bold"), (note, "$text-warning"))
        self._detail.set(detail)


def facts(rows: list[tuple[str, Part]], width: int) -> list[Part]:
    """Labels on the left and values on the right."""
    parts: list[Part] = []
    for label, value in rows:
        text, style = (value, "") if isinstance(value, str) else value
        parts += [(label, "$text-muted"), (text.rjust(width - len(label)), style), "\n"]
    return parts[:-1]
