"""What there is to open: work to resume, the user's files, and the worlds that come with mcterm."""

import time

from mcterm.words import count


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "a moment ago"
