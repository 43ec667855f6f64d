"""Row and column numbers beside a grid, as people write them and as data frames export them."""

import re

from mcterm.maze.formats.source import Line

_ROW_NUMBER = re.compile(r" *(\d{1,4})(?:[,;\t]|[:|]? )")
# Any fewer, and a digit matrix could count up by chance.
_FEWEST = 4


def without_row_numbers(lines: list[Line]) -> list[Line]:
    """Cut off a column that counts up from 0 or 1 to the last line that begins with a number."""
    rulers = [line for line in lines[:10] if is_ruler(line.text)]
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
    head = text[:200].strip(" ,;\t")
    return head.startswith(("01234", "12345")) or _counts_up(re.split(r"[ ,;\t]+", head)[:20])


def _counts_up(words: list[str], fewest: int = _FEWEST) -> bool:
    first = int(words[:1] == ["1"])
    return len(words) >= fewest and words == [str(first + n) for n in range(len(words))]
