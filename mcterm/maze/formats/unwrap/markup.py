"""Mazes inside a Markdown table or `|.|#|` rows, a YAML list or a triple-quoted string."""

import re

from mcterm.maze.formats.source import Line, filled, split_lines
from mcterm.maze.formats.unwrap.extent import is_prose

_TABLE_ROW = re.compile(r"\s*+\|.*\|")
_TABLE_RULE = re.compile(r"\s*+\|(?: *+:?-++:? *+\|)++")
_BARRED = re.compile(r"(?: *+(?:[-+]?[\d.]++|[^|\s])?+ *+(?:\||$))++")
_RULE = re.compile(r"\s*+[-+=_]{3,}+")
_QUOTED_ITEM = re.compile(r"(?m)^( *+)-(?= ++[\"'\[])")
_BARE_ITEM = re.compile(r"( *+- ++)\S{2,}+")
_OPENING = re.compile(r"[\w .:\[\]]*+(?:= *+[\w.(]*+)?(\"\"\"|''')(?:\\$)?")

# Lines by number, as they are to be read; None for one that is all markup.
_Changes = dict[int, Line | None]


def without_bullets(text: str) -> str:
    """A YAML list of quoted rows or of lists is then a literal like any other."""
    return _QUOTED_ITEM.sub(r"\1 ", text) if "- " in text else text


def unmark(text: str) -> list[Line] | None:
    """The file's lines with the markup taken off its rows, if it has any."""
    lines = split_lines(text)
    solid = filled(lines)
    if changed := _table(solid) or _barred(solid) or _bare_list(solid) or _long_string(lines):
        kept = (changed.get(line.number, line) for line in lines)
        return [line for line in kept if line is not None]
    return None


def _table(lines: list[Line]) -> _Changes:
    rows = [line for line in lines if _TABLE_ROW.fullmatch(line.text)]
    rules = [line for line in rows if _TABLE_RULE.fullmatch(line.text)]
    if len(rows) < 3 or rules != [rows[1]]:
        return {}
    # A maze of thin walls may have such a line too, but it also has a border.
    if any(line.number == rows[0].number - 1 and not is_prose(line.text) for line in lines):
        return {}
    changes: _Changes = {}
    for row in rows:
        inner = row.cut(row.indent + 1)
        changes[row.number] = inner._replace(text=inner.text[:-1].replace("|", ","))
    changes[rows[1].number] = None
    # The first row is a heading if it is blank or counts, but row numbers need theirs to be known.
    heading = "".join(rows[0].text.split()).lower()
    is_counting = any(heading.startswith(start) for start in ("|a|b|", "|0|1|2|", "|1|2|3|"))
    if is_counting or not heading.strip("|"):
        changes[rows[0].number] = None
    return changes


def _barred(lines: list[Line]) -> _Changes:
    """A bar between every two cells. Thin walls would have lines of posts between the rows."""
    rows = [line for line in lines if "|" in line.text]
    if len(rows) < 2 or lines.index(rows[-1]) - lines.index(rows[0]) >= len(rows):
        return {}
    inner = [row.cut(row.indent + (row.text[row.indent] == "|")) for row in rows]
    inner = [row._replace(text=row.text.removesuffix("|")) for row in inner]
    if len({row.text.count("|") for row in inner}) > 1 or "|" not in inner[0].text:
        return {}
    if not all(_BARRED.fullmatch(row.text) for row in inner):
        return {}
    if all(set(row.text) <= set("_| ") for row in inner):
        return {}
    rules: _Changes = {line.number: None for line in lines if _RULE.fullmatch(line.text)}
    return rules | {row.number: row._replace(text=row.text.replace("|", ",")) for row in inner}


def _bare_list(lines: list[Line]) -> _Changes:
    """A dash may be a cell, so the list has to follow a key and hold no spaces."""
    items = {line: match for line in lines if (match := _BARE_ITEM.fullmatch(line.text))}
    first = lines.index(next(iter(items))) if items else 0
    if len(items) < 2 or not first or not lines[first - 1].text.endswith(":"):
        return {}
    if any(is_prose(line.text) for line in items):
        return {}
    return {line.number: line.cut(match.end(1)) for line, match in items.items()}


def _long_string(lines: list[Line]) -> _Changes:
    quoted = [line for line in lines if '"""' in line.text or "'''" in line.text]
    if len(quoted) != 2 or not (opening := _OPENING.match(quoted[0].text)):
        return {}
    first, last = quoted
    head, tail = first.cut(opening.end()), last._replace(text=last.text.partition(opening[1])[0])
    rest = filled([*lines[first.number : last.number - 1], tail])
    if rest and min(line.indent for line in rest) >= opening.end():
        # The other rows are lined up under the first.
        head = first._replace(text=" " * opening.end() + head.text)
    return {line.number: line if line.text.strip() else None for line in (head, tail)}
