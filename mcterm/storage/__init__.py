"""Run files and autosaves."""
