"""The key to the heatmap."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip

from mcterm.ui.look import Ink, PaletteWidget, palette_of


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value + 0.0:.4g}"


class Legend(PaletteWidget):
    """One centred line: a label, the ramp between its bounds, and the colour of unvisited cells.

    Where there is room it also names the robot, the route and the goal. It needs 30 columns.
    """

    DEFAULT_CSS = "Legend { width: 1fr; height: 1; color: $text-muted; }"
    names_marks = True

    def __init__(
        self,
        scale: tuple[float, float] = (0.0, 1.0),
        label: str = "",
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.scale, self.label, self._names = scale, label, ""

    def show(self, scale: tuple[float, float], label: str, names: str = "") -> None:
        """With `names`, a character for each, the colours stand for kinds and not amounts."""
        if (scale, label, names) != (self.scale, self.label, self._names):
            self.scale, self.label, self._names = scale, label, names
            self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, plain, width = palette_of(self.app), self.plain_style(), self.size.width

        def swatch(ink: int, text: str = "") -> Segment:
            return Segment(
                text or chr(palette.texture[ink]), palette.style(palette.text_on[ink], ink)
            )

        low, high = f"{_number(self.scale[0])} ", f" {_number(self.scale[1])}"
        label = f"{self.label}  " if self.label else ""
        unvisited = [
            Segment("  ", plain),
            swatch(Ink.FLOOR, "· " if palette.grey else "  "),
            Segment(" unvisited", plain),
        ]
        room = width - len(low + high) - Segment.get_line_length(unvisited)
        if room - cell_len(label) < 8:
            label = ""
        length = max(2, min(room - cell_len(label), 16))
        levels = (round(i * (palette.levels - 1) / (length - 1)) for i in range(length))
        line = [
            Segment(label + low, plain),
            *(swatch(Ink.HEAT + level) for level in levels),
            Segment(high, plain),
            *unvisited,
        ]
        if self._names:
            top, last = palette.levels - 1, len(self._names) - 1
            inks = (Ink.HEAT + min(top, n * (top + 1) // last) for n in range(last + 1))
            kinds = map(swatch, inks, (f" {name} " for name in self._names))
            line = [Segment(label, plain), *kinds, *unvisited]
        for ink in (Ink.ROBOT, Ink.GOAL, Ink.START, Ink.ROUTE) if self.names_marks else ():
            name = Segment(f" {ink.name.lower()}", plain)
            mark = Segment("━━", palette.style(ink, Ink.HEAT))
            if ink != Ink.ROUTE:
                mark = swatch(ink, f"{palette.glyphs[ink]} ")
            entry = [Segment("  ", plain), mark, name]
            if Segment.get_line_length(line + entry) > width - 2:
                break
            line += entry
        margin = Segment(" " * ((width - Segment.get_line_length(line)) // 2), plain)
        return Strip([margin, *line] if y == 0 else []).adjust_cell_length(width, plain)
