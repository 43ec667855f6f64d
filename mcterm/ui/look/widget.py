"""The base of Line API widgets that draw in the maze's colours."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.filter import LineFilter
from textual.widget import Widget

from mcterm.ui.look.ascii_only import ASCII_ONLY


class PaletteWidget(Widget):
    """Sends a palette's colours as they are. Textual's filters would convert the chosen indices."""

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [each for each in super().get_line_filters() if each is ASCII_ONLY]

    def plain_style(self, *components: str) -> Style:
        """The widget's own style, or a component's, filtered as other widgets' are."""
        style = self.get_component_rich_style(*components) if components else self.rich_style
        segments = [Segment(" ", style)]
        for each in self.app.get_line_filters():
            segments = each.apply(segments, self.background_colors[1])
        return segments[0].style or Style()
