"""The maze editor."""
