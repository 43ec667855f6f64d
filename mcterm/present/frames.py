"""A policy played through an environment's own text or image frames."""

import io
import os
import warnings
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.style import Style
from rich.text import Span, Text

from mcterm.errors import McTermError, printable
from mcterm.world.model import World

Image = NDArray[np.uint8]  # [row, col, (red, green, blue)]
Frame = Image | list[Text]

MOST_LINES, MOST_COLUMNS = 200, 400
_SHADES = " .:-=+*#%@"


class Film:
    """Episodes of `policy`, a move at a time. In a state that it never met, it acts at random."""

    def __init__(self, world: World, policy: NDArray[Any], mode: str, seed: int) -> None:
        # pygame would otherwise look for a screen and a sound card, which takes seconds over SSH.
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        self._world, self._policy, self._mode = world, policy, mode
        self._env, self._rng = world.open(mode), np.random.default_rng(seed)
        self.frames_a_second = float(self._env.metadata.get("render_fps") or 4)
        self._content: NDArray[np.bool_] | None = None
        self.begin()

    def begin(self) -> None:
        self.moves, self.reward, self.is_over = 0, 0.0, False
        self._observation = self._env.reset(seed=int(self._rng.integers(2**31)))[0]

    def advance(self, moves: int) -> None:
        for _ in range(moves):
            if self.is_over:
                return
            state = self._world.state_of(self._observation)
            if state is None or state >= len(self._policy):
                action = self._rng.integers(self._env.actions)
            else:
                action = self._policy[state]
            self._observation, reward, terminated, truncated, _ = self._env.step(int(action))
            self.moves, self.reward = self.moves + 1, self.reward + reward
            self.is_over = terminated or truncated

    def frame(self) -> Frame:
        # Many a text environment prints its frame and returns nothing.
        with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            drawn: Any = self._env.render()
        if self._mode == "ansi":
            drawn = drawn.getvalue() if isinstance(drawn, io.StringIO) else drawn
            return text_lines(printed.getvalue() if drawn is None else str(drawn))
        image = np.asarray(drawn)
        if image.ndim != 3 or image.shape[2] < 3 or not image.size or image.dtype.kind not in "uif":
            raise McTermError(f"the render of {self._env.name} gave no image of rows × cols × 3")
        is_shares = image.dtype.kind == "f" and image.max() <= 1
        return self._cropped(
            (image[..., :3] * 255 if is_shares else image[..., :3]).astype(np.uint8)
        )

    def close(self) -> None:
        self._env.close()

    def _cropped(self, image: Image) -> Image:
        """A terminal has few pixels, so margins that have always been blank are cut away."""
        content = (image != image[0, 0]).any(axis=2)
        if self._content is not None and self._content.shape == content.shape:
            content |= self._content
        self._content = content
        if not content.any():
            return image
        # In steps of an eighth, so that the picture does not shift with every move.
        slices = []
        for used in (content.any(axis=1), content.any(axis=0)):
            where, step = np.flatnonzero(used), max(1, len(used) // 8)
            slices.append(slice(where[0] // step * step, (where[-1] // step + 1) * step))
        return image[tuple(slices)]


def text_lines(frame: str) -> list[Text]:
    """Colours are kept as styles. No escape, link or other control character gets through."""
    lines = []
    parsed = Text.from_ansi(
        frame[: 20 * MOST_LINES * MOST_COLUMNS].replace("\r\n", "\n").strip("\n")
    )
    for line in parsed.split()[:MOST_LINES]:
        line.expand_tabs()
        plain = "".join(char if char == printable(char) else " " for char in line.plain)
        spans = [
            Span(start, end, Style(color=style.color, bgcolor=style.bgcolor, bold=style.bold))
            for start, end, style in line.spans
            if isinstance(style, Style)
        ]
        lines.append(Text(plain, spans=spans)[:MOST_COLUMNS])
    return lines


def image_lines(image: Image, width: int, height: int, *, in_colour: bool) -> list[Text]:
    """As large as fits, with two pixels to a character, or one shade where there is no colour."""
    from PIL import Image as Pillow

    rows, cols = image.shape[:2]
    scale = min(width / cols, 2 * height / rows)
    size = max(1, int(cols * scale)), 2 * max(1, int(rows * scale) // 2)
    method = Pillow.Resampling.BOX if scale < 1 else Pillow.Resampling.NEAREST
    pixels = np.asarray(Pillow.fromarray(image).resize(size, method))
    if not in_colour:
        grey = pixels.mean(axis=2).reshape(-1, 2, size[0]).mean(axis=1)
        ink = abs(grey - np.median(grey))
        shades = np.ceil(ink / max(1, ink.max()) * (len(_SHADES) - 1) - 0.25).astype(int)
        return [Text("".join(_SHADES[shade] for shade in row)) for row in shades.tolist()]
    # Fewer colours make longer runs, which a slow link needs.
    levels = (np.rint(pixels / 17) * 17).astype(int).tolist()
    lines = []
    for upper, lower in zip(levels[::2], levels[1::2], strict=True):
        line = Text()
        for above, below in zip(upper, lower, strict=True):
            colours = "rgb({},{},{}) on rgb({},{},{})".format(*above, *below)
            line.append(" " if above == below else "▀", Style.parse(colours))
        lines.append(line)
    return lines
