"""Taking our `;` lines out of a file, where semicolons may also separate a sheet's cells."""

import re

from mcterm.errors import McTermError
from mcterm.maze.formats.comments import Comments
from mcterm.maze.formats.source import MAX_LINES, Line, filled, split_lines

# A whole line, or the end of one where words follow.
_COMMENT = re.compile(r"[ \t]*;(.*)|([^;]*[ \t]);(?=[^;]*[^\W\d_]{2})([^;]*)")
# Cells separated by semicolons, of which the first may be empty.
_RECORD = re.compile(r"\s*+(?: *+[^;\s]?+ *+;){2,}+ *+[^;\s]?+ *+")
# Stands for a comment that was taken out, so that line numbers hold and no blank line appears.
TAKEN = "\x02"


def take_comments(text: str) -> tuple[Comments, str]:
    comments = Comments()
    if ";" not in text or text.count("\n") > MAX_LINES:
        return comments, text
    lines, kept = split_lines(text), []
    records = _records(lines)
    for line in lines:
        may_be_comment = ";" in line.text and (comments.versioned or line not in records)
        if match := _COMMENT.fullmatch(line.text) if may_be_comment else None:
            remark = match[match.lastindex or 0]
            try:
                comments.add(remark, line.number)
            except McTermError as error:
                raise line.error(len(line.text) - len(remark.lstrip()), str(error)) from None
        kept.append((match[2] or TAKEN) if match else line.text)
    return comments, "\n".join(kept)


def _records(lines: list[Line]) -> set[Line]:
    """The rows of a spreadsheet saved with semicolons, or none if this is no such file."""
    solid = filled(lines)
    records = {line for line in lines if _RECORD.fullmatch(line.text[:200])}
    has_cells = any(line.text.strip("; ") for line in records)
    return records if has_cells and 2 * len(records) > len(solid) else set()
