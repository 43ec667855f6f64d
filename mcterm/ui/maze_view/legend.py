"""The key to the heatmap."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from mcterm.ui.look import Ink, Palette, PaletteWidget, palette_of

# An ink, the text on its swatch (its own glyph if empty), and what it stands for.
Entry = tuple[int, str, str]

_SHORTEST_RAMP, _LONGEST_RAMP = 8, 16
_ROOM_FOR_A_RAMP = 36  # with its label and its bounds


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value + 0.0:.4g}"


class Legend(PaletteWidget):
    """Centred lines: a label, the ramp between its bounds, and as many entries as have room."""

    def __init__(self, scale: tuple[float, float] = (0.0, 1.0), label: str = "") -> None:
        super().__init__()
        self._shown: tuple[tuple[float, float], str, Sequence[Entry], str] = scale, label, (), ""

    def show(
        self, scale: tuple[float, float], label: str, entries: Sequence[Entry] = (), names: str = ""
    ) -> None:
        """With `names`, a character for each, the colours stand for kinds and not amounts."""
        if (scale, label, entries, names) != self._shown:
            self._shown = scale, label, entries, names
            self.refresh()

    def render_line(self, y: int) -> Strip:
        # A column is left at each side here, since padding would keep its colour under NO_COLOR.
        palette, plain, width = palette_of(self.app), self.plain_style(), self.size.width - 2
        entries = [
            [Segment("  ", plain), _swatch(palette, plain, ink, text), Segment(f" {name}", plain)]
            for ink, text, name in self._shown[2]
        ]
        # The ramp gives up some of its length to the entries.
        spare = width - sum(map(Segment.get_line_length, entries))
        has_own_line = self.size.height > 1 and spare < _ROOM_FOR_A_RAMP
        lines = [self._ramp(palette, width if has_own_line else spare)]
        if has_own_line and entries:
            lines.append(entries.pop(0)[1:])
        for entry in entries:
            if Segment.get_line_length(lines[-1] + entry) <= width:
                lines[-1] += entry
        line = lines[y] if y < len(lines) else []
        margin = Segment(" " * (1 + (width - Segment.get_line_length(line)) // 2), plain)
        return Strip([margin, *line]).adjust_cell_length(self.size.width, plain)

    def _ramp(self, palette: Palette, room: int) -> list[Segment]:
        (low, high), label, _, names = self._shown
        plain, top = self.plain_style(), palette.levels - 1
        if names:
            inks = (
                Ink.HEAT + min(top, n * (top + 1) // (len(names) - 1)) for n in range(len(names))
            )
            kinds = (
                _swatch(palette, plain, ink, f" {name} ")
                for ink, name in zip(inks, names, strict=True)
            )
            return [Segment(f"{label} ", plain), *kinds]
        left, right = f"{_number(low)} ", f" {_number(high)}"
        if cell_len(label + left + right) + _SHORTEST_RAMP < self.size.width:
            left = f"{label} {left}"
        length = min(max(room - cell_len(left + right), _SHORTEST_RAMP), _LONGEST_RAMP)
        inks = (Ink.HEAT + round(n * top / (length - 1)) for n in range(length))
        ramp = (_swatch(palette, plain, ink, chr(palette.texture[ink])) for ink in inks)
        return [Segment(left, plain), *ramp, Segment(right, plain)]


def _swatch(palette: Palette, plain: Style, ink: int, text: str) -> Segment:
    if ink == Ink.ROUTE:
        return Segment("**" if palette.ascii_only else "━━", palette.style(ink, Ink.HEAT))
    if ink == Ink.WRONG:
        return Segment(text, palette.style(palette.wrong_on[Ink.HEAT], Ink.HEAT))
    if ink == Ink.NONE:
        return Segment(text, plain)
    text = text or f"{palette.glyphs.get(ink, chr(palette.texture[ink]))} "
    return Segment(text, palette.style(palette.text_on[ink], ink))
