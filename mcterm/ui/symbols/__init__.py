"""The screen that asks what the symbols in a file mean."""
