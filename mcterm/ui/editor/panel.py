"""The editor's side panel: every brush, tool and command with its key. Each can be clicked."""

from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip

from mcterm.maze.model import Tile
from mcterm.ui.editor.brush import Brush, Tool, name_of
from mcterm.ui.look import PaletteWidget, palette_of

_COLUMN = 12
_TOOLS = ("pen", "line", "rectangle", "filled")
_COMMANDS = (
    ("n", "new", "new"),
    ("g", "generate", "generate"),
    ("z", "size", "resize"),
    ("t", "settings", "details"),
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
        self._lines: list[str | list[_Item]] = []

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
            "Tool": [_Item(each[0], each, f"pick_up('{each}')", each == tool) for each in _TOOLS],
            "Maze": [_Item(*command) for command in _COMMANDS],
        }
        lines: list[str | list[_Item]] = []
        for heading, items in sections.items():
            lines += [heading, *(items[i : i + 2] for i in range(0, len(items), 2)), ""]
        if lines != self._lines:
            self._lines = lines
            self.refresh()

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
            else:
                swatch = Segment("▌ ", palette.style(Tile.WALL, ink))
            segments += [swatch, Segment(" ", plain)]
        segments.append(Segment(item.label, plain + Style(reverse=item.chosen, bold=item.chosen)))
        return Segment.adjust_line_length(segments, _COLUMN, plain)

    async def on_click(self, event: events.Click) -> None:
        column, y = event.x // _COLUMN, event.y
        line = self._lines[y] if 0 <= y < len(self._lines) else ""
        if not isinstance(line, str) and 0 <= column < len(line):
            await self.screen.run_action(line[column].action)
