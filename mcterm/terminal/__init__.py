"""The link to the terminal: few bytes, quick keys, and nothing lost when it drops."""

from mcterm.terminal.driver import TerminalApp, frame_due
from mcterm.terminal.typeahead import ASKING

__all__ = ["ASKING", "TerminalApp", "frame_due"]
