"""The link to the terminal: few bytes, quick keys, and nothing lost when it drops."""

from mcterm.terminal.driver import TerminalApp

__all__ = ["TerminalApp"]
