"""A training run: budget, history, snapshots, diagnosis, saving and comparison."""
