import os
import subprocess
import sys

import pytest

from mcterm.ui.look.wide_glyphs import glyphs_may_be_wide

ASK = "from mcterm.ui.look.wide_glyphs import *; print(glyphs_may_be_wide())"


def test_other_locales_are_not_asked(monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    assert not glyphs_may_be_wide()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "wide"), [(b"\x1b[5;4R", False), (b"\x1b[5;7R", True), (b"", True)]
)
def test_an_east_asian_terminal_is_measured(reply, wide):
    ours, theirs = os.openpty()
    settings = {**os.environ, "LC_ALL": "ja_JP.UTF-8", "PYTHONUTF8": "1"}
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ASK], env=settings, **streams) as child:
        os.close(theirs)
        sent = b""
        while b"\x1b[6n" not in sent:
            sent += os.read(ours, 100)
        os.write(ours, reply)
        assert child.stdout.read().strip() == str(wide).encode()
    os.close(ours)
