"""Judging runs and agents: the doctor, the agent check, comparison and prediction."""
