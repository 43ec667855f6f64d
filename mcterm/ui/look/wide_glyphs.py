"""Whether the terminal draws our blocks and markers two columns wide, as East Asian ones may."""

import os
import re
import select
import sys

_LANGUAGES = ("ja", "ko", "zh")
_GLYPHS = "█●★"
_PATIENCE_SECONDS = 1.0


def glyphs_may_be_wide() -> bool:
    """In those locales it is a setting of the terminal, so the terminal is asked."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
    return locale.startswith(_LANGUAGES) and _measured_width() != len(_GLYPHS)


def _measured_width() -> int | None:
    screen, keys = sys.__stderr__, sys.__stdin__
    if sys.platform == "win32" or not (screen and keys and screen.isatty() and keys.isatty()):
        return None
    import termios
    import tty

    saved, reply = termios.tcgetattr(keys), b""
    try:
        tty.setcbreak(keys)
        # Write them, ask where that left the cursor, and erase them.
        print(f"\r{_GLYPHS}\x1b[6n\r\x1b[K", end="", file=screen, flush=True)
        while not (found := re.search(rb"\x1b\[\d+;(\d+)R", reply)):
            is_ready = select.select([keys], [], [], _PATIENCE_SECONDS)[0]
            if not (is_ready and (byte := os.read(keys.fileno(), 1))):
                return None
            reply += byte
        return int(found[1]) - 1
    finally:
        termios.tcsetattr(keys, termios.TCSANOW, saved)
