"""Watch a Monte Carlo agent learn a maze."""
