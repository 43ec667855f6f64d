"""The help screen, which is made from the keys of the screen beneath it."""

from collections.abc import Iterator
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen
from textual.widgets import Static


def keys_of(screen: Screen[Any]) -> Iterator[tuple[DOMNode, Binding, str]]:
    """Each thing that a key does there, once, with the key as it is shown."""
    listed = set()
    active = sorted(screen.active_bindings.values(), key=lambda each: each.node is not screen)
    for node, binding, enabled, _ in active:
        is_ours = binding.tooltip and not binding.system and binding.key != "ctrl+q"
        if enabled and is_ours and binding.action not in listed:
            listed.add(binding.action)
            yield node, binding, binding.key_display or binding.key


class Help(ModalScreen[None]):
    DEFAULT_CSS = """
    Help { align: center middle; background: transparent; }
    Help VerticalScroll {
        width: 86; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $surface; border: round $primary; scrollbar-size-vertical: 1;
        border-title-style: bold; border-subtitle-color: $text-muted;
    }
    Help #about { margin-bottom: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__()
        self._about, self._keys = getattr(screen, "HELP", "") or "", list(keys_of(screen))

    def compose(self) -> ComposeResult:
        widths = [
            max(map(len, texts))
            for texts in zip(*((key, b.description) for _, b, key in self._keys), strict=True)
        ]
        lines = (
            Content.assemble(
                (f"{key:>{widths[0]}}  ", "bold $text-accent"),
                f"{binding.description:{widths[1]}}  ",
                (binding.tooltip, "$text-muted"),
            )
            for _, binding, key in self._keys
        )
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll · esc closes"
            yield Static(self._about, id="about", markup=False)
            yield Static(Content("\n").join(lines))
