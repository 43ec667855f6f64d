"""The editor's side panel: every brush, tool and command with its key. Each can be clicked."""

from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip

from mcterm.maze.model import Tile
from mcterm.ui.editor.brush import RULE_BRUSHES, WIND, Brush, Tool, name_of
from mcterm.ui.look import PaletteWidget, palette_of

_COLUMN = 12
_TOOLS = ("pen", "line", "rectangle", "filled")
_COMMANDS = (
    ("n", "new", "new"),
    ("g", "generate", "generate"),
    ("z", "size", "resize"),
    ("L", "symbols", "symbols"),
    ("S", "save as", "save(True)"),
    ("R", "reload", "revert"),
    ("+", "zoom in", "zoom(1)"),
    ("-", "zoom out", "zoom(-1)"),
)


class _Item(NamedTuple):
    key: str
    label: str
    action: str
    chosen: bool = False
    brush: Brush | None = None


class Panel(PaletteWidget):
    COMPONENT_CLASSES = {"panel--heading", "panel--key"}  # noqa: RUF012
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._sections: dict[str, list[_Item]] = {}

    def show(self, brushes: tuple[Brush, ...], brush: Brush, tool: Tool) -> None:
        thin = brushes[0] != Tile.WALL
        names = {brushes[0]: "wall"} | ({Tile.WALL: "block"} if thin else {})
        sections = {
            "Brush": [
                _Item(
                    str(i + 1), names.get(each) or name_of(each), f"brush({i})", each == brush, each
                )
                for i, each in enumerate(brushes)
            ],
            "Rules": [
                *(
                    _Item(key, name_of(each), f"rule('{key}')", each == brush, each)
                    for key, each in RULE_BRUSHES.items()
                ),
                _Item("t", "more…", "details"),
            ],
            "Tool": [_Item(each[0], each, f"pick_up('{each}')", each == tool) for each in _TOOLS],
            "Maze": [_Item(*command) for command in _COMMANDS],
        }
        if sections != self._sections:
            self._sections = sections
            self.refresh()

    @property
    def _lines(self) -> list[str | list[_Item]]:
        """With a gap between sections where there is room."""
        lines: list[str | list[_Item]] = []
        for heading, items in self._sections.items():
            lines += [heading, *(items[i : i + 2] for i in range(0, len(items), 2)), ""]
        return lines if len(lines) - 1 <= self.size.height else [line for line in lines if line]

    def render_line(self, y: int) -> Strip:
        plain = self.plain_style()
        line = self._lines[y] if y < len(self._lines) else ""
        if isinstance(line, str):
            segments = [Segment(line, self.plain_style("panel--heading"))]
        else:
            segments = [segment for item in line for segment in self._item(item, plain)]
        return Strip(segments).adjust_cell_length(self.size.width, plain)

    def _item(self, item: _Item, plain: Style) -> list[Segment]:
        segments = [Segment(f"{item.key} ", self.plain_style("panel--key"))]
        if item.brush is not None:
            palette = palette_of(self.app)
            ink = item.brush if isinstance(item.brush, Tile) else Tile.FLOOR
            glyph = palette.glyphs.get(ink, "#" if ink == Tile.WALL else " ")
            if isinstance(item.brush, Tile):
                swatch = Segment(f"{glyph} ", palette.style(palette.text_on[ink], ink))
            elif item.brush == WIND:
                swatch = Segment("⇡ ", palette.style(palette.text_on[ink], ink))
            else:
                swatch = Segment("▌ ", palette.style(Tile.WALL, ink))
            segments += [swatch, Segment(" ", plain)]
        segments.append(Segment(item.label, plain + Style(reverse=item.chosen, bold=item.chosen)))
        return Segment.adjust_line_length(segments, _COLUMN, plain)

    async def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        column = x // _COLUMN
        line = self._lines[y] if 0 <= y < len(self._lines) else ""
        if not isinstance(line, str) and 0 <= column < len(line):
            await self.screen.run_action(line[column].action)
