"""A picture as one small number a pixel, so that any test of colour is a table look-up."""

import io
import warnings
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from mcterm.errors import McTermError
from mcterm.maze.formats.source import Mask

Codes = NDArray[np.uint16]

# Room for the largest maze with three pixels a cell.
MAX_PIXELS = 40_000_000
# An animation is decoded frame by frame.
_MAX_ANIMATED_PIXELS = 25 * MAX_PIXELS
# Each code's red, green and blue. A code keeps five bits of each.
RGB = (np.arange(2**15)[:, None] >> np.array([10, 5, 0]) & 31) * (255 / 31)
# Colours closer than this are shades of one.
_ALIKE = 60
NAMES = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "black", "grey", "white")
# Where each of the first names ends on the colour wheel, in degrees.
_HUES = (18, 45, 70, 165, 195, 262, 335)


def load_image(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("PNG", "GIF", "JPEG", "BMP"))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            _seek_last_frame(image)
            return _opaque(image)
    except Image.DecompressionBombError:
        raise McTermError(f"too large: a picture may have {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, IndexError):
        raise McTermError("this picture is damaged or cut short") from None


def load_codes(data: bytes) -> Codes:
    pixels = np.asarray(load_image(data))
    codes = np.zeros(pixels.shape[:2], np.uint16)
    for channel in range(3):
        codes <<= 5
        codes |= pixels[..., channel] >> 3
    return codes


def _seek_last_frame(image: Image.Image) -> None:
    """An animation of a maze being carved or solved ends on the whole maze."""
    most = _MAX_ANIMATED_PIXELS // (image.width * image.height)
    if sum(1 for _ in islice(ImageSequence.Iterator(image), most + 1)) > most:
        raise McTermError("too large: this animation is too long; save one frame of it")


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    shades = image.convert("L").histogram(image.getchannel("A"))
    # Light ink needs a dark background.
    is_light = sum(shades[:100]) < 0.02 * sum(shades) < sum(shades[200:])
    background = Image.new("RGB", image.size, "black" if is_light else "white")
    background.paste(image, mask=image)
    return background


def main_colours(codes: Codes) -> list[int]:
    """The few colours that fill most of the picture, commonest first."""
    counts = np.bincount(_sample(codes), minlength=len(RGB))
    least = counts.sum() / 400
    found: list[int] = []
    while len(found) < 4 and counts.max() > least:
        found.append(int(counts.argmax()))
        counts[shades_of(found[-1])] = 0
    return found


def is_photograph(codes: Codes) -> bool:
    """A drawing has large areas of exactly one colour."""
    counts = np.bincount(_sample(codes))
    return bool(counts.max() < 0.22 * counts.sum())


def _sample(codes: Codes) -> Codes:
    if codes.size < 10**6:
        return codes.ravel()
    # Even steps could miss every wall.
    return codes.ravel()[np.random.default_rng(0).integers(codes.size, size=10**6)]


def shades_of(code: int) -> Mask:
    return np.asarray(np.linalg.norm(RGB - RGB[code], axis=1) < _ALIKE)


def blend(floor: int, wall: int) -> tuple[NDArray[np.float64], Mask]:
    """For each code, how far it is from `floor` (0) to `wall` (1), and whether it is neither."""
    axis = RGB[wall] - RGB[floor]
    share = (RGB - RGB[floor]) @ axis / (axis @ axis)
    # Past either end lie stronger shades of that colour, but another hue there is a mark.
    names = name_numbers()
    is_other_hue = (names < len(_HUES)) & ~np.isin(names, names[[floor, wall]])
    nearest = np.where(is_other_hue, share.clip(0, 1), share)
    return share, np.linalg.norm(RGB - RGB[floor] - nearest[:, None] * axis, axis=1) > _ALIKE


@cache
def name_numbers() -> NDArray[np.uint8]:
    """Each code's position in NAMES."""
    every = Image.fromarray(RGB.round().astype(np.uint8)[None])
    hue = np.asarray(every.convert("HSV"))[0, :, 0] * (360 / 255)
    tint = np.searchsorted(_HUES, hue) % len(_HUES)
    shade = len(_HUES) + np.searchsorted((70, 200), RGB.mean(axis=1))
    return np.asarray(np.where(np.ptp(RGB, axis=1) > 45, tint, shade), np.uint8)
