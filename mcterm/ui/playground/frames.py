"""The greedy policy, seen through the frames that its environment draws."""

import asyncio
import time
from functools import partial

from rich.segment import Segment
from rich.text import Text
from textual import work
from textual.strip import Strip
from textual.widget import Widget

from mcterm.errors import McTermError
from mcterm.present.frames import Film, Frame, image_lines
from mcterm.run.snapshot import Snapshot
from mcterm.terminal import frame_due
from mcterm.ui.background import in_background
from mcterm.ui.look import palette_of
from mcterm.words import count, figure

_MOST_FRAMES_A_SECOND, _PAUSE_BETWEEN_EPISODES = 20, 1.5
# Then it rests on the last frame, so that a screen left alone costs nothing.
_EPISODES = 10


def render_modes(snapshot: Snapshot) -> tuple[str, ...]:
    environment = snapshot.task.world.environment
    return environment.render_modes if environment else ()


class FrameView(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._playing: tuple[Snapshot, str] | None = None
        self._frame: Frame = []
        self._caption = ""
        self._strips: list[Strip] | None = None

    def show(self, snapshot: Snapshot, mode: str | None) -> None:
        """With no render mode, it stops and hides."""
        playing = (snapshot, mode) if mode else None
        if playing != self._playing:
            self._playing, self.display = playing, playing is not None
            self.workers.cancel_node(self)
            if mode:
                self._draw([], "opening the environment")
                self._play(snapshot, mode)

    @work
    async def _play(self, snapshot: Snapshot, mode: str) -> None:
        seed = time.time_ns() % 2**32
        try:
            film = await in_background(
                partial(Film, snapshot.task.world, snapshot.policy, mode, seed)
            )
            for episode in range(1, _EPISODES + 1):
                await self._play_episode(film, episode)
                await asyncio.sleep(_PAUSE_BETWEEN_EPISODES)
                await in_background(film.begin)
        except McTermError as error:
            self._draw([], str(error))

    async def _play_episode(self, film: Film, episode: int) -> None:
        moves = max(1, round(film.frames_a_second / _MOST_FRAMES_A_SECOND))
        seconds = min(1, moves / film.frames_a_second)
        while True:
            began = time.monotonic()
            if film.is_over or not film.moves or frame_due(self.app):
                so_far = f"{count(film.moves, 'move')}, reward {figure(film.reward)}"
                state = "ended after " if film.is_over else ""
                self._draw(await in_background(film.frame), f"episode {episode}: {state}{so_far}")
            if film.is_over:
                return
            await asyncio.sleep(max(0.01, began + seconds - time.monotonic()))
            await in_background(partial(film.advance, moves))

    def _draw(self, frame: Frame, caption: str) -> None:
        self._frame, self._caption, self._strips = frame, caption, None
        self.refresh()

    def on_resize(self) -> None:
        self._draw(self._frame, self._caption)

    def render_line(self, y: int) -> Strip:
        if self._strips is None:
            self._strips = self._centred()
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.apply_style(self.rich_style).adjust_cell_length(
            self.size.width, self.rich_style
        )

    def _centred(self) -> list[Strip]:
        (width, height), frame, console = self.size, self._frame, self.app.console
        caption = list(Text(self._caption).wrap(console, max(1, width)))
        room = max(1, height - len(caption))
        if isinstance(frame, list):
            lines = frame[:room]
        else:
            palette = palette_of(self.app)
            in_colour = not palette.poor
            lines = image_lines(frame, max(1, width), room, in_colour=in_colour)
        widest = max((line.cell_len for line in lines), default=0)
        rows = [(line, widest) for line in lines] + [(line, line.cell_len) for line in caption]
        above = [Strip([])] * ((height - len(rows)) // 2)
        return above + [
            Strip([Segment(" " * ((width - size) // 2)), *line.render(console)]).simplify()
            for line, size in rows
        ]
