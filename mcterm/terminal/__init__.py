"""The link to the terminal: few bytes, quick keys, and nothing lost when it drops.

All use of Textual's private API is in this package.
"""

from mcterm.terminal.app import TerminalApp, frame_due
from mcterm.terminal.typeahead import ASKING

__all__ = ["ASKING", "TerminalApp", "frame_due"]
