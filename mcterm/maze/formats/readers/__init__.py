"""One reader for each family of maze file."""
