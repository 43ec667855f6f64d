"""The Textual app: it draws snapshots and sends commands."""
