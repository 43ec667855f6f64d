"""One run: its task, budget, history and snapshots."""
