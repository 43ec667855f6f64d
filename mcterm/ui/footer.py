"""The keys that a screen offers now, as many as there is room for."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.strip import Strip
from textual.widget import Widget

# These keep their place at the right-hand end.
_LAST = ("question_mark", "q")
_TEXTUALS = ("ctrl+q", "ctrl+p")
_GAP, _WIDEST_GAP = 2, 4


class Hint(NamedTuple):
    key: str
    shown: str
    name: str
    enabled: bool

    @property
    def width(self) -> int:
        return cell_len(self.shown) + 1 + cell_len(self.name)


class KeyBar(Widget):
    """Bindings with `show` come first, and others that have a tooltip take the room that is left.

    It fills as many lines as the stylesheet gives it. A click on a key presses it.
    """

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"keybar--key", "keybar--disabled"}

    def __init__(self) -> None:
        super().__init__()
        self._names: Mapping[str, str] = {}
        self._lines: list[list[tuple[int, Hint]]] = []

    def rename(self, names: Mapping[str, str]) -> None:
        """Say what some keys do now, by their actions. An empty name leaves a key out.

        A binding with no description of its own is shown only while it is named here, and first.
        """
        if names != self._names:
            self._names = names
            self._arrange()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._arrange())

    def on_resize(self) -> None:
        self._arrange()

    def _hints(self) -> list[Hint]:
        ranked: dict[str, tuple[int, Hint]] = {}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            name = self._names.get(binding.action, binding.description)
            is_ours = binding.tooltip and not binding.system and binding.key not in _TEXTUALS
            if name and (binding.show or is_ours or binding.action in self._names):
                rank = 1 if binding.show else 2 if node is self.screen else 3
                hint = Hint(binding.key, self.app.get_key_display(binding), name, enabled)
                ranked.setdefault(binding.action, (rank if binding.description else 0, hint))
        return [hint for _, hint in sorted(ranked.values(), key=lambda each: each[0])]

    def _arrange(self) -> None:
        if not self.is_attached or not self.size.area:
            return
        width, height = self.size
        hints = self._hints()
        last = [hint for hint in hints if hint.key in _LAST]
        waiting = [hint for hint in hints if hint not in last]
        lines = []
        for ending in [*([] for _ in range(height - 1)), last]:
            line: list[Hint] = []
            room = width + _GAP - sum(hint.width + _GAP for hint in ending)
            for hint in waiting:
                if hint.width + _GAP <= room:
                    line.append(hint)
                    room -= hint.width + _GAP
                elif ending is not last:  # It keeps its turn, on the next line.
                    break
            waiting = [hint for hint in waiting if hint not in line]
            lines.append(_spread(line + ending, width))
        if lines != self._lines:
            self._lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        plain, segments, end = self.rich_style, [], 0
        key, disabled = (self.get_component_rich_style(f"keybar--{n}") for n in ("key", "disabled"))
        for left, hint in self._lines[y] if y < len(self._lines) else ():
            segments += [
                Segment(" " * (left - end), plain),
                Segment(hint.shown, key if hint.enabled else disabled),
                Segment(f" {hint.name}", plain if hint.enabled else disabled),
            ]
            end = left + hint.width
        return Strip(segments).adjust_cell_length(self.size.width, plain)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        x, y = event.get_content_offset_capture(self)
        for left, hint in self._lines[y] if 0 <= y < len(self._lines) else ():
            if left <= x < left + hint.width and hint.enabled:
                self.app.simulate_key(hint.key)


def _spread(hints: list[Hint], width: int) -> list[tuple[int, Hint]]:
    """Each hint with its column. The gaps grow to fill a line that is nearly full."""
    spare = width - sum(hint.width for hint in hints)
    gap = min(max(spare / max(1, len(hints) - 1), _GAP), _WIDEST_GAP)
    placed, left = [], 0.0
    for hint in hints:
        placed.append((round(left), hint))
        left += hint.width + gap
    return placed
