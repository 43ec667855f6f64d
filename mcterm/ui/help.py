"""The help screen, which is made from the keys of the screen beneath it."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

# As in the stylesheet: the box, and its border, padding and scrollbar.
_WIDTH, _FRAME = 86, 5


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
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__()
        self._about, self._keys = getattr(screen, "HELP", "") or "", list(keys_of(screen))

    def compose(self) -> ComposeResult:
        key_width = max(len(key) for _, _, key in self._keys)
        name_width = max(len(binding.description) for _, binding, _ in self._keys)
        indent = key_width + name_width + 4
        room = max(12, min(_WIDTH, self.app.size.width) - _FRAME - indent)
        lines = (
            Content.assemble(
                (f"{key:>{key_width}}  ", "bold $text-accent"),
                f"{binding.description:{name_width}}  ",
                (("\n" + " " * indent).join(wrap(binding.tooltip, room)), "$text-muted"),
            )
            for _, binding, key in self._keys
        )
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll · esc closes"
            yield Static(self._about, id="about", markup=False)
            yield Static(Content("\n").join(lines))
