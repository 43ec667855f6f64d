"""One small reader for each family of maze file, and what they share."""
