"""Row and column numbers beside a grid, as people write them and as data frames export them."""

import re

from mcterm.maze.formats.source import Line

_ROW_NUMBER = re.compile(r' *"?(\d{1,4})"?(?: *[,;\t]|[:|]? )')
# What R and MATLAB put before a column's number.
_COLUMN_NAME = re.compile(r'"|\b(?:V|X|Var)(?=\d)')
# Any fewer, and a digit matrix could count up by chance.
_FEWEST = 4
_THREE_NUMBERS = re.compile(r" *(?:0[ ,;\t]+1[ ,;\t]+2|1[ ,;\t]+2[ ,;\t]+3)")


def without_row_numbers(lines: list[Line]) -> list[Line]:
    """Cut off a column that counts up from 0 or 1 to the last line that begins with a number."""
    rulers = [line for line in lines[:10] if is_ruler(line.text)]
    if (
        len(lines) > 1
        and lines[0].indent > lines[1].indent
        and _THREE_NUMBERS.fullmatch(lines[0].text)
    ):
        rulers = lines[:1]
    numbers = {
        line: match
        for line in lines
        if line not in rulers and (match := _ROW_NUMBER.match(line.text))
    }
    # A ruler with an empty corner has left room for row numbers.
    fewest = 2 if rulers and not rulers[0].text[0].isdigit() else _FEWEST
    if not _counts_up([match[1] for match in numbers.values()], fewest):
        return lines
    return [line.cut(numbers[line].end()) if line in numbers else line for line in lines]


def is_ruler(text: str) -> bool:
    """Whether a line numbers the columns, with or without gaps between the numbers."""
    text = _COLUMN_NAME.sub("", text[:400])
    head = text[:200].strip(" ,;\t")
    # An empty corner leaves less doubt.
    fewest = 2 if text.lstrip(" ").startswith((",", ";")) else _FEWEST
    words = re.split(r"[ ,;\t]+", head)[:20]
    return head.startswith(("01234", "12345")) or _counts_up(words, fewest)


def short_ruler(lines: list[Line], told: set[str]) -> tuple[Line | None, str]:
    """Over three columns, `0,1,2` may be their numbers or may be floor, wall and start.

    Returns the line if it is their numbers, and the reason if that is in doubt.
    """
    first, below = lines[0], set("".join(line.text[:200] for line in lines[1:]))
    if not _THREE_NUMBERS.fullmatch(first.text) or "2" in told or not {"0", "1"} & below:
        return None, ""
    # A row that was cut out of a list is a row.
    if first.offset or max(len(re.findall(r"[^ ,;\t]+", line.text[:200])) for line in lines) > 3:
        return None, ""
    if {"2", "S", "s"} & below:
        return first, ""
    cause = "cannot tell whether this line is a row or numbers the columns; if it does, delete it"
    return None, f"{first.place(first.indent)}: {cause}"


def _counts_up(words: list[str], fewest: int = _FEWEST) -> bool:
    first = int(words[:1] == ["1"])
    return len(words) >= fewest and words == [str(first + n) for n in range(len(words))]
