"""Exact answers by search and dynamic programming. The learner never sees them."""
