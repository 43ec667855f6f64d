"""Maze files: `unwrap` finds the cells in a file, and `readers` says what they mean."""
