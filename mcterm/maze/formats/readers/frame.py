"""Finding a line drawing in a file, and the lattice of posts it is drawn on."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mcterm.maze.formats import source
from mcterm.maze.formats.source import Line

DASH, BAR, DOWN, POST = 1, 2, 4, 8
WIDEST_CELL = 6


def _box_stroke(char: str) -> int:
    words = set(unicodedata.name(char).split())
    sideways = bool(words & {"HORIZONTAL", "LEFT", "RIGHT"})
    down = DOWN if words & {"VERTICAL", "DOWN"} else 0
    if not words & {"VERTICAL", "UP", "DOWN"}:
        return DASH if "HORIZONTAL" in words else POST
    return down | (BAR if "VERTICAL" in words and not sideways else POST)


STROKES = {char: _box_stroke(char) for char in map(chr, range(0x2500, 0x2580))}
STROKES |= {"-": DASH, "=": DASH, "|": BAR | DOWN}

_BOX_DASHES = "─━═"
_RULE = re.compile(rf"([o+.*·•#])(?:-+|=+)\1|[{_BOX_DASHES}]")
_BARE_POSTS = re.compile(r"\s*o(?:[- ]{3}o)+")
_BARE_DASHES = re.compile(r" *-[- ]*")
_BAR = re.compile("[|│┃║]")
_WORD = re.compile(r"[^\W\d_]{3}")


@dataclass
class Frame:
    """Alternating post lines and cell lines or, if `half`, post lines alone."""

    lines: list[Line]
    canvas: NDArray[np.uint32]
    strokes: NDArray[np.uint8]
    pitch: int
    post: str
    half: bool
    aside: list[Line]

    def error(self, y: int, x: int, cause: str) -> Exception:
        return self.lines[y].error(x, cause)


def find_frame(lines: list[Line]) -> Frame | None:
    solid = source.filled(lines)
    post = _post_character(solid)
    if post is None:
        return None
    strokes = STROKES | ({post: POST} if post else {})
    drawn = [i for i, line in enumerate(solid) if _is_drawn(line.text, strokes)]
    if 3 * len(drawn) < sum(not _WORD.search(line.text[:200]) for line in solid) or len(drawn) < 2:
        return None
    body = solid[drawn[0] : drawn[-1] + 1]
    if post and _is_underline(body[0].text) and _is_post_line(body[1].text, post):
        del body[0]
    inside = set(body)
    aside = [line for line in solid if line not in inside]
    source.check_size(len(body) // 4, max(len(line.text) for line in body) // (WIDEST_CELL + 1))

    boxed = any(char in line.text for line in body[:3] for char in _BOX_DASHES)
    half = boxed and any(char in line.text for line in body[1::2] for char in _BOX_DASHES)
    if not boxed and _is_picture_frame(body):
        return None
    if not half:
        body = _alternating(body, post, boxed)
    source.check_size(len(body) // 2, 0)
    canvas = source.canvas_of([line.text for line in body])
    marks = source.look_up(canvas, strokes)
    if not half:
        marks[1::2][canvas[1::2] == ord(post or " ")] = 0

    anchors = marks & (POST if post else POST | BAR) > 0
    columns = np.flatnonzero(anchors.any(axis=0))
    if len(columns) < 2:
        return None
    left, right = int(columns[0]), int(columns[-1])
    pitch = int(np.gcd.reduce(columns - left))
    if pitch < 2 or (pitch == 2 and post and _usual_pitch(anchors) > 2):
        raise _misaligned(body, anchors)
    if pitch > WIDEST_CELL:
        raise body[0].error(left, f"cells must be at most {WIDEST_CELL} characters wide")
    outside = marks & BAR > 0
    outside[:, left : right + 1] = False
    if outside.any():
        y, x = source.first_true(outside)
        raise body[y].error(x, "this wall is outside the maze")
    source.check_size(0, (right - left) // pitch)
    span = slice(left, right + 1)
    body = [line.cut(left) for line in body]
    return Frame(body, canvas[:, span], marks[:, span], pitch, post, half, aside)


def _post_character(lines: list[Line]) -> str | None:
    """The character at the corners: empty if there is none, and None if this is no drawing."""
    heads = [line.text[:400] for line in lines]
    if sum(bool(_BARE_POSTS.fullmatch(line.text)) for line in lines[:40]) > 1:
        return "o"
    if not any(map(_BAR.search, heads)):
        return None
    posts = Counter(rule[1] or "" for head in heads if (rule := _RULE.search(head)))
    if posts:
        return posts.most_common(1)[0][0]
    return "" if sum(bool(_BARE_DASHES.fullmatch(head)) for head in heads) > 1 else None


def _is_drawn(text: str, strokes: dict[str, int]) -> bool:
    ink = text[:200].replace(" ", "")
    share = sum(char in strokes for char in ink) / max(1, len(ink))
    if _WORD.search(ink.replace("o", "|")):
        return share > 0.5 and bool(_BAR.search(ink) or _RULE.search(ink))
    return share > 0.5 or bool(_BAR.search(ink))


def _is_underline(text: str) -> bool:
    return set(text.strip()) in ({"-"}, {"="})


def _is_post_line(text: str, post: str) -> bool:
    if not post:
        return not _BAR.search(text) and "-" in text
    return "-" in text or "=" in text or text.lstrip().startswith(post)


def _is_picture_frame(lines: list[Line]) -> bool:
    """Whether the lines only run round a grid of tiles."""
    unbroken = lines[-1].number - lines[0].number == len(lines) - 1
    inner = [line.text for line in lines[1:-1]]
    return unbroken and len(inner) > 1 and all(text.lstrip().startswith("|") for text in inner)


def _alternating(lines: list[Line], post: str, boxed: bool) -> list[Line]:
    """Restore lines that were blank for want of walls, and thin out cells several lines high."""
    turns = lines
    if not boxed:
        turns = lines[:1]
        for above, line in pairwise(lines):
            posts = _is_post_line(line.text, post)
            if posts != _is_post_line(above.text, post):
                turns.append(line)
            elif line.number > above.number + 1 and (posts or not post):
                turns += [Line(above.number + 1, ""), line]
            elif posts:
                raise line.error(line.indent, "expected a row of cells between two rows of walls")
            else:
                turns[-1] = _merge(turns[-1], line)
        if not _is_post_line(turns[0].text, post):
            raise turns[0].error(turns[0].indent, "the maze has no top edge")
    if len(turns) % 2 == 0 or len(turns) < 3:
        raise turns[-1].error(0, "the maze has no bottom edge; the file seems cut short")
    return turns


def _merge(above: Line, line: Line) -> Line:
    """Two lines of the same tall cells: their walls agree, and one at most holds markers."""
    bare = [re.sub(r"[^|]", " ", x.text).rstrip() for x in (above, line)]
    if bare[0] != bare[1] or (above.text != bare[0] and line.text != bare[1]):
        raise line.error(line.indent, "expected a row of posts between rows of cells")
    return above if line.text == bare[1] else line


def _usual_pitch(anchors: NDArray[np.bool_]) -> int:
    steps = np.concatenate([np.diff(np.flatnonzero(row)) for row in anchors[:99]])
    return int(np.bincount(steps).argmax()) if steps.size else 2


def _misaligned(lines: list[Line], anchors: NDArray[np.bool_]) -> Exception:
    pitch = max(2, _usual_pitch(anchors))
    phase = np.arange(anchors.shape[1]) % pitch
    usual = np.bincount(phase, anchors.sum(axis=0)).argmax()
    y, x = source.first_true(anchors & (phase != usual))
    return lines[y].error(x, "this does not line up with the rest of the maze")
