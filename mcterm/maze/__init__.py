"""The maze, its file formats, edits and generators."""
